//! Running other programs.

mod process;

pub use process::{Failure, Finished, Process};
