//! Potential flow through a two-dimensional S-shaped duct, as the five programs of a simulation chain.
//!
//! It is there to be run by `exec`, and keeps the faults of its kind: walls that cross, a mesher that never ends and
//! a solver that diverges.

mod flow;
mod shape;

pub use flow::{Flow, pressure_rise, solve};
pub use shape::{Column, Mesh, Shape, mesh, partition};
