//! Starting an execution in a folder, or taking up the one that it holds.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use super::journal::{Event, Line};
use super::state::State;
use super::store::Store;
use super::{ATTEMPTS, JOURNAL, Run, Stage};
use crate::exec::Error;
use crate::exec::attempt::FaultKind;
use crate::exec::backend::{Attempts, Backend, BackendName, Resources, own_program};
use crate::exec::expression::Value;
use crate::exec::plan::{Plan, Rule};
use crate::files::{FormatVersion, InputError, Lines, OutputError, fingerprint};

impl Run {
    /// Whatever an earlier execution left in the folder goes, unless this one `resumes` it. Nothing there is changed
    /// before the back end has accepted every request.
    pub fn open(mut plan: Plan, folder: &Path, resumes: bool) -> Result<Self, Error> {
        let (mut attempts, store) = (Attempts::new(&folder.join(ATTEMPTS)), Store::new(folder));
        let name = plan.flow.backend.unwrap_or(BackendName::Local);
        let backend = name.open(&attempts, plan.flow.workers)?;
        check_requests(&plan, &*backend)?;
        if !resumes {
            clear(&plan, folder, &attempts, &store)?;
        }
        attempts.create()?;

        let (mut state, mut earlier) = (State::new(&plan), None);
        let journal = Lines::open(folder.join(JOURNAL), |_, Line { event, .. }| {
            match &event {
                Event::Began { backend, inputs, .. } => earlier = Some((*backend, inputs.clone())),
                Event::Started { number, .. } => attempts.skip_past(*number),
                Event::Ordered { order } => drop(order.amend(&mut plan)),
                _ => {}
            }
            state.apply(&plan, &event);
        })?;
        let (inputs, program) = (fingerprints(&plan), Value::Text(own_program()?.to_string_lossy().into_owned()));
        let load = state.live.values().map(|(_, resources)| backend.weight(resources)).sum();
        let (folder, parked) = (folder.to_owned(), HashMap::new());
        let mut run = Self { plan, folder, state, journal, attempts, store, backend, program, load, parked };
        if let Some((backend, before)) = earlier {
            if backend != name && !run.state.live.is_empty() {
                let cure = format!("resume with --backend {backend}; after Ctrl-C the back end can change");
                return Err(InputError::new(format!("attempts may still run on the {backend} back end"), cure).into());
            }
            run.expect_unchanged(&before, &inputs)?;
        }
        let (instances, tasks) = (run.plan.instances.points.len(), run.plan.tasks.len());
        run.record(Event::Began { format_version: FormatVersion::default(), backend: name, instances, tasks, inputs })?;
        run.state.live.keys().for_each(|&number| run.backend.adopt(number));
        Ok(run)
    }

    /// A script that has yet to succeed may be mended. One that has would leave results of two kinds.
    fn expect_unchanged(&self, before: &Fingerprints, present: &Fingerprints) -> Result<(), InputError> {
        let done = self.plan.cells().filter(|&at| self.state.cell(at).stage == Stage::Done).map(|at| at.task);
        for task in BTreeSet::from_iter(done) {
            let has_changed = |name: String| before.get(&name).is_some_and(|then| Some(then) != present.get(&name));
            if let Some(path) =
                self.plan.tasks[task].own_files.iter().find(|path| has_changed(name_of(&self.plan, path)))
            {
                let problem = format!("this input has changed since `{}` ran with it", self.plan.id(task));
                return Err(InputError::new(problem, "put it back as it was, or start again with --force")
                    .in_file(path.display()));
            }
        }
        Ok(())
    }
}

type Fingerprints = BTreeMap<String, Option<String>>;

/// Of the scripts and the inputs that are the same in every instance.
pub fn fingerprints(plan: &Plan) -> Fingerprints {
    let paths = BTreeSet::from_iter(plan.tasks.iter().flat_map(|task| &task.own_files));
    paths.into_iter().map(|path| (name_of(plan, path), fingerprint(path))).collect()
}

fn name_of(plan: &Plan, path: &Path) -> String {
    path.strip_prefix(&plan.flow.directory).unwrap_or(path).to_string_lossy().into_owned()
}

/// A request that a rule expects to fail is left to that rule.
fn check_requests(plan: &Plan, backend: &dyn Backend) -> Result<(), InputError> {
    let (rules, mut checked) = (Vec::from_iter(plan.rules.iter().flat_map(Rule::family)), Vec::<Resources>::new());
    let mut check = |request: Resources, subject: &str| {
        if !checked.contains(&request) {
            backend.check(&request).map_err(|error| error.about(subject))?;
            checked.push(request);
        }
        Ok::<(), InputError>(())
    };
    for at in plan.cells().filter(|at| at.instance == 0 || !plan.pins.is_empty()) {
        let id = plan.id(at.task);
        let own_rules =
            || rules.iter().filter(|rule| rule.task.is_empty() || rule.task.0.iter().any(|task| task == id));
        for request in plan.requests(at.task, plan.pins.get(&at)) {
            for (rule, changes) in own_rules().filter_map(|rule| Some((rule, rule.resources.as_ref()?))) {
                check(changes.or(&request), &rule.name)?;
            }
            if own_rules().all(|rule| !rule.fault.0.contains(&FaultKind::Resources)) {
                check(request, id)?;
            }
        }
    }
    Ok(())
}

fn clear(plan: &Plan, folder: &Path, attempts: &Attempts, store: &Store) -> Result<(), Error> {
    for path in [&attempts.path, &store.path].into_iter().filter_map(|path| path.canonicalize().ok()) {
        let is_inside = |input: &Path| input.canonicalize().is_ok_and(|input| input.starts_with(&path));
        let problem = match plan.tasks.iter().flat_map(|task| &task.own_files).any(|input| is_inside(input)) {
            true => "the execution would clear this folder, which holds one of its inputs",
            false if !attempts.is_ours() => "the execution needs this name for a folder of its own",
            false => continue,
        };
        return Err(InputError::new(problem, "move it away, or choose another --out").in_file(path.display()).into());
    }
    attempts.clear()?;
    let (journal, gone) =
        (
            folder.join(JOURNAL),
            |path: &Path, cause| if path.exists() { Err(OutputError { path: path.to_owned(), cause }) } else { Ok(()) },
        );
    std::fs::remove_file(&journal).or_else(|cause| gone(&journal, cause))?;
    Ok(std::fs::remove_dir_all(&store.path).or_else(|cause| gone(&store.path, cause))?)
}
