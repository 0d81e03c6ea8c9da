//! Running other programs, here or on Slurm, and recovering from their faults.

pub mod attempt;
pub mod backend;
pub mod expression;
pub mod plan;
mod process;
pub mod run;

pub use process::{Failure, Finished, Process};

use std::sync::atomic::AtomicBool;

/// Set by whoever hears Ctrl-C. Programs are waited for in places that no monitor reaches, such as a fitness function.
pub static INTERRUPTED: AtomicBool = AtomicBool::new(false);
