//! A user's command, or a whole workflow of commands, as the fitness.

mod cache;
mod evaluations;
mod family;
mod input;
mod problem;
mod report;
mod runs;
mod samples;
mod settings;
mod solve;
mod space;
mod stream;
mod units;

pub use evaluations::{Evaluations, LOG, POINTS};
pub use settings::SimulationSettings;
pub use space::{Parameter, Space};
