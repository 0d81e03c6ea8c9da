//! Many experiments: studies, tunings and the papers' tables.

mod campaign;
mod comparison;
mod design;
mod document;
mod figures;
mod findings;
mod instances;
mod journal;
mod member;
mod packs;
mod reproduction;
mod resilience;
mod rrrsd;
mod runner;
mod scale;
mod schema;
mod settings;
mod tables;
mod thesis;
mod tune;
mod variant;
mod verdict;

pub use campaign::Campaign;
pub use document::Document;
pub use packs::perform_pack;
pub use reproduction::Reproduction;
pub use resilience::resilience;
pub use rrrsd::rrrsd;
pub use runner::{Runner, Watcher};
pub use schema::schema_text;
pub use settings::Study;
pub use thesis::Thesis;
pub use tune::{Budget, Tuning};
