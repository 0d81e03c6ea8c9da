//! What experiments, studies and tunings know of the `[program]` table.

use std::path::PathBuf;

use super::input::Input;
use super::{ProgramSettings, report, solve};
use crate::exec::expression::Value;
use crate::files::{InputError, Source};
use crate::search::{Context, Error, Family, FamilyKeys, Program, Steps};

impl Family for ProgramSettings {
    type Input = Input;
    type Answer = solve::Answer;

    fn keys() -> FamilyKeys {
        FamilyKeys {
            table: "program",
            input: "instance",
            methods: "command function directory inputs timeout parameters minimize",
            exclusive: &[["minimize", "maximize"], ["command", "function"]],
            has_workspace: true,
            ..FamilyKeys::default()
        }
    }

    fn inputs_mut(&mut self) -> Vec<&mut PathBuf> {
        std::iter::once(self.directory.get_or_insert_default()).chain(&mut self.instance).collect()
    }

    fn measures(&self) -> Vec<&'static str> {
        vec![self.measure()]
    }

    fn read(&mut self, context: &mut Context) -> Result<Input, Error> {
        Ok(Input::load(self, &context.control)?)
    }

    fn steps() -> Steps<Self> {
        (solve::solve, report::report)
    }

    fn check(&self, _: Option<&Source>) -> Result<(), InputError> {
        match self.command {
            Some(_) if self.function.is_some() => {
                Err(InputError::new("both `command` and `function` are set", "keep one of them"))
            }
            None if self.function.is_none() => Err(InputError::new(
                "[program] has no `command`",
                "write one such as [\"./solve\", \"{instance}\", \"{seed}\"]",
            )),
            _ if self.minimize.is_some() && self.maximize.is_some() => {
                Err(InputError::new("both `minimize` and `maximize` are set", "keep one of them"))
            }
            _ => Ok(()),
        }
    }

    fn program(&self) -> Option<Program> {
        // Which files it names does not depend on the values.
        let values = self
            .command
            .as_ref()?
            .names()
            .into_iter()
            .filter(|name| name != "directory")
            .map(|name| (name, Value::Whole(0)));
        Some(Program::of(self.plan(values.collect()).map(|plan| plan.tasks).unwrap_or_default()))
    }
}
