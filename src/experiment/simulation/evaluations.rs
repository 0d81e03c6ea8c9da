//! Evaluating points by running a workflow, and none twice.
//!
//! The new points of a generation are the instances of one execution, in a folder of its own. A search that is resumed
//! asks for that generation again, and so takes up that execution.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::exec::attempt::{Fault, FaultKind};
use crate::exec::expression::Values;
use crate::exec::plan::{Instances, Plan};
use crate::exec::run::{Run, fingerprints};
use crate::experiment::{Error, Workspace};
use crate::files::{FormatVersion, InputError, Lines, OutputError, fingerprint, key_of, write_file};

const LOG: &str = "log.jsonl";

#[derive(Clone, Serialize, Deserialize)]
pub struct Evaluation {
    format_version: FormatVersion,
    /// A hash of the point, the workflow, and its scripts and inputs.
    key: String,
    pub point: Values,
    pub values: Values,
    /// Whether any attempt had a fault, treated or not.
    pub had_fault: bool,
    pub failure: Option<String>,
    /// From the workspace, the folder of its outputs or of its last attempt. Empty for one from the cache.
    pub folder: String,
}

pub struct Evaluations {
    plan: Plan,
    identity: String,
    pub folder: PathBuf,
    cache: Option<PathBuf>,
    log: Lines,
    /// In the order in which they were first asked for.
    pub all: Vec<Evaluation>,
    places: HashMap<String, usize>,
    /// The fingerprints of the inputs whose names depend on the point.
    contents: RefCell<HashMap<String, Option<String>>>,
}

impl Evaluations {
    pub fn open(plan: Plan, workspace: &Workspace, cache: Option<PathBuf>) -> Result<Self, Error> {
        let (folder, failed) = (workspace.path.clone(), |cause| OutputError { path: workspace.path.clone(), cause });
        if folder.exists() && !workspace.is_resumed {
            if !folder.join(LOG).exists()
                || cache.as_ref().is_some_and(|cache| {
                    cache
                        .canonicalize()
                        .is_ok_and(|cache| folder.canonicalize().is_ok_and(|own| cache.starts_with(own)))
                })
            {
                let error = InputError::new(
                    "the simulation needs this name for a folder of its own",
                    "move it away, or choose another --out",
                );
                return Err(error.in_file(folder.display()).into());
            }
            std::fs::remove_dir_all(&folder).map_err(failed)?;
        }
        std::fs::create_dir_all(&folder).map_err(failed)?;
        let mut all: Vec<Evaluation> = Vec::new();
        let log = Lines::open(folder.join(LOG), |_, evaluation| all.push(evaluation))?;
        let places = all.iter().enumerate().map(|(place, evaluation)| (evaluation.key.clone(), place)).collect();
        let flow = &plan.flow;
        let identity = key_of(&serde_json::json!([flow.tasks, flow.rules, fingerprints(&plan)]).to_string());
        Ok(Self { plan, identity, folder, cache, log, all, places, contents: RefCell::default() })
    }

    fn key(&self, point: &Values) -> String {
        let parameters: Values = self.plan.flow.parameters.clone().into_iter().chain(point.clone()).collect();
        let given = self
            .plan
            .tasks
            .iter()
            .flat_map(|task| &task.inputs)
            .filter(|(input, writer)| writer.is_none() && input.fixed().is_none());
        let content = |name: String| {
            self.contents
                .borrow_mut()
                .entry(name)
                .or_insert_with_key(|name| fingerprint(&self.plan.flow.directory.join(name)))
                .clone()
        };
        let chosen: Vec<_> = given
            .filter_map(|(input, _)| input.fill(&|name| parameters.get(name).cloned()).ok())
            .map(content)
            .collect();
        key_of(&serde_json::json!([self.identity, parameters, chosen]).to_string())
    }

    pub fn find(&self, point: &Values) -> Option<&Evaluation> {
        self.places.get(&self.key(point)).map(|&place| &self.all[place])
    }

    /// Afterwards it can [`find`](Self::find) each of them.
    pub fn evaluate(&mut self, points: &[Values]) -> Result<(), Error> {
        let keys: Vec<String> = points.iter().map(|point| self.key(point)).collect();
        let mut seen = HashSet::new();
        let mut new: Vec<usize> = (0..points.len())
            .filter(|&index| !self.places.contains_key(&keys[index]) && seen.insert(&keys[index]))
            .collect();
        if new.is_empty() {
            return Ok(());
        }
        let name = key_of(&keys.concat())[..12].to_owned();
        // An execution that has begun keeps its instances, whatever the cache has learnt since.
        let list = self.folder.join(&name).join("points.json");
        let begun: Option<Vec<usize>> = std::fs::read(&list).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let begun = begun.filter(|begun| begun.iter().all(|&index| index < points.len()));
        let mut found: HashMap<usize, Evaluation> =
            new.iter().filter_map(|&index| Some((index, self.cached(&keys[index])?))).collect();
        let unknown =
            begun.clone().unwrap_or_else(|| new.iter().copied().filter(|index| !found.contains_key(index)).collect());
        if !unknown.is_empty() {
            write_file(&list, &serde_json::to_vec(&unknown).unwrap_or_default())?;
            let run =
                self.execute(unknown.iter().map(|&index| points[index].clone()).collect(), &name, begun.is_some())?;
            for (instance, &index) in unknown.iter().enumerate() {
                found.insert(index, self.conclude(&run, instance, &keys[index])?);
            }
        }
        for evaluation in new.drain(..).filter_map(|index| found.remove(&index)) {
            self.log.append(&evaluation)?;
            self.places.insert(evaluation.key.clone(), self.all.len());
            self.all.push(evaluation);
        }
        Ok(self.log.sync()?)
    }

    fn cached(&self, key: &str) -> Option<Evaluation> {
        let bytes = std::fs::read(self.cache.as_ref()?.join(format!("{key}.json"))).ok()?;
        serde_json::from_slice(&bytes).ok().map(|evaluation| Evaluation { folder: String::new(), ..evaluation })
    }

    fn execute(&self, points: Vec<Values>, name: &str, resumes: bool) -> Result<Run, Error> {
        let mut plan = self.plan.clone();
        plan.instances = Instances { threshold: points.len(), points, finishes_all: true, ..Instances::default() };
        let mut run = Run::open(plan, &self.folder.join(name), resumes)?;
        if run.finish(&mut ())? { Ok(run) } else { Err(Error::Interrupted) }
    }

    fn conclude(&self, run: &Run, instance: usize, key: &str) -> Result<Evaluation, Error> {
        let (setback, plan) = (run.setback(instance), &run.plan);
        let evaluation = Evaluation {
            format_version: FormatVersion::default(),
            key: key.to_owned(),
            point: plan.instances.points[instance].clone(),
            values: plan
                .value_names()
                .filter_map(|name| Some((name.to_owned(), run.own_value(instance, name)?)))
                .collect(),
            had_fault: run.had_fault(instance),
            failure: setback.as_ref().map(|setback| format!("{}: {}", setback.task, setback.fault.message)),
            folder: run
                .folder
                .strip_prefix(&self.folder)
                .unwrap_or(&run.folder)
                .join(run.files_of(instance))
                .to_string_lossy()
                .into_owned(),
        };
        // Other runs may have better luck with what is no fault of the point, such as a kill or a missing program.
        let is_own_fault = |fault: &Fault| match fault.kind {
            FaultKind::Exit => fault.status.is_some_and(|status| status < 126),
            kind => matches!(kind, FaultKind::Input | FaultKind::Output | FaultKind::Condition),
        };
        let is_lasting =
            setback.map_or(!run.was_spared(instance), |setback| run.completed() > 0 && is_own_fault(&setback.fault));
        if let Some(cache) = self.cache.as_ref().filter(|_| is_lasting) {
            write_file(&cache.join(format!("{key}.json")), &serde_json::to_vec(&evaluation).unwrap_or_default())?;
        }
        Ok(evaluation)
    }

    /// A value that was printed, or a parameter.
    pub fn value(&self, evaluation: &Evaluation, name: &str) -> Option<crate::exec::expression::Value> {
        [&evaluation.values, &evaluation.point, &self.plan.flow.parameters]
            .into_iter()
            .find_map(|values| values.get(name))
            .cloned()
    }

    pub fn value_names(&self) -> impl Iterator<Item = &str> {
        self.plan.value_names()
    }
}
