//! Choosing the genes to mutate by jumping from one to the next, so that the cost follows the changes made.

use super::Random;

/// Independent trials with one probability.
#[derive(Clone, Copy, Debug)]
pub(super) struct Trials {
    pub(super) rate: f64,
    inverse_log_miss: f64,
}

impl Trials {
    pub(super) fn new(rate: f64) -> Self {
        Self { rate, inverse_log_miss: 1.0 / libm::log1p(-rate) }
    }

    /// Calls `hit` for each success among `count` trials, and returns whether there was one.
    #[inline]
    pub(super) fn run(self, count: usize, random: &mut Random, mut hit: impl FnMut(usize, &mut Random)) -> bool {
        let mut next = 0usize;
        while self.rate > 0.0 && next < count {
            let position = next.saturating_add(self.misses(random.unit()));
            if position >= count {
                break;
            }
            hit(position, random);
            next = position + 1;
        }
        next > 0
    }

    /// How many trials fail before the next success, which follows a geometric distribution.
    #[inline]
    fn misses(self, draw: f64) -> usize {
        (libm::log(1.0 - draw) * self.inverse_log_miss) as usize
    }
}
