//! `darwinflow verify`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use super::settings::WorkflowFlags;
use super::wording::with_flags;
use super::{showing_warnings, terminal};
use crate::cloud::{
    Catalog, Market, ReplayStatistics, StatedRental, check_plan_claims, replay_statistics, replays_within,
};
use crate::dataflow::import;
use crate::files::{InputError, Source, limits, printable, version};
use crate::schedule::claims::{Claims, Findings};
use crate::schedule::{Instance, verify};
use crate::search::Error;
use crate::units::{Amount, Count, Rate, Seconds, counted, significant};
use crate::workflow::{Platform, StatedSchedule, Workflow};

const FAULTS_SHOWN: usize = 20;

/// Check a schedule or a cloud plan from any tool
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
    /// The cores of each of those machines
    #[arg(long, value_name = "N", conflicts_with = "platform")]
    cores: Option<Count<1, { limits::CORES }>>,
    #[command(flatten)]
    cloud: CloudFlags,
    /// How far a time may be off, as in a rounded file [default: 1e-9 of the makespan]
    #[arg(long, value_name = "TIME")]
    tolerance: Option<Seconds>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: WorkflowFlags,
}

#[derive(Args)]
#[command(next_help_heading = "A cloud plan")]
struct CloudFlags {
    /// The types of machine that the plan rents
    #[arg(long, visible_alias = "catalogue", value_name = "FILE", conflicts_with_all = ["machines", "platform", "cores"])]
    catalog: Option<PathBuf>,
    /// Bill every type by this interval [default: the catalogue's]
    #[arg(long, value_name = "TIME", requires = "catalog")]
    billing_interval: Option<Seconds>,
    /// It must end within this time
    #[arg(long, value_name = "TIME", requires = "catalog")]
    deadline: Option<Seconds>,
    /// It must cost at most this
    #[arg(long, value_name = "AMOUNT", requires = "catalog")]
    budget: Option<Amount>,
    /// Replay it with runtimes whose standard deviation is this share of them, such as 20%
    #[arg(long, value_name = "SHARE", requires = "catalog")]
    noise: Option<Rate>,
}

/// What a valid cloud plan costs, and how it fares under noise.
type Billing = (f64, Option<ReplayStatistics>);

/// Whether the schedule passed the check.
pub enum Verdict {
    Valid,
    Invalid,
}

impl Verify {
    pub fn execute(self) -> Result<Verdict, Error> {
        let mut workflow =
            showing_warnings(|warnings| import::tasks(&self.workflow, &self.options.clone().into(), warnings))?;
        if let Some(path) = &self.cloud.catalog {
            return self.audit(workflow, &Catalog::read(&Source::read(path)?, self.cloud.billing_interval)?);
        }
        let platform = self.platform(&workflow)?;
        workflow.match_machines(&platform).map_err(|error| error.in_file(self.workflow.display()))?;
        // A workflow that does not fit the platform is bad input, and no fault of the schedule.
        let instance = Instance::new(&workflow, &platform).map_err(|error| error.in_file(self.workflow.display()))?;
        let source = Source::read(&self.schedule)?;
        let stated = StatedSchedule::read(&source)?;

        let tolerance = self.tolerance.map(|tolerance| tolerance.0);
        let findings = match verify(&stated, workflow, &platform, tolerance) {
            Ok(_) => Claims::read(&source)?.check(&stated, &instance, stated.tolerance(tolerance)),
            Err(faults) => Findings { faults, ..Findings::default() },
        };
        self.conclude(stated.last_finish(), None, &findings)
    }

    fn audit(&self, mut workflow: Workflow, catalog: &Catalog) -> Result<Verdict, Error> {
        let market = Market::new(&mut workflow, catalog).map_err(|error| error.in_file(self.workflow.display()))?;
        let source = Source::read(&self.schedule)?;
        let stated = StatedRental::read(&source)?;
        let makespan = stated.schedule.last_finish();
        let tolerance = self.tolerance.map(|tolerance| tolerance.0);
        let rental = match stated.verify(&workflow, catalog, tolerance) {
            Ok(rental) => rental,
            Err(faults) => return self.conclude(makespan, None, &Findings { faults, ..Findings::default() }),
        };
        let (bill, deadline) = (rental.bill(&workflow, catalog), self.cloud.deadline.map(|deadline| deadline.0));
        let tolerance = stated.schedule.tolerance(tolerance);
        let mut findings = check_plan_claims(&Claims::read(&source)?, &stated.schedule, &bill, &market, tolerance);
        findings.check_limit("makespan", makespan, "deadline", deadline, 0.0);
        findings.check_limit("cost", bill.total, "budget", self.cloud.budget.map(|budget| budget.0), 0.0);
        let statistics = self.cloud.noise.map(|noise| {
            replay_statistics(
                &market,
                &rental,
                bill.fees,
                noise.0,
                (deadline, 0.95),
                1,
                replays_within(&market, f64::INFINITY),
            )
        });
        self.conclude(makespan, Some((bill.total, statistics)), &findings)
    }

    fn conclude(&self, makespan: f64, billing: Option<Billing>, findings: &Findings) -> Result<Verdict, Error> {
        showing_warnings(|warnings| findings.unconfirmed.iter().for_each(|claim| warnings.add(claim)));
        terminal::print(&self.report(makespan, billing, findings))?;
        Ok(if findings.faults.is_empty() { Verdict::Valid } else { Verdict::Invalid })
    }

    fn platform(&self, workflow: &Workflow) -> Result<Platform, InputError> {
        if let Some(path) = &self.platform {
            return Platform::parse(&Source::read(path)?);
        }
        if let Some(own) =
            workflow.metadata.platform.as_ref().filter(|_| self.machines.is_none() && self.cores.is_none())
        {
            return Ok(own.clone());
        }
        let count =
            self.machines.map(Count::size).or(workflow.stated_machines()).or(self.cores.map(|_| 1)).ok_or_else(
                || {
                    InputError::new(
                        "there are no machines to check the schedule on",
                        "give --machines N or --platform FILE, or for a cloud plan --catalog FILE",
                    )
                },
            )?;
        limits::check(count, limits::MACHINES, "machines", "use fewer")?;
        self.cores.iter().try_fold(Platform::plain(count), |platform, cores| platform.with_cores(cores.size()))
    }

    fn report(&self, makespan: f64, billing: Option<Billing>, Findings { faults, unconfirmed }: &Findings) -> String {
        let shown = &faults[..faults.len().min(FAULTS_SHOWN)];
        if self.json {
            let mut report = json!({
                "format_version": version::ResultJson::default(),
                "valid": faults.is_empty(),
                "makespan": makespan,
                "fault_count": faults.len(),
                "faults": shown,
                "unconfirmed": Vec::from_iter(unconfirmed.iter().map(|claim| with_flags(claim))),
            });
            if let Some((cost, statistics)) = billing {
                (report["cost"], report["replay"]) = (cost.into(), json!(statistics));
            }
            return format!("{report:#}\n");
        }
        if faults.is_empty() {
            let cost = billing.map_or(String::new(), |(cost, _)| format!(", cost {}", significant(cost, 10)));
            let statistics = billing
                .and_then(|(_, statistics)| statistics)
                .map_or(String::new(), |statistics| format!("{statistics}\n"));
            return format!("valid: makespan {} s{cost}\n{statistics}", significant(makespan, 10));
        }
        let more = (faults.len() > shown.len()).then(|| format!("and {} more", faults.len() - shown.len()));
        let lines: String = shown.iter().chain(&more).map(|line| format!("  {}\n", printable(line))).collect();
        format!("invalid: {}\n{lines}", counted(faults.len(), "fault"))
    }
}
