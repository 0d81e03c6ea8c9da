//! Genomes that are plain vectors: of real numbers, of whole numbers, or of the places in an order.

mod bounded;
mod crossover;
mod mutation;
mod permutation;

#[cfg(test)]
mod tests;

pub use bounded::{Integers, Reals};
pub use crossover::{Blend, Sbx};
pub use mutation::{Creep, Gaussian, Multiscale, Polynomial, Redraw};
pub use permutation::{Insertion, Inversion, OrderCrossover, Permutations, Pmx, Swap};
