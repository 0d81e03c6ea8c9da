//! Crossover of bounded vectors. Children stay within the bounds.

use super::{Integers, Reals};
use crate::engine::error::check_size;
use crate::engine::{Crossover, Error, Random, Recombine};

impl Recombine<Reals> for Crossover {
    #[inline]
    fn recombine(&self, _: &Reals, first: &mut Vec<f64>, second: &mut Vec<f64>, random: &mut Random) {
        self.exchange(first, second, random);
    }
}

impl Recombine<Integers> for Crossover {
    #[inline]
    fn recombine(&self, _: &Integers, first: &mut Vec<i64>, second: &mut Vec<i64>, random: &mut Random) {
        self.exchange(first, second, random);
    }
}

/// Simulated binary crossover (Deb and Agrawal 1995), in its bounded form. Each gene is crossed with probability one
/// half.
#[derive(Clone, Copy, Debug)]
pub struct Sbx {
    index: f64,
}

impl Sbx {
    /// The higher the distribution index, the nearer children stay to their parents; 15 is usual.
    pub fn new(index: f64) -> Self {
        Self { index }
    }

    /// A child's distance from the parents' middle, as a share of theirs, where the bound lies at `room` such shares.
    fn spread(self, room: f64, draw: f64) -> f64 {
        let scaled = draw * (2.0 - libm::pow(room, -(self.index + 1.0)));
        libm::pow(if scaled <= 1.0 { scaled } else { 1.0 / (2.0 - scaled) }, 1.0 / (self.index + 1.0))
    }
}

impl Recombine<Reals> for Sbx {
    fn recombine(&self, reals: &Reals, first: &mut Vec<f64>, second: &mut Vec<f64>, random: &mut Random) {
        for ((a, b), &[low, high]) in first.iter_mut().zip(second).zip(&reals.bounds) {
            let (coins, reach) = (random.word(), (*a - *b).abs() / 2.0);
            if coins & 1 == 0 || reach <= 1e-14 * (high - low) {
                continue;
            }
            let (middle, draw) = (a.midpoint(*b), random.unit());
            let lower = (middle - reach * self.spread((middle - low) / reach, draw)).max(low);
            let upper = (middle + reach * self.spread((high - middle) / reach, draw)).min(high);
            (*a, *b) = if coins & 2 == 0 { (lower, upper) } else { (upper, lower) };
        }
    }

    fn validate_crossover(&self) -> Result<(), Error> {
        check_size("the index of SBX", self.index)
    }
}

/// Blend crossover, BLX-α (Eshelman and Schaffer 1993): each gene is drawn evenly from around its parents' values.
#[derive(Clone, Copy, Debug)]
pub struct Blend {
    alpha: f64,
}

impl Blend {
    /// Children may lie beyond their parents by this share of the distance between them; 0.5 is usual.
    pub fn new(alpha: f64) -> Self {
        Self { alpha }
    }
}

impl Recombine<Reals> for Blend {
    fn recombine(&self, reals: &Reals, first: &mut Vec<f64>, second: &mut Vec<f64>, random: &mut Random) {
        for ((a, b), &[low, high]) in first.iter_mut().zip(second).zip(&reals.bounds) {
            let margin = self.alpha * (*a - *b).abs();
            let (from, to) = ((a.min(*b) - margin).max(low), (a.max(*b) + margin).min(high));
            (*a, *b) = (random.between(from, to), random.between(from, to));
        }
    }

    fn validate_crossover(&self) -> Result<(), Error> {
        check_size("the alpha of blend crossover", self.alpha)
    }
}
