//! Training the policies that need it.

use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::comparison::{ComparedPolicy, Comparison};
use crate::dispatch::evolution::{CrossEntropy, DispatchProblem, elite_distribution};
use crate::dispatch::learning::{Errors, Target, TrainingOptions, train};
use crate::dispatch::policy::{Policy, weight_count};
use crate::dispatch::records::{self, Record};
use crate::dispatch::scenario::Environment;
use crate::dispatch::turns::best_turns;
use crate::dispatch::{DispatchSettings, PolicyName};
use crate::engine::Evolution;
use crate::files::Warning;

use crate::search::{
    Context, Error, Found, Search, SearchSettings, StopSettings, SurvivalName, has_passed, unsuitable_operator,
};
use crate::units::{Amount, Count, Rate};

/// The shares of a time limit by which the networks are trained, and round robin's order is found.
const LIMIT_SHARES: [f64; 2] = [0.5, 0.65];
/// The most of a time limit that the evolution leaves for the test.
const TEST_SHARE: f64 = 0.15;

/// The records that the networks learnt from, and their errors.
#[derive(Default)]
pub struct Training {
    pub records: Vec<Record>,
    pub errors: Vec<Errors>,
}

impl Training {
    /// Trains each policy of the comparison that needs it.
    pub fn of(
        comparison: &mut Comparison,
        settings: &mut DispatchSettings,
        search: &mut Search,
    ) -> Result<Found<Self>, Error> {
        let Comparison { environment, candidates, aim, max_wait, seed, .. } = comparison;
        let place_of = |name: PolicyName| candidates.iter().position(|candidate| candidate.name == Some(name));
        let (evolved, reordered) = (place_of(PolicyName::Evolved), place_of(PolicyName::BestRoundRobin));

        // The evolution is arranged before any training, so that its settings are refused at once.
        let problem = evolved.map(|_| DispatchProblem::new(environment, aim.measure(), *max_wait, *seed));
        let evolution = problem.as_ref().map(|problem| arranged(problem, environment, search)).transpose()?;
        search.context.stop_if_dry_run()?;
        let mut training = Self::default();
        let [for_networks, for_turns] = LIMIT_SHARES.map(|share| evolved.and(search.after_share(share)));
        training.back_propagate(environment, candidates, *seed, for_networks, settings, search.context)?;
        let epochs = settings.epochs.map_or(0, Count::size);
        search.is_set_up_cut = training.errors.iter().any(|errors| errors.history.len() < epochs);
        if let Some(place) = reordered {
            candidates[place].turns = best_turns(environment, aim.measure(), *max_wait, *seed, for_turns);
            search.is_set_up_cut |= has_passed(for_turns);
        }
        if search.is_set_up_cut {
            let warning = "the time limit has cut the training of the other policies short: give a longer one";
            search.context.warn(Warning::Result(warning.into()));
        }
        search.time_to_finish =
            Duration::from_secs_f64(TEST_SHARE * search.stop.time_limit.map_or(0.0, |limit| limit.0))
                .min(Duration::from_micros((30 * environment.workflows * candidates.len()) as u64));
        let Some((place, evolution)) = evolved.zip(evolution) else {
            search.unused("a policy that is not evolved");
            return Ok(Found::without_search(training));
        };
        let evolved = search.run(evolution, None, None)?;
        let weights = elite_distribution(evolved.best.population()).into_iter().map(|[mean, _]| mean).collect();
        candidates[place].trained = Some(Policy::Evolved { weights });
        Ok(Found::from(evolved.map(|_| training)))
    }

    fn back_propagate(
        &mut self,
        environment: &Environment,
        candidates: &mut [ComparedPolicy],
        seed: u64,
        cutoff: Option<Instant>,
        settings: &mut DispatchSettings,
        context: &mut Context,
    ) -> Result<(), Error> {
        let is_hierarchical = |candidate: &ComparedPolicy| candidate.name == Some(PolicyName::Hierarchical);
        let learns =
            |candidate: &&mut ComparedPolicy| is_hierarchical(candidate) || candidate.name == Some(PolicyName::Simple);
        let learners = Vec::from_iter(candidates.iter_mut().filter(learns));
        if learners.is_empty() {
            let DispatchSettings { measurements, records, predict, hidden, epochs, .. } = settings;
            let were_set = [
                measurements.take().is_some(),
                records.take().is_some(),
                predict.take().is_some(),
                hidden.take().is_some(),
                epochs.take().is_some(),
            ];
            if were_set.contains(&true) {
                context.warn(Warning::Input(
                    "the settings for training have no effect, since no network is trained".into(),
                ));
            }
            return Ok(());
        }
        let needs_all = learners.iter().any(|candidate| is_hierarchical(candidate));
        self.records = match &settings.measurements {
            Some(path) => {
                context.read(path, |source, warnings| records::read(source, &environment.grid, needs_all, warnings))?
            }
            None => records::simulated(environment, settings.records.get_or_insert(Count(1000)).size(), seed),
        };
        let options = TrainingOptions {
            hidden: settings.hidden.get_or_insert(Count(10)).size(),
            epochs: settings.epochs.get_or_insert(Count((6_000_000 / self.records.len() as u64).clamp(10, 600))).size(),
            target: *settings.predict.get_or_insert(Target::Time),
            seed,
            cutoff,
        };
        let learn = |candidate: &mut ComparedPolicy| {
            let (policy, errors) = train(&environment.grid, &self.records, is_hierarchical(candidate), options);
            candidate.trained = Some(policy);
            errors
        };
        self.errors = learners.into_par_iter().flat_map(learn).collect();
        Ok(())
    }
}

fn arranged<'p, 's>(
    problem: &'p DispatchProblem<'s>,
    environment: &Environment,
    search: &mut Search,
) -> Result<Evolution<'p, DispatchProblem<'s>, CrossEntropy>, Error> {
    if let Some(other) = search.settings.survival.filter(|&other| other.keeps_front()) {
        return Err(unsuitable_operator("survival", other, "elitism; it has one objective").into());
    }
    let defaults = SearchSettings {
        population: Some(Count(100)),
        survival: Some(SurvivalName::Elitism),
        // A score is one noisy draw, so none is kept.
        elitism: Some(Rate(0.0)),
        gaussian_scale: Some(Amount(0.025)),
        ..SearchSettings::default()
    };
    let budget = StopSettings { generations: Some(Count(200)), ..StopSettings::default() };
    search.complete(defaults, budget, "the evolved policy");
    search.check_memory(8 * weight_count(&environment.grid))?;
    let breeding = CrossEntropy { scale: search.settings.gaussian_scale.unwrap_or_default().0 };
    Ok(search.build_evolution(problem, breeding)?)
}
