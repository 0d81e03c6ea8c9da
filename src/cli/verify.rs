//! `darwinflow verify`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::{showing_warnings, terminal};
use crate::experiment::Error;
use crate::files::{FormatVersion, InputError, Source, limits, printable};
use crate::schedule::{Instance, verify};
use crate::units::{Count, Seconds, counted, significant};
use crate::workflow::formats::{self, Options};
use crate::workflow::{Platform, StatedSchedule, Workflow};

const FAULTS_SHOWN: usize = 20;

/// Check a schedule from any tool
#[derive(Args)]
#[command(after_help = "Exit codes: 0 valid, 1 invalid, 2 unreadable.\n\n\
    Example: darwinflow verify Montage_100.xml schedule.csv --machines 8")]
pub struct Verify {
    /// A workflow in any format
    workflow: PathBuf,
    /// JSON or CSV with each task's id, machine, start and finish
    schedule: PathBuf,
    /// The machines and their links
    #[arg(long, value_name = "FILE", conflicts_with = "machines")]
    platform: Option<PathBuf>,
    /// This many identical machines
    #[arg(long, value_name = "N")]
    machines: Option<Count<1, { limits::MACHINES }>>,
    /// How far a time may be off, as in a rounded file [default: 1e-9 of the makespan]
    #[arg(long, value_name = "TIME")]
    tolerance: Option<Seconds>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: Options,
}

pub enum Verdict {
    Valid,
    Invalid,
}

impl Verify {
    pub fn execute(self) -> Result<Verdict, Error> {
        let mut workflow =
            showing_warnings(|warnings| formats::read(&Source::read(&self.workflow)?, &self.options, warnings))?;
        let platform = self.platform(&workflow)?;
        workflow.match_machines(&platform).map_err(|error| error.in_file(self.workflow.display()))?;
        // A workflow that does not fit the platform is bad input, and no fault of the schedule.
        Instance::new(&workflow, &platform).map_err(|error| error.in_file(self.workflow.display()))?;
        let source = Source::read(&self.schedule)?;
        let stated = StatedSchedule::read(&source)?;

        let tolerance = self.tolerance.map(|tolerance| tolerance.0);
        let faults = verify(&stated, workflow, &platform, tolerance).err().unwrap_or_default();
        terminal::print(&self.report(stated.last_finish(), &faults))?;
        Ok(if faults.is_empty() { Verdict::Valid } else { Verdict::Invalid })
    }

    fn platform(&self, workflow: &Workflow) -> Result<Platform, InputError> {
        if let Some(path) = &self.platform {
            return Platform::read(&Source::read(path)?);
        }
        let count = self.machines.map(Count::size).or(workflow.stated_machines()).ok_or_else(|| {
            InputError::new("there are no machines to check the schedule on", "give --machines N or --platform FILE")
        })?;
        limits::check(count, limits::MACHINES, "machines", "use fewer")?;
        Ok(Platform::identical(count))
    }

    fn report(&self, makespan: f64, faults: &[String]) -> String {
        let shown = &faults[..faults.len().min(FAULTS_SHOWN)];
        if self.json {
            let report = json!({
                "format_version": FormatVersion::default(),
                "valid": faults.is_empty(),
                "makespan": makespan,
                "fault_count": faults.len(),
                "faults": shown,
            });
            return format!("{report:#}\n");
        }
        if faults.is_empty() {
            return format!("valid: makespan {} s\n", significant(makespan, 10));
        }
        let more = (faults.len() > shown.len()).then(|| format!("and {} more", faults.len() - shown.len()));
        let lines: String = shown.iter().chain(&more).map(|line| format!("  {}\n", printable(line))).collect();
        format!("invalid: {}\n{lines}", counted(faults.len(), "fault"))
    }
}
