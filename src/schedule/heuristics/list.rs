//! Heuristics that fix an order of the tasks first.

use std::cmp::Reverse;

use crate::schedule::Instance;
use crate::schedule::directed::Directed;
use crate::schedule::instance::later;
use crate::schedule::placer::{Bid, Placer, earliest_finish};
use crate::schedule::ranks::{order_by_key, order_by_priority, summed_ranks, upward_rank_order, upward_ranks};
use crate::workflow::Schedule;

/// Heterogeneous Earliest Finish Time, with insertion (Topcuoglu et al. 2002).
pub fn heft(instance: &Instance) -> Schedule {
    earliest_finish(Directed::new(instance, false), &upward_rank_order(instance))
}

/// Critical Path On a Processor (Topcuoglu et al. 2002): the longest path goes to the machine that runs it fastest.
pub fn cpop(instance: &Instance) -> Schedule {
    let (priorities, upward) = (summed_ranks(instance), upward_ranks(instance));
    let entries = (0..instance.tasks()).filter(|&task| instance.parents[task].is_empty());
    let first = entries.min_by(|&a, &b| upward[b].total_cmp(&upward[a]));
    let next = |&task: &usize| {
        let tails = instance.children[task].iter().map(|child| (child.delay + upward[child.task()], child.task()));
        tails.min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, child)| child)
    };
    let path: Vec<usize> = std::iter::successors(first, next).collect();
    let length_on = |machine| path.iter().map(|&task| instance.time(task, machine)).sum::<f64>();
    let chosen = (0..instance.machines).min_by(|&a, &b| length_on(a).total_cmp(&length_on(b))).unwrap_or(0);
    let mut is_pinned = vec![false; instance.tasks()];
    path.iter().for_each(|&task| is_pinned[task] = instance.time(task, chosen).is_finite());
    place_all(instance, order_by_priority(instance, &priorities), |placer, task| {
        if is_pinned[task] { placer.bid(&placer.arrival(task), chosen) } else { placer.best_bid(task, |_| 0.0) }
    })
}

/// Predict Earliest Finish Time (Arabnejad and Barbosa 2014): a finish plus the least time that must follow it.
pub fn peft(instance: &Instance) -> Schedule {
    let columns = instance.columns;
    let (mut optimistic, mut anywhere) = (vec![0.0; instance.tasks() * columns], vec![0.0; instance.tasks()]);
    for &task in instance.order.iter().rev() {
        for child in &instance.children[task] {
            let elsewhere = anywhere[child.task()] + child.delay;
            for (column, time) in instance.times(child.task()).iter().enumerate() {
                let rest = elsewhere.min(optimistic[child.task() * columns + column] + time);
                optimistic[task * columns + column] = later(optimistic[task * columns + column], rest);
            }
        }
        let totals = instance.times(task).iter().zip(&optimistic[task * columns..]).map(|(time, rest)| time + rest);
        anywhere[task] = totals.fold(f64::INFINITY, f64::min);
    }
    let rest = |task: usize, machine: usize| optimistic[task * columns + instance.column_of[machine]];
    let ranks: Vec<f64> =
        (0..instance.tasks()).map(|task| (0..instance.machines).map(|machine| rest(task, machine)).sum()).collect();
    place_all(instance, order_by_priority(instance, &ranks), |placer, task| {
        placer.best_bid(task, |machine| rest(task, machine))
    })
}

/// Modified Critical Path (Wu and Gajski 1990): by latest start, then by that of the children; earliest start.
pub fn mcp(instance: &Instance) -> Schedule {
    let upward = upward_ranks(instance);
    let most_urgent_child =
        |task: usize| instance.children[task].iter().map(|child| upward[child.task()]).fold(0.0, later);
    let order = order_by_key(instance, |task| Reverse((upward[task].to_bits(), most_urgent_child(task).to_bits())));
    place_all(instance, order, |placer, task| {
        let arrival = placer.arrival(task);
        let key = |bid: &Bid| (bid.finish.is_infinite(), bid.start(), bid.finish);
        let bids = (1..instance.machines).map(|machine| placer.bid(&arrival, machine));
        bids.fold(placer.bid(&arrival, 0), |best, bid| if key(&bid) < key(&best) { bid } else { best })
    })
}

/// Deals the tasks out in topological order, skipping machines that cannot run them.
pub fn round_robin(instance: &Instance) -> Schedule {
    let mut turns = (0..instance.machines).cycle();
    let mut next_for = |task| turns.find(|&machine| instance.time(task, machine).is_finite()).unwrap_or(0);
    instance.decode(instance.order.iter().map(|&task| (task, next_for(task))))
}

fn place_all(instance: &Instance, order: Vec<usize>, choose: impl Fn(&Placer, usize) -> Bid) -> Schedule {
    let mut placer = Placer::new(Directed::new(instance, false));
    order.into_iter().for_each(|task| placer.accept(task, choose(&placer, task)));
    placer.finish()
}
