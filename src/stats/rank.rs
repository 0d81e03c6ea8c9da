//! Ranks, with ties sharing the mean of their places.

use std::cmp::Ordering;

/// Midranks from 1. NaN ranks last, and ties with itself.
pub fn ranks(values: &[f64]) -> Vec<f64> {
    Ranking::of(values).ranks
}

pub(super) struct Ranking {
    pub ranks: Vec<f64>,
    /// The sum of t^3 - t over groups of t equal values, by which every rank test corrects its variance.
    pub ties: f64,
}

impl Ranking {
    pub fn of(values: &[f64]) -> Self {
        let mut order: Vec<usize> = (0..values.len()).collect();
        order.sort_unstable_by(|&a, &b| ascending(values[a], values[b]));
        let mut ranking = Self { ranks: vec![0.0; values.len()], ties: 0.0 };
        let mut before = 0.0;
        for group in order.chunk_by(|&a, &b| ascending(values[a], values[b]).is_eq()) {
            let size = group.len() as f64;
            for &index in group {
                ranking.ranks[index] = before + (size + 1.0) / 2.0;
            }
            ranking.ties += size * size * size - size;
            before += size;
        }
        ranking
    }
}

/// Unlike `total_cmp`, this holds the two zeros equal and puts a NaN of either sign last.
pub(super) fn ascending(a: f64, b: f64) -> Ordering {
    a.partial_cmp(&b).unwrap_or_else(|| a.is_nan().cmp(&b.is_nan()))
}
