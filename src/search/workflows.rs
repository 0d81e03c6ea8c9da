//! An experiment's workflow, read or generated, and its platform.

use std::path::{Path, PathBuf};

use super::{Context, Error};
use crate::dataflow::import;
use crate::files::{InputError, Warning, limits};
use crate::graph::topological_order;
use crate::units::Count;
use crate::workflow::generate::Recipe;
use crate::workflow::{Platform, Resource, Task, Workflow, formats};

impl Workflow {
    /// Reads a file in any of darwinflow's formats, a Snakemake folder, a Nextflow trace beside its work folder, or the
    /// folder of an execution. The content tells which it is.
    pub fn read(path: impl AsRef<Path>, context: &mut Context) -> Result<Self, Error> {
        let (path, options) = (path.as_ref(), &formats::Options::default());
        context.enter(None, |context| Ok(read(path, options, context)?))
    }
}

impl Platform {
    /// Reads a file of machines and their links.
    pub fn read(path: impl AsRef<Path>, context: &mut Context) -> Result<Self, Error> {
        Ok(context.read(path.as_ref(), |source, _| Self::parse(source))?)
    }
}

/// Reads a workflow's file, or the tasks of a recorded run.
pub fn read(path: &Path, options: &formats::Options, context: &Context) -> Result<Workflow, InputError> {
    let embedded_edges = options.edges.as_deref().and_then(|edges| context.embedded_text(edges)).map(str::to_owned);
    let options = &formats::Options { embedded_edges, ..options.clone() };
    match path.is_dir() {
        true => context.control.with_warnings(|warnings| import::tasks(path, options, warnings)),
        false => context.read(path, |source, warnings| import::tasks_of(source, path, options, warnings)),
    }
}

/// Reads or generates the workflow, and gives its name for messages too. With `machines`, a generated task gets a time on each.
pub fn load(
    table: &str,
    path: &Option<PathBuf>,
    recipe: &mut Option<Recipe>,
    reading: &formats::Options,
    machines: Option<usize>,
    context: &mut Context,
) -> Result<(String, Workflow), InputError> {
    match (path, recipe) {
        (Some(path), None) => Ok((path.display().to_string(), read(path, reading, context)?)),
        (None, Some(recipe)) => {
            if *reading != formats::Options::default() {
                context.warn_unused(format!("{table}.reading"), "on a generated workflow");
            }
            Ok((recipe.name(), generated(recipe, machines, context)?))
        }
        (None, None) => Err(missing(table)),
        (Some(_), Some(_)) => Err(InputError::new("both `workflow` and `generate` are set", "keep one of them")),
    }
}

/// Reads the platform from `path`, or else makes one of equal machines. It also puts the workflow's times into the
/// order of those machines.
pub fn platform<const MOST: u64>(
    table: &str,
    path: &Option<PathBuf>,
    machines: &mut Option<Count<1, MOST>>,
    workflow: &mut Workflow,
    context: &mut Context,
) -> Result<Platform, InputError> {
    let platform = if let Some(path) = path {
        context.read(path, |source, _| Platform::parse(source))?
    } else {
        let count = machines.map(Count::size).or(workflow.stated_machines()).ok_or_else(|| no_machines(table))?;
        limits::check(count, MOST, "machines", "use fewer")?;
        *machines = Some(Count(count as u64));
        Platform::plain(count)
    };
    workflow.match_machines(&platform)?;
    Ok(platform)
}

/// The error for a table that has neither `machines` nor `platform`.
pub fn no_machines(table: &str) -> InputError {
    InputError::new("there are no machines to schedule it on", format!("give `{table}.machines` or `{table}.platform`"))
}

/// Warns of the requests that machines without cores pass over. If they state other offers, only cores are.
pub fn warn_of_requests(workflow: &Workflow, has_offers: bool, cure: &str, context: &Context) {
    let is_passed_over =
        |task: &&Task| task.request().asked(Resource::Cores) > 1.0 || !has_offers && !task.request().named.is_empty();
    if let Some(task) = workflow.tasks.iter().find(is_passed_over) {
        let (id, request) = (&task.id, task.request());
        context.warn(Warning::Input(format!(
            "a machine without `cores` runs one task at a time, whatever that asks for, and `{id}` asks for {request}; {cure}"
        )));
    }
}

/// The error for a table that has neither `workflow` nor `generate`.
pub fn missing(table: &str) -> InputError {
    InputError::new(format!("[{table}] has no workflow"), "name a file in `workflow`, or give a recipe in `generate`")
}

fn generated(recipe: &mut Recipe, machines: Option<usize>, context: &mut Context) -> Result<Workflow, InputError> {
    let mut workflow = context.control.with_warnings(|warnings| recipe.make(machines, warnings))?;
    // Schedulers break ties by this order, so it must be the one that reading the workflow from a file gives.
    let edges = workflow.edges.iter().map(|edge| (edge.from, edge.to));
    workflow.order = topological_order(workflow.tasks.len(), edges).unwrap_or(workflow.order);
    Ok(workflow)
}
