//! What a workflow's file cannot say for itself.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::choice::choice;
use crate::units::Seconds;

choice! {
    SizeUnit {
        /// As Pegasus traces hold them
        Bytes = "bytes",
        /// 1,000 bytes, as the old schema says
        Kilobytes = "kb",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table of options for reading the workflow")]
pub struct Options {
    /// For a CSV workflow: its edge table or communication matrix
    pub edges: Option<PathBuf>,
    /// The text of that file, if it is not on disk.
    #[serde(skip)]
    pub embedded_edges: Option<String>,
    /// A CSV table of runtimes, by task id or kind
    pub runtimes: Option<PathBuf>,
    /// The runtime of tasks that have none, such as 90 or "5 min"
    pub default_runtime: Option<Seconds>,
    /// The unit of `size` in WfFormat 1.0 to 1.3 [default: bytes]
    pub size_unit: Option<SizeUnit>,
    /// For a Nextflow trace: the HTML or DOT file of -with-dag
    pub dag: Option<PathBuf>,
    /// For a Nextflow trace: the work directory [default: `work` beside the trace or above it]
    pub work_dir: Option<PathBuf>,
    /// How Snakemake or DVC is run, such as "snakemake --configfile c.yaml" [default: as in Snakemake's last log]
    pub engine: Option<String>,
}

impl Options {
    /// The paths of the further files that the options name.
    pub fn inputs_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.edges.iter_mut().chain(&mut self.runtimes).chain(&mut self.dag).chain(&mut self.work_dir)
    }
}
