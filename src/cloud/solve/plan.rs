//! Finding what to rent.

use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::audited::Audited;
use super::limits;
use crate::cloud::input::Input;
use crate::cloud::partial_paths::ic_pcp_until;
use crate::cloud::replay::{replay_time, replays_within};
use crate::cloud::search::{LeaseCrossover, PlanMutation, RentalProblem};
use crate::cloud::{
    CloudAlgorithm, CloudSettings, Goal, Market, Plan, ReplayStatistics, baselines, ic_pcp, replay_statistics,
};
use crate::files::InputError;
use crate::search::{Error, Found, Search, has_passed};

/// Where there is no one deadline, the seeds are planned for these multiples of the critical path.
const FRONT_SEEDS: [f64; 3] = [1.2, 2.5, 8.0];
/// The other planners get at most this share of a time limit.
const BASELINE_SHARE: f64 = 0.6;
/// The replays of the finished plan get at most this share.
const REPLAY_SHARE: f64 = 0.25;

/// What to rent, and what it is compared with.
pub struct Planned {
    pub algorithm: CloudAlgorithm,
    pub goal: Goal,
    /// The best plan, or of a front the one with the least cost times makespan.
    pub plan: Audited,
    pub front: Option<Front>,
    /// The deadline in seconds, whether it was stated so or as a factor.
    pub deadline: Option<f64>,
    pub critical_path: f64,
    pub makespan_lower_bound: f64,
    /// No plan is cheaper that ends by the deadline, or without one as early as this plan.
    pub cost_lower_bound: f64,
    /// How the plan fares under noise.
    pub replay: Option<ReplayStatistics>,
    /// If it breaks a limit: the nearest limit that it meets, and the message.
    pub infeasible: Option<(f64, String)>,
    /// The other planners' plans, which the search started from.
    pub baselines: Vec<(CloudAlgorithm, Audited)>,
}

/// The plans that no other beats in both time and cost.
pub struct Front {
    /// The plans, the fastest first.
    pub plans: Vec<Audited>,
    /// The share of the box of sensible plans that the front leaves uncovered, on logarithmic scales.
    pub uncovered: f64,
}

/// Finds a plan with `algorithm`, and checks it against the limits.
pub fn find(
    algorithm: CloudAlgorithm,
    input: &Input,
    settings: &CloudSettings,
    search: &mut Search,
) -> Result<Found<Planned>, Error> {
    let market = &input.market;
    let critical_path = baselines::all_fastest(market).rental(market).schedule.makespan();
    let stated =
        settings.deadline.map(|time| time.0).or(settings.deadline_factor.map(|factor| factor.0 * critical_path));
    let deadline = stated.unwrap_or(f64::INFINITY);
    let budget = settings.budget.map_or(f64::INFINITY, |budget| budget.0);
    let goal = match (settings.front, stated) {
        (Some(true), _) => Goal::Front { deadline, budget },
        (_, Some(_)) => Goal::Cheapest { deadline },
        (_, None) => Goal::Fastest { budget },
    };
    let (mut audited_baselines, mut front) = (Vec::new(), None);
    let mut replays = replays_within(market, f64::INFINITY);
    let no_one_type = || InputError::new("no one type can run every task", "choose another algorithm");
    let found = match algorithm {
        CloudAlgorithm::IcPcp => Found::without_search(ic_pcp(market, deadline)),
        CloudAlgorithm::PerTask => Found::without_search(baselines::per_task(market, goal)),
        CloudAlgorithm::Single => Found::without_search(baselines::single(market, goal).ok_or_else(no_one_type)?),
        CloudAlgorithm::List => Found::without_search(baselines::list(market, goal, None).ok_or_else(no_one_type)?),
        _ => {
            let is_front = matches!(goal, Goal::Front { .. });
            search.complete_for_annealing(is_front, market.work(), "the cloud GA")?;
            search.check_memory(10 * market.tasks())?;
            let cutoff = search.after_share(BASELINE_SHARE);
            let plans = baseline_plans(market, goal, critical_path, cutoff);
            // This plan meets any deadline that can be met, and so stands in for the planners that had no time.
            let mut seeds = Vec::from_iter(has_passed(cutoff).then(|| baselines::all_fastest(market)));
            let in_share =
                search.stop.time_limit.map_or(usize::MAX, |limit| replays_within(market, REPLAY_SHARE * limit.0));
            search.is_set_up_cut = !seeds.is_empty() || settings.noise.is_some() && in_share < replays;
            replays = replays.min(in_share);
            for (name, plan) in plans {
                audited_baselines.push((name, Audited::new(input, &plan)?));
                seeds.push(plan);
            }
            let risk = settings.noise.zip(settings.chance).map(|(noise, chance)| [noise.0, chance.0]);
            let problem = RentalProblem::new(market, goal, seeds, risk, search.seed);
            let breeding = search.settings.ga_with(LeaseCrossover, PlanMutation(search.settings.rates().1));
            let to_write = search.context.started.elapsed().min(Duration::from_micros(5 * market.work() as u64));
            search.time_to_finish = to_write + settings.noise.map_or(Duration::ZERO, |_| replay_time(market, replays));
            if is_front {
                let dearest = Audited::new(input, &baselines::all_fastest(market))?.bill.total;
                let ends = [problem.extent, [market.least_cost(f64::INFINITY), dearest]];
                Found::from(search.evolve_front(&problem, breeding, ends)?).try_map(|(members, uncovered)| {
                    let plans = members.iter().map(|member| Audited::new(input, &member.genome.plan));
                    let plans = &front.insert(Front { plans: plans.collect::<Result<_, _>>()?, uncovered }).plans;
                    let product = |place: &usize| plans[*place].makespan * plans[*place].bill.total;
                    let balanced = (0..plans.len()).min_by(|a, b| product(a).total_cmp(&product(b)));
                    Ok(members[balanced.ok_or(Error::Internal("an empty front".into()))?].genome.plan.clone())
                })?
            } else {
                Found::from(search.evolve(&problem, breeding)?.map(|genome| genome.plan))
            }
        }
    };
    found.try_map(|plan| {
        let plan = Audited::new(input, &plan)?;
        let horizon = if let Goal::Cheapest { deadline } = goal { deadline.max(plan.makespan) } else { plan.makespan };
        let wanted = (stated, settings.chance.map_or(0.95, |chance| chance.0));
        let replay = settings.noise.map(|noise| {
            replay_statistics(market, &plan.rental, plan.bill.fees, noise.0, wanted, search.seed, replays)
        });
        let broken = limits::broken(algorithm, market, &plan, stated, settings.budget.map(|budget| budget.0));
        Ok(Planned {
            algorithm,
            goal,
            front,
            deadline: stated,
            critical_path,
            makespan_lower_bound: market.least_makespan().min(plan.makespan),
            cost_lower_bound: market.least_cost(horizon).min(plan.bill.total),
            infeasible: broken.or_else(|| limits::missed_chance(replay?, settings.chance?.0)),
            replay,
            baselines: audited_baselines,
            plan,
        })
    })
}

/// The other planners' plans, which the search starts from and is shown beside.
fn baseline_plans(
    market: &Market,
    goal: Goal,
    critical_path: f64,
    cutoff: Option<Instant>,
) -> Vec<(CloudAlgorithm, Plan)> {
    let mut deadlines = match goal {
        Goal::Cheapest { deadline } => vec![deadline],
        _ => FRONT_SEEDS.map(|factor| goal.deadline().min(factor * critical_path)).into(),
    };
    deadlines.dedup();
    let list_goals = match goal {
        Goal::Front { .. } => deadlines.iter().map(|&deadline| Goal::Cheapest { deadline }).collect(),
        _ => vec![goal],
    };
    if !market.suits_ic_pcp() {
        deadlines.clear();
    }
    let by_paths =
        deadlines.into_par_iter().map(|deadline| (CloudAlgorithm::IcPcp, ic_pcp_until(market, deadline, cutoff)));
    let in_time = || Some(()).filter(|()| !has_passed(cutoff));
    let plain = [
        (CloudAlgorithm::Single, in_time().and_then(|()| baselines::single(market, goal))),
        (CloudAlgorithm::PerTask, in_time().map(|()| baselines::per_task(market, goal))),
    ];
    let listed = list_goals
        .into_par_iter()
        .map(|goal| (CloudAlgorithm::List, in_time().and_then(|()| baselines::list(market, goal, cutoff))));
    by_paths.chain(plain).chain(listed).filter_map(|(name, plan)| Some((name, plan?))).collect()
}
