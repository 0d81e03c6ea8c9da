//! Many experiments: studies, tunings and the papers' tables.

mod campaign;
mod comparison;
mod design;
mod document;
mod figures;
mod findings;
mod instances;
mod journal;
mod reproduction;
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
pub use reproduction::Reproduction;
pub use runner::{Runner, Watcher};
pub use schema::schema_text;
pub use settings::Study;
pub use thesis::Thesis;
pub use tune::{Budget, Tuning};
