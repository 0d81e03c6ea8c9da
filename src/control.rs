//! How the caller of long work hears from it and stops it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::files::{InputError, Warning, Warnings};

/// Stops work from another thread. All clones of a token share one state, and it cannot be reset.
#[derive(Clone, Debug, Default)]
pub struct CancelToken {
    is_set: Arc<AtomicBool>,
    parent: Option<Arc<CancelToken>>,
}

impl CancelToken {
    /// A token that is not cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks the work to stop. A search ends after its current generation, and still returns its best.
    pub fn cancel(&self) {
        self.is_set.store(true, Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.is_set.load(Relaxed) || self.parent.as_ref().is_some_and(|parent| parent.is_cancelled())
    }

    /// A token that is cancelled with this one, and can also be cancelled alone.
    pub(crate) fn child(&self) -> Self {
        Self { is_set: Arc::default(), parent: Some(Arc::new(self.clone())) }
    }
}

/// How far some work has come.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Progress {
    /// A search has finished a generation.
    #[non_exhaustive]
    Search {
        /// The first population is generation 0.
        generation: u64,
        /// The lowest score so far.
        best: f64,
        /// How much of the nearest budget is spent, from 0 to 1. `None` if only a target or a stall can end the search.
        share: Option<f64>,
    },
    /// Work without generations is under way, such as a user's program. It holds the share done, if that is known.
    Busy(Option<f64>),
    /// The runs of a study or a tuning that are done, and their total.
    Runs(usize, usize),
    /// The tasks of an execution that are done, and their total.
    Tasks(usize, usize),
}

/// Hears from running work, on one of the work's own threads. Each method does nothing unless it is implemented.
pub trait Observer: Send + Sync {
    /// Something was skipped or assumed, or the result has a caveat.
    fn warn(&self, _warning: &Warning) {}

    /// The work has advanced. A search calls this after every generation, so it should be quick.
    fn progress(&self, _progress: Progress) {}

    /// A message for people, such as what will run next.
    fn tell(&self, _message: &str) {}

    /// Why jobs are waiting in a cluster's queue. By default it goes to [`tell`](Self::tell).
    fn queued(&self, reason: &str) {
        self.tell(reason);
    }
}

/// The observer that ignores everything.
pub struct Silent;

impl Observer for Silent {}

/// The functions of a caller in another language, which a `[program]` table may name in place of a command.
pub trait Functions: Send + Sync {
    /// The names of a function's arguments, or `None` if there is no such function.
    fn arguments(&self, function: &str) -> Option<&[String]>;

    /// Calls a function with a JSON object of arguments. It gives `None` if the work was cancelled.
    fn call(&self, function: &str, arguments: String) -> Option<f64>;
}

/// The part of a `Context` that can be cloned, for code that runs commands inside a fitness function.
#[derive(Clone)]
pub struct Control {
    pub cancel: CancelToken,
    pub observer: Arc<dyn Observer>,
    pub worker: Option<PathBuf>,
    pub functions: Option<Arc<dyn Functions>>,
}

impl Control {
    /// A copy that reports to another observer.
    pub fn observed_by(&self, observer: impl Observer + 'static) -> Self {
        Self { observer: Arc::new(observer), ..self.clone() }
    }

    /// The `darwinflow` binary, which runs each command or each pack of runs in a process of its own.
    pub fn worker(&self) -> Result<&Path, InputError> {
        let cure = "give `Context::worker` the path of the darwinflow binary";
        self.worker.as_deref().ok_or_else(|| InputError::new("running commands needs a worker program", cure))
    }

    /// Runs a reader, and passes its warnings on even if it fails, since a skipped column often explains the error.
    pub fn with_warnings<T>(&self, reader: impl FnOnce(&mut Warnings) -> T) -> T {
        let mut warnings = Warnings::default();
        let value = reader(&mut warnings);
        warnings.0.into_iter().for_each(|text| self.observer.warn(&Warning::Input(text)));
        value
    }
}
