//! A makespan that no schedule can beat.
//!
//! Each task gets a head, the least time before it can start, and a tail, the least time that must follow it.
//! Any set of tasks then needs its least head, its work spread over all machines, and its least tail.

mod capacity;
mod heads;

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use super::Instance;
use super::directed::Directed;
use super::instance::later;
use capacity::Capacity;
use heads::Heads;

/// Sums in different orders differ by less than this share.
const ROUNDING: f64 = 1e-11;
/// About how many steps the bound over sets of tasks may take.
const STEPS: usize = 2_000_000;

/// The most sets of machines that are looked at alone.
const MOST_SETS: usize = 64;

/// A makespan that no schedule of the instance can beat.
pub fn lower_bound(instance: &Instance) -> f64 {
    let capacities = match &instance.amounts {
        Some(amounts) => Capacity::of_resources(instance, amounts),
        None => vec![Capacity::new(instance)],
    };
    let direction = |is_backward| Heads::new(Directed::new(instance, is_backward), &capacities[0]);
    let (heads, tails) = rayon::join(|| direction(false), || direction(true));
    let through = (0..instance.tasks()).map(|task| heads.path_through(&tails, task)).fold(0.0, later);
    let (heads, tails) = (&heads.least, &tails.least);
    let of_work = |capacity: &Capacity| {
        let loads = (0..instance.tasks()).map(|task| Load {
            head: heads[task],
            time: capacity.spread[task],
            tail: tails[task],
        });
        crowded_interval(loads.collect(), STEPS).max(capacity.longest_tasks(heads, tails))
    };
    let bound = capacities.iter().map(of_work).fold(through.max(of_machine_sets(instance, heads, tails)), f64::max);
    if instance.is_integral { (bound * (1.0 - ROUNDING)).ceil() } else { bound }
}

/// The greatest makespan that counts as equal to the bound, and so as optimal.
pub fn optimal_up_to(lower_bound: f64) -> f64 {
    lower_bound * (1.0 + ROUNDING)
}

/// Whether a makespan lies further below the bound than rounding explains, which no valid schedule's does.
pub fn beats_bound(makespan: f64, lower_bound: f64) -> bool {
    optimal_up_to(makespan) * (1.0 + 1e-9) < lower_bound
}

/// A task's work, spread over some machines, between its head and its tail.
struct Load {
    head: f64,
    time: f64,
    tail: f64,
}

/// The best bound from the tasks whose head and tail both reach some threshold.
fn crowded_interval(mut loads: Vec<Load>, steps: usize) -> f64 {
    loads.sort_by(|a, b| b.tail.total_cmp(&a.tail));
    let mut thresholds: Vec<f64> = loads.iter().map(|load| load.head).collect();
    thresholds.sort_unstable_by(f64::total_cmp);
    thresholds.dedup();
    let mut bound = 0.0;
    for &threshold in thresholds.iter().step_by(thresholds.len().div_ceil((steps / loads.len()).max(8))) {
        let mut work = 0.0;
        for load in loads.iter().filter(|load| load.head >= threshold) {
            work += load.time;
            bound = later(bound, threshold + work + load.tail);
        }
    }
    bound
}

/// The best bound from the tasks that only some machines can run. For one machine that is the job shop's classic bound.
fn of_machine_sets(instance: &Instance, heads: &[f64], tails: &[f64]) -> f64 {
    if instance.amounts.is_some() || !instance.is_restricted() {
        return 0.0;
    }
    let mut tasks_of: BTreeMap<Vec<usize>, Vec<usize>> = BTreeMap::new();
    for task in 0..instance.tasks() {
        let able = (0..instance.machines).filter(|&machine| instance.time(task, machine).is_finite());
        tasks_of.entry(able.collect()).or_default().push(task);
    }
    let mut sets: Vec<&Vec<usize>> = tasks_of.keys().collect();
    sets.sort_by_key(|set| set.len());
    sets.truncate(MOST_SETS.min(STEPS / instance.tasks()).max(1));
    let of_set = |set: &&Vec<usize>| {
        let confined = tasks_of.iter().filter(|(own, _)| own.iter().all(|machine| set.contains(machine)));
        let load = |&task: &usize| Load {
            head: heads[task],
            time: instance.least_time(task) / set.len() as f64,
            tail: tails[task],
        };
        crowded_interval(confined.flat_map(|(_, tasks)| tasks).map(load).collect(), STEPS / sets.len())
    };
    sets.iter().map(of_set).fold(0.0, later)
}
