//! The order in which round robin should take the types.

use std::time::Instant;

use rayon::prelude::*;

use super::scenario::Environment;
use super::simulator::{Measures, Rule, simulate};
use crate::engine::Random;
use crate::search::has_passed;

/// Every order is judged on the same samples, which are the first of those that the evolved policy is trained on.
const SAMPLES: usize = 5;
/// Up to this many types, every order is tried.
const MOST_FOR_ALL_ORDERS: usize = 6;
/// With more types, the best order so far is varied in this many rounds of this many tries.
const ROUNDS: usize = 60;
const TRIES: usize = 16;

/// The types, in the order that does best in training. Of equals it is the first tried, and the grid's own is tried first.
/// After the `cutoff` no other is tried.
pub fn best_turns(
    environment: &Environment,
    measure: fn(&Measures) -> f64,
    max_wait: f64,
    seed: u64,
    cutoff: Option<Instant>,
) -> Vec<usize> {
    let scenarios = environment.training_scenarios(SAMPLES, seed);
    let score = |turns: &[usize]| -> f64 {
        let run = |scenario| simulate(&environment.grid, scenario, Rule::RoundRobin(turns), max_wait, &mut ());
        scenarios.iter().map(|scenario| measure(&run(scenario))).sum()
    };
    let best_of = |orders: Vec<Vec<usize>>| {
        let judge = |turns: Vec<usize>| (if has_passed(cutoff) { f64::INFINITY } else { score(&turns) }, turns);
        let scored: Vec<_> = orders.into_par_iter().map(judge).collect();
        scored.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default().1
    };
    let count = environment.grid.kinds.len();
    if count <= MOST_FOR_ALL_ORDERS {
        return best_of(all_orders(count));
    }
    let random = &mut Random::new(seed);
    (0..ROUNDS).fold((0..count).collect(), |best: Vec<usize>, _| {
        let varied = (0..TRIES).map(|_| varied(best.clone(), random));
        best_of(std::iter::once(best.clone()).chain(varied).collect())
    })
}

/// Every order of `count` types. The first is 0, 1, 2 and so on.
fn all_orders(count: usize) -> Vec<Vec<usize>> {
    (0..count).fold(vec![Vec::new()], |shorter, kind| {
        let with_kind =
            |order: Vec<usize>| (0..=kind).rev().map(move |place| [&order[..place], &[kind], &order[place..]].concat());
        shorter.into_iter().flat_map(with_kind).collect()
    })
}

/// One type moves to another place, or two exchange theirs.
fn varied(mut turns: Vec<usize>, random: &mut Random) -> Vec<usize> {
    let from = random.below(turns.len());
    let to = random.below_except(turns.len(), from);
    if random.chance(0.5) {
        turns.swap(from, to);
    } else {
        let kind = turns.remove(from);
        turns.insert(to, kind);
    }
    turns
}
