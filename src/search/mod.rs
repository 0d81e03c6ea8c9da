//! What every family shares: the context, the `[search]` and `[stop]` settings, driving the engine, and reports.

mod algorithm;
mod annealing;
pub mod breeding;
pub mod checkpoint;
mod checkpoints;
mod context;
pub mod convergence;
mod drive;
mod error;
mod family;
mod optimize;
pub mod parameters;
pub mod report;
mod settings;
mod solution;
mod tally;
pub mod workflows;

pub use algorithm::{SearchAlgorithm, default_window, suitable_method};
pub use checkpoint::{Checkpoint, Kind};
pub use checkpoints::{Checkpoints, Interval};
pub use context::{Context, Embedded, start_pool};
pub use error::Error;
pub use family::{Family, FamilyKeys, Program, ResultNames, Steps};
pub use optimize::MODEL_PAYS_UP_TO;
pub use report::{Contents, Outcome, Report, Scored, labelled, to_json};
pub(crate) use settings::table_with_defaults;
pub use settings::{
    CrossoverName, MutationName, SearchSettings, SelectionName, StopSettings, SurvivalName, is_default,
    unsuitable_operator,
};
pub use solution::{Effort, Found, Settings, Solution};
pub use tally::{Limits, Tally};

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use crate::engine::{Breeding, Elitism, Evolution, Fittest, Genome, Islands, Nsga2, Nsga3, Problem};
use crate::files::{InputError, limits};
use crate::units::Count;
use convergence::Convergence;
pub use drive::{CutShort, StateOf, Storable, has_passed};

/// The part of an experiment that every problem shares, with the context that it runs in.
pub struct Search<'a> {
    pub seed: u64,
    pub settings: &'a mut SearchSettings,
    pub stop: &'a mut StopSettings,
    pub context: &'a mut Context,
    /// What to leave of a time limit for the work after the search.
    pub time_to_finish: Duration,
    /// Whether the clock has cut the work before the search short, so that no count of generations repeats the run.
    pub is_set_up_cut: bool,
    /// When the time limit ends, for a fitness that may take longer. It is set as the search begins.
    pub deadline: Arc<OnceLock<Instant>>,
}

/// The result of one search, with its effort and its history.
pub struct Evolved<G> {
    pub best: G,
    pub effort: Effort,
    pub convergence: Convergence,
}

impl<G> Evolved<G> {
    /// Converts the result, and keeps the effort and the history.
    pub fn map<T>(self, decode: impl FnOnce(G) -> T) -> Evolved<T> {
        Evolved { best: decode(self.best), effort: self.effort, convergence: self.convergence }
    }
}

impl<'a> Search<'a> {
    /// A search with these settings, which it completes in place.
    pub fn new(
        seed: u64,
        settings: &'a mut SearchSettings,
        stop: &'a mut StopSettings,
        context: &'a mut Context,
    ) -> Self {
        Self {
            seed,
            settings,
            stop,
            context,
            time_to_finish: Duration::ZERO,
            is_set_up_cut: false,
            deadline: Arc::default(),
        }
    }

    /// Fills in an algorithm's defaults. Its budget applies only where the user gave none.
    pub fn complete(&mut self, mut defaults: SearchSettings, budget: StopSettings, algorithm: &str) {
        let mut described = algorithm.to_owned();
        if let Some(selection) =
            self.settings.selection.or(defaults.selection).filter(|&name| name != SelectionName::Tournament)
        {
            (defaults.tournament_size, described) = (None, format!("{described} with {selection} selection"));
        }
        if let Some(survival) =
            self.settings.survival.or(defaults.survival).filter(|&name| name != SurvivalName::Elitism)
        {
            (defaults.elitism, described) = (None, format!("{described} with survival = \"{survival}\""));
        }
        if self.settings.islands.or(defaults.islands).is_none_or(|islands| islands.0 == 1) {
            let mut one_island = SearchSettings::default();
            (one_island.migration_interval, one_island.migrants) =
                (self.settings.migration_interval.take(), self.settings.migrants.take());
            one_island.complete(SearchSettings::default(), "a search without islands", self.context);
            (defaults.migration_interval, defaults.migrants) = (None, None);
        }
        self.settings.complete(defaults, &described, self.context);
        self.default_budget(budget);
    }

    /// Warns of the search settings, and drops them, for a method that does not search. A time limit gets no warning,
    /// since a quick method honours it.
    pub fn unused(&mut self, algorithm: &str) {
        self.settings.complete(SearchSettings::default(), algorithm, self.context);
        self.stop.time_limit = None;
        self.stop.complete(StopSettings::default(), algorithm, self.context);
    }

    /// Drops `target` and `stall` with a warning, since a front has no single best value to reach or to stall at.
    pub fn drop_target_and_stall(&mut self) {
        let mut unusable =
            StopSettings { target: self.stop.target.take(), stall: self.stop.stall.take(), ..StopSettings::default() };
        unusable.complete(StopSettings::default(), "a front", self.context);
    }

    /// Refuses a population whose genomes would pass the limit on memory.
    pub fn check_memory(&self, genome_bytes: usize) -> Result<(), InputError> {
        let bytes = self.settings.population.map_or(0, Count::size).saturating_mul(genome_bytes);
        limits::check(bytes, limits::POPULATION_BYTES, "bytes of genomes", "lower the population")
    }

    /// Runs the engine with the population and the survival of the settings.
    pub fn evolve<P: Storable>(
        &mut self,
        problem: &P,
        breeding: impl Breeding<P>,
    ) -> Result<Evolved<Genome<P>>, Error> {
        self.evolve_to(None, problem, breeding)
    }

    /// As [`evolve`](Self::evolve), with a target in place of the settings' own.
    pub fn evolve_to<P: Storable>(
        &mut self,
        target: Option<f64>,
        problem: &P,
        breeding: impl Breeding<P>,
    ) -> Result<Evolved<Genome<P>>, Error> {
        self.expect_one_objective()?;
        self.drive(self.build_evolution(problem, breeding)?, target)
    }

    /// An evolution with the settings' population, survival, islands and restarts.
    pub fn build_evolution<'p, P: Problem, B: Breeding<P>>(
        &self,
        problem: &'p P,
        breeding: B,
    ) -> Result<Evolution<'p, P, B>, InputError> {
        let SearchSettings {
            population, survival, elitism, islands, migration_interval, migrants, restart_after, ..
        } = *self.settings;
        let (size, islands) = (population.map_or(2, Count::size), islands.map_or(1, Count::size));
        if islands > size / 2 {
            let problem = format!("a population of {size} cannot fill {islands} islands");
            return Err(InputError::new(problem, "give each at least two individuals"));
        }
        let islands = Islands::new(islands).every(migration_interval.map_or(1, |count| count.0));
        let evolution = Evolution::new(problem, breeding)
            .population(size)
            .islands(islands.migrants(migrants.map_or(0, Count::size)));
        let evolution = match restart_after {
            Some(Count(generations @ 1..)) => evolution.restart_after(generations),
            _ => evolution,
        };
        Ok(match (survival, elitism) {
            (Some(SurvivalName::Nsga2), _) => evolution.survival(Nsga2),
            (Some(SurvivalName::Nsga3), _) => evolution.survival(Nsga3),
            (_, Some(rate)) => evolution.survival(Elitism::new(rate.0)),
            _ => evolution.survival(Fittest),
        })
    }
}
