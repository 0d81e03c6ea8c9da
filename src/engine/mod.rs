//! Evolution in general: genomes, operators, selection, survival and stopping.
//!
//! Describe a [`Problem`], or wrap a closure in [`Objective`]. Hand it to an [`Evolution`] with a way of
//! [`Breeding`], such as [`Ga`], and run it until a [`Stop`] rule holds. Scores are minimized.
//!
//! ```
//! use darwinflow::engine::{Chromosome, Crossover, Evolution, FlipBits, Ga, Layout, Objective, Stop};
//!
//! let layout = Layout::new().bits("switches", 64);
//! let problem = Objective::new(layout, |genome: &Chromosome| genome.bits().count_zeros() as f64);
//! let breeding = Ga::new(Crossover::Uniform, FlipBits::new(1.0 / 64.0));
//!
//! let mut evolution = Evolution::new(&problem, breeding).population(50).seed(7);
//! evolution.run(&Stop::new().generations(500).target(0.0))?;
//! assert_eq!(evolution.state().best().map(|best| best.score), Some(0.0));
//! # Ok::<(), darwinflow::engine::Error>(())
//! ```
//!
//! For a costly function of named parameters, ask an [`Optimizer`] for points of a [`Space`], and tell it their values.
//!
//! Work runs on the current rayon pool. One seed gives one result at any thread count, because every random
//! stream comes from the seed, the generation and the slot in the population, and never from the thread.

pub mod gep;

mod bitstream;
mod breeding;
mod error;
mod evaluator;
mod evolution;
mod individual;
mod islands;
mod operator;
mod optimizer;
mod pareto;
mod problem;
mod random;
mod score;
mod selection;
pub(crate) mod space;
mod state;
mod stop;
mod survival;
mod trials;
mod vector;
mod workers;

#[cfg(test)]
mod tests;

pub use bitstream::{Chromosome, Crossover, FlipBits, Layout, RedrawConstants, RedrawFields, Segment};
pub use breeding::{Breeding, Ga};
pub use error::{Error, Failure};
pub use evaluator::Evaluator;
pub use evolution::Evolution;
pub use individual::{Candidate, Individual};
pub use islands::Islands;
pub use operator::{Encoding, Mutate, Recombine};
pub use optimizer::{Measurement, Method, Optimizer, OptimizerSettings, Proposal};
pub use pareto::{Nsga2, Nsga3, hypervolume};
pub use problem::{Genome, Objective, Problem, Trial};
pub use random::Random;
pub use score::{Constrained, Score};
pub use selection::{Selection, Selector};
pub use space::{Point, Space};
pub use state::State;
pub use stop::{Stop, StopReason};
pub use survival::{Elitism, Fittest, Survival};
pub use vector::{
    Blend, Creep, Gaussian, Insertion, Integers, Inversion, Multiscale, OrderCrossover, Permutations, Pmx, Polynomial,
    Reals, Redraw, Sbx, Swap,
};

#[cfg(feature = "solvers")]
pub(crate) use {optimizer::MOST_MODELLED_PARAMETERS, pareto::fronts};
