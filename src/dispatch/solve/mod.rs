//! The `[dispatch]` experiment.

mod comparison;
mod train;

use super::input::{Input, load};
use super::settings::{DispatchObjective, Settings};
use super::{DispatchSettings, PolicyName};
use crate::search::{Context, Error, Found, Search};
use crate::units::Count;
pub use comparison::{ComparedPolicy, Comparison};
pub use train::Training;

/// The [`Answer`], with the effort, the convergence and the settings behind it.
pub type Solution = crate::search::Solution<DispatchSettings, Answer>;

/// The compared policies, and what their training recorded.
pub struct Answer {
    pub comparison: Comparison,
    pub training: Training,
}

/// Trains the policies that need it, and compares them all.
pub fn solve(input: &Input, settings: &Settings, context: &mut Context) -> Result<Solution, Error> {
    settings.solve(context, |settings, search| {
        let cutoff = search.cutoff();
        let mut found = trained(input, settings, search)?;
        let (workflows, cutoff) = (input.environment.workflows, cutoff.filter(|_| found.effort.is_some()));
        let repeats = found.answer.comparison.test(workflows, settings.repeats.map(Count::size), cutoff);
        settings.repeats = Some(Count(repeats as u64));
        Ok(found)
    })
}

/// Trains the policies once, and tests them at each number of workflows in `sizes`. Each row has every policy's mean,
/// and then the lower bound.
pub fn dispatch_sizes(
    settings: &mut DispatchSettings,
    search: &mut Search,
    sizes: &[usize],
) -> Result<Vec<Vec<f64>>, Error> {
    let mut comparison = trained(&load(settings, search.context)?, settings, search)?.answer.comparison;
    let of_size = |&workflows: &usize| {
        comparison.test(workflows, settings.repeats.map(Count::size), None);
        let named = comparison.candidates.iter().filter(|candidate| candidate.name.is_some());
        named.map(|candidate| candidate.mean(comparison.aim.measure())).chain([comparison.lower_bound]).collect()
    };
    Ok(sizes.iter().map(of_size).collect())
}

fn trained(
    Input { name, environment, saved }: &Input,
    settings: &mut DispatchSettings,
    search: &mut Search,
) -> Result<Found<Answer>, Error> {
    let names = match settings.policy {
        None if saved.is_some() => PolicyName::EACH[..3].to_vec(),
        None | Some(PolicyName::All) => PolicyName::EACH.to_vec(),
        Some(name) => vec![name],
    };
    let candidate = |name, trained| ComparedPolicy {
        name,
        trained,
        turns: (0..environment.grid.kinds.len()).collect(),
        runs: Vec::new(),
    };
    let named = names.into_iter().map(|name| candidate(Some(name), None));
    let candidates = named.chain(saved.clone().map(|policy| candidate(None, Some(policy)))).collect();
    let mut comparison = Comparison {
        name: name.clone(),
        aim: *settings.objective.get_or_insert(if environment.is_batch() {
            DispatchObjective::TotalTime
        } else {
            DispatchObjective::Turnaround
        }),
        max_wait: settings.max_wait.map_or(f64::INFINITY, |time| time.0),
        seed: search.seed,
        candidates,
        lower_bound: 0.0,
        environment: environment.clone(),
    };
    let found = Training::of(&mut comparison, settings, search)?;
    Ok(found.map(|training| Answer { comparison, training }))
}
