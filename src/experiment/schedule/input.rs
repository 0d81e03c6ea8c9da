//! The workflow, read or generated, and the platform.

use super::ScheduleSettings;
use crate::experiment::Session;
use crate::experiment::outcome::file_name;
use crate::files::{InputError, Warnings, limits};
use crate::graph::topological_order;
use crate::schedule::Instance;
use crate::units::Count;
use crate::workflow::generate::{Recipe, Spelling};
use crate::workflow::{Platform, Workflow, formats};

pub fn load(
    settings: &mut ScheduleSettings,
    session: &mut Session,
) -> Result<(Workflow, Platform, Instance), InputError> {
    let mut workflow = match (&settings.workflow, &mut settings.generate) {
        (Some(path), _) => session.read(path, |source, warnings| formats::read(source, &settings.reading, warnings))?,
        (None, Some(recipe)) => generated(recipe, settings.machines.map(Count::size), session)?,
        (None, None) => return Err(no_workflow()),
    };
    let origin = settings.workflow.as_ref().map_or("schedule.generate".into(), |path| path.display().to_string());
    let platform = platform(settings, &workflow, session).map_err(|error| error.in_file(&origin))?;
    workflow.match_machines(&platform).map_err(|error| error.in_file(&origin))?;
    let instance = Instance::new(&workflow, &platform).map_err(|error| error.in_file(&origin))?;
    Ok((workflow, platform, instance))
}

/// What summaries and figures call the workflow.
pub fn name(settings: &ScheduleSettings) -> String {
    settings.workflow.as_deref().map(file_name).or(settings.generate.as_ref().map(Recipe::name)).unwrap_or_default()
}

pub fn no_workflow() -> InputError {
    InputError::new("[schedule] has no workflow", "name a file in `workflow`, or give a recipe in `generate`")
}

fn generated(recipe: &mut Recipe, machines: Option<usize>, session: &mut Session) -> Result<Workflow, InputError> {
    let mut warnings = Warnings::default();
    let workflow = recipe.make(machines, Spelling::Keys, &mut warnings);
    warnings.0.iter().for_each(|warning| session.monitor.warn(warning));
    let mut workflow = workflow?;
    // Schedulers break ties by this order, so it must be the one that reading the workflow from a file gives.
    let edges = workflow.edges.iter().map(|edge| (edge.from, edge.to));
    workflow.order = topological_order(workflow.tasks.len(), edges).unwrap_or(workflow.order);
    Ok(workflow)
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
