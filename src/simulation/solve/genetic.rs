//! The GA on a user's program, generation by generation.

use super::recheck::{self, Recheck};
use super::{Answer, GENERATION, Searched, conclude, open, reference, without_result};
use crate::engine::{self, Score, StopReason, hypervolume};
use crate::files::{InputError, limits};
use crate::search::{Error, Evolved, Found, Search, StateOf, SurvivalName, breeding};
use crate::simulation::SimulationSettings;
use crate::simulation::input::Input;
use crate::simulation::problem::Simulation;
use crate::simulation::runs::Runs;
use crate::simulation::samples::Samples;
use crate::units::Count;

const DEFAULT_GENERATIONS: u64 = 20;
/// The most runs that check the best point. They come on top of the GA's budget, all of which it spends.
const RECHECKS: u64 = 6;

pub fn solve(input: &Input, settings: &SimulationSettings, search: &mut Search) -> Result<Found<Answer>, Error> {
    if settings.repeats.is_some_and(|count| count.0 > 1) {
        return Err(InputError::new(
            "the GA runs each point once",
            "drop `repeats`, or set `search.algorithm` to auto",
        )
        .into());
    }
    let survival = match settings.objectives().len() {
        1 => SurvivalName::Fittest,
        objectives => search.front_survival(objectives)?,
    };
    // Each evaluation is expensive, so the ordinary default sizes would be far too large.
    let population = search.settings.population.get_or_insert(Count(GENERATION)).size();
    limits::check(population, limits::INSTANCES, "points in a generation", "lower the population")?;
    search.default_budget(breeding::generations(DEFAULT_GENERATIONS));
    let breeding = breeding::of_reals(settings.parameters.len(), survival, search)?;

    let (problem, reference) = (open(input, settings, search)?, reference(settings));
    let uncovered = reference.as_ref().map(|reference| {
        move |state: &StateOf<Simulation>| {
            -hypervolume(
                state.population().iter().map(|member| &member.score).filter(|score| !score.has_nan()),
                reference,
            )
        }
    });
    let target = search.stop.target.map(|target| target.0 * problem.objectives[0].1);
    let evolved = search.run(
        search.build_evolution(&problem, breeding)?,
        target,
        uncovered.as_ref().map(|indicator| indicator as _),
    );
    let Evolved { best: state, mut effort, mut convergence } = evolved.map_err(|error| match error {
        Error::Engine(engine::Error::Fitness { source, .. }) => {
            source.downcast().map_or_else(|other| Error::Internal(other.to_string()), |own| *own)
        }
        other => other,
    })?;

    let cut = problem.evaluations().of_cut_generation as u64;
    let rechecks = settings.recheck != Some(false)
        && !survival.keeps_front()
        && cut == 0
        && effort.stop_reason != StopReason::Interrupted;
    let searched = best_point(&problem, &state, effort.stop_reason, rechecks, input.is_seeded)?;
    let answer = conclude(problem, searched, settings, search.context);
    if cut > 0 {
        effort.evaluations += cut;
        search.context.evaluations += cut;
        convergence.record(
            effort.generations + u64::from(state.best().is_some()),
            effort.evaluations,
            answer.least,
            f64::NAN,
        );
        convergence.stamp(search.context.started.elapsed().as_secs_f64());
    }
    Ok(Found { answer, effort: Some(effort), convergence })
}

/// The search's best, unless a generation that was cut short has a better one. If it `rechecks`, that runs again.
fn best_point(
    problem: &Simulation,
    state: &StateOf<Simulation>,
    reason: StopReason,
    rechecks: bool,
    is_seeded: bool,
) -> Result<Searched, Error> {
    let evaluations = problem.evaluations();
    let known = state.best().and_then(|best| evaluations.find(&problem.space.values_at(&best.genome)));
    let latest = &evaluations.all[evaluations.all.len().saturating_sub(evaluations.of_cut_generation)..];
    let measured =
        known.into_iter().chain(latest).filter_map(|point| Some((point, problem.measure(&evaluations, point).ok()?)));
    let best = measured.min_by(|a, b| a.1.compare(&b.1)).ok_or_else(|| without_result(reason))?.0.clone();
    let points = Vec::from_iter(evaluations.all.iter().filter(|run| run.repeat == 0).cloned());
    drop(evaluations);

    let room = if rechecks { RECHECKS } else { 0 };
    let (confirmed, again) =
        Runs::with(problem, |runs| recheck::confirm(runs, &mut [Samples(vec![best])], room, 1, is_seeded && rechecks))?;
    let (best, recheck) = confirmed.ok_or_else(|| without_result(reason))?;
    // A run that only confirms a value adds nothing to the table.
    let runs = points.iter().cloned().chain(again.into_iter().filter(|_| !matches!(recheck, Recheck::Same))).collect();
    Ok(Searched { best, recheck, points, runs })
}
