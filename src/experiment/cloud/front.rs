//! The plans that no other beats in both time and cost.

use super::output::{Answer, Audited};
use crate::cloud::search::{Graft, Renting, Shake};
use crate::engine::{Ga, Score, hypervolume};
use crate::experiment::search::{Evolved, Search, StateOf};
use crate::experiment::{Error, Outcome, Session};

pub struct Front {
    /// The fastest first.
    pub plans: Vec<Audited>,
    /// The share of the box of sensible plans that the front leaves uncovered, on logarithmic scales.
    pub uncovered: f64,
}

pub(super) fn run(
    mut answer: Answer,
    problem: &Renting,
    breeding: Ga<Graft, Shake>,
    search: &mut Search,
    session: &mut Session,
) -> Result<Outcome, Error> {
    let (case, market) = (answer.case, &answer.case.market);
    let dearest = Audited::new(case, &crate::cloud::baselines::all_fastest(market))?.bill.total;
    let ends = [problem.extent, [market.least_cost(f64::INFINITY), dearest]]
        .map(|ends| ends.map(|end| libm::log(end.max(1e-12))));
    let uncovered = |state: &StateOf<Renting>| {
        let place = |axis: usize, value: f64| {
            (libm::log(value.max(1e-12)) - ends[axis][0]) / (0.1 + (ends[axis][1] - ends[axis][0]).max(0.0))
        };
        let scores = state.population().iter().map(|member| &member.score).filter(|score| score.violation() == 0.0);
        1.0 - hypervolume(
            &scores.map(|score| [0, 1].map(|axis| place(axis, score.objectives()[axis]))).collect::<Vec<_>>(),
            &[1.0; 2],
        )
    };
    let Evolved { best: state, effort, convergence } =
        search.run(search.arrange(problem, breeding)?, None, Some(&uncovered), session)?;
    let mut plans: Vec<Audited> =
        state.front().into_iter().map(|member| Audited::new(case, &member.genome.plan)).collect::<Result<_, _>>()?;
    // Rounding alone is no reason to pay more, or to wait longer.
    plans.dedup_by(|slower, faster| {
        let is_as_fast = slower.makespan <= faster.makespan * (1.0 + 1e-9);
        if is_as_fast {
            std::mem::swap(slower, faster);
        }
        is_as_fast || slower.bill.total >= faster.bill.total
    });
    answer.search = Some((effort, convergence));
    let front = Front { plans, uncovered: uncovered(&state) };
    let balanced =
        front.plans.iter().min_by(|a, b| (a.makespan * a.bill.total).total_cmp(&(b.makespan * b.bill.total)));
    answer.outcome(balanced.ok_or(Error::Internal("an empty front".into()))?, Some(&front), session)
}
