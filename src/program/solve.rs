//! Running the command or the function once.

use serde_json::json;

use super::ProgramSettings;
use super::input::{Input, OF_THE_RUN, Runner};
use super::settings::Settings;
use crate::control::Progress;
use crate::exec::expression::{Value, Values};
use crate::exec::plan::Plan;
use crate::files::{InputError, Warning, printable};
use crate::search::{Context, Error, Found, Search, SearchSettings};
use crate::simulation::Evaluations;

/// The [`Answer`], with the settings behind it.
pub type Solution = crate::search::Solution<ProgramSettings, Answer>;

/// What the program printed.
pub struct Answer {
    pub value: f64,
    pub unit: Option<String>,
}

/// Runs the user's program, and reads its value.
pub fn solve(input: &Input, settings: &Settings, context: &mut Context) -> Result<Solution, Error> {
    settings.solve(context, |settings, search| {
        let given = [
            Some(Value::Whole(search.seed as i64)),
            search.stop.evaluations.map(|count| Value::Whole(count.0 as i64)),
            search.stop.time_limit.map(|limit| Value::Number(limit.0).whole_if_exact()),
        ];
        let mut point = Values::new();
        for (name, value) in
            OF_THE_RUN.into_iter().zip(given).filter(|(name, _)| !settings.parameters.contains_key(*name))
        {
            match value {
                Some(value) => _ = point.insert(name.into(), value),
                None if settings.command.is_some() && input.names.contains(name) => {
                    return Err(
                        InputError::new(format!("the command uses {{{name}}}"), format!("set `stop.{name}`")).into()
                    );
                }
                None => {}
            }
        }
        for name in OF_THE_RUN[1..].iter().filter(|&&name| point.contains_key(name) && !input.names.contains(name)) {
            let cure = match input.runner {
                Runner::Command(_) => format!("give its command {{{name}}}"),
                Runner::Function(..) => format!("give the function an argument `{name}`"),
            };
            search.context.warn(Warning::Input(format!("the program does not get the budget's {name}; {cure}")));
        }
        search.settings.complete(SearchSettings::default(), "your own program", search.context);
        search.context.stop_if_dry_run()?;

        let answer = match &input.runner {
            Runner::Command(plan) => run(plan, &input.objective.0, point, search),
            Runner::Function(function, values) => {
                point.retain(|name, _| input.names.contains(name));
                call(function, values.clone().into_iter().chain(point).collect(), search)
            }
        };
        answer.map(Found::without_search)
    })
}

fn call(function: &str, arguments: Values, search: &Search) -> Result<Answer, Error> {
    let functions = search.context.control.functions.as_ref();
    match functions.and_then(|functions| functions.call(function, json!(arguments).to_string())) {
        Some(value) if value.is_finite() => Ok(Answer { value, unit: None }),
        Some(value) => Err(Error::AllFailed(format!("the function returned {value}\n  help: return a finite number"))),
        None => Err(Error::Interrupted),
    }
}

/// Runs the command, and reads the value called `name`.
fn run(plan: &Plan, name: &str, point: Values, search: &mut Search) -> Result<Answer, Error> {
    let workspace = search.context.workspace.clone().ok_or(Error::Internal("a program without a folder".into()))?;
    let mut runs = Evaluations::open(plan.clone(), workspace, None, None, &search.context.control)?;
    let points = [point];
    let read = |runs: &Evaluations| {
        let run = runs.find(&points[0])?;
        let value = runs.value(run, name).and_then(|value| value.number()).filter(|_| run.failure.is_none());
        Some(value.ok_or_else(|| run.clone()))
    };
    // A run that failed before gets another try.
    let again = [read(&runs).is_some_and(|earlier| earlier.is_err())];
    if !search.context.advance(Progress::Busy(None)) || !runs.evaluate(&points, &again, None)? {
        search.context.advance(Progress::Busy(None));
        return Err(Error::Interrupted);
    }
    match read(&runs).ok_or(Error::Internal("the program did not run".into()))? {
        Ok(value) => Ok(Answer { value, unit: runs.units.of(name).map(str::to_owned) }),
        Err(run) => {
            let failure = printable(&run.failure.clone().unwrap_or(format!("`{name}` is no finite number")));
            let folder = runs.folder.join(&run.folder);
            Err(run.lack_of_space(&folder).unwrap_or_else(|| {
                Error::AllFailed(format!(
                    "the program failed: {failure}\n  help: its files are in {}",
                    folder.display()
                ))
            }))
        }
    }
}
