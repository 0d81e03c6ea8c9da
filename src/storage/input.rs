//! A data flow to plan storage for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::dataflow::DataFlow;
use crate::dataflow::import::{self, Pipeline};
use crate::dataflow::on_disk::OnDisk;
use crate::search::{Context, Error};

/// A data flow in which each dataset has at most one producer.
pub struct Input {
    /// Where it was read from. It is empty for one that was built in code.
    pub(super) path: PathBuf,
    /// Its `on_disk` has moved to the next field, so that answers can share it.
    pub(super) pipeline: Pipeline,
    pub(super) on_disk: Option<Arc<OnDisk>>,
}

impl Input {
    /// Checks a data flow that was built in code. One with alternative steps needs [`route`](crate::route).
    pub fn new(flow: &DataFlow) -> Result<Self, Error> {
        Ok(Self { path: PathBuf::new(), pipeline: Pipeline::new(flow.net()?, false, Vec::new()), on_disk: None })
    }

    /// Reads a data flow, a workflow with files, PNML, a Nextflow trace, or the folder of a Snakemake or DVC pipeline.
    pub fn read(path: impl AsRef<Path>, context: &mut Context) -> Result<Self, Error> {
        Self::load(path.as_ref(), &import::Options::default(), context)
    }

    pub(super) fn load(path: &Path, options: &import::Options, context: &mut Context) -> Result<Self, Error> {
        let read = |context: &mut Context| {
            Ok(context
                .control
                .with_warnings(|warnings| import::load(path, context.embedded_text(path), options, warnings))?)
        };
        let mut pipeline = context.enter(None, read)?;
        Ok(Self { path: path.to_owned(), on_disk: pipeline.on_disk.take().map(Arc::new), pipeline })
    }
}
