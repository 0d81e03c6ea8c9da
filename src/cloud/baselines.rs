//! Simple plans, which seed the search and are compared with it.

use std::time::Instant;

use super::goal::PlanScore;
use super::search::Fleet;
use super::timing::Timing;
use super::{Goal, Market, Plan};
use crate::engine::Score;
use crate::schedule::later;
use crate::search::has_passed;

/// After it has scheduled about this many tasks and edges in all, [`list`] tries no finer numbers of machines.
const LIST_WORK: usize = 10_000_000;

/// Everything on one machine, of the type that suits the goal best. `None` where no type can run every task.
pub fn single(market: &Market, goal: Goal) -> Option<Plan> {
    let plan =
        |offer| Plan { order: market.order.clone(), machine_of: vec![0; market.tasks()], offer_of: vec![offer as u16] };
    goal.best(market, (0..market.offers.len()).map(plan))
}

/// A machine for each task: all of the type that suits the goal best, or each of its own fastest.
pub fn per_task(market: &Market, goal: Goal) -> Plan {
    let alike = (0..market.offers.len())
        .map(|offer| Plan { offer_of: vec![offer as u16; market.tasks()], ..all_fastest(market) });
    goal.best(market, alike.chain([all_fastest(market)])).unwrap_or_else(|| all_fastest(market))
}

pub fn all_fastest(market: &Market) -> Plan {
    let offer_of = (0..market.tasks()).map(|task| market.fastest(task) as u16).collect();
    Plan { order: market.order.clone(), machine_of: (0..market.tasks() as u32).collect(), offer_of }
}

/// A list schedule on equal machines, of the type and number that suit the goal best. `None` where no type can run
/// every task.
///
/// The powers of two are tried first, then the numbers halfway between those, and so on. So a small workflow gets every
/// number, and a large one an even spread. After the `cutoff` no more are tried.
pub fn list(market: &Market, goal: Goal, cutoff: Option<Instant>) -> Option<Plan> {
    let mut types: Vec<_> = (0..market.offers.len()).filter_map(|offer| EqualMachines::new(market, offer)).collect();
    let mut best: Option<(PlanScore, Plan)> = None;
    let mut work = 0;
    for round in 0..=market.tasks().ilog2() {
        for machines in &mut types {
            let odd_numbers = (1usize << round..2 << round).filter(|number| number % 2 == 1);
            for count in odd_numbers.flat_map(|odd| (0..=market.tasks().ilog2()).map(move |shift| odd << shift)) {
                let is_hopeless =
                    |best: &(PlanScore, Plan)| best.0.beats(&machines.best_possible_score(market, goal, count));
                if count > machines.most_useful || best.as_ref().is_some_and(is_hopeless) {
                    continue;
                }
                let plan = machines.schedule(market, count);
                let timing = Timing::of(market, &plan);
                let score = goal.score(&timing, timing.makespan);
                if best.as_ref().is_none_or(|best| score.beats(&best.0)) {
                    best = Some((score, plan));
                }
                if has_passed(cutoff) {
                    return best.map(|best| best.1);
                }
                work += market.work() + market.tasks() * market.offers.len();
            }
        }
        if work > LIST_WORK {
            break;
        }
    }
    best.map(|best| best.1)
}

/// Machines of one type that can run every task.
struct EqualMachines {
    offer: usize,
    times: Vec<f64>,
    total_time: f64,
    longest_path: f64,
    /// More machines than this give the same schedule.
    most_useful: usize,
}

impl EqualMachines {
    fn new(market: &Market, offer: usize) -> Option<Self> {
        let times: Vec<f64> = (0..market.tasks()).map(|task| market.time(task, offer)).collect();
        let total_time = Some(times.iter().sum::<f64>()).filter(|total| total.is_finite())?;
        // With cores, the scarcest resource counts.
        let total_time = market.amounts.as_ref().map_or(total_time, |amounts| {
            let held = |resource| {
                times.iter().zip(0..).map(|(time, task)| time * amounts.share(task, offer, resource, 1)).sum()
            };
            (0..amounts.resources).map(held).fold(0.0, later)
        });
        let longest_path = market.longest_path(&times);
        Some(Self { offer, times, total_time, longest_path, most_useful: market.tasks() })
    }

    /// A score that no schedule on `count` machines can beat.
    fn best_possible_score(&self, market: &Market, goal: Goal, count: usize) -> PlanScore {
        let (terms, count) = (&market.offers[self.offer], count as f64);
        let makespan = terms.boot + later(self.total_time / count, self.longest_path);
        let by_the_second = terms.price_per_second() * (self.total_time + count * terms.boot);
        let cost = later(by_the_second, count * terms.price(terms.boot));
        // The schedule adds in another order, and must not be ruled out by rounding.
        let margin = 1.0 - 1e-9;
        goal.score_of(margin * makespan, margin * cost, 0.0)
    }

    fn schedule(&mut self, market: &Market, count: usize) -> Plan {
        let mut fleet = Fleet::of_one_type(market, self.offer, count);
        let plan = fleet.schedule(market, &self.times);
        if fleet.size() < count {
            self.most_useful = fleet.size();
        }
        plan
    }
}
