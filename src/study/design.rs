//! Which runs a study has: every configuration on every instance with every seed.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::journal::Record;
use super::runner::Job;
use super::variant::Variant;
use super::{Document, Runner};
use crate::experiment::{Error, Key};
use crate::files::{InputError, limits};
use crate::units::{Count, counted, significant};

/// Keys that change what is measured, and not how well it is searched for.
const YARDSTICKS: [&str; 11] = [
    "problem.kind",
    "problem.size",
    "problem.capacity",
    "problem.instance_seed",
    "problem.objectives",
    "problem.reference",
    "regress.target",
    "regress.parsimony",
    "simulation.minimize",
    "simulation.maximize",
    "simulation.reference",
];

pub struct Design {
    pub instances: Vec<Variant>,
    pub configurations: Vec<Variant>,
    pub seeds: Seeds,
}

pub enum Seeds {
    /// This many for each instance, dealt out in turn from each configuration's `seed`. One seed on two instances gives
    /// related runs, which would make a chance difference look significant several times too often.
    Counted(usize),
    Listed(Vec<u64>),
}

pub struct Run {
    pub instance: usize,
    pub configuration: usize,
    pub seed: u64,
    pub record: Arc<Record>,
}

/// What is known of the runs before any is done.
#[derive(Clone, Default)]
pub struct Survey {
    pub inputs: BTreeSet<PathBuf>,
    pub is_timed: bool,
    /// The budget in words, if on each instance all configurations have the same evaluations or the same time.
    pub equal_budget: Option<String>,
    /// What would make a reader trust the comparison less.
    pub doubts: Vec<String>,
}

impl Seeds {
    pub fn count(&self) -> usize {
        match self {
            Self::Counted(count) => *count,
            Self::Listed(seeds) => seeds.len(),
        }
    }
}

impl Design {
    pub fn size(&self) -> usize {
        self.instances.len().saturating_mul(self.configurations.len()).saturating_mul(self.seeds.count())
    }

    /// Refuses a configuration that makes no experiment with some instance.
    pub fn survey(&self, document: &Document) -> Result<Survey, InputError> {
        let placed = |error| document.at(&[], error);
        limits::check(self.size(), limits::RUNS, "runs", "use fewer instances, configurations or seeds")
            .map_err(placed)?;
        let (mut survey, mut budgets) = (Survey::default(), BTreeSet::new());
        for instance in &self.instances {
            let mut own_budgets = BTreeSet::new();
            for configuration in &self.configurations {
                let mut experiment = document.finish(document.draft(&[instance, configuration])).map_err(|error| {
                    match instance.name.is_empty() {
                        true => placed(error.with_cure("add it to the problem's table, or list `instances` here")),
                        false => placed(error.about(&instance.and(configuration).name)),
                    }
                })?;
                survey.inputs.extend(experiment.watched_files());
                let stop = experiment.stop;
                survey.is_timed |= stop.time_limit.is_some();
                own_budgets.insert(match (stop.generations, stop.evaluations, stop.time_limit) {
                    (None, Some(Count(count)), None) => Some(counted(count, "evaluation")),
                    (None, None, Some(limit)) => Some(format!("{} s", significant(limit.0, 6))),
                    _ => None,
                });
            }
            budgets.insert(own_budgets.pop_first().flatten().filter(|_| own_budgets.is_empty()));
        }
        survey.equal_budget = budgets.pop_first().flatten().map(|budget| match budgets.is_empty() {
            true => format!("{budget} a run"),
            false => "equal on each instance".to_owned(),
        });
        survey.doubts = self.doubts(document);
        Ok(survey)
    }

    fn doubts(&self, document: &Document) -> Vec<String> {
        let varies = |key: &Key| {
            let mut values = self.configurations.iter().map(|own| own.get(key).or(document.base.get(key)));
            values.next().is_some_and(|first| values.any(|value| value != first))
        };
        let yardsticks = YARDSTICKS.map(Key::new).into_iter().chain([document.base.main_input()]).filter(varies);
        let is_by_loss = document.measure().is_none_or(|measure| measure == "loss");
        let yardsticks = yardsticks.filter(|key| is_by_loss || key.name() != "parsimony").map(|key| match key.name() {
            "parsimony" => {
                format!("`{key}` is part of `loss`, which so favours low values of it; compare them by `test_error`.")
            }
            _ => format!(
                "`{key}` changes the measure itself, so its values cannot be ranked by that; vary it under `instances`."
            ),
        });
        let is_overruled = |key: &&Key| {
            [&self.instances, &self.configurations]
                .into_iter()
                .any(|variants| variants.iter().all(|variant| variant.get(key).is_some()))
        };
        let overruled = document.assigned.iter().filter(is_overruled);
        yardsticks
            .chain(overruled.map(|key| format!("--set {key} is overruled by the values that the file lists for it.")))
            .collect()
    }

    /// Seed by seed, so that an interrupted study has fewer seeds and not fewer instances. A run is left out unless
    /// every configuration finished that instance and seed.
    pub fn run(&self, document: &Document, runner: &mut Runner) -> Result<Vec<Run>, Error> {
        let key = Key::new("seed");
        let seed = |instance: &Variant, configuration: &Variant, round: usize, place: usize| match &self.seeds {
            Seeds::Listed(seeds) => seeds[round],
            Seeds::Counted(_) => {
                let first = configuration.get(&key).or(instance.get(&key)).or(document.base.get(&key));
                first.and_then(|first| first.clone().try_into::<Count<0>>().ok()).map_or(1, |first| first.0)
                    + (round * self.instances.len() + place) as u64
            }
        };
        let mut jobs = Vec::with_capacity(self.size());
        for round in 0..self.seeds.count() {
            for (place, instance) in self.instances.iter().enumerate() {
                let job =
                    |configuration| Job { instance, configuration, seed: seed(instance, configuration, round, place) };
                jobs.extend(self.configurations.iter().map(job));
            }
        }
        let (records, width) = (runner.run(&jobs)?, self.configurations.len());
        let blocks = jobs.chunks(width).zip(records.chunks(width)).zip((0..self.instances.len()).cycle());
        let mut runs = Vec::new();
        for ((jobs, records), instance) in blocks.filter(|((_, records), _)| records.iter().all(Option::is_some)) {
            let finished = jobs.iter().zip(records.iter().flatten().cloned()).enumerate();
            runs.extend(finished.map(|(configuration, (job, record))| Run {
                instance,
                configuration,
                seed: job.seed,
                record,
            }));
        }
        runs.sort_by_key(|run| (run.instance, run.configuration));
        Ok(runs)
    }
}
