//! Mutation of chromosomes.

use super::{Chromosome, Layout, Segment};
use crate::engine::error::check_rate;
use crate::engine::trials::Trials;
use crate::engine::{Error, Mutate, Random};

fn chosen(layout: &Layout, only: Option<Segment>) -> impl Iterator<Item = Segment> {
    layout.segments().filter(move |segment| only.is_none_or(|only| only == *segment))
}

/// Flips single bits. Where a flip would take a field out of its range, the field is redrawn instead.
#[derive(Clone, Copy, Debug)]
pub struct FlipBits {
    trials: Trials,
    only: Option<Segment>,
}

impl FlipBits {
    /// `rate` is the probability for each bit that a field's values need.
    pub fn new(rate: f64) -> Self {
        Self { trials: Trials::new(rate), only: None }
    }

    /// Leaves the other segments alone.
    pub fn only(self, segment: Segment) -> Self {
        Self { only: Some(segment), ..self }
    }
}

impl Mutate<Layout> for FlipBits {
    #[inline]
    fn mutate(&self, layout: &Layout, genome: &mut Chromosome, random: &mut Random) -> bool {
        chosen(layout, self.only).fold(false, |changed, segment| {
            let width = segment.significant_bits();
            let flipped = self.trials.run(segment.count * width, random, |position, random| {
                let (index, bit) = if width == 1 { (position, 0) } else { (position / width, position % width) };
                // Flipping a bit of a number's Gray code flips that bit of the number, and all below it.
                let flips = if segment.is_gray { u32::MAX >> (31 - bit) } else { 1 << bit };
                match genome.field(segment, index) ^ flips {
                    value if value < segment.values => genome.set_field(segment, index, value),
                    _ => genome.redraw_field(segment, index, random),
                }
            });
            changed | flipped
        })
    }

    fn validate(&self) -> Result<(), Error> {
        check_rate("the bit mutation rate", self.trials.rate)
    }
}

/// Gives whole fields another random value.
#[derive(Clone, Copy, Debug)]
pub struct RedrawFields {
    trials: Trials,
    only: Option<Segment>,
}

impl RedrawFields {
    /// `rate` is the probability for each field.
    pub fn new(rate: f64) -> Self {
        Self { trials: Trials::new(rate), only: None }
    }

    /// Leaves the other segments alone.
    pub fn only(self, segment: Segment) -> Self {
        Self { only: Some(segment), ..self }
    }
}

impl Mutate<Layout> for RedrawFields {
    #[inline]
    fn mutate(&self, layout: &Layout, genome: &mut Chromosome, random: &mut Random) -> bool {
        chosen(layout, self.only).fold(false, |changed, segment| {
            changed | self.trials.run(segment.count, random, |at, random| genome.redraw_field(segment, at, random))
        })
    }

    fn validate(&self) -> Result<(), Error> {
        check_rate("the field mutation rate", self.trials.rate)
    }
}

/// Redraws constants within their bounds, as gene expression programming does.
#[derive(Clone, Copy, Debug)]
pub struct RedrawConstants {
    trials: Trials,
}

impl RedrawConstants {
    /// `rate` is the probability for each constant.
    pub fn new(rate: f64) -> Self {
        Self { trials: Trials::new(rate) }
    }
}

impl Mutate<Layout> for RedrawConstants {
    #[inline]
    fn mutate(&self, layout: &Layout, genome: &mut Chromosome, random: &mut Random) -> bool {
        layout.constant_runs().fold(false, |changed, (range, bounds)| {
            let redrawn = self.trials.run(range.len(), random, |index, random| {
                genome.constants[range.start + index] = random.between(*bounds.start(), *bounds.end());
            });
            changed | redrawn
        })
    }

    fn validate(&self) -> Result<(), Error> {
        check_rate("the constant mutation rate", self.trials.rate)
    }
}

impl Chromosome {
    /// Gives a field a random value other than the one it has, if there is one.
    #[inline]
    pub(crate) fn redraw_field(&mut self, segment: Segment, index: usize, random: &mut Random) {
        let value = random.below_except(segment.values as usize, self.field(segment, index) as usize);
        self.set_field(segment, index, value as u32);
    }
}
