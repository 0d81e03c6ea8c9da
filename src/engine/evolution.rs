//! The one generation loop. Algorithms differ only in the breeding and the survival that they hand it.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use super::evaluator::Cutoff;
use super::random::Stream;
use super::state::Epoch;
use super::workers::Workers;
use super::{
    Breeding, Candidate, Elitism, Encoding, Error, Evaluator, Genome, Individual, Islands, Problem, State, Stop,
    StopReason, Survival,
};

/// After a generation this short, the next does not watch the clock.
const QUICK_STEP: Duration = Duration::from_millis(2);

/// A population evolving on a problem.
pub struct Evolution<'a, P: Problem, B> {
    problem: &'a P,
    breeding: B,
    survival: Box<dyn Survival<Genome<P>, P::Score> + 'a>,
    size: usize,
    state: State<Genome<P>, P::Score>,
    islands: Islands,
    restart_after: Option<u64>,
    /// The offspring of each island, kept to reuse their memory.
    offspring: Vec<Vec<Candidate<Genome<P>, P::Score>>>,
    workers: Workers<P::Scratch>,
    was_cut: bool,
    cutoff: Cutoff,
}

impl<'a, P: Problem, B: Breeding<P>> Evolution<'a, P, B> {
    /// An evolution that has not started: population 100, seed 1, and [`Elitism`] that keeps the best 2%.
    pub fn new(problem: &'a P, breeding: B) -> Self {
        let survival = Box::new(Elitism::new(0.02));
        Self {
            problem,
            breeding,
            survival,
            size: 100,
            state: State::new(1),
            islands: Islands::new(1),
            restart_after: None,
            offspring: Vec::new(),
            workers: Workers::new(),
            was_cut: false,
            cutoff: Cutoff::default(),
        }
    }

    /// Sets the size of the first population.
    pub fn population(self, size: usize) -> Self {
        Self { size, ..self }
    }

    /// Sets the seed of every random choice.
    pub fn seed(mut self, seed: u64) -> Self {
        self.state.seed = seed;
        self
    }

    /// Sets who lives on.
    pub fn survival(self, survival: impl Survival<Genome<P>, P::Score> + 'a) -> Self {
        Self { survival: Box::new(survival), ..self }
    }

    /// Cuts the population into islands. Each is bred, and survives, as a population of its own.
    pub fn islands(self, islands: Islands) -> Self {
        Self { islands, ..self }
    }

    /// Draws a new random population whenever the current one's best has not improved for this many generations.
    /// [`State::best`] keeps the best of all.
    pub fn restart_after(self, generations: u64) -> Self {
        Self { restart_after: Some(generations), ..self }
    }

    /// Goes on from a saved state, exactly as the run that saved it would have. A breeding that adapts must for that
    /// take its settings from the generation's number or from the scores, and not keep them itself.
    pub fn resume(self, state: State<Genome<P>, P::Score>) -> Self {
        Self { state, ..self }
    }

    /// The population, the best so far and the counters.
    pub fn state(&self) -> &State<Genome<P>, P::Score> {
        &self.state
    }

    /// Ends the evolution, and gives up its state.
    pub fn into_state(self) -> State<Genome<P>, P::Score> {
        self.state
    }

    /// Makes the first population, or else one more generation.
    pub fn step(&mut self) -> Result<(), Error> {
        self.step_within(u64::MAX)
    }

    /// Steps until a rule of `stop` holds.
    pub fn run(&mut self, stop: &Stop) -> Result<StopReason, Error> {
        self.run_observed(stop, |_| ControlFlow::Continue(()))
    }

    /// As [`run`](Self::run). `observer` sees the state after each step, and can end the run with `Break`.
    pub fn run_observed(
        &mut self,
        stop: &Stop,
        mut observer: impl FnMut(&State<Genome<P>, P::Score>) -> ControlFlow<()>,
    ) -> Result<StopReason, Error> {
        self.run_watched(stop, |state, _| observer(state))
    }

    /// Steps until a rule of `stop` holds. `observer` is also told whether a run with a larger budget of evaluations
    /// would pass through the same state.
    pub(crate) fn run_watched(
        &mut self,
        stop: &Stop,
        mut observer: impl FnMut(&State<Genome<P>, P::Score>, bool) -> ControlFlow<()>,
    ) -> Result<StopReason, Error> {
        stop.validate()?;
        let started = Instant::now();
        let (mut elapsed, mut last_step) = (Duration::ZERO, Duration::ZERO);
        loop {
            if let Some(reason) = stop.reason(&self.state, elapsed + last_step) {
                return Ok(reason);
            }
            let budget = stop.evaluations.unwrap_or(u64::MAX);
            // Reading the clock for each individual would slow quick generations, which cannot overrun by much.
            let may_overrun = self.state.generation() < 2 || last_step.is_zero() || last_step > QUICK_STEP;
            self.cutoff.moment = stop.cutoff.filter(|_| may_overrun).and_then(|cutoff| started.checked_add(cutoff));
            self.step_within(budget)?;
            let is_whole = !self.was_cut && !self.ran_out_of_time() && self.state.evaluations() < budget;
            if observer(&self.state, is_whole).is_break() {
                return Ok(StopReason::Interrupted);
            }
            if self.ran_out_of_time() {
                return Ok(StopReason::Time);
            }
            last_step = started.elapsed() - elapsed;
            elapsed += last_step;
        }
    }

    /// Whether the clock has cut a generation short. No budget of work repeats such a run.
    pub(crate) fn ran_out_of_time(&self) -> bool {
        self.cutoff.has_passed.load(Ordering::Relaxed)
    }

    fn step_within(&mut self, budget: u64) -> Result<(), Error> {
        if self.offspring.is_empty() {
            self.validate()?;
        }
        let is_stalled = self.restart_after.is_some_and(|patience| self.state.stalled_for() >= patience);
        let Self { problem, breeding, survival, islands, offspring, workers, was_cut, cutoff, .. } = self;
        let State { seed, generation, population, ledger, epoch } = &mut self.state;
        workers.begin_generation();
        let next = if population.is_empty() { 0 } else { *generation + 1 };
        let (stream, is_ordered) = (Stream::root(*seed).branch(next), survival.orders_population());
        let evaluator = &mut Evaluator {
            problem: *problem,
            workers,
            ledger,
            budget,
            generation: next,
            stream,
            phases: 0,
            is_ordered,
            was_cut,
            cutoff,
        };

        let mut has_newcomers = true;
        if population.is_empty() {
            *population = new_population(self.size, problem.seeds(), evaluator)?;
        } else if is_stalled {
            let newcomers = new_population(population.len(), Vec::new(), evaluator)?;
            population.splice(..newcomers.len(), newcomers);
            *epoch = Some(Epoch { restarts: epoch.unwrap_or_default().restarts + 1, best: None, improved_in: next });
            *generation = next;
        } else {
            islands.for_each(population, |number, island| {
                offspring.resize_with(offspring.len().max(number + 1), Vec::new);
                let (offspring, count) = (&mut offspring[number], survival.offspring_count(island.len()));
                offspring.resize_with(count, || Candidate::new(island[0].genome.clone()));
                breeding.breed(island, offspring, evaluator)?;
                survival.survive(island, offspring, &mut evaluator.random());
                *generation = next;
                breeding.refine(island, evaluator)
            })?;
            has_newcomers = islands.migrate(population, next, is_ordered);
        }
        if is_ordered && has_newcomers {
            islands.for_each(population, |_, island| {
                survival.survive(island, &mut [], &mut evaluator.random());
                Ok(())
            })?;
        }
        if self.restart_after.is_some() {
            self.state.follow_epoch();
        }
        Ok(())
    }

    fn validate(&self) -> Result<(), Error> {
        if self.size == 0 {
            return Err(Error::setting("the population", 0, "at least 1"));
        }
        match self.restart_after {
            Some(0) => return Err(Error::setting("the stall before a restart", 0, "at least 1")),
            Some(generations) if self.survival.orders_population() => {
                return Err(Error::setting(
                    "the stall before a restart",
                    generations,
                    "unset, or the front would be lost",
                ));
            }
            _ => {}
        }
        // A resumed state brings its own size.
        self.islands.validate(self.size.max(self.state.population.len()))?;
        self.problem.encoding().validate()?;
        self.breeding.validate()?;
        self.survival.validate()
    }
}

type Population<P> = Vec<Individual<Genome<P>, <P as Problem>::Score>>;

/// The seeds, then random genomes. A budget below `size` gives a smaller population.
fn new_population<P: Problem>(
    size: usize,
    seeds: Vec<Genome<P>>,
    evaluator: &mut Evaluator<P>,
) -> Result<Population<P>, Error> {
    let problem = evaluator.problem();
    let mut genomes: Vec<_> = seeds.into_iter().map(Some).collect();
    genomes.resize(size, None);
    let cutoff = evaluator.cutoff;
    evaluator.vary(&mut genomes, 1, |place, slot, random| {
        if cutoff.excludes(place) {
            return slot[0] = None;
        }
        let genome = slot[0].get_or_insert_with(|| problem.encoding().random(random));
        problem.repair(genome, random);
    })?;
    let mut candidates: Vec<_> = genomes.into_iter().flatten().map(Candidate::new).collect();
    evaluator.evaluate(&mut candidates)?;
    let scored = |Candidate { genome, score }| Some(Individual { genome, score: score? });
    Ok(candidates.into_iter().filter_map(scored).collect())
}
