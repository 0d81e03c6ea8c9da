//! Doing many runs, one on each core, and none twice.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::{Duration, Instant};

use rayon::{ThreadPool, ThreadPoolBuilder};
use sha2::{Digest, Sha256};

use super::Document;
use super::journal::{Journal, Line, Record};
use super::variant::Variant;
use crate::experiment::convergence::Improvement;
use crate::experiment::{self, Checkpoints, Draft, Error, Interval, Key, Monitor, Progress, ResultsFolder, Session};
use crate::files::{FormatVersion, InputError};

const LOOK_UP_EVERY: Duration = Duration::from_millis(50);
/// Of one run's history. A figure cannot show more.
const MOST_IMPROVEMENTS: usize = 100;
const MOST_WARNINGS: usize = 20;

/// Hears from a study or a tuning.
pub trait Watcher: Monitor {
    /// `Break` interrupts the work.
    fn runs_done(&mut self, done: usize, total: usize) -> ControlFlow<()>;
}

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub instance: &'a Variant,
    pub configuration: &'a Variant,
    pub seed: u64,
}

pub struct Runner<'a> {
    pub watcher: &'a mut dyn Watcher,
    /// How many runs the whole work has, for the progress bar.
    pub total: usize,
    done: usize,
    warnings_shown: usize,
    synced: Instant,
    /// Of one thread each, so that a run never shares its core and never takes another.
    pools: Vec<ThreadPool>,
    shared: Shared<'a>,
}

/// What the workers have in common.
struct Shared<'a> {
    document: &'a Document,
    journal: Mutex<Journal>,
    warnings: Mutex<(HashSet<String>, Vec<String>)>,
    running: PathBuf,
    every: Interval,
    is_stopped: AtomicBool,
    done: AtomicUsize,
}

impl<'a> Runner<'a> {
    pub fn new(
        document: &'a Document,
        folder: &ResultsFolder,
        threads: usize,
        every: Interval,
        watcher: &'a mut dyn Watcher,
    ) -> Result<Self, Error> {
        let pools = (0..threads).map(|_| ThreadPoolBuilder::new().num_threads(1).build()).collect::<Result<_, _>>();
        let pools = pools.map_err(|error| {
            InputError::new(format!("cannot start the threads: {error}"), "ask for fewer with --threads")
        })?;
        let shared = Shared {
            document,
            journal: Mutex::new(Journal::open(folder.journal())?),
            warnings: Mutex::default(),
            running: folder.running(),
            every,
            is_stopped: AtomicBool::new(false),
            done: AtomicUsize::new(0),
        };
        Ok(Self { watcher, total: 0, done: 0, warnings_shown: 0, synced: Instant::now(), pools, shared })
    }

    /// Each job's record, from the journal or by running it; `None` where an interruption came first.
    pub fn run(&mut self, jobs: &[Job]) -> Result<Vec<Option<Arc<Record>>>, Error> {
        let Self { watcher, total, done, warnings_shown, synced, pools, shared } = self;
        let (shared, next, (sender, finished)) = (&*shared, &AtomicUsize::new(0), mpsc::channel());
        let mut records = vec![None; jobs.len()];
        let mut look_up = || {
            *done = shared.done.load(Relaxed);
            for warning in std::mem::take(&mut locked(&shared.warnings).1) {
                *warnings_shown += 1;
                watcher.warn(if *warnings_shown > MOST_WARNINGS { "further warnings are not shown" } else { &warning });
            }
            shared.is_stopped.fetch_or(watcher.runs_done(*done, *total).is_break(), Relaxed);
            if shared.every.0.is_some_and(|every| synced.elapsed() >= every) {
                *synced = Instant::now();
                locked(&shared.journal).sync()?;
            }
            Ok::<(), Error>(())
        };
        look_up()?;
        std::thread::scope(|scope| {
            for (pool, sender) in pools.iter().zip(std::iter::repeat_n(sender, pools.len())).take(jobs.len()) {
                scope.spawn(move || sender.send(pool.install(|| shared.work(jobs, next))));
            }
            loop {
                let step = match finished.recv_timeout(LOOK_UP_EVERY) {
                    Ok(share) => share.map(|share| share.into_iter().for_each(|(job, record)| records[job] = record)),
                    Err(mpsc::RecvTimeoutError::Timeout) => look_up(),
                    Err(mpsc::RecvTimeoutError::Disconnected) => return look_up(),
                };
                step.inspect_err(|_| shared.is_stopped.store(true, Relaxed))?;
            }
        })?;
        Ok(records)
    }

    /// How a run's first measure fell, ending with its result.
    pub fn improvements(&self, record: &Record) -> Result<Vec<Improvement>, Error> {
        Ok(locked(&self.shared.journal).improvements(record)?)
    }
}

type Share = Vec<(usize, Option<Arc<Record>>)>;

impl Shared<'_> {
    /// Takes jobs until none is left.
    fn work(&self, jobs: &[Job], next: &AtomicUsize) -> Result<Share, Error> {
        let mut share = Vec::new();
        loop {
            let index = next.fetch_add(1, Relaxed);
            let Some(job) = jobs.get(index).filter(|_| !self.is_stopped.load(Relaxed)) else { return Ok(share) };
            let mut draft = self.document.draft(&[job.instance, job.configuration]);
            draft.set(&Key::new("seed"), Some((job.seed as i64).into()));
            let key = key_of(&draft);
            let known = locked(&self.journal).find(&key);
            let record = if known.is_some() { known } else { self.perform(draft, job.configuration, key)? };
            self.done.fetch_add(1, Relaxed);
            share.push((index, record));
        }
    }

    fn perform(&self, draft: Draft, configuration: &Variant, key: String) -> Result<Option<Arc<Record>>, Error> {
        let (mut monitor, path) = (Member { shared: self, configuration, was_cut: false }, self.running.join(&key));
        let checkpoints = Checkpoints::of_member(path.clone(), self.every);
        let mut session = Session { checkpoints, ..Session::new(&mut monitor) };
        let run = || experiment::run(&mut self.document.finish(draft)?, &mut session);
        let outcome =
            catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| Err(Error::Internal("it panicked".into())));
        let Session { started, evaluations, mut checkpoints, .. } = session;
        let mut record = Record { evaluations, seconds: started.elapsed().as_secs_f64(), ..Record::default() };
        if monitor.was_cut {
            checkpoints.write(false)?;
            return Ok(None);
        }
        let mut improvements = Vec::new();
        match outcome {
            Ok(outcome) => {
                let finite = |(name, value): (&str, f64)| (name.to_owned(), value.is_finite().then_some(value));
                record.measures = outcome.scored.measures.into_iter().map(finite).collect();
                record.fault = outcome.infeasible;
                improvements = thinned(outcome.scored.improvements, &record);
            }
            Err(error) => record.fault = Some(error.to_string()),
        }
        let line = Line { format_version: FormatVersion::default(), key, record, improvements };
        let record = locked(&self.journal).append(line)?;
        // Most runs are too short to have had a checkpoint.
        let _ = std::fs::remove_file(path);
        Ok(Some(record))
    }
}

/// The same for any two drafts that give the same run.
fn key_of(draft: &Draft) -> String {
    let mut settings = serde_json::to_value(draft.table()).unwrap_or_default();
    if let Some(settings) = settings.as_object_mut() {
        settings.retain(|key, _| !matches!(key.as_str(), "name" | "threads" | "format_version"));
    }
    settings.sort_all_objects();
    format!(
        "{:032x}",
        Sha256::digest(settings.to_string())[..16].iter().fold(0, |sum, &byte| sum << 8 | u128::from(byte))
    )
}

/// Evenly spaced ones, and the result.
fn thinned(improvements: Vec<Improvement>, record: &Record) -> Vec<Improvement> {
    let (step, last) = (improvements.len().div_ceil(MOST_IMPROVEMENTS).max(1), improvements.last().copied());
    let mut kept: Vec<_> = improvements.into_iter().step_by(step).chain(last).collect();
    kept.extend(record.value(None).map(|value| Improvement(record.evaluations, record.seconds as f32, value)));
    kept.dedup_by(|later, earlier| later.2 == earlier.2);
    kept
}

/// No holder of these locks can leave them half changed.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The monitor of one run.
struct Member<'a> {
    shared: &'a Shared<'a>,
    configuration: &'a Variant,
    was_cut: bool,
}

impl Monitor for Member<'_> {
    fn warn(&mut self, warning: &str) {
        // That one configuration has no use for a key which is meant for all, such as the budget, is no news.
        let is_meant_for_others = warning.split_once(" has no effect").is_some_and(|(key, _)| {
            let sets = |name: &str| self.configuration.settings.iter().any(|(key, _)| key.name() == name);
            self.configuration.get(&Key::new(key)).is_none() && ["algorithm", "command", "method"].into_iter().any(sets)
        });
        let (seen, waiting) = &mut *locked(&self.shared.warnings);
        if !is_meant_for_others && seen.len() <= MOST_WARNINGS && seen.insert(warning.to_owned()) {
            waiting.push(warning.to_owned());
        }
    }

    fn progress(&mut self, _: &Progress) -> ControlFlow<()> {
        self.was_cut |= self.shared.is_stopped.load(Relaxed);
        if self.was_cut { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}
