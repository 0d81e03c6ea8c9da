//! Renting machines for a workflow, under a deadline or a budget; and preemptive policies on a fixed fleet.
//!
//! A machine is rented once, from its boot to its last task's end, and each started interval is paid. Any number may be
//! rented. A type with cores runs all the tasks that fit at once, and any other one at a time. Links don't contend.

mod audit;
pub mod baselines;
mod catalog;
mod claims;
mod family;
mod goal;
mod input;
mod market;
mod packed;
mod partial_paths;
mod plan;
pub mod preemptive;
mod replay;
mod report;
pub mod search;
mod settings;
mod solve;
mod stated;
mod stated_costs;
mod timing;

#[cfg(test)]
mod tests;

pub use audit::{Bill, Lease, Rental};
pub use catalog::Catalog;
pub use claims::check_plan_claims;
pub use goal::Goal;
pub use market::Market;
pub use partial_paths::ic_pcp;
pub use plan::Plan;
pub use replay::{ReplayStatistics, replay_statistics, replays_within};
pub use settings::{CloudAlgorithm, CloudSettings};
pub use stated::StatedRental;
