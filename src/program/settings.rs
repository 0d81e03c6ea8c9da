//! The `[program]` table.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::exec::expression::Values;
use crate::exec::plan::{Command, List};
use crate::search::FamilyKeys;
use crate::units::Seconds;

/// The `[program]`, `[search]` and `[stop]` tables, and the seed.
pub type Settings = crate::search::Settings<ProgramSettings>;

/// Run your own algorithm once, to tune it or to compare it. Beside another problem's table, it solves that problem.
#[derive(Clone, Debug, Default, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table with a `command`")]
pub struct ProgramSettings {
    /// A program and its arguments. It may use {instance}, {seed}, {evaluations}, {time_limit} and its parameters.
    pub command: Option<Command>,
    /// In place of `command`: a Python function. The Python package fills this in, and only it can call one.
    pub function: Option<String>,
    /// The file or folder that {instance} stands for [default: the input of the other problem's table]
    pub instance: Option<PathBuf>,
    /// The folder that `command` and `inputs` are relative to [default: this file's folder]
    pub directory: Option<PathBuf>,
    /// The printed value to minimize [default: `value`, or a last line that is just a number]
    pub minimize: Option<String>,
    /// The printed value to maximize, in place of that.
    pub maximize: Option<String>,
    /// The files that it needs in its folder.
    #[serde(default, skip_serializing_if = "List::is_empty")]
    #[schemars(with = "Vec<String>")]
    pub inputs: List<String>,
    /// It fails if it takes longer.
    pub timeout: Option<Seconds>,
    /// The value of each of its parameters. In a tuning they are the defaults.
    #[serde(default, skip_serializing_if = "Values::is_empty")]
    pub parameters: Values,
    #[serde(skip)]
    pub(super) problem: Option<OtherProblem>,
}

/// The problem of another family that the program solves.
#[derive(Clone, Debug)]
pub struct OtherProblem {
    pub instance: Option<PathBuf>,
    /// Its keys that hold plain values, which the command may use.
    pub keys: Values,
    /// The name of what our own search for it minimizes.
    pub measure: &'static str,
}

impl ProgramSettings {
    /// Makes it solve the problem of another family's `table`.
    pub fn solve_in_place_of(&mut self, family: FamilyKeys, table: Option<toml::Value>, measures: &[&'static str]) {
        let entries = table.iter().filter_map(toml::Value::as_table).flatten();
        let mut keys: Values =
            entries.filter_map(|(key, value)| Some((key.clone(), value.clone().try_into().ok()?))).collect();
        let instance = keys.remove(family.input).map(|path| path.to_string().into());
        self.problem = measures.first().map(|measure| OtherProblem { instance, keys, measure });
    }

    /// The name of its one measure.
    pub(super) fn measure(&self) -> &'static str {
        self.problem.as_ref().map_or("value", |problem| problem.measure)
    }
}
