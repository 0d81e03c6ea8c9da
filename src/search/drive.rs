//! The one place where an experiment runs the engine: under its stopping rules, watched, and with checkpoints.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::convergence::Convergence;
use super::{Effort, Error, Evolved, Search};
use crate::control::Progress;
use crate::engine::{self, Breeding, Encoding, Evolution, Genome, Problem, Score, State, Stop, StopReason};
use crate::files::InputError;
use crate::units::{Count, counted};

/// A generation may run this far past the time limit, and a twentieth of the limit further, before it is cut short.
const GRACE: Duration = Duration::from_millis(100);

/// A problem whose population a checkpoint can hold.
pub trait Storable:
    Problem<Score: Serialize + DeserializeOwned, Encoding: Encoding<Genome: Serialize + DeserializeOwned>>
{
}

impl<P> Storable for P where
    P: Problem<Score: Serialize + DeserializeOwned, Encoding: Encoding<Genome: Serialize + DeserializeOwned>>
{
}

/// The engine's state for the problem `P`.
pub type StateOf<P> = State<Genome<P>, <P as Problem>::Score>;
/// How good a whole population is; lower is better.
pub type Indicator<'a, P> = &'a dyn Fn(&StateOf<P>) -> f64;
/// The state, its history, and the seconds that the run had taken.
type Snapshot<P> = (StateOf<P>, Convergence, f64);

/// The error with which a fitness function gives up in the middle of a generation, at Ctrl-C or at the deadline.
#[derive(Debug, thiserror::Error)]
#[error("the evaluations were cut short")]
pub struct CutShort(pub StopReason);

impl Search<'_> {
    /// As [`run`](Self::run), but returns only the best genome.
    pub fn drive<P: Storable>(
        &mut self,
        evolution: Evolution<P, impl Breeding<P>>,
        target: Option<f64>,
    ) -> Result<Evolved<Genome<P>>, Error> {
        let Evolved { best: state, effort, convergence } = self.run(evolution, target, None)?;
        let best = state.best().ok_or(Error::Internal("the search scored nothing".into()))?.genome.clone();
        Ok(Evolved { best, effort, convergence })
    }

    /// Runs an evolution until a stopping rule holds, and returns its last state.
    ///
    /// A `target` overrides the one in the rules. An `indicator` replaces the best value in the history, and is
    /// computed less often as the run goes on. If the clock or the user ends the run, the rule becomes the generation
    /// reached, so that the saved experiment repeats it.
    pub fn run<P: Storable>(
        &mut self,
        evolution: Evolution<P, impl Breeding<P>>,
        target: Option<f64>,
        indicator: Option<Indicator<P>>,
    ) -> Result<Evolved<StateOf<P>>, Error> {
        self.context.stop_if_dry_run()?;
        let (mut evolution, mut convergence) = (evolution.seed(self.seed), Convergence::default());
        if let Some((state, history, seconds)) = self.context.checkpoints.begin_search::<Snapshot<P>>()? {
            self.check_room_for(state.generation(), state.evaluations())?;
            self.count_earlier_seconds(seconds);
            (evolution, convergence) = (evolution.resume(state), history);
        }
        let limit = self.start_clock();
        let stop = Stop {
            generations: self.stop.generations.map(|count| count.0),
            evaluations: self.stop.evaluations.map(|count| count.0),
            time: limit.map(|limit| limit.saturating_sub(self.context.started.elapsed() + self.time_to_finish)),
            cutoff: self.cutoff().map(|cutoff| cutoff.saturating_duration_since(Instant::now())),
            target: target.or(self.stop.target.map(|target| target.0)),
            stall: self.stop.stall.map(|count| count.0),
        };

        let record = |state: &StateOf<P>, convergence: &mut Convergence, elapsed: Duration| {
            let (best, mean) = match indicator {
                Some(indicator) => (indicator(state), f64::NAN),
                None => (state.best().map_or(f64::NAN, |best| best.score.value()), state.mean()),
            };
            convergence.record(state.generation(), state.evaluations(), best, mean);
            convergence.stamp(elapsed.as_secs_f64());
        };

        // A generation that the budget cuts short is not saved, so an extended run equals one that had the larger
        // budget from the start. Near the end of the budget each whole generation is kept, as it may be the last.
        let mut is_last_whole = false;
        let mut spent = evolution.state().evaluations();
        let mut largest_step = 0;
        let stop_reason = evolution.run_watched(&stop, |state, is_whole| {
            let (generation, elapsed) = (state.generation(), self.context.started.elapsed());
            if indicator.is_none() || generation.is_multiple_of(1 + generation / 20) {
                record(state, &mut convergence, elapsed);
            }
            largest_step = largest_step.max(state.evaluations() - spent);
            (is_last_whole, spent) = (is_whole, state.evaluations());
            if is_whole {
                let is_near_end = stop.evaluations.is_some_and(|budget| (budget - spent) / 3 <= largest_step);
                let snapshot = (state, &convergence, elapsed.as_secs_f64());
                self.context.checkpoints.offer(&snapshot, is_near_end, &*self.context.control.observer);
            }
            let shares = [
                stop.generations.map(|limit| generation as f64 / limit as f64),
                stop.evaluations.map(|limit| spent as f64 / limit as f64),
                limit.map(|limit| elapsed.div_duration_f64(limit)),
            ];
            let share = shares.into_iter().flatten().reduce(f64::max);
            match self.context.advance(Progress::Search { generation, best: convergence.latest().1, share }) {
                true => ControlFlow::Continue(()),
                false => ControlFlow::Break(()),
            }
        });
        let cut = match &stop_reason {
            Err(engine::Error::Fitness { source, .. }) => source.downcast_ref().map(|&CutShort(reason)| reason),
            _ => None,
        };
        let stop_reason = cut.map_or(stop_reason, Ok)?;
        let cut = cut.or((evolution.ran_out_of_time() || self.is_set_up_cut).then_some(StopReason::Time));

        let state = evolution.into_state();
        let is_interrupted = stop_reason == StopReason::Interrupted;
        // A search that began after the interruption may rest on an earlier one's unfinished result.
        if is_last_whole && cut.is_none() && !(is_interrupted && state.generation() == 0) {
            let snapshot = (&state, &convergence, self.context.started.elapsed().as_secs_f64());
            self.context.checkpoints.offer_last(&snapshot, is_interrupted);
        }
        self.context.checkpoints.end_search([state.generation(), state.evaluations()]);
        self.context.evaluations += state.evaluations();
        // The generations reached replace the time limit, unless the clock cut a generation short: no count repeats
        // that.
        if self.stop.time_limit.take_if(|_| cut != Some(StopReason::Time)).is_some() || is_interrupted {
            self.stop.generations = Some(Count(state.generation()));
        }
        if convergence.latest().0 != state.generation() {
            record(&state, &mut convergence, self.context.started.elapsed());
        }
        let generations = state.generation();
        let evaluations = state.evaluations();
        let seconds = self.context.started.elapsed().as_secs_f64();
        let effort = Effort { seed: self.seed, generations, evaluations, stop_reason, seconds };
        Ok(Evolved { best: state, effort, convergence })
    }

    /// Sets the clock back by the time that a resumed run had taken.
    pub fn count_earlier_seconds(&mut self, seconds: f64) {
        let began = Duration::try_from_secs_f64(seconds).ok().and_then(|spent| Instant::now().checked_sub(spent));
        self.context.started = began.map_or(self.context.started, |began| began.min(self.context.started));
    }

    /// Sets the deadline, and returns the time limit, if there is one.
    pub fn start_clock(&mut self) -> Option<Duration> {
        let limit = Duration::from_secs_f64(self.stop.time_limit?.0);
        self.context.started.checked_add(limit).into_iter().for_each(|deadline| _ = self.deadline.set(deadline));
        Some(limit)
    }

    /// When work is dropped halfway to keep the time limit. It lies a little beyond the limit, since a run that ends
    /// between generations can be repeated and one that is cut short cannot.
    pub fn cutoff(&self) -> Option<Instant> {
        let limit = Duration::try_from_secs_f64(self.stop.time_limit?.0).ok()?;
        self.context.started.checked_add(limit.checked_add(limit / 20 + GRACE)?.saturating_sub(self.time_to_finish))
    }

    /// When a share of the time limit is over.
    pub fn after_share(&self, share: f64) -> Option<Instant> {
        self.context.started.checked_add(Duration::try_from_secs_f64(share * self.stop.time_limit?.0).ok()?)
    }

    /// Refuses a budget that is less than a resumed run has spent.
    pub fn check_room_for(&self, generation: u64, evaluations: u64) -> Result<(), InputError> {
        let budgets = [
            (self.stop.generations.map(|count| count.0), generation, "generation"),
            (self.stop.evaluations.map(|count| count.0), evaluations, "evaluation"),
        ];
        match budgets.into_iter().find(|&(budget, spent, _)| budget.is_some_and(|budget| budget < spent)) {
            Some((_, spent, noun)) => Err(InputError::new(
                format!("the run has already spent {}", counted(spent, noun)),
                "give a larger budget; it counts from the start of the run",
            )),
            None => Ok(()),
        }
    }
}

/// Whether a moment has come. `None` never does.
pub fn has_passed(moment: Option<Instant>) -> bool {
    moment.is_some_and(|moment| Instant::now() >= moment)
}
