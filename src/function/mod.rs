//! Minimizing a function that the caller evaluates in its own process, as Python's `minimize` does.
//!
//! This is no family of the experiment file, since a file cannot hold the function. It takes the same `[search]` and
//! `[stop]` settings, and drives the same searches.

mod genetic;
mod problem;
mod report;
mod steady;

pub use problem::{Measured, Points, Problem};
pub use report::report;
pub use steady::start_optimizer;

use serde::{Deserialize, Serialize};

use crate::engine::Measurement;
use crate::experiment::{in_assignment, split_assignment};
use crate::files::{InputError, Key, fit};
use crate::search::{Context, Error};

/// The caller's side of the search.
pub trait Fitness: Sync {
    /// Starts evaluating `points`, and returns the results of the `wanted` oldest points that are under way. It returns
    /// fewer if the search is to stop.
    fn exchange(&self, points: Points, wanted: usize) -> Measured;
}

/// A function has no table of its own.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NoKeys {}

/// The `[search]` and `[stop]` tables, and the seed.
pub type Settings = crate::search::Settings<NoKeys>;
/// The [`Answer`], with the effort, the convergence and the settings behind it.
pub type Solution = crate::search::Solution<NoKeys, Answer>;

/// The best point, or with several objectives the front.
pub struct Answer {
    pub points: Points,
    pub measurements: Vec<Measurement>,
    /// How many evaluations gave NaN.
    pub failures: u64,
}

/// The settings that assignments of the form `KEY=VALUE` give.
pub fn settings(assignments: &[String]) -> Result<Settings, InputError> {
    let mut table = toml::Table::from_iter([("table".to_owned(), toml::Table::new().into())]);
    for assignment in assignments {
        let (typed, text) = split_assignment(assignment)?;
        // The family `search` makes `algorithm` that table's.
        let key = Key::find::<Settings>(typed, "search").map_err(in_assignment(assignment))?;
        let value = key.read::<Settings>(text).map_err(InputError::from).map_err(in_assignment(assignment))?;
        key.set(&mut table, value);
    }
    Ok(fit(&table.into())?)
}

/// Searches for the least value of the function.
pub fn solve(
    problem: &Problem,
    fitness: &dyn Fitness,
    settings: &Settings,
    context: &mut Context,
) -> Result<Solution, Error> {
    settings.solve(context, |_, search| {
        problem.check_objectives(search)?;
        match problem.space().filter(|_| !search.wants_ga()) {
            Some(_) => steady::solve(problem, fitness, search),
            None => genetic::solve(problem, fitness, search),
        }
    })
}

/// The error for a search that has no result.
fn without_result(was_interrupted: bool) -> Error {
    match was_interrupted {
        true => Error::Interrupted,
        false => {
            InputError::new("the function gave no finite value at any point", "check it, or narrow the bounds").into()
        }
    }
}
