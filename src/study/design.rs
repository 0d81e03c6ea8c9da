//! Which runs a study has: every configuration on every instance with every seed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::fairness::{differing_problem_keys, explain_unranked, unit_of_work};
use super::journal::Record;
use super::runner::RunRequest;
use super::variant::Variant;
use super::{Document, Runner};
use crate::files::{InputError, Key, limits};
use crate::search::Error;
use crate::units::{Count, counted, significant};

/// The runs of a study: every configuration on every instance with every seed.
pub struct Design {
    pub instances: Vec<Variant>,
    pub configurations: Vec<Variant>,
    pub seeds: Seeds,
}

/// The seeds with which each configuration runs on each instance.
pub enum Seeds {
    /// This many seeds for each instance, all different, counting up from each configuration's `seed`. One seed on two
    /// instances gives related runs, which would make a chance difference look significant several times too often.
    Counted(usize),
    /// These seeds on every instance. The tests have to allow for that.
    Listed(Vec<u64>),
}

/// One finished run of a study, with its instance and its configuration as indices into the design.
pub struct StudyRun {
    pub instance: usize,
    pub configuration: usize,
    pub seed: u64,
    pub record: Arc<Record>,
}

/// What is known of the runs before any is done.
#[derive(Clone, Default)]
pub struct DesignFacts {
    pub inputs: BTreeSet<PathBuf>,
    /// The files of the user's commands, and the code that they load.
    pub modules: BTreeSet<PathBuf>,
    pub runs_commands: bool,
    /// Whether some run calls a Python function.
    pub calls_functions: bool,
    pub is_timed: bool,
    /// Whether the configurations can be ranked, which needs them to solve the same problem.
    pub is_ranked: bool,
    /// Each description of what an evaluation is, with the first configuration that it applies to.
    pub units_of_work: BTreeMap<&'static str, usize>,
    /// The budget in words, if on each instance all configurations have the same evaluations or the same time.
    pub equal_budget: Option<String>,
    /// What would make a reader trust the comparison less.
    pub doubts: Vec<String>,
}

impl Seeds {
    /// How many seeds each configuration has on each instance.
    pub fn count(&self) -> usize {
        match self {
            Self::Counted(count) => *count,
            Self::Listed(seeds) => seeds.len(),
        }
    }
}

impl Design {
    /// The number of runs.
    pub fn size(&self) -> usize {
        self.instances.len().saturating_mul(self.configurations.len()).saturating_mul(self.seeds.count())
    }

    /// Checks that every configuration makes a valid experiment with every instance, and collects what is known before
    /// the runs.
    pub fn facts(&self, document: &Document) -> Result<DesignFacts, InputError> {
        let placed = |error| document.at(&[], error);
        limits::check(self.size(), limits::RUNS, "runs", "use fewer instances, configurations or seeds")
            .map_err(placed)?;
        let (mut facts, mut budgets) = (DesignFacts::default(), BTreeSet::new());
        for instance in &self.instances {
            let mut own_budgets = BTreeSet::new();
            for (place, configuration) in self.configurations.iter().enumerate() {
                let mut experiment = document.finish(document.draft(&[instance, configuration])).map_err(|error| {
                    match instance.name.is_empty() {
                        true => placed(error.with_cure("add it to the problem's table, or list `instances` here")),
                        false => placed(error.about(&instance.and(configuration).name)),
                    }
                })?;
                facts.inputs.extend(experiment.watched_files());
                let program = experiment.program();
                facts.runs_commands |= program.is_some();
                facts.calls_functions |= experiment.program.as_ref().is_some_and(|program| program.function.is_some());
                facts.modules.extend(program.into_iter().flat_map(|program| program.code));
                if let Some(unit) = unit_of_work(&experiment) {
                    facts.units_of_work.entry(unit).or_insert(place);
                }
                let stop = experiment.stop;
                facts.is_timed |= stop.time_limit.is_some();
                own_budgets.insert(match (stop.generations, stop.evaluations, stop.time_limit) {
                    (None, Some(Count(count)), None) => Some(counted(count, "evaluation")),
                    (None, None, Some(limit)) => Some(format!("{} s", significant(limit.0, 6))),
                    _ => None,
                });
            }
            budgets.insert(own_budgets.pop_first().flatten().filter(|_| own_budgets.is_empty()));
        }
        facts.equal_budget = budgets.pop_first().flatten().map(|budget| match budgets.is_empty() {
            true => format!("{budget} a run"),
            false => "equal on each instance".to_owned(),
        });
        let problem_keys = differing_problem_keys(&self.configurations, document);
        facts.is_ranked = problem_keys.is_empty();
        facts.doubts = problem_keys.iter().map(explain_unranked).chain(self.overruled(document)).collect();
        Ok(facts)
    }

    /// Whether runs on different instances have the same seeds, and so the same random numbers.
    pub fn shares_seeds(&self) -> bool {
        matches!(self.seeds, Seeds::Listed(_)) && self.instances.len() > 1
    }

    fn overruled(&self, document: &Document) -> Vec<String> {
        let is_overruled = |key: &&Key| {
            [&self.instances, &self.configurations]
                .into_iter()
                .any(|variants| variants.iter().all(|variant| variant.get(key).is_some()))
        };
        let overruled = document.assigned.iter().filter(is_overruled);
        overruled
            .map(|key| format!("`options.set` {key} is overruled by the values that the file lists for it."))
            .collect()
    }

    /// Does the runs seed by seed, so that an interrupted study has fewer seeds and not fewer instances. A run is left
    /// out unless every configuration finished that instance and seed.
    pub fn run(&self, document: &Document, runner: &mut Runner) -> Result<Vec<StudyRun>, Error> {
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
                let job = |configuration| RunRequest {
                    instance,
                    configuration,
                    seed: seed(instance, configuration, round, place),
                };
                jobs.extend(self.configurations.iter().map(job));
            }
        }
        let (records, width) = (runner.run(&jobs)?, self.configurations.len());
        let blocks = jobs.chunks(width).zip(records.chunks(width)).zip((0..self.instances.len()).cycle());
        let mut runs = Vec::new();
        for ((jobs, records), instance) in blocks.filter(|((_, records), _)| records.iter().all(Option::is_some)) {
            let finished = jobs.iter().zip(records.iter().flatten().cloned()).enumerate();
            runs.extend(finished.map(|(configuration, (job, record))| StudyRun {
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
