//! The user's command, and the instance that it gets.

use std::collections::BTreeSet;

use super::ProgramSettings;
use crate::control::Control;
use crate::exec::expression::{Value, Values};
use crate::exec::plan::{BUILT_IN, List, Plan};
use crate::files::{InputError, Source, Warnings};
use crate::simulation::SimulationSettings;

/// The names that the experiment's seed and budget give values to.
pub const OF_THE_RUN: [&str; 3] = ["seed", "evaluations", "time_limit"];

/// What is run.
pub enum Runner {
    Command(Box<Plan>),
    /// A function's name, and its arguments but those of the run.
    Function(String, Values),
}

/// The checked command or function, and the value that it gives.
pub struct Input {
    pub runner: Runner,
    /// The printed value's name, with the sign that makes it one to minimize.
    pub objective: (String, f64),
    /// The names that the command uses.
    pub names: BTreeSet<String>,
}

impl Input {
    /// Refuses a command that uses a name without a value.
    pub fn load(settings: &ProgramSettings, control: &Control) -> Result<Self, InputError> {
        if let Some(problem) = settings.problem.as_ref().filter(|_| settings.maximize.is_some()) {
            let cure = format!("print what darwinflow's result calls `{}`, and name it in `minimize`", problem.measure);
            return Err(InputError::new(
                "beside our search, a program's value must be the one that ours minimizes",
                cure,
            ));
        }
        let names: BTreeSet<String> = match &settings.function {
            Some(function) => arguments_of(function, control)?.iter().cloned().collect(),
            None => settings.command.iter().flat_map(|command| command.names()).collect(),
        };
        let mut values = settings.problem.as_ref().map(|problem| problem.keys.clone()).unwrap_or_default();
        values.retain(|name, _| names.contains(name));
        match settings.instance.as_ref().or_else(|| settings.problem.as_ref()?.instance.as_ref()) {
            Some(path) => {
                let unreadable = |cause| {
                    InputError::new(format!("cannot find it: {cause}"), "check the path").in_file(path.display())
                };
                values.insert(
                    "instance".into(),
                    Value::Text(path.canonicalize().map_err(unreadable)?.to_string_lossy().into()),
                );
            }
            None if settings.command.is_some()
                && names.contains("instance")
                && !settings.parameters.contains_key("instance") =>
            {
                let cure =
                    "set `program.instance`, or list files under `instances`; `darwinflow generate` writes workflows";
                return Err(InputError::new("the command uses {instance}, and there is no file for it", cure));
            }
            None => {}
        }
        values.extend(settings.parameters.clone());
        let objective = match &settings.maximize {
            Some(name) => (name.clone(), -1.0),
            None => (settings.minimize.clone().unwrap_or("value".into()), 1.0),
        };
        if let Some(function) = settings.function.clone() {
            values.retain(|name, _| names.contains(name) || settings.parameters.contains_key(name));
            return Ok(Self { runner: Runner::Function(function, values), objective, names });
        }
        for name in OF_THE_RUN.into_iter().filter(|name| !settings.parameters.contains_key(*name)) {
            values.insert(name.to_owned(), Value::Whole(0));
        }
        let is_unknown = |name: &&String| !values.contains_key(*name) && !BUILT_IN.contains(&name.as_str());
        if let Some(name) = names.iter().find(is_unknown) {
            let cure = "give it a value under [program.parameters], or state it in the problem's table";
            return Err(InputError::new(format!("the command uses `{name}`, which has no value"), cure));
        }
        Ok(Self { runner: Runner::Command(settings.plan(values)?.into()), objective, names })
    }
}

fn arguments_of<'a>(function: &str, control: &'a Control) -> Result<&'a [String], InputError> {
    control.functions.as_ref().and_then(|functions| functions.arguments(function)).ok_or_else(|| {
        InputError::new(
            format!("the Python function `{function}` is not at hand, or its code has changed"),
            "run this from Python on this machine, and list the function in `functions`",
        )
    })
}

impl ProgramSettings {
    /// The command, with these values for its names.
    pub(super) fn plan(&self, values: Values) -> Result<Plan, InputError> {
        let [minimize, maximize] = [&self.minimize, &self.maximize].map(|name| List(Vec::from_iter(name.clone())));
        let (inputs, directory) = (self.inputs.clone(), self.directory.clone());
        let mut alike =
            SimulationSettings { minimize, maximize, inputs, directory, timeout: self.timeout, ..Default::default() };
        let mut flow = alike.flow_of(self.command.clone().unwrap_or_default())?;
        flow.parameters = values;
        Plan::new(flow, &Source::new("[program]", ""), &mut Warnings::default())
    }
}
