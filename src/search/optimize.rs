//! Running an [`Optimizer`] on a cheap function: under the stopping rules, watched, and with checkpoints.

use super::{Error, Evolved, Limits, Search, Tally, breeding};
use crate::control::Progress;
use crate::engine::{Optimizer, OptimizerSettings, Random, Space, StopReason};
use crate::units::Count;

/// The evaluations that count as a generation, as many as the GA's has.
const GENERATION: u64 = 100;
/// Above this budget `auto` uses no model, whose time for a point is a thousand times that of a test function.
pub const MODEL_PAYS_UP_TO: u64 = 2000;

impl Search<'_> {
    /// Minimizes a function of real numbers, and gives the best point.
    pub fn optimize(&mut self, space: Space, function: impl Fn(&[f64]) -> f64) -> Result<Evolved<Vec<f64>>, Error> {
        self.expect_one_objective()?;
        self.default_budget(breeding::generations(1000));
        if self.settings.window.take().is_some() {
            self.context.warn_unused("search.window", "on a built-in problem");
        }
        let limits = Limits::new(self.stop, GENERATION, 1.0);
        // Test functions have their optimum in the middle, where the optimizer would begin.
        // The stream must not be that of a shift with the same seed, whose optimum this would be.
        let random = &mut Random::new(!self.seed);
        let start = space.point(|_, domain| Some(domain.value(random.between(0.1, 0.9))));
        let suitable = OptimizerSettings::new(if limits.budget > MODEL_PAYS_UP_TO { u64::MAX } else { limits.budget })
            .suitable_method(&space);
        let mut optimizer =
            self.start_optimizer(space, OptimizerSettings::new(limits.budget).start(start), suitable)?;
        self.context.stop_if_dry_run()?;

        let mut tally = Tally::default();
        if let Some((saved, spent, seconds)) = self.context.checkpoints.begin_search::<(Optimizer, Tally, f64)>()? {
            self.check_room_for(limits.generation_of(spent.evaluations), spent.evaluations)?;
            self.count_earlier_seconds(seconds);
            (optimizer, tally) = (saved, spent);
        }
        let (limit, started) = (self.start_clock(), self.context.started);
        let mut generation_began = started.elapsed();
        let reason = loop {
            if let Some(reason) = tally.stop_reason(&limits) {
                break reason;
            }
            if tally.evaluations > 0 && tally.evaluations.is_multiple_of(GENERATION) {
                let elapsed = started.elapsed();
                self.context.checkpoints.offer(
                    &(&optimizer, &tally, elapsed.as_secs_f64()),
                    false,
                    &*self.context.control.observer,
                );
                if !self.report(&tally, &limits) {
                    break StopReason::Interrupted;
                }
                if limit.is_some_and(|limit| 2 * elapsed - std::mem::replace(&mut generation_began, elapsed) >= limit) {
                    break StopReason::Time;
                }
            }
            let Some(proposal) = optimizer.ask() else { break StopReason::Exhausted };
            let value = function(&Vec::from_iter(proposal.point.into_iter().flatten()));
            optimizer.tell(proposal.id, value)?;
            tally.count(1, Some([0.0, value]), &limits, || started.elapsed().as_secs_f64());
        };

        let (seconds, value) = (started.elapsed().as_secs_f64(), tally.value());
        self.context.checkpoints.offer_last(&(&optimizer, &tally, seconds), reason == StopReason::Interrupted);
        let (effort, convergence) = tally.close(value, &limits, self.seed, reason, seconds);
        self.context.checkpoints.end_search([effort.generations, effort.evaluations]);
        self.context.evaluations += effort.evaluations;
        // The saved experiment repeats what the clock or the user has decided.
        if self.stop.time_limit.take().is_some() || reason == StopReason::Interrupted {
            self.stop.generations = Some(Count(effort.generations));
        }
        let (best, _) = optimizer.best().ok_or(Error::Internal("the search scored nothing".into()))?;
        Ok(Evolved { best: best.into_iter().flatten().collect(), effort, convergence })
    }

    /// Tells the observer how far such a search has come, and returns `false` once it should stop.
    pub fn report(&mut self, tally: &Tally, limits: &Limits) -> bool {
        let shares = [
            (limits.budget < Limits::UNBOUNDED).then(|| tally.evaluations as f64 / limits.budget as f64),
            self.stop.time_limit.map(|limit| self.context.started.elapsed().as_secs_f64() / limit.0),
        ];
        let (generation, share) =
            (limits.generation_of(tally.evaluations), shares.into_iter().flatten().reduce(f64::max));
        self.context.advance(Progress::Search { generation, best: tally.value(), share })
    }
}
