//! Test functions of bits. Each gives what is missing from its optimum, all ones.

use crate::engine::Chromosome;

const TRAP_BITS: usize = 5;

pub fn one_max(genome: &Chromosome) -> f64 {
    (genome.bits().len() - genome.ones()) as f64
}

/// Deb and Goldberg's deceptive trap on blocks of five: a block of ones lacks nothing, and any other lacks one more
/// than it has ones. So every step towards the optimum, but the last, is a step for the worse.
pub fn trap(genome: &Chromosome) -> f64 {
    let blocks = genome.bits().chunks(TRAP_BITS);
    blocks.map(|block| if block.all() { 0 } else { block.count_ones() + 1 }).sum::<usize>() as f64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Layout;

    #[test]
    fn a_trap_leads_away_from_its_optimum() {
        let layout = Layout::new().bits("bits", 5);
        let mut genome = layout.lowest();
        let mut values = vec![(one_max(&genome), trap(&genome))];
        for bit in 0..5 {
            genome.set_field(layout.first_segment(), bit, 1);
            values.push((one_max(&genome), trap(&genome)));
        }
        assert_eq!(values, [(5.0, 1.0), (4.0, 2.0), (3.0, 3.0), (2.0, 4.0), (1.0, 5.0), (0.0, 0.0)]);
    }
}
