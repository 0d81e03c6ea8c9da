//! Data flows from the tools that people run their pipelines with, recognised by content.
//!
//! A reader leaves a size or a runtime that its source lacks as NaN. None is left in what [`load`] returns.

mod draft;
mod dvc;
mod input;
mod missing;
mod nextflow;
mod pnml;
mod snakemake;
mod table;
mod tasks;
mod workflow;

#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

pub use input::{Input, Origin};
pub use missing::expect_runtimes;
pub use tasks::{tasks, tasks_of};

use super::Net;
use super::on_disk::OnDisk;
use crate::files::{InputError, Warnings};
use crate::units::Seconds;

/// A data flow as it was read, with what was assumed about it and where its files lie.
pub struct Pipeline {
    /// The net, in which an absent dataset is never pinned.
    pub net: Net,
    /// False for the native format, and for PNML that was written from it.
    pub is_imported: bool,
    /// What the source did not say and was taken for granted, as sentences for the user.
    pub assumptions: Vec<String>,
    /// Where an engine's files were found. It then has their paths, and the net has none, so that no copy of the net
    /// can list a file.
    pub on_disk: Option<OnDisk>,
    /// The datasets whose size nobody stated, and that count as empty.
    pub sizeless: Vec<usize>,
}

impl Pipeline {
    /// A pipeline that is not on disk, and states every size.
    pub fn new(net: Net, is_imported: bool, assumptions: Vec<String>) -> Self {
        Self { net, is_imported, assumptions, on_disk: None, sizeless: Vec::new() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table of options for reading the pipeline")]
pub struct Options {
    /// For a Nextflow trace: the HTML or DOT file of -with-dag
    pub dag: Option<PathBuf>,
    /// A CSV table of sizes, runtimes, use rates, longest waits and pins, by dataset, step or rule
    pub table: Option<PathBuf>,
    /// The runtime of steps that have none, such as 90 or "5 min"
    pub default_runtime: Option<Seconds>,
    /// For a Nextflow trace: the work directory [default: `work` beside the trace or above it]
    pub work_dir: Option<PathBuf>,
    /// For a Nextflow trace: a folder with published results, if the run's own records don't name it
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outdir: Vec<PathBuf>,
    /// How Snakemake or DVC is run, such as "snakemake --configfile c.yaml" [default: as in Snakemake's last log]
    pub engine: Option<String>,
}

impl Options {
    /// Every path, of which `work_dir` and `outdir` are folders.
    pub fn inputs_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.dag.iter_mut().chain(&mut self.table).chain(&mut self.work_dir).chain(&mut self.outdir)
    }
}

/// Reads a data flow of any origin. The steps of a pipeline on disk may still lack their runtimes.
/// A file whose `text` is known is not read.
pub fn load(
    path: &Path,
    text: Option<&str>,
    options: &Options,
    warnings: &mut Warnings,
) -> Result<Pipeline, InputError> {
    let mut input = Input::open_unless(path, text)?;
    input.expect_data_flow();
    input.with_defaults(options, &Default::default(), warnings)
}
