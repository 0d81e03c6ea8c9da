//! A study's runs on Slurm, several to a job, since a job takes about a second to turn round.
//!
//! A pack writes each run's line to a file of its own, and the journal takes a key only once. So however often a pack
//! is lost or repeated, no run is counted twice.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::journal::{Line, Record};
use super::member::Setting;
use crate::exec::attempt::{Attempt, FaultKind, Job, Report};
use crate::exec::backend::{Attempts, Backend, BackendName, Cluster, Resources, Ticket, own_program};
use crate::experiment::{Draft, Error};
use crate::files::{FormatVersion, InputError, Lines, OutputError, Source, printable, write_file};

const PACK: &str = "pack.json";
const RUNS: &str = "runs.jsonl";
/// How long a pack should last. The longer it does, the longer the last one keeps the rest waiting.
const PACK_SECONDS: [f64; 2] = [2.0, 120.0];
const LARGEST_PACK: usize = 2000;
/// A run that takes its process down this often has failed.
const MOST_CRASHES: usize = 3;
/// Jobs in a row that may fail to start: before any has, and after.
const MOST_FALSE_STARTS: [usize; 2] = [3, 100];

#[derive(Serialize, Deserialize)]
struct Pack {
    setting: Setting,
    /// Each run's key, and its experiment as TOML.
    runs: Vec<(String, String)>,
}

#[derive(Serialize, Deserialize)]
pub struct Done {
    pub line: Line,
    pub warnings: Vec<String>,
}

/// On the node.
pub fn perform_pack(path: &Path) -> Result<(), Error> {
    let Pack { setting, runs } = Source::read(path)?.parse()?;
    let mut lines = Lines::open(path.with_file_name(RUNS), |_, _: Done| {})?;
    for (key, text) in runs {
        let (draft, mut warnings) = (Draft::new(Source::new("a packed run", text).parse()?)?, Vec::new());
        let line =
            setting.perform(draft, key, &AtomicBool::new(false), &mut |warning| warnings.push(warning.to_owned()))?;
        line.map(|line| lines.append(&Done { line, warnings })).transpose()?;
    }
    Ok(lines.sync()?)
}

pub struct Packs {
    setting: Setting,
    attempts: Attempts,
    backend: Box<dyn Backend>,
    resources: Resources,
    /// The keys of each pack under way.
    pub flying: BTreeMap<u64, Vec<String>>,
    /// The seconds of the runs so far, and their number.
    spent: (f64, usize),
    crashes: HashMap<String, usize>,
    false_starts: usize,
}

fn attempts(setting: &Setting) -> Attempts {
    Attempts::new(&setting.running.join("packs"))
}

fn finished(attempt: &Attempt) -> Result<Vec<Done>, OutputError> {
    let mut all = Vec::new();
    Lines::read(&attempt.work().join(RUNS), |_, done| all.push(done)).map(|_| all)
}

/// For work that goes on without Slurm: what its packs have done. Removing them ends those that still run.
pub fn salvage(setting: &Setting, mut keep: impl FnMut(Line) -> Result<(), Error>) -> Result<(), Error> {
    let attempts = attempts(setting);
    for number in attempts.numbers() {
        finished(&attempts.get(number))?.into_iter().try_for_each(|done| keep(done.line))?;
    }
    let _ = std::fs::remove_dir_all(attempts.path);
    Ok(())
}

impl Packs {
    /// Adopts the packs that an earlier controller left.
    pub fn open(setting: &Setting, cluster: &Cluster) -> Result<Self, Error> {
        let attempts = attempts(setting);
        let mut backend = BackendName::Slurm.open(&attempts, cluster.workers)?;
        backend.check(&cluster.resources)?;
        let mut flying = BTreeMap::new();
        for number in attempts.numbers() {
            let pack = Source::read(&attempts.get(number).work().join(PACK)).and_then(|source| source.parse::<Pack>());
            flying.insert(number, pack.into_iter().flat_map(|pack| pack.runs).map(|run| run.0).collect());
            backend.adopt(number);
        }
        let (setting, resources) = (setting.clone(), cluster.resources.clone());
        Ok(Self {
            setting,
            attempts,
            backend,
            resources,
            flying,
            spent: (0.0, 0),
            crashes: HashMap::new(),
            false_starts: 0,
        })
    }

    /// Takes from the front of `waiting`, so as to have two packs for each processor. `run` gives a key and a draft.
    pub fn submit<T>(
        &mut self,
        waiting: &mut std::collections::VecDeque<T>,
        run: impl Fn(T) -> (String, Draft),
    ) -> Result<(), Error> {
        let (width, mut tickets) = ((2 * self.backend.slots(&self.resources)).min(self.backend.capacity()), Vec::new());
        let [least, most] = PACK_SECONDS
            .map(|seconds| if self.spent.1 == 0 { 1 } else { (seconds * self.spent.1 as f64 / self.spent.0) as usize });
        let size = waiting.len().div_ceil(width).clamp(least, most).clamp(1, LARGEST_PACK);
        let command = vec![own_program()?.to_string_lossy().into_owned(), "pack".into(), PACK.into()];
        while self.flying.len() < width && !waiting.is_empty() {
            let runs =
                waiting.drain(..size.min(waiting.len())).map(&run).map(|(key, draft)| (key, draft.table().to_string()));
            let pack = Pack { setting: self.setting.clone(), runs: runs.collect() };
            let text =
                serde_json::to_vec(&pack).map_err(|error| InputError::new(error.to_string(), "use paths in UTF-8"))?;
            let number = self.attempts.add(&Job { command: command.clone(), ..Job::default() })?;
            write_file(&self.attempts.get(number).work().join(PACK), &text)?;
            self.flying.insert(number, pack.runs.into_iter().map(|run| run.0).collect());
            tickets.push(Ticket { number, resources: self.resources.clone(), timeout: None });
        }
        if !tickets.is_empty() {
            self.attempts.create()?;
            self.backend.submit(tickets);
        }
        Ok(())
    }

    pub fn cancel(&mut self) {
        self.backend.cancel(&Vec::from_iter(self.flying.keys().copied()));
    }

    /// Hands the runs of the packs that have ended to `keep`, and gives the keys of those that are still to do.
    pub fn collect(
        &mut self,
        patience: Duration,
        mut keep: impl FnMut(Done) -> Result<(), Error>,
    ) -> Result<Vec<String>, Error> {
        let mut undone = Vec::new();
        for (number, report) in self.backend.wait(patience) {
            let (attempt, keys) = (self.attempts.get(number), self.flying.remove(&number).unwrap_or_default());
            let mut done = finished(&attempt)?;
            done.iter().for_each(|done| self.spent = (self.spent.0 + done.line.record.seconds, self.spent.1 + 1));
            done.extend(self.blame(&attempt, &report, keys.get(done.len()))?);
            undone.extend(keys.into_iter().skip(done.len()));
            done.into_iter().try_for_each(&mut keep)?;
            let _ = std::fs::remove_dir_all(attempt.0);
        }
        Ok(undone)
    }

    /// The failure of the run that was under way, if it has now ended too many packs.
    fn blame(&mut self, attempt: &Attempt, report: &Report, key: Option<&String>) -> Result<Option<Done>, Error> {
        // A run takes its process down by a signal. An orderly exit is about the node, such as its full disk.
        let has_given_up = report.fault.as_ref().is_some_and(|fault| fault.status.is_some_and(|status| status <= 128));
        let has_started = attempt.work().join(RUNS).exists() && !has_given_up;
        self.false_starts = if has_started { 0 } else { self.false_starts };
        let Some((fault, key)) = report.fault.as_ref().filter(|fault| fault.kind != FaultKind::Cancelled).zip(key)
        else {
            return Ok(None);
        };
        self.false_starts += usize::from(!has_started);
        if !has_started
            && (fault.kind == FaultKind::Resources
                || self.false_starts >= MOST_FALSE_STARTS[usize::from(self.spent.1 > 0)])
        {
            let cure = format!(
                "the nodes must see darwinflow and the results folder at the same paths; Slurm's logs are in {}",
                self.attempts.path.display()
            );
            return Err(Error::Command(format!("the jobs do no work: {}\n  help: {cure}", printable(&fault.message))));
        }
        let crashes = self.crashes.entry(key.clone()).or_default();
        *crashes += usize::from(has_started);
        let record =
            Record { fault: Some(format!("its job ended {crashes} times: {}", fault.message)), ..Record::default() };
        let line =
            Line { format_version: FormatVersion::default(), key: key.clone(), record, improvements: Vec::new() };
        Ok((*crashes >= MOST_CRASHES).then_some(Done { line, warnings: Vec::new() }))
    }
}

impl Drop for Packs {
    fn drop(&mut self) {
        if self.flying.is_empty() && self.false_starts == 0 {
            let _ = std::fs::remove_dir_all(&self.attempts.path);
        }
        self.cancel();
    }
}
