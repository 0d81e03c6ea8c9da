//! What an experiment gives back.

use serde::Serialize;

use crate::engine;
use crate::files::{FormatVersion, InputError, OutputError};
use crate::report::{DrawError, Figure};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Output(#[from] OutputError),
    #[error(transparent)]
    Engine(#[from] engine::Error),
    #[error(transparent)]
    Draw(#[from] DrawError),
    /// A user's own program failed.
    #[error("{0}")]
    Command(String),
    #[error("interrupted before there was a result")]
    Interrupted,
    #[error("{0}\n  help: this is a fault in darwinflow; please report it, with the input")]
    Internal(String),
    #[error("{0}")]
    Infeasible(String),
}

pub struct Outcome {
    /// One object. It holds nothing that depends on the clock or the machine.
    pub json: String,
    pub summary: String,
    /// Tables and the like, by file name.
    pub files: Vec<(&'static str, Vec<u8>)>,
    /// By file name without its ending.
    pub figures: Vec<(&'static str, Box<dyn Figure>)>,
    /// Why the result, which is the least infeasible one, breaks a limit.
    pub infeasible: Option<String>,
}

#[derive(Serialize)]
struct Versioned<'a, T> {
    format_version: FormatVersion,
    #[serde(flatten)]
    result: &'a T,
}

impl Outcome {
    pub(super) fn new(result: &impl Serialize, summary: String) -> Result<Self, Error> {
        let json = serde_json::to_string_pretty(&Versioned { format_version: FormatVersion::default(), result });
        let json = json.map_err(|error| Error::Internal(error.to_string()))? + "\n";
        Ok(Self { json, summary, infeasible: None, files: Vec::new(), figures: Vec::new() })
    }
}

/// A summary's lines, each with its label in a column.
pub(super) fn labelled(lines: &[(&str, String)]) -> String {
    let width = lines.iter().map(|(label, _)| label.len()).max().unwrap_or(0) + 2;
    lines.iter().map(|(label, text)| format!("{label:width$}{}\n", crate::files::printable(text))).collect()
}

/// How far `value` lies from `reference`, as `12.5% below`.
pub(super) fn compared(value: f64, reference: f64) -> String {
    if (value - reference).abs() <= 1e-12 * reference {
        return "equal to".into();
    }
    let side = if value < reference { "below" } else { "above" };
    if reference == 0.0 {
        return side.into();
    }
    format!("{}% {side}", crate::units::significant(100.0 * (value / reference - 1.0).abs(), 3))
}

pub(super) fn file_name(path: &std::path::Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
