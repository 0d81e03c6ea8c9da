//! The operators that mix two chromosomes.

use std::ops::Range;

use super::{Genes, Karva};
use crate::engine::error::check_rate;
use crate::engine::{Error, Random, Recombine};

/// One-point, two-point and gene recombination, each with a chance of its own. A gene's array of constants goes with
/// the end of its Dc domain.
#[derive(Clone, Copy, Debug)]
pub struct Recombination {
    one_point: f64,
    two_point: f64,
    gene: f64,
}

impl Default for Recombination {
    fn default() -> Self {
        Self::new()
    }
}

impl Recombination {
    /// Every operator at its classic rate.
    pub fn new() -> Self {
        Self { one_point: 0.3, two_point: 0.3, gene: 0.1 }
    }

    /// The share of pairs that swap everything behind one cut. Classically 0.3.
    pub fn one_point(self, rate: f64) -> Self {
        Self { one_point: rate, ..self }
    }

    /// The share of pairs that swap everything between two cuts. Classically 0.3.
    pub fn two_point(self, rate: f64) -> Self {
        Self { two_point: rate, ..self }
    }

    /// The share of pairs that swap the genes at one position. Classically 0.1.
    pub fn gene(self, rate: f64) -> Self {
        Self { gene: rate, ..self }
    }
}

impl<S: Sync> Recombine<Karva<S>> for Recombination {
    fn recombine(&self, karva: &Karva<S>, first: &mut Genes, second: &mut Genes, random: &mut Random) {
        let (length, total) = (karva.gene_length(), first.codes.len());
        let mut swap = |places: Range<usize>| {
            let arrays = places.start / length * karva.constants..places.end / length * karva.constants;
            first.codes[places.clone()].swap_with_slice(&mut second.codes[places]);
            first.constants[arrays.clone()].swap_with_slice(&mut second.constants[arrays]);
        };
        if random.chance(self.one_point) {
            swap(1 + random.below(total - 1)..total);
        }
        if random.chance(self.two_point) {
            let one = random.below(total);
            let other = random.below_except(total, one);
            swap(one.min(other)..one.max(other));
        }
        if random.chance(self.gene) {
            let start = random.below(karva.genes) * length;
            swap(start..start + length);
        }
    }

    fn validate_crossover(&self) -> Result<(), Error> {
        check_rate("the one-point recombination rate", self.one_point)?;
        check_rate("the two-point recombination rate", self.two_point)?;
        check_rate("the gene recombination rate", self.gene)
    }
}
