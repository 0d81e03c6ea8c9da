//! What the Python package calls. It only translates, as the command line does, and nothing here is stable.

mod ask_tell;
mod finished;

pub use ask_tell::AskTell;

pub use crate::cli::run_command_line_as;
pub use crate::control::Functions;
pub use crate::function::{Fitness, Measured, Points, Problem};
pub use crate::schedule::online::Planner;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;

use crate::exec::backend::Cluster;
use crate::experiment::{Experiment, Options, Results, Start};
use crate::files::{InputError, Source, fit, parse_generated};
use crate::function;
use crate::papers::{Reproduction, reproduce};
use crate::search::{Context, Embedded, Error, Outcome};
use crate::study::{Study, life};
use crate::tune::Tuning;
use crate::units::Bytes;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Command {
    Run,
    Study,
    Tune,
    Reproduce,
    Resume,
}

/// One call from Python, other than `minimize`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    command: Command,
    /// The file, the paper or the folder. With `text`, it only names the work.
    subject: PathBuf,
    /// The file's TOML, if it was given as a dict.
    text: Option<String>,
    embedded: Embedded,
    set: Vec<String>,
    out: PathBuf,
    is_scratch: bool,
    force: bool,
    cluster: Cluster,
}

/// Does the work that a request in TOML asks for.
pub fn perform(request: &str, functions: Arc<dyn Functions>, context: &mut Context) -> Result<Outcome, Error> {
    let Request { command, subject, text, embedded, set, out, is_scratch, force, cluster } = parse_generated(request)?;
    context.control.functions = Some(functions);
    let options = &Options { out: Some(out), is_scratch, force, cluster, set, ..Options::new() };
    // A dict is laid out as people would write it, so that an error can quote its line.
    let source = || match &text {
        Some(text) => Ok(Source::new("the settings", parse_generated::<toml::Table>(text)?.to_string())),
        None => Source::read(&subject),
    };
    match command {
        Command::Run => {
            let (experiment, file) =
                (Experiment::parse(&source()?, &subject)?, text.is_none().then(|| subject.clone()));
            Start { experiment, embedded, file, always_saves: true }.run(options, context)
        }
        Command::Study => life::start::<Study>(source()?, &subject, options, context),
        Command::Tune => life::start::<Tuning>(source()?, &subject, options, context),
        Command::Reproduce => reproduce(paper(&subject)?, options, context),
        Command::Resume => crate::resume(&subject, options, context),
    }
}

/// Minimizes the function called `name`, with the settings that assignments of the form `KEY=VALUE` give.
pub fn minimize(
    name: &str,
    problem: &Problem,
    assignments: &[String],
    fitness: &dyn Fitness,
    context: &mut Context,
) -> Result<Outcome, Error> {
    let solution = function::solve(problem, fitness, &function::settings(assignments)?, context)?;
    Ok(Results::of_report(name, function::report(name, problem, &solution, context)?).unsaved())
}

/// A size with its unit, such as `200GB`. A bare number is refused, since Snakemake's users would mean megabytes.
pub fn parse_bytes(text: &str) -> Result<f64, String> {
    match text.trim().parse::<f64>() {
        Ok(_) => Err(format!("`{text}` has no unit; write a size such as 200GB")),
        Err(_) => text.parse().map(|Bytes(bytes)| bytes),
    }
}

fn paper(name: &Path) -> Result<Reproduction, InputError> {
    Ok(fit(&name.to_string_lossy().as_ref().into())?)
}
