//! All that belongs to the caller of a solver: the threads, the cancel token, the observer and the worker.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{Checkpoints, Error};
use crate::control::{CancelToken, Control, Observer, Progress, Silent};
use crate::files::{InputError, Source, Warning, Warnings, limits};
use crate::units::Count;

/// As much as a program's main thread has, since reading and solving run on the pool.
const STACK_BYTES: usize = 8 << 20;

/// Inputs that are built into the binary, or that a caller holds in memory: each one's path in the experiment, and its text.
pub type Embedded = Vec<(PathBuf, String)>;
/// Returns the command that repeats this run. Given a key of the family's table and a value, the command also sets
/// that.
pub type NextCommand = Arc<dyn Fn(Option<(&str, &str)>) -> String + Send + Sync>;

/// The caller's side of some work: its threads, how to stop it, and who hears from it.
///
/// Contexts share nothing, so several can work at once. One context can do any number of things in turn, until its
/// token is cancelled.
///
/// ```
/// use darwinflow::{CancelToken, Context, Observer, Warning};
///
/// struct Log;
///
/// impl Observer for Log {
///     fn warn(&self, warning: &Warning) {
///         eprintln!("warning: {warning}");
///     }
/// }
///
/// let token = CancelToken::new();
/// let context = Context::new().threads(4).cancel_token(token.clone()).observer(Log);
/// // Any thread may now call `token.cancel()`.
/// ```
pub struct Context {
    pub(crate) control: Control,
    threads: Option<usize>,
    /// The pool that the last call used, with the number of threads that was asked for.
    pool: Option<(usize, Arc<ThreadPool>)>,
    /// Whether work is under way, so that a nested call keeps the pool and the clock.
    is_entered: bool,
    /// A time limit counts from here, so in an experiment it covers reading the input.
    pub(crate) started: Instant,
    /// The evaluations of all searches since `started`.
    pub(crate) evaluations: u64,
    /// Whether some work has noticed the cancellation, and so is incomplete.
    pub(crate) was_interrupted: bool,
    pub(crate) checkpoints: Checkpoints,
    pub(crate) embedded: Embedded,
    /// Where the results will be saved. Without one, reports make no tables or figures.
    pub(crate) folder: Option<PathBuf>,
    /// A folder for a user's commands to run in. What an earlier process left there is reused.
    pub(crate) workspace: Option<PathBuf>,
    /// Whether to stop after reading the input and checking the settings.
    pub(crate) is_dry_run: bool,
    pub(crate) next_command: Option<NextCommand>,
}

impl Default for Context {
    fn default() -> Self {
        Self::new()
    }
}

impl Context {
    /// A context with a thread for each core, and no observer.
    pub fn new() -> Self {
        Self {
            control: Control { cancel: CancelToken::new(), observer: Arc::new(Silent), worker: None, functions: None },
            threads: None,
            pool: None,
            is_entered: false,
            started: Instant::now(),
            evaluations: 0,
            was_interrupted: false,
            checkpoints: Checkpoints::default(),
            embedded: Vec::new(),
            folder: None,
            workspace: None,
            is_dry_run: false,
            next_command: None,
        }
    }

    /// Works on this many threads, whatever an experiment's `threads` says. 0 means one for each core.
    #[must_use]
    pub fn threads(self, count: usize) -> Self {
        Self { threads: Some(count), ..self }
    }

    /// Stops the work when this token is cancelled.
    #[must_use]
    pub fn cancel_token(mut self, token: CancelToken) -> Self {
        self.control.cancel = token;
        self
    }

    /// Sends warnings, progress and messages to this observer.
    #[must_use]
    pub fn observer(mut self, observer: impl Observer + 'static) -> Self {
        self.control.observer = Arc::new(observer);
        self
    }

    /// The absolute path of the `darwinflow` binary. Only simulations and work on Slurm need it, to start processes.
    #[must_use]
    pub fn worker(mut self, program: impl Into<PathBuf>) -> Self {
        self.control.worker = Some(program.into());
        self
    }

    /// A context for one run inside larger work. It has its own clock, and stays on the pool that calls it.
    pub(crate) fn nested(control: Control) -> Self {
        Self { control, is_entered: true, ..Self::new() }
    }

    /// A nested context that is cancelled with this one, and has no observer.
    pub(crate) fn silent(&self) -> Self {
        Self::nested(self.control.observed_by(Silent))
    }

    /// Runs `work` on this context's pool. The outermost call starts the clock, and uses `threads` unless the context
    /// sets its own number.
    pub(crate) fn enter<T: Send>(
        &mut self,
        threads: Option<Count<1, { limits::THREADS }>>,
        work: impl FnOnce(&mut Self) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        if self.is_entered {
            return work(self);
        }
        let count = self.threads.or(threads.map(Count::size)).unwrap_or(0);
        let pool = match self.pool.take() {
            Some((known, pool)) if known == count => pool,
            _ => Arc::new(start_pool(count)?),
        };
        let (_, pool) = self.pool.insert((count, pool));
        // The work gets a fresh context, so that it leaves no state behind for the next call.
        let mut inner = Self { next_command: self.next_command.clone(), ..Self::nested(self.control.clone()) };
        pool.install(|| work(&mut inner))
    }

    /// Reports progress to the observer, and returns `false` once the work should stop.
    pub(crate) fn advance(&mut self, progress: Progress) -> bool {
        self.control.observer.progress(progress);
        self.was_interrupted |= self.control.cancel.is_cancelled();
        !self.was_interrupted
    }

    /// Sends a warning to the observer.
    pub(crate) fn warn(&self, warning: Warning) {
        self.control.observer.warn(&warning);
    }

    /// Warns that `key`, with its table, has no effect. `reason` ends that sentence.
    pub(crate) fn warn_unused(&self, key: impl Into<String>, reason: impl Into<String>) {
        self.warn(Warning::NoEffect { key: key.into(), reason: reason.into() });
    }

    /// Ends a dry run with [`Error::DryRun`]. Every method calls this before its real work.
    pub(crate) fn stop_if_dry_run(&self) -> Result<(), Error> {
        if self.is_dry_run { Err(Error::DryRun) } else { Ok(()) }
    }

    /// Opens an input, on disk or embedded, and hands it to a reader.
    pub(crate) fn read<T>(
        &self,
        path: &Path,
        reader: impl FnOnce(&Source, &mut Warnings) -> Result<T, InputError>,
    ) -> Result<T, InputError> {
        let source = Source::read_unless(path, self.embedded_text(path))?;
        self.control.with_warnings(|warnings| reader(&source, warnings)).map_err(|error| match source.is_experiment() {
            true => error.with_cure("this is an experiment: give it to `darwinflow run`"),
            false => error,
        })
    }

    /// The text of the built-in input with this path, if there is one.
    pub(crate) fn embedded_text(&self, path: &Path) -> Option<&str> {
        self.embedded.iter().find(|(known, _)| known == path).map(|(_, text)| text.as_str())
    }
}

impl Source {
    /// Whether it has a seed or a table that names an input, as only an experiment does.
    fn is_experiment(&self) -> bool {
        let names_input = |table: &toml::Value| {
            ["workflow", "generate", "dataflow", "grid"].iter().any(|key| table.get(key).is_some())
        };
        // An experiment is small, and parsing a large file again would delay its error.
        self.text.len() < 1 << 16 && self.plain_table().iter().any(|(key, value)| key == "seed" || names_input(value))
    }
}

/// A pool of `threads`, or of one for each core if that is 0.
pub fn start_pool(threads: usize) -> Result<ThreadPool, InputError> {
    let cure = "ask for fewer with `options.threads`";
    limits::check(threads, limits::THREADS, "threads", cure)?;
    let pool = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES).build();
    pool.map_err(|error| InputError::new(format!("cannot start the threads: {error}"), cure))
}
