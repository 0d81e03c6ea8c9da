//! The two plans that need no thought.

use super::{Goal, Market, Plan};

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
