//! Mutation of bounded vectors. Each `rate` is the probability for one gene.

use super::bounded::whole_within;
use super::{Integers, Reals};
use crate::engine::error::{check_rate, check_size};
use crate::engine::trials::Trials;
use crate::engine::{Error, Mutate, Random};

const RATE: &str = "the mutation rate";

/// Replaces some genes by what `change` makes of them and their bounds.
#[inline]
fn change_some<T: Copy>(
    trials: Trials,
    genes: &mut [T],
    bounds: &[[T; 2]],
    random: &mut Random,
    change: impl Fn(T, [T; 2], &mut Random) -> T,
) -> bool {
    trials.run(genes.len(), random, |gene, random| genes[gene] = change(genes[gene], bounds[gene], random))
}

/// Draws real or whole genes anew, evenly within their bounds.
#[derive(Clone, Copy, Debug)]
pub struct Redraw(Trials);

impl Redraw {
    /// `rate` is the probability for each gene.
    pub fn new(rate: f64) -> Self {
        Self(Trials::new(rate))
    }
}

impl Mutate<Reals> for Redraw {
    #[inline]
    fn mutate(&self, reals: &Reals, genome: &mut Vec<f64>, random: &mut Random) -> bool {
        change_some(self.0, genome, &reals.bounds, random, |_, [low, high], random| random.between(low, high))
    }

    fn validate(&self) -> Result<(), Error> {
        check_rate(RATE, self.0.rate)
    }
}

impl Mutate<Integers> for Redraw {
    #[inline]
    fn mutate(&self, integers: &Integers, genome: &mut Vec<i64>, random: &mut Random) -> bool {
        change_some(self.0, genome, &integers.bounds, random, |_, bounds, random| whole_within(bounds, random))
    }

    fn validate(&self) -> Result<(), Error> {
        check_rate(RATE, self.0.rate)
    }
}

/// Moves whole genes to a nearby value.
#[derive(Clone, Copy, Debug)]
pub struct Creep {
    trials: Trials,
    step: u64,
}

impl Creep {
    /// `rate` is the probability for each gene, and `step` the longest move.
    pub fn new(rate: f64, step: u64) -> Self {
        Self { trials: Trials::new(rate), step }
    }
}

impl Mutate<Integers> for Creep {
    fn mutate(&self, integers: &Integers, genome: &mut Vec<i64>, random: &mut Random) -> bool {
        change_some(self.trials, genome, &integers.bounds, random, |value, [low, high], random| {
            let from = value.saturating_sub_unsigned(self.step).max(low);
            let to = value.saturating_add_unsigned(self.step).min(high);
            if from >= to {
                return value;
            }
            let drawn = whole_within([from, to - 1], random);
            drawn + i64::from(drawn >= value)
        })
    }

    fn validate(&self) -> Result<(), Error> {
        check_rate(RATE, self.trials.rate)
    }
}

/// Polynomial mutation (Deb and Goyal 1996), in its bounded form.
#[derive(Clone, Copy, Debug)]
pub struct Polynomial {
    trials: Trials,
    index: f64,
}

impl Polynomial {
    /// `rate` is the probability for each gene. The higher the distribution index, the smaller the steps; 20 is usual.
    pub fn new(rate: f64, index: f64) -> Self {
        Self { trials: Trials::new(rate), index }
    }
}

impl Mutate<Reals> for Polynomial {
    fn mutate(&self, reals: &Reals, genome: &mut Vec<f64>, random: &mut Random) -> bool {
        change_some(self.trials, genome, &reals.bounds, random, |value, [low, high], random| {
            let (draw, power) = (2.0 * random.unit(), self.index + 1.0);
            let (draw, beyond, sign) =
                if draw < 1.0 { (draw, high - value, -1.0) } else { (2.0 - draw, value - low, 1.0) };
            let kept = draw + (1.0 - draw) * libm::pow(beyond / (high - low), power);
            // `max` also turns the NaN of a range without width into the bound.
            (value + sign * (1.0 - libm::pow(kept, 1.0 / power)) * (high - low)).max(low).min(high)
        })
    }

    fn validate(&self) -> Result<(), Error> {
        check_rate(RATE, self.trials.rate).and(check_size("the index of polynomial mutation", self.index))
    }
}

/// Moves real genes by steps of any size from half the range down to a two-thousandth of it, each scale as often, as the
/// breeder GA does (Mühlenbein and Schlierkamp-Voosen 1993). So it both leaves a basin and refines within one, untuned.
#[derive(Clone, Copy, Debug)]
pub struct Multiscale {
    trials: Trials,
    scales: usize,
}

impl Multiscale {
    /// `rate` is the probability for each gene.
    pub fn new(rate: f64) -> Self {
        Self { trials: Trials::new(rate), scales: 11 }
    }

    /// How many scales there are, each half of the one before: from 1 to 50, and 11 by default. Fewer leave a basin
    /// sooner, and refine less far.
    pub fn scales(self, scales: usize) -> Self {
        Self { scales, ..self }
    }
}

impl Mutate<Reals> for Multiscale {
    fn mutate(&self, reals: &Reals, genome: &mut Vec<f64>, random: &mut Random) -> bool {
        change_some(self.trials, genome, &reals.bounds, random, |value, [low, high], random| {
            let scale = (high - low) / (2u64 << random.below(self.scales)) as f64;
            (value + scale * random.between(-1.0, 1.0)).max(low).min(high)
        })
    }

    fn validate(&self) -> Result<(), Error> {
        if !(1..=50).contains(&self.scales) {
            return Err(Error::setting("the number of scales", self.scales, "from 1 to 50"));
        }
        check_rate(RATE, self.trials.rate)
    }
}

/// Adds normal noise to real genes. A step past a bound ends on it.
#[derive(Clone, Copy, Debug)]
pub struct Gaussian {
    trials: Trials,
    scale: f64,
}

impl Gaussian {
    /// `rate` is the probability for each gene, and `scale` the standard deviation as a share of the gene's range.
    pub fn new(rate: f64, scale: f64) -> Self {
        Self { trials: Trials::new(rate), scale }
    }
}

impl Mutate<Reals> for Gaussian {
    fn mutate(&self, reals: &Reals, genome: &mut Vec<f64>, random: &mut Random) -> bool {
        change_some(self.trials, genome, &reals.bounds, random, |value, [low, high], random| {
            (value + self.scale * (high - low) * random.normal()).max(low).min(high)
        })
    }

    fn validate(&self) -> Result<(), Error> {
        check_rate(RATE, self.trials.rate).and(check_size("the scale of Gaussian mutation", self.scale))
    }
}
