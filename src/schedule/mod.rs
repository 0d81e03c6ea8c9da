//! Scheduling a workflow for the least makespan.
//!
//! A machine with cores runs all the tasks that fit on it at once, and any other runs one at a time. There is no
//! preemption, and links don't contend.
//!
//! ```
//! use darwinflow::Context;
//! use darwinflow::schedule::{self, Algorithm, Input, Settings};
//! use darwinflow::workflow::{Platform, Workflow};
//!
//! let mut context = Context::new();
//! let workflow = Workflow::read("datasets/heft-2002.json", &mut context)?;
//! let input = Input::new(workflow, Platform::identical(3)?)?;
//!
//! let heft = schedule::solve(&input, &Settings::new().algorithm(Algorithm::Heft), &mut context)?;
//! let searched = schedule::solve(&input, &Settings::new().generations(20), &mut context)?;
//! assert_eq!(heft.answer.makespan, 80.0);
//! assert!(searched.answer.lower_bound <= searched.answer.makespan && searched.answer.makespan < 80.0);
//! # Ok::<(), darwinflow::Error>(())
//! ```

mod algorithm;
pub(crate) mod baselines;
mod bound;
pub(crate) mod calibrate;
pub(crate) mod claims;
mod critical;
pub(crate) mod directed;
mod family;
pub(crate) mod heuristics;
pub(crate) mod hga;
mod input;
pub(crate) mod instance;
mod measures;
pub(crate) mod memetic;
#[cfg(feature = "cli")]
pub(crate) mod online;
pub(crate) mod packing;
mod placer;
mod plan;
mod ranks;
mod report;
mod settings;
mod solve;
mod timeline;
mod times;
mod validate;
mod verify;

#[cfg(test)]
mod samples;

pub(crate) use algorithm::{HgaSettings, MemeticSettings};
pub(crate) use bound::{beats_bound, lower_bound, optimal_up_to};
pub(crate) use critical::critical_path;
pub(crate) use instance::{Instance, later};

pub(crate) use ranks::upward_ranks;
pub(crate) use report::{Requests, gantt_of};
pub(crate) use settings::ScheduleSettings;
pub(crate) use timeline::Timeline;
pub(crate) use validate::validate;
pub(crate) use verify::verify;

pub use algorithm::Algorithm;
pub use input::Input;
pub use measures::Measures;
pub use settings::Settings;
pub use solve::{Answer, Comparison, PlatformComparison, Solution, solve};
