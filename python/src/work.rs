//! Long work on a thread of its own.
//!
//! That thread never touches Python. It sends events to the thread that called, which waits for them without the
//! interpreter's lock. So a user's function, Ctrl-C and warnings all happen where the user expects them.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use darwinflow::binding::{self, Fitness, Functions, Measured, Points, Problem};
use darwinflow::{CancelToken, Context, Error, Observer, Progress, Warning};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::arrays::{measured, packed};
use crate::outcome::Outcome;
use crate::raised;

/// How long a wait lasts before the waiter looks for Ctrl-C.
const POLL: Duration = Duration::from_millis(50);
/// A cheap function answers sooner than a sleeping thread wakes, so each side first stays awake for this long.
const SPIN: Duration = Duration::from_micros(100);
/// As much as a program's main thread has.
const STACK_BYTES: usize = 8 << 20;

enum Event {
    Warning(String),
    Message(String),
    Evaluate(Points, usize, Reply),
    /// A function's name, and its arguments as JSON.
    Call(String, String, Reply),
    Done,
}

/// Where the answer to an event goes.
#[pyclass(frozen, module = "darwinflow._core")]
pub struct Reply(Sender<Measured>);

#[pymethods]
impl Reply {
    fn send(&self, numbers: &[u8], tolerances: Vec<Option<f64>>) {
        // Work that was cancelled no longer listens.
        let _ = self.0.send(measured(numbers, tolerances));
    }
}

/// The calling thread, as the work sees it.
#[derive(Clone)]
struct Caller {
    events: Sender<Event>,
    cancel: CancelToken,
    progress: Arc<Mutex<Option<Progress>>>,
    arguments: HashMap<String, Vec<String>>,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn receive<T>(receiver: &Receiver<T>) -> Result<T, RecvTimeoutError> {
    let began = Instant::now();
    while began.elapsed() < SPIN {
        if let Ok(value) = receiver.try_recv() {
            return Ok(value);
        }
        std::thread::yield_now();
    }
    receiver.recv_timeout(POLL)
}

impl Caller {
    /// Sends an event, and waits for its answer. That is empty if the work is cancelled first.
    fn ask(&self, event: impl FnOnce(Reply) -> Event) -> Measured {
        let (reply, answers) = channel();
        let _ = self.events.send(event(Reply(reply)));
        loop {
            match receive(&answers) {
                Ok(answer) => return answer,
                Err(RecvTimeoutError::Timeout) if !self.cancel.is_cancelled() => {}
                Err(_) => {
                    // An event that is dropped without an answer must not pass for a failed evaluation.
                    self.cancel.cancel();
                    return answers.try_recv().unwrap_or_default();
                }
            }
        }
    }
}

impl Observer for Caller {
    fn warn(&self, warning: &Warning) {
        let _ = self.events.send(Event::Warning(warning.to_string()));
    }

    fn progress(&self, progress: Progress) {
        *locked(&self.progress) = Some(progress);
    }

    fn tell(&self, message: &str) {
        let _ = self.events.send(Event::Message(message.to_owned()));
    }
}

impl Fitness for Caller {
    fn exchange(&self, points: Points, wanted: usize) -> Measured {
        self.ask(|reply| Event::Evaluate(points, wanted, reply))
    }
}

impl Functions for Caller {
    fn arguments(&self, function: &str) -> Option<&[String]> {
        self.arguments.get(function).map(Vec::as_slice)
    }

    fn call(&self, function: &str, arguments: String) -> Option<f64> {
        self.ask(|reply| Event::Call(function.to_owned(), arguments, reply)).numbers.first().copied()
    }
}

type Ended = Result<darwinflow::Outcome, Error>;

#[pyclass(frozen, module = "darwinflow._core")]
pub struct Work {
    events: Mutex<Receiver<Event>>,
    cancel: CancelToken,
    progress: Arc<Mutex<Option<Progress>>>,
    thread: Mutex<Option<JoinHandle<Ended>>>,
}

impl Work {
    fn start(
        arguments: HashMap<String, Vec<String>>,
        work: impl FnOnce(Caller, Context) -> Ended + Send + 'static,
    ) -> PyResult<Self> {
        let (sender, events) = channel();
        let (cancel, progress) = (CancelToken::new(), Arc::new(Mutex::new(None)));
        let caller = Caller { events: sender.clone(), cancel: cancel.clone(), progress: progress.clone(), arguments };
        let context = Context::new().cancel_token(cancel.clone()).observer(caller.clone());
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            let ended = work(caller, context);
            let _ = sender.send(Event::Done);
            ended
        })?;
        Ok(Self { events: Mutex::new(events), cancel, progress, thread: Mutex::new(Some(thread)) })
    }
}

#[pymethods]
impl Work {
    #[staticmethod]
    fn perform(request: String, arguments: HashMap<String, Vec<String>>, worker: Option<PathBuf>) -> PyResult<Self> {
        Self::start(arguments, move |caller, context| {
            binding::perform(&request, Arc::new(caller), &mut worker.into_iter().fold(context, Context::worker))
        })
    }

    #[staticmethod]
    fn minimize(name: String, problem: String, assignments: Vec<String>) -> PyResult<Self> {
        Self::start(HashMap::new(), move |caller, context| {
            // Beside a Python function the search's own work is small, and not worth sharing.
            binding::minimize(&name, &Problem::parse(&problem)?, &assignments, &caller, &mut context.threads(1))
        })
    }

    /// The next event as a tuple that begins with its kind. It is `waiting` if none comes soon.
    fn next(&self, py: Python<'_>) -> PyResult<Py<PyAny>> {
        let has_ended = || locked(&self.thread).as_ref().is_none_or(JoinHandle::is_finished);
        match py.detach(|| receive(&locked(&self.events))) {
            Ok(Event::Warning(text)) => ("warning", text).into_py_any(py),
            Ok(Event::Message(text)) => ("message", text).into_py_any(py),
            Ok(Event::Evaluate(points, wanted, reply)) => {
                ("request", reply, packed(py, &points), wanted).into_py_any(py)
            }
            Ok(Event::Call(function, arguments, reply)) => ("request", reply, function, arguments).into_py_any(py),
            Err(RecvTimeoutError::Timeout) if !has_ended() => ("waiting",).into_py_any(py),
            Ok(Event::Done) | Err(_) => ("done",).into_py_any(py),
        }
    }

    /// The share that is done, if that is known, and the progress in words.
    fn progress(&self) -> (Option<f64>, String) {
        let counting = |done: usize, total: usize, noun| {
            (Some(done as f64 / total.max(1) as f64), format!("{done} of {total} {noun}"))
        };
        match *locked(&self.progress) {
            Some(Progress::Search { best, share, .. }) if best.is_finite() => (share, format!("best {}", best as f32)),
            Some(Progress::Search { share, .. } | Progress::Busy(share)) => (share, "running".into()),
            Some(Progress::Runs(done, total)) => counting(done, total, "runs"),
            Some(Progress::Tasks(done, total)) => counting(done, total, "tasks"),
            _ => (None, "starting".into()),
        }
    }

    fn cancel(&self) {
        self.cancel.cancel();
    }

    /// Waits for the end. It gives `None` if the work was cancelled before it had a result.
    fn finish(&self, py: Python<'_>) -> PyResult<Option<Outcome>> {
        let Some(thread) = locked(&self.thread).take() else { return Ok(None) };
        match py.detach(|| thread.join()) {
            Ok(Err(Error::Interrupted)) => Ok(None),
            Ok(ended) => ended.map(|outcome| Some(Outcome(outcome))).map_err(raised),
            Err(_) => Err(PyRuntimeError::new_err("darwinflow has panicked; please report it, with the input")),
        }
    }
}

impl Drop for Work {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}
