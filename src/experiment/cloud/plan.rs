//! Finding what to rent.

use rayon::prelude::*;

use super::audited::Audited;
use super::output::Answer;
use super::{Case, CloudAlgorithm, CloudSettings, front};
use crate::cloud::search::{Graft, Renting, Shake};
use crate::cloud::{Goal, Plan, baselines, ic_pcp};
use crate::experiment::search::Search;
use crate::experiment::{Error, Outcome, Session};
use crate::files::InputError;

/// IC-PCP takes time in the square of the workflow's size, so past this many tasks and edges it is no seed.
const MOST_FOR_IC_PCP: usize = 20_000;
const FRONT_SEEDS: [f64; 3] = [1.2, 2.5, 8.0];

pub(super) fn run(
    algorithm: CloudAlgorithm,
    case: &Case,
    settings: &CloudSettings,
    search: &mut Search,
    session: &mut Session,
) -> Result<Outcome, Error> {
    let market = &case.market;
    let critical_path = baselines::all_fastest(market).rental(market).schedule.makespan();
    let stated =
        settings.deadline.map(|time| time.0).or(settings.deadline_factor.map(|factor| factor.0 * critical_path));
    let (deadline, budget) =
        (stated.unwrap_or(f64::INFINITY), settings.budget.map_or(f64::INFINITY, |budget| budget.0));
    let goal = match (settings.front, stated) {
        (Some(true), _) => Goal::Front { deadline, budget },
        (_, Some(_)) => Goal::Cheapest { deadline },
        (_, None) => Goal::Fastest { budget },
    };
    let mut answer = Answer {
        case,
        settings,
        algorithm,
        goal,
        deadline: stated,
        critical_path,
        seed: search.seed,
        search: None,
        rivals: Vec::new(),
    };
    let plan = match algorithm {
        CloudAlgorithm::IcPcp => ic_pcp(market, deadline),
        CloudAlgorithm::PerTask => baselines::per_task(market, goal),
        CloudAlgorithm::Single => baselines::single(market, goal)
            .ok_or_else(|| InputError::new("no one type can run every task", "choose another algorithm"))?,
        _ => {
            let deadlines = match goal {
                _ if market.size() > MOST_FOR_IC_PCP => Vec::new(),
                Goal::Cheapest { .. } => vec![deadline],
                _ => FRONT_SEEDS.map(|factor| deadline.min(factor * critical_path)).into(),
            };
            let seeds: Vec<Plan> = deadlines.into_par_iter().map(|deadline| ic_pcp(market, deadline)).collect();
            let rivals = [
                (CloudAlgorithm::Single, baselines::single(market, goal)),
                (CloudAlgorithm::PerTask, Some(baselines::per_task(market, goal))),
            ];
            let rivals = seeds.iter().cloned().map(|plan| (CloudAlgorithm::IcPcp, Some(plan))).chain(rivals);
            answer.rivals = rivals
                .filter_map(|(name, plan)| Some(Audited::new(case, &plan?).map(|plan| (name, plan))))
                .collect::<Result<_, _>>()?;
            let risk = settings.noise.zip(settings.chance).map(|(noise, chance)| [noise.0, chance.0]);
            let problem = Renting::new(market, goal, seeds, risk, search.seed);
            search.complete_for_annealing(
                matches!(goal, Goal::Front { .. }),
                market.size(),
                "the cloud GA",
                session,
            )?;
            search.check_memory(10 * market.tasks())?;
            let breeding = search.settings.ga_with(Graft, Shake(search.settings.rates().1));
            search.time_to_finish =
                session.started.elapsed().min(std::time::Duration::from_micros(5 * market.size() as u64));
            if let Goal::Front { .. } = goal {
                return front::run(answer, &problem, breeding, search, session);
            }
            let evolved = search.evolve(&problem, breeding, session)?;
            answer.search = Some((evolved.effort, evolved.convergence));
            evolved.best.plan
        }
    };
    answer.outcome(&Audited::new(case, &plan)?, None, session)
}
