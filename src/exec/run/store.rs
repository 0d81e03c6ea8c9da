//! The stable store: a folder for each instance, with the outputs of the attempts that counted.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use super::state::State;
use super::{Run, Stage};
use crate::exec::attempt::{Report, fetch};
use crate::exec::plan::{At, Plan, local_name};
use crate::files::{OutputError, key_of, write_file};

/// The digests of the last good run. It outlives `--force`, which is how a later run comes to the folder.
const GOOD: &str = ".good.json";

pub struct Store {
    /// Absolute, since attempts run elsewhere.
    pub path: PathBuf,
    good: BTreeMap<String, String>,
}

impl Store {
    pub fn new(folder: &Path) -> Self {
        let good = std::fs::read(folder.join(GOOD)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Self {
            path: std::path::absolute(folder).unwrap_or(folder.to_owned()).join("store"),
            good: good.unwrap_or_default(),
        }
    }

    pub fn of(&self, instance: usize) -> PathBuf {
        self.path.join((instance + 1).to_string())
    }

    /// One that stays is replaced by the next commit.
    pub fn remove(&self, instance: usize, name: &str) {
        let _ = remove(&self.of(instance).join(name));
    }

    pub fn has_changed(&self, plan: &Plan, at: At, digest: &str) -> bool {
        self.good.get(&key(plan, at)).is_some_and(|good| good != digest)
    }

    pub fn remember_good(&mut self, plan: &Plan, state: &State) -> Result<(), OutputError> {
        let good = plan.cells().filter(|&at| state.is_complete(at.instance) && state.cell(at).stage == Stage::Done);
        let upstream = good.filter(|at| !plan.children[at.task].is_empty());
        self.good
            .extend(upstream.filter_map(|at| Some((key(plan, at), state.cell(at).last.as_ref()?.1.digest.clone()))));
        if self.good.is_empty() {
            return Ok(());
        }
        write_file(&self.path.with_file_name(GOOD), &serde_json::to_vec(&self.good).unwrap_or_default())
    }
}

/// By the design point, since its place in the table may change.
fn key(plan: &Plan, at: At) -> String {
    key_of(&format!("{:?} {}", plan.instances.points[at.instance], plan.id(at.task)))
}

fn remove(path: &Path) -> io::Result<()> {
    std::fs::remove_file(path).or_else(|_| std::fs::remove_dir_all(path))
}

/// One that is broken already does not count.
fn has_links(path: &Path) -> bool {
    match path.is_symlink() {
        true => path.exists(),
        false => std::fs::read_dir(path).into_iter().flatten().flatten().any(|entry| has_links(&entry.path())),
    }
}

impl Run {
    /// Where a finished task's outputs lie.
    pub(super) fn outputs_of(&self, at: At) -> PathBuf {
        match &self.state.cell(at).last {
            Some(last) if !self.plan.flow.tasks[at.task].commits() => self.attempts.get(last.0).work(),
            _ => self.store.of(at.instance),
        }
    }

    /// Moves the outputs that are there, so it can be done again after a kill. The copies of the inputs then go.
    pub(super) fn commit(&self, at: At, number: u64, report: &Report) -> Result<(), OutputError> {
        if !self.plan.flow.tasks[at.task].commits() {
            return Ok(());
        }
        let work = self.attempts.get(number).work();
        let named = self.plan.tasks[at.task]
            .outputs
            .iter()
            .filter_map(|output| local_name(&output.fill(&|name| self.value(at, name)).ok()?));
        // Those of the report keep the names that they had when it started. A compensation may have added others.
        for name in report.outputs.iter().map(|output| output.0.clone()).chain(named) {
            let (source, target) = (work.join(&name), self.store.of(at.instance).join(&name));
            let transfer = || {
                target.parent().map_or(Ok(()), std::fs::create_dir_all)?;
                let _ = remove(&target);
                // A link would lead nowhere from the store.
                if has_links(&source) {
                    fetch(&source, &target, true).map(drop)
                } else {
                    std::fs::rename(&source, &target)
                }
            };
            if source.exists() {
                transfer().map_err(|cause| OutputError { path: target.clone(), cause })?;
            }
        }
        report.inputs.iter().for_each(|(name, _)| drop(remove(&work.join(name))));
        Ok(())
    }
}
