//! When to stop.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Error, Score, State};

/// A population that breeds nothing new for this long would never use up a budget of evaluations.
const BARREN_GENERATIONS: u64 = 1000;

/// Rules for stopping. The first that holds ends the run; all are checked between generations.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Stop {
    pub(crate) generations: Option<u64>,
    pub(crate) evaluations: Option<u64>,
    pub(crate) time: Option<Duration>,
    /// Once this much time has passed, a generation is cut short as if the evaluations were spent.
    pub(crate) cutoff: Option<Duration>,
    pub(crate) target: Option<f64>,
    pub(crate) stall: Option<u64>,
}

/// Which rule ended a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum StopReason {
    /// The last generation was bred.
    Generations,
    /// The evaluations were spent.
    Evaluations,
    /// The time was up.
    Time,
    /// The target was reached.
    Target,
    /// The best stopped improving.
    Stall,
    /// Every point of the space was tried.
    Exhausted,
    /// An observer asked to stop.
    Interrupted,
}

impl Stop {
    /// No rule yet. A run needs at least one.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops after this many generations beyond the first population.
    pub fn generations(self, count: u64) -> Self {
        Self { generations: Some(count), ..self }
    }

    /// Stops at this many evaluations, in the middle of a generation if need be. It is never overshot.
    pub fn evaluations(self, count: u64) -> Self {
        Self { evaluations: Some(count), ..self }
    }

    /// Stops when another generation as long as the last would pass this time.
    pub fn time(self, limit: Duration) -> Self {
        Self { time: Some(limit), ..self }
    }

    /// Stops once a feasible [value](Score::value) is at most this.
    pub fn target(self, value: f64) -> Self {
        Self { target: Some(value), ..self }
    }

    /// Stops after this many generations without a better best.
    pub fn stall(self, generations: u64) -> Self {
        Self { stall: Some(generations), ..self }
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        if *self == Self::default() {
            return Err(Error::setting(
                "the stopping rule",
                "empty",
                "generations, evaluations, time, target or stall",
            ));
        }
        match (self.evaluations, self.target) {
            (Some(0), _) => Err(Error::setting("the budget of evaluations", 0, "at least 1")),
            (_, Some(target)) if target.is_nan() => Err(Error::setting("the target", target, "a number")),
            _ => Ok(()),
        }
    }

    /// The rule that ends the run now, if any. `next_end` is the time at which one more generation is expected to end.
    pub(super) fn reason<G, S: Score>(&self, state: &State<G, S>, next_end: Duration) -> Option<StopReason> {
        let best = &state.best().filter(|_| !state.population.is_empty())?.score;
        let reached = |limit: Option<u64>, count: u64| limit.is_some_and(|limit| count >= limit);
        let barren = self.generations.is_none() && state.generation - state.ledger.evaluated_in >= BARREN_GENERATIONS;
        if self.target.is_some_and(|target| best.violation() == 0.0 && best.value() <= target) {
            Some(StopReason::Target)
        } else if reached(self.evaluations, state.evaluations()) {
            Some(StopReason::Evaluations)
        } else if reached(self.generations, state.generation) {
            Some(StopReason::Generations)
        } else if barren || reached(self.stall, state.generation - state.ledger.improved_in) {
            Some(StopReason::Stall)
        } else {
            self.time.is_some_and(|limit| next_end >= limit).then_some(StopReason::Time)
        }
    }
}
