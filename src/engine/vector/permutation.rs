//! Orders, and the operators that keep them orders.

use std::ops::Range;

use crate::engine::error::check_rate;
use crate::engine::{Encoding, Error, Mutate, Random, Recombine};

/// Genomes that are a `Vec<usize>` holding each number below its length once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Permutations {
    length: usize,
}

impl Permutations {
    /// The orders of this many things.
    pub fn new(length: usize) -> Self {
        Self { length }
    }
}

impl Encoding for Permutations {
    type Genome = Vec<usize>;

    fn random(&self, random: &mut Random) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.length).collect();
        random.shuffle(&mut order);
        order
    }
}

/// Two different places below `count`, unless there is only one.
#[inline]
fn two_places(count: usize, random: &mut Random) -> (usize, usize) {
    let first = random.below(count);
    (first, random.below_except(count, first))
}

fn stretch(length: usize, random: &mut Random) -> Range<usize> {
    let (first, second) = two_places(length + 1, random);
    first.min(second)..first.max(second)
}

/// Order crossover, OX (Davis 1985): a child keeps a stretch of one parent, and from its end on takes the rest in the
/// other's order.
#[derive(Clone, Copy, Debug, Default)]
pub struct OrderCrossover;

impl OrderCrossover {
    pub(super) fn cross(first: &mut [usize], second: &mut [usize], kept: Range<usize>) {
        let fill = |child: &mut [usize], other: &[usize]| {
            let mut is_kept = vec![false; child.len()];
            child[kept.clone()].iter().for_each(|&item| is_kept[item] = true);
            let rest = other[kept.end..].iter().chain(&other[..kept.end]).filter(|&&item| !is_kept[item]);
            (kept.end..child.len()).chain(0..kept.start).zip(rest).for_each(|(place, &item)| child[place] = item);
        };
        let before = first.to_vec();
        fill(first, second);
        fill(second, &before);
    }
}

impl Recombine<Permutations> for OrderCrossover {
    fn recombine(&self, _: &Permutations, first: &mut Vec<usize>, second: &mut Vec<usize>, random: &mut Random) {
        let kept = stretch(first.len(), random);
        Self::cross(first, second, kept);
    }
}

/// Partially mapped crossover (Goldberg and Lingle 1985): a child takes a stretch of the other parent by swaps, so
/// most items keep their places.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pmx;

impl Pmx {
    pub(super) fn cross(first: &mut [usize], second: &mut [usize], taken: Range<usize>) {
        let take = |child: &mut [usize], items: &[usize]| {
            let mut place_of = vec![0; child.len()];
            child.iter().enumerate().for_each(|(place, &item)| place_of[item] = place);
            for (place, &item) in taken.clone().zip(items) {
                let from = place_of[item];
                place_of[child[place]] = from;
                child.swap(place, from);
            }
        };
        let before = first[taken.clone()].to_vec();
        take(first, &second[taken.clone()]);
        take(second, &before);
    }
}

impl Recombine<Permutations> for Pmx {
    fn recombine(&self, _: &Permutations, first: &mut Vec<usize>, second: &mut Vec<usize>, random: &mut Random) {
        let taken = stretch(first.len(), random);
        Self::cross(first, second, taken);
    }
}

/// Declares a mutation that does one thing with two different places.
macro_rules! move_between_places {
    ($(#[$about:meta])* $type:ident, |$order:ident, $from:ident, $to:ident| $move:expr) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug)]
        pub struct $type {
            rate: f64,
        }

        impl $type {
            /// `rate` is the probability that a genome gets one such move.
            pub fn new(rate: f64) -> Self {
                Self { rate }
            }
        }

        impl Mutate<Permutations> for $type {
            #[inline]
            fn mutate(&self, _: &Permutations, $order: &mut Vec<usize>, random: &mut Random) -> bool {
                let moves = $order.len() > 1 && random.chance(self.rate);
                if moves {
                    let ($from, $to) = two_places($order.len(), random);
                    $move;
                }
                moves
            }

            fn validate(&self) -> Result<(), Error> {
                check_rate("the mutation rate", self.rate)
            }
        }
    };
}

move_between_places!(
    /// Exchanges two items.
    Swap, |order, from, to| order.swap(from, to)
);
move_between_places!(
    /// Moves one item to another place.
    Insertion, |order, from, to| if from < to { order[from..=to].rotate_left(1) } else { order[to..=from].rotate_right(1) }
);
move_between_places!(
    /// Reverses a stretch, which in a tour is a 2-opt move.
    Inversion, |order, from, to| order[from.min(to)..=from.max(to)].reverse()
);
