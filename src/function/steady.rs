//! An `Optimizer` on the caller's function.
//!
//! As in a simulation, a window of points is under way, and their results are told in the order in which they were asked
//! for. So the answer does not depend on how long each evaluation takes.

use std::collections::VecDeque;

use super::{Answer, Fitness, Points, Problem, without_result};
use crate::engine::{Optimizer, OptimizerSettings, Score, StopReason};
use crate::files::InputError;
use crate::search::{
    Error, Found, Limits, MODEL_PAYS_UP_TO, Search, StopSettings, Tally, default_window, suitable_method,
};
use crate::units::Count;

const DEFAULT_BUDGET: u64 = 1000;
/// The evaluations that count as a generation, as in a simulation.
const GENERATION: u64 = 20;
/// The most points that a vectorized function gets at once, unless the settings say.
const VECTOR: u64 = 32;

/// Starts the optimizer that the settings ask for, and writes its choices into them. With `may_be_cheap`, a large budget
/// is taken to mean that a model would cost more time than the function.
pub fn start_optimizer(problem: &Problem, may_be_cheap: bool, search: &mut Search) -> Result<Optimizer, InputError> {
    let only_numbers = || InputError::new("ask and tell is for bounds and named parameters", "use `minimize`");
    let space = problem.space().ok_or_else(only_numbers)?;
    search.default_budget(StopSettings { evaluations: Some(Count(DEFAULT_BUDGET)), ..StopSettings::default() });
    let budget = Limits::new(search.stop, GENERATION, 1.0).planned_budget();
    let window = match problem.is_vectorized {
        true => (budget / 50).clamp(2, VECTOR),
        false => default_window(problem.workers, budget),
    };
    let window = search.settings.window.get_or_insert(Count(window)).size();
    let wanted = OptimizerSettings::new(budget).window(window).objectives(problem.objectives);
    let wanted = problem.start().into_iter().fold(wanted, OptimizerSettings::start);
    let is_cheap = may_be_cheap && budget > MODEL_PAYS_UP_TO && problem.workers == 1;
    let chosen_for = OptimizerSettings { budget: if is_cheap { u64::MAX } else { budget }, ..wanted.clone() };
    let suitable = suitable_method(&chosen_for, &space, problem.has_constraints);
    search.start_optimizer(space, wanted, suitable)
}

pub fn solve(problem: &Problem, fitness: &dyn Fitness, search: &mut Search) -> Result<Found<Answer>, Error> {
    let mut optimizer = start_optimizer(problem, true, search)?;
    let (limits, window) = (Limits::new(search.stop, GENERATION, 1.0), search.settings.window.map_or(1, Count::size));
    let (time_limit, started) = (search.start_clock(), search.context.started);
    let (mut tally, mut under_way, mut failures) = (Tally::default(), VecDeque::new(), 0);
    let reason = loop {
        if let Some(reason) = tally.stop_reason(&limits) {
            break reason;
        }
        if tally.evaluations > 0 && time_limit.is_some_and(|limit| started.elapsed() >= limit) {
            break StopReason::Time;
        }
        let (mut points, room) = (Points::default(), (limits.budget - tally.evaluations).min(window as u64));
        while (under_way.len() as u64) < room
            && let Some(proposal) = optimizer.ask()
        {
            under_way.push_back(proposal.id);
            problem.write(&proposal.point, &mut points);
        }
        if under_way.is_empty() {
            break StopReason::Exhausted;
        }
        let (wanted, before) = (if problem.is_vectorized { under_way.len() } else { 1 }, tally.evaluations);
        for measurement in problem.read(&fitness.exchange(points, wanted)).take(wanted) {
            let result = (!measurement.has_nan()).then(|| [measurement.violation(), measurement.value()]);
            failures += u64::from(result.is_none());
            optimizer.tell(under_way.pop_front().unwrap_or_default(), measurement)?;
            tally.count(1, result, &limits, || started.elapsed().as_secs_f64());
        }
        if !search.report(&tally, &limits) || tally.evaluations < before + wanted as u64 {
            break StopReason::Interrupted;
        }
    };

    let answer = Answer { failures, ..Answer::of(problem, &optimizer) };
    if answer.measurements.is_empty() {
        return Err(without_result(reason == StopReason::Interrupted));
    }
    let value = tally.value();
    let (effort, convergence) = tally.close(value, &limits, search.seed, reason, started.elapsed().as_secs_f64());
    Ok(Found { answer, effort: Some(effort), convergence })
}

impl Answer {
    /// An optimizer's best point or its front. It is empty if no point has a result yet.
    pub fn of(problem: &Problem, optimizer: &Optimizer) -> Self {
        let found = if problem.objectives > 1 { optimizer.front() } else { Vec::from_iter(optimizer.best()) };
        let mut points = Points::default();
        found.iter().for_each(|(point, _)| problem.write(point, &mut points));
        Self {
            points,
            measurements: found.into_iter().map(|(_, measurement)| measurement.clone()).collect(),
            failures: 0,
        }
    }
}
