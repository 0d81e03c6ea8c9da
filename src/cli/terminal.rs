//! Standard output carries the result. Everything else goes to standard error.

use std::io::{ErrorKind, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::wording::with_flags;
use crate::control::{CancelToken, Observer, Progress};
use crate::files::{OutputError, Warning};
use crate::search::Context;
use crate::units::significant;

const REDRAW: Duration = Duration::from_millis(100);
const BAR_STEPS: u64 = 10_000;

/// A signal goes to the whole process, so what its handler needs is global.
static CANCEL: LazyLock<CancelToken> = LazyLock::new(CancelToken::new);
static SEARCHING: AtomicBool = AtomicBool::new(false);

/// Writes to standard output. A reader that has gone, such as `head`, is no error.
pub fn print(text: &str) -> Result<(), OutputError> {
    let mut output = std::io::stdout().lock();
    match output.write_all(text.as_bytes()).and_then(|()| output.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(OutputError { path: "standard output".into(), cause })
        }
        _ => Ok(()),
    }
}

/// Writes a line to standard error, if anyone is there to read it.
pub fn note(line: &str) {
    let _ = writeln!(std::io::stderr(), "{}", with_flags(line));
}

pub fn was_interrupted() -> bool {
    CANCEL.is_cancelled()
}

/// A context whose worker is this very program.
pub fn plain_context() -> Context {
    super::invocation().program.iter().fold(Context::new(), Context::worker)
}

/// Shows warnings, messages and a progress bar.
pub struct Terminal {
    is_quiet: bool,
    shows_bar: bool,
    /// The bar while it is on the screen, and when it was last drawn.
    bar: Mutex<(Option<ProgressBar>, Instant)>,
}

impl Terminal {
    /// A context that shows its work here, and that Ctrl-C cancels.
    pub fn context(is_quiet: bool) -> Context {
        // Before the search there is nothing to save, and a second Ctrl-C exits at once. Where no handler can be set,
        // the signal keeps its default effect.
        let _ = ctrlc::set_handler(|| {
            if CANCEL.is_cancelled() || !SEARCHING.load(Ordering::Relaxed) {
                std::process::exit(super::INTERRUPTED.into());
            }
            CANCEL.cancel();
        });
        let shows_bar = !is_quiet && std::io::stderr().is_terminal();
        let terminal = Self { is_quiet, shows_bar, bar: Mutex::new((None, Instant::now())) };
        plain_context().cancel_token(CANCEL.clone()).observer(terminal)
    }

    fn clear(&self) {
        self.bar.lock().ok().and_then(|mut shown| shown.0.take()).inspect(|bar| bar.finish_and_clear());
    }
}

impl Observer for Terminal {
    fn warn(&self, warning: &Warning) {
        self.clear();
        note(&format!("warning: {warning}"));
    }

    fn tell(&self, message: &str) {
        if !self.is_quiet {
            self.clear();
            note(message);
        }
    }

    fn progress(&self, progress: Progress) {
        SEARCHING.store(true, Ordering::Relaxed);
        let Some(mut shown) = self.bar.lock().ok().filter(|shown| self.shows_bar && shown.1.elapsed() >= REDRAW) else {
            return;
        };
        let counting = |done: usize, total: usize, noun| {
            (Some(done as f64 / total.max(1) as f64), format!("{done} of {total} {noun}"))
        };
        let (share, message) = match progress {
            Progress::Search { generation, best, share } if !best.is_nan() => {
                (share, format!("generation {generation}, best {}", significant(best, 7)))
            }
            Progress::Search { share, .. } | Progress::Busy(share) => (share, "running".to_owned()),
            Progress::Runs(done, total) => counting(done, total, "runs"),
            Progress::Tasks(done, total) => counting(done, total, "tasks"),
        };
        let bar = shown.0.get_or_insert_with(|| {
            let template = if share.is_some() { "{bar:30.cyan} {msg}, {eta} left" } else { "{spinner} {msg}" };
            ProgressBar::new(BAR_STEPS)
                .with_style(ProgressStyle::with_template(template).unwrap_or(ProgressStyle::default_bar()))
        });
        bar.set_position((share.unwrap_or(0.0) * BAR_STEPS as f64) as u64);
        bar.set_message(message);
        shown.1 = Instant::now();
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.clear();
    }
}
