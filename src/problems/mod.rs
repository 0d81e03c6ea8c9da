//! Problems that stand on their own: test functions, knapsacks and tours.

pub mod bits;
pub mod duct;
pub mod functions;
pub mod knapsack;
pub mod regression;
pub mod tour;
pub mod tradeoffs;
