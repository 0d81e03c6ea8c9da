//! The flags that solving commands share.

use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;

use super::terminal::{self, Terminal};
use super::{Failure, next_command, wording};
use crate::exec::backend::Cluster;
use crate::experiment::{Experiment, Options, Start};
use crate::files::limits;
use crate::search::{Context, Error, Interval, Outcome};
use crate::units::{Count, Seconds};

#[derive(Args)]
#[command(next_help_heading = "Search and output")]
pub(super) struct Shared {
    /// One seed gives one result, at any thread count [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<Count<0>>,
    /// The number of individuals
    #[arg(long, value_name = "N")]
    population: Option<Count<2, { limits::POPULATION }>>,
    #[command(flatten)]
    pub running: Running,
    /// Write the experiment, the result, tables and figures to this folder
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Replace the run that the folder holds
    #[arg(long)]
    pub force: bool,
}

// The part that `resume` takes too. A doc comment here would replace that command's help text.
#[derive(Args)]
pub(super) struct Running {
    /// [default: one for each core]
    #[arg(long, value_name = "N")]
    pub threads: Option<Count<1, { limits::THREADS }>>,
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
    pub set: Vec<String>,
    /// How often a results folder gets what `resume` needs, or `off`
    #[arg(long, value_name = "TIME", default_value = "30s")]
    pub checkpoint_every: Interval,
    #[command(flatten)]
    pub printing: Printing,
}

#[derive(Args)]
pub(super) struct Printing {
    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,
    /// Print no progress and no summary; warnings and --json still show
    #[arg(long, short)]
    pub quiet: bool,
}

impl Shared {
    pub fn options(&self, cluster: Cluster) -> Options {
        let Self { seed, population, force, .. } = *self;
        Options { seed, population, force, out: self.out.clone(), ..self.running.options(cluster) }
    }

    /// Solves an experiment that flags have described. It saves only with `--out`.
    pub fn solve(&self, experiment: Experiment) -> Result<(), Failure> {
        let (start, options) = (Start { experiment, ..Start::default() }, self.options(Cluster::default()));
        self.running.printing.of(|context| start.run(&options, suggesting(context, self.out.is_some())))
    }
}

impl Running {
    pub fn options(&self, cluster: Cluster) -> Options {
        let Self { threads, generations, evaluations, time_limit, checkpoint_every, .. } = *self;
        let set = self.set.clone();
        Options { threads, generations, evaluations, time_limit, checkpoint_every, set, cluster, ..Options::default() }
    }
}

impl Printing {
    /// Does `work` with a progress bar and with Ctrl-C as a clean stop, and prints its result.
    pub fn of(&self, work: impl FnOnce(&mut Context) -> Result<Outcome, Error>) -> Result<(), Failure> {
        // The context ends with this line, and takes its progress bar off the screen.
        let done = work(&mut Terminal::context(self.quiet));
        let (outcome, error) = match done {
            Ok(outcome) => (outcome, None),
            Err(Error::Incomplete(outcome, error)) => (*outcome, Some(*error)),
            Err(error) => return Err(error.into()),
        };
        if self.json || !self.quiet {
            terminal::print(&if self.json { outcome.json } else { wording::with_flags(&outcome.summary) })?;
        }
        if let Some(folder) = outcome.folder.filter(|_| !self.quiet) {
            terminal::note(&format!("results are in {}", folder.display()));
            if outcome.can_resume {
                terminal::note(&format!("interrupted; `darwinflow resume {}` goes on", folder.display()));
            }
        }
        error.map(Failure::Error).or(outcome.infeasible.map(Failure::Infeasible)).map_or(Ok(()), Err)
    }
}

/// Lets a result suggest the next command, which is this one with a change.
pub fn suggesting(context: &mut Context, has_folder: bool) -> &mut Context {
    let words: Option<Vec<String>> =
        super::invocation().words.iter().map(|word| word.to_str().map(str::to_owned)).collect();
    if let Some(words) = words {
        context.next_command = Some(Arc::new(move |change| next_command::again(&words, has_folder, change)));
    }
    context
}
