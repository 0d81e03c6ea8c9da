//! Checks what a file says of its cloud plan's limits, bounds and optimality.

use super::timing::Timing;
use super::{Bill, Goal, Market, baselines, ic_pcp};
use crate::engine::Score;
use crate::schedule::claims::{Bound, Claims, Findings};
use crate::workflow::StatedSchedule;

/// Checks the claims about a plan that is known to be valid. A bound on the cost is for the plans that are in time, and
/// one on the makespan for those within the budget.
pub fn check_plan_claims(
    claims: &Claims,
    stated: &StatedSchedule,
    bill: &Bill,
    market: &Market,
    tolerance: f64,
) -> Findings {
    let (makespan, cost) = (stated.last_finish(), bill.total);
    let mut findings = claims.check_limits(makespan, Some(cost), tolerance);
    if let Some(claim) = claims.transfer_cost.filter(|claim| (claim - bill.fees).abs() > 1e-9 * cost) {
        findings.faults.push(format!("the stated cost of transfers is {claim}, but the bill is {}", bill.fees));
    }
    match stated.lower_bound {
        Some(bound) if bound > (makespan + tolerance).max(cost * (1.0 + 1e-9)) => {
            findings.faults.push(format!("the stated lower bound {bound} is above both the makespan and the cost"));
        }
        Some(_) => {
            let cure = "call it `cost_lower_bound` or `makespan_lower_bound`";
            findings.unconfirmed.push(format!("it is unclear what `lower_bound` is a bound on; {cure}"));
        }
        None => {}
    }

    let mut on_cost = Vec::from_iter(Bound::stated("cost_lower_bound", claims.cost_lower_bound));
    let mut on_makespan = Vec::from_iter(Bound::stated("makespan_lower_bound", claims.makespan_lower_bound));
    let deadline = claims.deadline.filter(|_| !claims.is_of_a_front);
    match (deadline, claims.budget) {
        _ if !claims.is_optimal => {}
        (Some(_), _) => on_cost.push(Bound::optimal(cost)),
        (None, Some(_)) => on_makespan.push(Bound::optimal(makespan)),
        (None, None) => findings.unconfirmed.push("`optimal` is not checked without a `deadline` or a `budget`".into()),
    }
    let deadline = deadline.map_or(makespan, |deadline| deadline.max(makespan));
    let budget = claims.budget.map_or(f64::INFINITY, |budget| budget.max(cost));
    let cheapest = || least_known(market, Goal::Cheapest { deadline }).min(cost);
    let fastest = || least_known(market, Goal::Fastest { budget }).min(makespan);
    findings.check_bounds("cost", on_cost.into_iter(), 0.0, || market.least_cost(deadline), cheapest);
    findings.check_bounds("makespan", on_makespan.into_iter(), tolerance, || market.least_makespan(), fastest);
    findings
}

/// The least cost or makespan that a planner without a search reaches within the goal's limit.
fn least_known(market: &Market, goal: Goal) -> f64 {
    let by_paths = market.suits_ic_pcp().then(|| ic_pcp(market, goal.deadline()));
    let plans = [by_paths, baselines::list(market, goal, None), Some(baselines::per_task(market, goal))];
    let timings = plans.iter().flatten().map(|plan| Timing::of(market, plan));
    let scores = timings.map(|timing| goal.score(&timing, timing.makespan));
    scores.filter(|score| score.violation() == 0.0).map(|score| score.value()).fold(f64::INFINITY, f64::min)
}
