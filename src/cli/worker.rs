//! The hidden commands by which darwinflow starts itself, here or on a node.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use clap::Args;
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::exec::attempt;
use crate::experiment::Error;
use crate::files::OutputError;

/// Perform one attempt of an execution
#[derive(Args)]
pub struct Attempt {
    /// The index of Slurm's array task chooses among the numbers
    #[arg(long)]
    array: bool,
    folder: PathBuf,
    numbers: Vec<u64>,
}

/// Do a pack of a study's runs
#[derive(Args)]
pub struct Pack {
    file: PathBuf,
}

impl Attempt {
    pub fn execute(self) -> Result<(), Error> {
        let slurm = |name: &str| std::env::var(name).ok().filter(|_| self.array);
        let index =
            if self.array { slurm("SLURM_ARRAY_TASK_ID").and_then(|index| index.parse().ok()) } else { Some(0) };
        let (index, number) = index
            .and_then(|index: usize| Some((index, self.numbers.get(index)?)))
            .ok_or(Error::Internal("no such attempt".into()))?;
        let holder = slurm("SLURM_ARRAY_JOB_ID").map_or(std::process::id().to_string(), |job| format!("{job}_{index}"));
        let (path, must_end) = (self.folder.join(number.to_string()), Arc::new(AtomicBool::new(false)));
        let heard = [SIGINT, SIGTERM]
            .into_iter()
            .try_for_each(|signal| signal_hook::flag::register(signal, must_end.clone()).map(drop));
        let performed =
            heard.and_then(|()| attempt::Attempt(path.clone()).perform(&holder, slurm("SLURMD_NODENAME"), &must_end));
        Ok(performed.map_err(|cause| OutputError { path, cause })?)
    }
}

impl Pack {
    pub fn execute(self) -> Result<(), Error> {
        super::flags::start_threads(Some(crate::units::Count(1)))?;
        crate::study::perform_pack(&self.file)
    }
}
