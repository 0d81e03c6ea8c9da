//! Ways of measuring the paths through a schedule.
//!
//! The makespan is the longest path. Judged by it alone, most moves change nothing, and a search drifts. A smoothed
//! maximum also rewards shortening the paths that are nearly the longest, which is what lets the longest fall later.

use crate::schedule::instance::later;

/// The arithmetic by which the lengths of paths are combined.
pub trait Lengths: Copy {
    /// The measure of no path at all.
    const NONE: f64;
    /// The measure that a path starts with.
    const ORIGIN: f64;

    /// The measure of a duration.
    fn of(self, time: f64) -> f64;
    /// The measure of one path followed by another.
    fn then(self, first: f64, second: f64) -> f64;
    /// The measure of two sets of paths together.
    fn or(self, one: f64, other: f64) -> f64;

    /// The measure of `all` paths once some `old` ones have become `new`. It is exact at least where they have grown.
    #[inline(always)]
    fn replaced(self, all: f64, _old: f64, new: f64) -> f64 {
        later(all, new)
    }
}

/// The longest path itself.
#[derive(Clone, Copy)]
pub struct Longest;

impl Lengths for Longest {
    const NONE: f64 = f64::NEG_INFINITY;
    const ORIGIN: f64 = 0.0;

    fn of(self, time: f64) -> f64 {
        time
    }

    #[inline(always)]
    fn then(self, first: f64, second: f64) -> f64 {
        first + second
    }

    #[inline(always)]
    fn or(self, one: f64, other: f64) -> f64 {
        later(one, other)
    }
}

/// The sum of `exp(length / softness)` over all paths: a smoothed maximum for the price of a multiply and an add.
#[derive(Clone, Copy)]
pub struct Exponential {
    pub softness: f64,
}

impl Exponential {
    /// The longest makespan, in units of the softness, that leaves `f64` room for the number of paths.
    pub const REACH: f64 = 690.0;
}

impl Lengths for Exponential {
    const NONE: f64 = 0.0;
    /// As small as it can be without two of them making a subnormal product.
    const ORIGIN: f64 = 1e-150;

    fn of(self, time: f64) -> f64 {
        // A move that overflows, or puts a task where it cannot run, measures infinity or NaN and is refused.
        libm::exp(time / self.softness)
    }

    #[inline(always)]
    fn then(self, first: f64, second: f64) -> f64 {
        first * second
    }

    #[inline(always)]
    fn or(self, one: f64, other: f64) -> f64 {
        one + other
    }

    #[inline(always)]
    fn replaced(self, all: f64, old: f64, new: f64) -> f64 {
        (all - old) + new
    }
}

/// Nearly the logarithm of [`Exponential`]: slower, but without a limit on the makespan.
#[derive(Clone, Copy)]
pub struct Rounded {
    width: f64,
    curvature: f64,
}

impl Rounded {
    /// The measure for this softness, in seconds.
    pub fn new(softness: f64) -> Self {
        let width = 3.0 * softness;
        Self { width, curvature: 0.25 / width }
    }
}

impl Lengths for Rounded {
    const NONE: f64 = f64::NEG_INFINITY;
    const ORIGIN: f64 = 0.0;

    fn of(self, time: f64) -> f64 {
        time
    }

    #[inline(always)]
    fn then(self, first: f64, second: f64) -> f64 {
        first + second
    }

    /// The maximum, with its corner rounded by a parabola. Two `NONE`s differ by NaN, which `later` turns into 0.
    #[inline(always)]
    fn or(self, one: f64, other: f64) -> f64 {
        let closeness = later(self.width - (one - other).abs(), 0.0);
        later(one, other) + closeness * closeness * self.curvature
    }
}
