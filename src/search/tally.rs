//! The `[stop]` rules and the history, for a search that has no generations of its own.
//!
//! A fixed number of evaluations counts as a generation, so that the same keys and files serve as for the GA.

use serde::{Deserialize, Serialize};

use super::convergence::Convergence;
use super::{Effort, StopSettings};
use crate::engine::StopReason;

/// Up to this many evaluations, each improvement gets a row in the history. Later only each generation does.
const DETAILED: u64 = 2000;

/// The budget that `auto` plans for where only the clock or a stall ends the search.
const ASSUMED_BUDGET: u64 = 2000;

/// The stopping rules, counted in evaluations.
pub struct Limits {
    generation: u64,
    pub budget: u64,
    /// The rule that the budget comes from.
    pub reason: StopReason,
    target: Option<f64>,
    stall: Option<u64>,
}

/// What a search has spent and found so far.
#[derive(Default, Serialize, Deserialize)]
pub struct Tally {
    pub evaluations: u64,
    improved_at: u64,
    /// The least violation, and the least value with it.
    best: Option<[f64; 2]>,
    pub convergence: Convergence,
}

impl Limits {
    /// The budget of a search that only the clock, a target or a stall ends.
    pub const UNBOUNDED: u64 = 1_000_000_000_000;

    /// The rules in `stop`, where so many evaluations are a `generation`. `sign` makes the objective one to minimize.
    pub fn new(stop: &StopSettings, generation: u64, sign: f64) -> Self {
        let budgets = [
            stop.evaluations.map(|count| (count.0, StopReason::Evaluations)),
            stop.generations.map(|count| ((count.0 + 1).saturating_mul(generation), StopReason::Generations)),
        ];
        let (budget, reason) =
            budgets.into_iter().flatten().min_by_key(|own| own.0).unwrap_or((Self::UNBOUNDED, StopReason::Evaluations));
        let stall = stop.stall.map(|count| count.0.saturating_mul(generation));
        Self { generation, budget, reason, target: stop.target.map(|target| sign * target.0), stall }
    }

    /// The budget to choose a method for.
    pub fn planned_budget(&self) -> u64 {
        if self.budget < Self::UNBOUNDED { self.budget } else { ASSUMED_BUDGET }
    }

    /// Whether a result with this violation and value meets the target.
    pub fn is_met_by(&self, [violation, value]: [f64; 2]) -> bool {
        violation == 0.0 && self.target.is_some_and(|target| value <= target)
    }

    /// The generation that the last of so many evaluations belongs to.
    pub fn generation_of(&self, evaluations: u64) -> u64 {
        evaluations.saturating_sub(1) / self.generation
    }
}

impl Tally {
    /// Counts some evaluations, which gave this violation and value unless they failed.
    pub fn count(&mut self, evaluations: u64, result: Option<[f64; 2]>, limits: &Limits, seconds: impl Fn() -> f64) {
        let before = self.evaluations / limits.generation;
        self.evaluations += evaluations;
        let has_improved = result.is_some_and(|result| self.best.is_none_or(|best| result < best));
        if has_improved {
            (self.best, self.improved_at) = (result, self.evaluations);
        }
        // The value of an infeasible point may lie below the optimum, so the history begins with a feasible one.
        if self.best.is_some_and(|best| best[0] == 0.0)
            && (has_improved && self.evaluations <= DETAILED || self.evaluations / limits.generation > before)
        {
            self.record(self.value(), limits, seconds());
        }
    }

    fn record(&mut self, value: f64, limits: &Limits, seconds: f64) {
        self.convergence.record(limits.generation_of(self.evaluations), self.evaluations, value, f64::NAN);
        self.convergence.stamp(seconds);
    }

    /// The best value so far, or NaN.
    pub fn value(&self) -> f64 {
        self.best.map_or(f64::NAN, |best| best[1])
    }

    /// The rule that now ends the search, if one does.
    pub fn stop_reason(&self, limits: &Limits) -> Option<StopReason> {
        let rules = [
            (self.meets_target(limits), StopReason::Target),
            (self.evaluations >= limits.budget, limits.reason),
            (self.has_stalled(limits), StopReason::Stall),
        ];
        rules.into_iter().find(|rule| rule.0).map(|rule| rule.1)
    }

    /// Whether the best so far meets the target.
    pub fn meets_target(&self, limits: &Limits) -> bool {
        self.best.is_some_and(|best| limits.is_met_by(best))
    }

    /// Whether the best has not improved for as long as the rules allow.
    pub fn has_stalled(&self, limits: &Limits) -> bool {
        limits.stall.is_some_and(|stall| self.evaluations - self.improved_at >= stall)
    }

    /// The effort, and the history with the search's final `value` as its last row.
    pub fn close(
        mut self,
        value: f64,
        limits: &Limits,
        seed: u64,
        stop_reason: StopReason,
        seconds: f64,
    ) -> (Effort, Convergence) {
        let is_recorded = self
            .convergence
            .rows()
            .last()
            .is_some_and(|row| (row.evaluations, row.best) == (self.evaluations as f64, value));
        if !is_recorded && value > self.value() && !self.convergence.rows().is_empty() {
            // A noisy program's best was luck. Its mean follows as a step, and not as a slope.
            self.record(self.value(), limits, seconds);
        }
        if !is_recorded {
            self.record(value, limits, seconds);
        }
        let Self { evaluations, convergence, .. } = self;
        (
            Effort { seed, generations: limits.generation_of(evaluations), evaluations, stop_reason, seconds },
            convergence,
        )
    }
}
