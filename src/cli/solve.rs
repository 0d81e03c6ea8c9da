//! The solving commands. Each only builds an experiment; one function runs them all.

use std::path::PathBuf;
use std::time::Instant;

use clap::Args;

use super::terminal::{self, Terminal};
use crate::experiment::{
    self, Algorithm, Embedded, Error, Experiment, ResultsFolder, ScheduleSettings, Session, StorageSettings,
};
use crate::files::{InputError, Source, limits};
use crate::schedule::hga::Kernel;
use crate::study::Reproduction;
use crate::units::{Count, Seconds};
use crate::workflow::formats;

/// Run an experiment file, and write results/NAME/
#[derive(Args)]
#[command(after_help = "Example: darwinflow run configs/hga-gaussian.toml --set mutation_rate=0.3 --out results/tuned")]
pub struct Run {
    /// A TOML file with one problem: a schedule, storage, route or cost_table table
    experiment: PathBuf,
    #[command(flatten)]
    shared: Shared,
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
}

#[derive(Args)]
#[command(next_help_heading = "Search and output")]
pub(super) struct Shared {
    /// One seed gives one result, at any thread count [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<Count<0>>,
    /// [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<Count<1, { limits::THREADS }>>,
    /// The number of individuals
    #[arg(long, value_name = "N")]
    population: Option<Count<2, { limits::POPULATION }>>,
    /// Stop after this many generations
    #[arg(long, value_name = "N")]
    generations: Option<Count<0>>,
    /// Stop after this many evaluations
    #[arg(long, value_name = "N")]
    evaluations: Option<Count<1>>,
    /// Stop after this long, such as 3s or 2min
    #[arg(long, value_name = "TIME")]
    time_limit: Option<Seconds>,
    /// Set any key of an experiment file, such as search.mutation_rate=0.1
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Write the experiment, the result, tables and figures to this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace the run that the folder holds
    #[arg(long)]
    force: bool,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
    /// Print no progress and no summary; warnings and --json still show
    #[arg(long, short)]
    quiet: bool,
}

impl Run {
    pub fn execute(self) -> Result<(), Error> {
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

impl Storage {
    pub fn execute(self) -> Result<(), Error> {
        self.shared.solve(Experiment { storage: Some(self.settings), ..Default::default() }, Vec::new(), false)
    }
}

impl Reproduce {
    pub fn execute(self) -> Result<(), Error> {
        let (experiment, embedded) = self.name.load()?;
        self.shared.solve(experiment, embedded, true)
    }
}

impl Shared {
    pub(super) fn solve(self, mut experiment: Experiment, embedded: Embedded, always_saves: bool) -> Result<(), Error> {
        let started = Instant::now();
        self.apply(&mut experiment)?;
        let path = if always_saves && self.out.is_none() { Some(experiment.default_folder()?) } else { self.out };
        let folder = path.map(|path| ResultsFolder::claim(path, self.force)).transpose()?;
        // With this thread as one of the workers, no generation waits for a hand-over.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(experiment.threads.map_or(0, Count::size));
        pool.use_current_thread().build_global().map_err(|error| {
            InputError::new(format!("cannot start the threads: {error}"), "ask for fewer with --threads")
        })?;

        let mut terminal = Terminal::new(self.quiet);
        let mut session = Session { monitor: &mut terminal, wants_files: folder.is_some(), embedded, started };
        let outcome = experiment::run(&mut experiment, &mut session)?;
        // The result is printed even if it cannot be saved.
        let saved = folder.iter().try_for_each(|folder| folder.save(&experiment, &outcome, &session));
        terminal.clear();
        if self.json || !self.quiet {
            terminal::print(if self.json { &outcome.json } else { &outcome.summary })?;
        }
        if let Some(folder) = folder.filter(|_| saved.is_ok() && !self.quiet) {
            terminal::note(&format!("results are in {}", folder.path().display()));
        }
        saved?;
        outcome.infeasible.map_or(Ok(()), |reason| Err(Error::Infeasible(reason)))
    }

    fn apply(&self, experiment: &mut Experiment) -> Result<(), InputError> {
        experiment.seed = self.seed.or(experiment.seed);
        experiment.threads = self.threads.or(experiment.threads);
        experiment.search.population = self.population.or(experiment.search.population);
        // A budget on the command line replaces the file's, or `--time-limit 1min` would still end at generation 100.
        let keys =
            self.set.iter().filter_map(|assignment| assignment.split_once('=')).filter(|(_, value)| !value.is_empty());
        let is_budget =
            |key: &str| matches!(key.trim().trim_start_matches("stop."), "generations" | "evaluations" | "time_limit");
        let flags = (self.generations, self.evaluations, self.time_limit);
        if flags != (None, None, None) || keys.map(|(key, _)| key).any(is_budget) {
            (experiment.stop.generations, experiment.stop.evaluations, experiment.stop.time_limit) = flags;
        }
        self.set.iter().try_for_each(|assignment| experiment.set(assignment))
    }
}
