//! What a caller says about a run, beside its file: where it is saved, and which settings to override.

use std::path::PathBuf;
use std::time::Duration;

use super::{Draft, Experiment};
use crate::exec::backend::Cluster;
use crate::files::keys::flattened;
use crate::files::{InputError, Key, limits};
use crate::search::Interval;
use crate::units::{Count, Seconds};

const BUDGETS: [&str; 3] = ["generations", "evaluations", "time_limit"];

/// Where an experiment, a study or a tuning is saved, and what to change in its file.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    pub(crate) out: Option<PathBuf>,
    /// Whether `out` is a temporary folder, which only holds the progress. The results are then not saved.
    pub(crate) is_scratch: bool,
    pub(crate) force: bool,
    pub(crate) checkpoint_every: Interval,
    pub(crate) cluster: Cluster,
    pub(crate) seed: Option<Count<0>>,
    pub(crate) threads: Option<Count<1, { limits::THREADS }>>,
    pub(crate) population: Option<Count<2, { limits::POPULATION }>>,
    pub(crate) generations: Option<Count<0>>,
    pub(crate) evaluations: Option<Count<1>>,
    pub(crate) time_limit: Option<Seconds>,
    /// Assignments of the form `KEY=VALUE`. They are applied last.
    pub(crate) set: Vec<String>,
}

impl Options {
    /// Runs the file as it is, into `results/NAME/`.
    pub fn new() -> Self {
        Self::default()
    }

    /// Saves the results in this folder.
    pub fn out(self, folder: impl Into<PathBuf>) -> Self {
        Self { out: Some(folder.into()), ..self }
    }

    /// Says whether to replace a run that the folder holds. Files that darwinflow did not write are never replaced.
    pub fn force(self, force: bool) -> Self {
        Self { force, ..self }
    }

    /// Overrides a key of the file, such as `seed` or `search.population`. An empty value removes the key, and a budget
    /// replaces all of the file's budgets.
    pub fn set(mut self, key: &str, value: impl std::fmt::Display) -> Self {
        self.set.push(format!("{key}={value}"));
        self
    }

    /// Says how often to save what [`resume`](crate::resume) needs. The default is 30 s, and `None` is never.
    pub fn checkpoint_every(self, interval: Option<Duration>) -> Self {
        Self { checkpoint_every: Interval(interval), ..self }
    }

    /// Puts the overrides into an experiment.
    pub(crate) fn apply(&self, experiment: &mut Experiment) -> Result<(), InputError> {
        self.apply_named(experiment);
        self.set.iter().try_for_each(|assignment| experiment.set(assignment))
    }

    /// Puts all overrides but `set` into a draft.
    pub(crate) fn apply_to_draft(&self, draft: &mut Draft) {
        if self.replaces_budget() {
            BUDGETS.iter().for_each(|budget| draft.set(&Key::new(&format!("stop.{budget}")), None));
        }
        let mut named = Experiment::default();
        self.apply_named(&mut named);
        for (names, value) in flattened(&toml::Table::try_from(named).unwrap_or_default()) {
            draft.set(&Key::new(&names.join(".")), Some(value.clone()));
        }
    }

    /// Refuses the options of a search, for `work` that has none.
    pub(crate) fn expect_no_search(&self, work: &str) -> Result<(), InputError> {
        let has_numbers = self.seed.is_some() || self.population.is_some() || self.threads.is_some();
        if has_numbers || self.replaces_budget() || !self.set.is_empty() {
            let problem = format!("{work} takes no seed, budget, threads or `options.set`");
            return Err(InputError::new(problem, "drop them; `cluster.workers` says how much runs at once"));
        }
        Ok(())
    }

    fn apply_named(&self, experiment: &mut Experiment) {
        experiment.seed = self.seed.or(experiment.seed);
        experiment.threads = self.threads.or(experiment.threads);
        experiment.search.population = self.population.or(experiment.search.population);
        if self.replaces_budget() {
            let stop = &mut experiment.stop;
            (stop.generations, stop.evaluations, stop.time_limit) =
                (self.generations, self.evaluations, self.time_limit);
        }
    }

    /// Whether the options set a budget. Any budget replaces all of the file's, or a time limit of a minute would still
    /// end at the file's generation 100.
    fn replaces_budget(&self) -> bool {
        let mut assignments = self.set.iter().filter_map(|assignment| assignment.split_once('='));
        (self.generations, self.evaluations, self.time_limit) != (None, None, None)
            || assignments
                .any(|(key, value)| !value.is_empty() && BUDGETS.contains(&key.trim().trim_start_matches("stop.")))
    }
}
