//! The solving commands. Each only builds an experiment; one function runs them all.

use std::path::{Path, PathBuf};

use clap::Args;

use super::exec::Placement;
use super::flags::{Running, Shared, start_threads};
use super::terminal::{self, Terminal};
use crate::experiment::{
    self, Algorithm, Checkpoint, Checkpoints, CloudSettings, Embedded, Error, Experiment, Kind, Results, ResultsFolder,
    ScheduleSettings, Session, StorageSettings, StreamSettings, Workspace,
};
use crate::files::{Source, limits};
use crate::schedule::hga::Kernel;
use crate::study::{Reproduction, Thesis, hann, pdwa, resilience, rrrsd};
use crate::units::Count;
use crate::workflow::formats;

/// Run an experiment file, and write results/NAME/
#[derive(Args)]
#[command(after_help = "Example: darwinflow run configs/hga-gaussian.toml --set mutation_rate=0.3 --out results/tuned")]
pub struct Run {
    /// A TOML file with one problem: a table such as [schedule] or [storage]
    experiment: PathBuf,
    #[command(flatten)]
    shared: Shared,
    #[command(flatten)]
    placement: Placement,
}

/// Schedule a workflow for the least makespan
#[derive(Args)]
#[command(after_help = "Example: darwinflow schedule datasets/gaussian-119.json --machines 8 --out results/gaussian")]
pub struct Schedule {
    /// The workflow, in any format that darwinflow reads
    workflow: PathBuf,
    /// A TOML file of machines and their network
    #[arg(long, value_name = "FILE", conflicts_with = "machines")]
    platform: Option<PathBuf>,
    /// This many machines of speed 1, on a 1 Gb/s network
    #[arg(long, value_name = "N")]
    machines: Option<Count<1, { limits::MACHINES }>>,
    /// [default: memetic]
    #[arg(long, value_name = "NAME", ignore_case = true)]
    algorithm: Option<Algorithm>,
    /// HGA's evaluator; both give the same schedule [default: auto]
    #[arg(long, ignore_case = true)]
    kernel: Option<Kernel>,
    #[command(flatten)]
    reading: formats::Options,
    #[command(flatten)]
    shared: Shared,
}

/// Choose which machines to rent for a workflow, under a deadline or a budget
#[derive(Args)]
#[command(
    after_help = "Example: darwinflow cloud datasets/gaussian-119.json --catalog datasets/platforms/cloud.toml --deadline 10min"
)]
pub struct Cloud {
    #[command(flatten)]
    settings: CloudSettings,
    #[command(flatten)]
    shared: Shared,
}

/// Place a stream pipeline's operators on nodes, for low latency and high throughput
#[derive(Args)]
#[command(after_help = "Example: darwinflow stream datasets/eurexpress-ii.toml --machines 3 --min-throughput 3")]
pub struct Stream {
    #[command(flatten)]
    settings: StreamSettings,
    #[command(flatten)]
    shared: Shared,
}

/// Choose which datasets of a data flow to keep, and which to make again when needed
#[derive(Args)]
#[command(after_help = "Example: darwinflow storage datasets/eurexpress.toml --uses-per-month 5")]
pub struct Storage {
    #[command(flatten)]
    settings: StorageSettings,
    #[command(flatten)]
    shared: Shared,
}

/// Compute a paper's table, and write results/NAME/
#[derive(Args)]
#[command(after_help = "Example: darwinflow reproduce adfms-table4 --set storage_per_gb_month=0.023")]
pub struct Reproduce {
    #[arg(ignore_case = true)]
    name: Reproduction,
    #[command(flatten)]
    shared: Shared,
    #[command(flatten)]
    placement: Placement,
}

impl Run {
    pub fn execute(mut self) -> Result<(), Error> {
        self.shared.cluster = self.placement.into();
        let experiment = Experiment::parse(&Source::read(&self.experiment)?, &self.experiment)?;
        self.shared.solve(experiment, Vec::new(), true)
    }
}

impl Schedule {
    pub fn execute(self) -> Result<(), Error> {
        let Self { workflow, platform, machines, algorithm, kernel, reading, shared } = self;
        let workflow = Some(workflow);
        let schedule =
            ScheduleSettings { workflow, platform, machines, algorithm, kernel, reading, ..Default::default() };
        shared.solve(Experiment { schedule: Some(schedule), ..Default::default() }, Vec::new(), false)
    }
}

impl Cloud {
    pub fn execute(self) -> Result<(), Error> {
        self.shared.solve(Experiment { cloud: Some(self.settings), ..Default::default() }, Vec::new(), false)
    }
}

impl Stream {
    pub fn execute(self) -> Result<(), Error> {
        self.shared.solve(Experiment { stream: Some(self.settings), ..Default::default() }, Vec::new(), false)
    }
}

impl Storage {
    pub fn execute(self) -> Result<(), Error> {
        self.shared.solve(Experiment { storage: Some(self.settings), ..Default::default() }, Vec::new(), false)
    }
}

impl Reproduce {
    pub fn execute(mut self) -> Result<(), Error> {
        self.shared.cluster = self.placement.into();
        if self.name == Reproduction::Resilience {
            return self.shared.try_scenarios();
        }
        if self.name == Reproduction::HgaThesis {
            return self.shared.begin::<Thesis>(self.name.source(), "hga-thesis.toml".as_ref());
        }
        let (experiment, embedded) = self.name.load()?;
        match self.name {
            Reproduction::Rrrsd => self.shared.tabulate(experiment, rrrsd),
            Reproduction::Pdwa => self.shared.tabulate(experiment, pdwa),
            Reproduction::HannTable1 => self.shared.tabulate(experiment, hann),
            _ => self.shared.solve(experiment, embedded, true),
        }
    }
}

impl Shared {
    /// For a paper's tables that are many quick variations of one experiment.
    fn tabulate(
        self,
        mut experiment: Experiment,
        tables: fn(&Experiment) -> Result<Results, Error>,
    ) -> Result<(), Error> {
        self.apply(&mut experiment)?;
        self.place(&mut experiment)?;
        let folder = ResultsFolder::claim(self.out.map_or_else(|| experiment.default_folder(), Ok)?, self.force)?;
        start_threads(experiment.threads)?;
        let mut results = tables(&experiment)?;
        results.settings("experiment.toml", folder.experiment_text(&experiment, |_| None)?);
        self.running.printing.deliver(&results, &folder)
    }

    fn try_scenarios(self) -> Result<(), Error> {
        self.expect_no_search("`reproduce resilience`")?;
        let folder =
            ResultsFolder::claim(self.out.map_or_else(|| experiment::folder_named("resilience"), Ok)?, self.force)?;
        let (results, failed) = resilience(&folder, &self.cluster, &mut Terminal::new(self.running.printing.quiet))?;
        self.running.printing.deliver(&results, &folder)?;
        failed.first().map_or(Ok(()), |name| {
            let cure = format!("`darwinflow status {}` shows what happened", folder.path().join(name).display());
            Err(Error::Command(format!("{} did not end as it should\n  help: {cure}", failed.join(", "))))
        })
    }

    pub(super) fn solve(self, mut experiment: Experiment, embedded: Embedded, always_saves: bool) -> Result<(), Error> {
        self.apply(&mut experiment)?;
        self.place(&mut experiment)?;
        let path = if always_saves && self.out.is_none() { Some(experiment.default_folder()?) } else { self.out };
        if let Some(path) = path {
            let (folder, mut checkpoint) = (ResultsFolder::claim(path, self.force)?, Checkpoint::new(Kind::Run));
            checkpoint.embedded = embedded.clone();
            return self.running.solve_in(experiment, embedded, folder, checkpoint);
        }
        let mut terminal = Terminal::new(self.running.printing.quiet);
        let mut session = Session { embedded, ..Session::new(&mut terminal) };
        start_threads(experiment.threads)?;
        let outcome = experiment::run(&mut experiment, &mut session)?;
        terminal.clear();
        self.running.printing.print(&outcome.json, &outcome.summary)?;
        outcome.infeasible.map_or(Ok(()), |reason| Err(Error::Infeasible(reason)))
    }
}

impl Running {
    /// Runs an experiment that has a results folder, from the start or from its checkpoint.
    pub(super) fn solve_in(
        &self,
        mut experiment: Experiment,
        embedded: Embedded,
        folder: ResultsFolder,
        mut checkpoint: Checkpoint,
    ) -> Result<(), Error> {
        let mut terminal = Terminal::new(self.printing.quiet);
        let workspace = Some(Workspace { path: folder.path().join("evaluations"), is_resumed: folder.is_resumed() });
        let mut session = Session { wants_files: true, embedded, workspace, ..Session::new(&mut terminal) };
        let (is_new, has_checkpoints) = (!folder.is_taken(), self.checkpoint_every.0.is_some());
        if has_checkpoints || folder.is_resumed() {
            // An embedded input keeps the name that the checkpoint knows it by.
            let own_name = |input: &Path| {
                let place = session.embedded.iter().position(|(path, _)| path == input)?;
                Some(checkpoint.embedded[place].0.clone())
            };
            checkpoint.settings = folder.experiment_text(&experiment, own_name)?;
            let files = experiment.watched_files().into_iter();
            checkpoint.witness(files.filter(|file| session.embedded.iter().all(|(path, _)| path != file)), &folder)?;
        }
        session.checkpoints = Checkpoints::of_run(checkpoint, folder.checkpoint(), self.checkpoint_every);
        // A run that is being replaced keeps its checkpoint until this one's input has proved good.
        if is_new {
            session.checkpoints.write(false)?;
        }
        start_threads(experiment.threads)?;
        let outcome = experiment::run(&mut experiment, &mut session).inspect_err(|error| {
            if is_new && matches!(error, Error::Input(_) | Error::AllFailed(_)) {
                folder.forget_progress();
            }
            self.printing.tell_how_to_resume(&folder);
        })?;
        let infeasible = outcome.infeasible.clone();
        let results = Results::of_run(&experiment, outcome, &session, &folder)?;
        let mut checkpoints = session.checkpoints;
        terminal.clear();
        let delivered = self.printing.deliver(&results, &folder);
        if !has_checkpoints && !folder.is_resumed() {
            folder.forget_progress();
        }
        let kept = checkpoints.write(delivered.is_ok() && !terminal::was_interrupted());
        delivered.and(kept.map_err(Error::from))?;
        self.printing.tell_how_to_resume(&folder);
        infeasible.map_or(Ok(()), |reason| Err(Error::Infeasible(reason)))
    }
}
