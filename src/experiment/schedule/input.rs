//! The workflow, read or generated, and the platform.

use super::ScheduleSettings;
use crate::experiment::outcome::file_name;
use crate::experiment::{Session, workflows};
use crate::files::{InputError, limits};
use crate::schedule::Instance;
use crate::units::Count;
use crate::workflow::generate::Recipe;
use crate::workflow::{Platform, Workflow};

pub fn load(
    settings: &mut ScheduleSettings,
    session: &mut Session,
) -> Result<(Workflow, Platform, Instance), InputError> {
    let machines = settings.machines.map(Count::size);
    let (origin, mut workflow) =
        workflows::load("schedule", &settings.workflow, &mut settings.generate, &settings.reading, machines, session)?;
    let platform = platform(settings, &workflow, session).map_err(|error| error.in_file(&origin))?;
    workflow.match_machines(&platform).map_err(|error| error.in_file(&origin))?;
    let instance = Instance::new(&workflow, &platform).map_err(|error| error.in_file(&origin))?;
    Ok((workflow, platform, instance))
}

/// What summaries and figures call the workflow.
pub fn name(settings: &ScheduleSettings) -> String {
    settings.workflow.as_deref().map(file_name).or(settings.generate.as_ref().map(Recipe::name)).unwrap_or_default()
}

fn platform(
    settings: &mut ScheduleSettings,
    workflow: &Workflow,
    session: &mut Session,
) -> Result<Platform, InputError> {
    if let Some(path) = &settings.platform {
        return session.read(path, |source, _| Platform::read(source));
    }
    let count = settings.machines.map(Count::size).or(workflow.stated_machines()).ok_or_else(|| {
        let cure = "give --machines N or --platform FILE; in an experiment file, `machines` or `platform`";
        InputError::new("there are no machines to schedule it on", cure)
    })?;
    limits::check(count, limits::MACHINES, "machines", "use fewer")?;
    settings.machines = Some(Count(count as u64));
    Ok(Platform::identical(count))
}
