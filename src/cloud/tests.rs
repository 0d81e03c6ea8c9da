use super::search::{Fleet, LeaseCrossover, PlanMutation, RentalProblem};
use super::timing::Timing;
use super::*;
use crate::engine::{Evolution, Fittest, Ga, Random, Score, Stop};
use crate::files::{Source, Warnings};
use crate::workflow::generate::{Costs, random_graph};
use crate::workflow::{Work, Workflow, formats};

/// Any of the model's features may turn up: boots, fees, a minimum, times by type, tasks of no length, restricted tasks.
pub fn random_case(seed: u64, most_tasks: usize) -> (Workflow, Catalog, Market) {
    let random = &mut Random::new(seed);
    let types = 1 + random.below(3);
    let mut text = format!("bandwidth = 10\ntransfer_price_per_gb = {}\n", [0.0, 0.0, 3e5][random.below(3)]);
    text += &format!(
        "billing_interval = {}\nboot_time = {}\n",
        [1, 25, 60, 300][random.below(4)],
        [0, 7, 30][random.below(3)]
    );
    for number in 1..=types {
        let (price, minimum) = (number as f64 * random.between(1.0, 2.0), [0, 0, 60][random.below(3)]);
        text += &format!(
            "[[type]]\nname = 't{number}'\nspeed = {number}\nprice_per_hour = {price}\nminimum_billing = {minimum}\n"
        );
    }
    let catalog = Catalog::read(&Source::new("c.toml", text), None).unwrap();
    let shape =
        random_graph(most_tasks - random.below(most_tasks.div_ceil(2)), [0.5, 1.0, 3.0][random.below(3)], 3, random);
    let costs = Costs {
        ccr: [0.0, 0.2, 1.0][random.below(3)],
        heterogeneity: 1.0,
        machines: random.chance(0.3).then_some(types),
    };
    let (mut workflow, is_odd) = (shape.with_costs(costs, random), random.chance(0.3));
    workflow
        .edges
        .iter_mut()
        .for_each(|edge| (edge.bytes, edge.time) = (10.0 * random.below(5) as f64, edge.time.round()));
    for task in &mut workflow.tasks {
        if let Work::Runtime(runtime) = &mut task.work {
            *runtime = if is_odd && random.chance(0.2) { 0.0 } else { runtime.round() };
        }
        task.machines.extend((is_odd && random.chance(0.3)).then(|| format!("t{}", 1 + random.below(types))));
    }
    let market = Market::new(&mut workflow, &catalog).unwrap();
    (workflow, catalog, market)
}

fn searched(market: &Market, goal: Goal, generations: u64, steps: u64) -> Plan {
    let seeds = baselines::single(market, goal).into_iter().chain([baselines::per_task(market, goal)]).collect();
    let problem = RentalProblem::new(market, goal, seeds, None, 1);
    let breeding = Ga::new(LeaseCrossover, PlanMutation(0.2)).crossover_rate(0.1).local_search(steps);
    let mut evolution = Evolution::new(&problem, breeding).population(8).survival(Fittest);
    evolution.run(&Stop::new().generations(generations)).unwrap();
    evolution.state().best().unwrap().genome.plan.clone()
}

/// The makespan and the cost, by the audit, which must also find no fault and agree with the planner.
#[track_caller]
fn audited((workflow, catalog, market): &(Workflow, Catalog, Market), plan: &Plan) -> [f64; 2] {
    let (rental, timing) = (plan.rental(market), Timing::of(market, plan));
    assert_eq!(rental.faults(workflow, catalog, &rental.platform(catalog), 1e-7), [""; 0]);
    let measures = [rental.schedule.makespan(), rental.bill(workflow, catalog).total];
    assert!(
        (measures[0] - timing.makespan).abs() < 1e-7 && (measures[1] - timing.cost).abs() < 1e-9,
        "{measures:?} {}",
        timing.cost
    );
    measures
}

/// The makespan and the cost of every order, every grouping into machines and every choice of their types.
fn all_plans(market: &Market, plan: &mut Plan, timing: &mut Timing, found: &mut Vec<[f64; 2]>) {
    if plan.order.len() == market.tasks() {
        timing.measure(market, plan, f64::INFINITY);
        return found.push([timing.makespan, timing.cost]);
    }
    for task in 0..market.tasks() {
        let is_placed = |task: usize| plan.order.contains(&(task as u32));
        if is_placed(task) || !market.parents[task].iter().all(|arc| is_placed(arc.task)) {
            continue;
        }
        let rented = plan.offer_of.len();
        plan.order.push(task as u32);
        for choice in 0..rented + market.offers.len() {
            plan.machine_of[task] = choice.min(rented) as u32;
            plan.offer_of.extend(choice.checked_sub(rented).map(|offer| offer as u16));
            all_plans(market, plan, timing, found);
            plan.offer_of.truncate(rented);
        }
        plan.order.pop();
    }
}

#[test]
fn ic_pcp_gives_the_plan_of_its_paper() {
    let read = |name: &str| Source::read(format!("datasets/{name}").as_ref()).unwrap();
    let mut workflow = formats::read(&read("ic-pcp-2013.json"), &Default::default(), &mut Warnings::default()).unwrap();
    let catalog = Catalog::read(&read("platforms/ic-pcp-2013.toml"), None).unwrap();
    let market = Market::new(&mut workflow, &catalog).unwrap();
    let plan = ic_pcp(&market, 30.0);
    assert_eq!(plan.rental(&market).leases.len(), 4);
    assert_eq!(audited(&(workflow, catalog, market), &plan), [29.0, 14.0]);
}

#[test]
fn the_search_equals_exhaustive_search_on_small_cases() {
    let mut misses = Vec::new();
    for seed in 0..40 {
        let (case, mut all) = (random_case(seed, 5), Vec::new());
        let empty = &mut Plan { machine_of: vec![0; case.2.tasks()], ..Plan::default() };
        all_plans(&case.2, empty, &mut Timing::default(), &mut all);
        let least = |wanted: usize, limit: f64| {
            all.iter().filter(|plan| plan[1 - wanted] <= limit).map(|plan| plan[wanted]).fold(f64::MAX, f64::min)
        };
        for factor in [1.001, 1.413, 3.007] {
            let (deadline, budget) = (factor * least(0, f64::MAX), factor * least(1, f64::MAX));
            let cheapest = audited(&case, &searched(&case.2, Goal::Cheapest { deadline }, 16, 300));
            if cheapest[0] > deadline || (cheapest[1] - least(1, deadline)).abs() > 1e-9 {
                misses.push(format!("seed {seed} within {deadline}: {cheapest:?}, not {}", least(1, deadline)));
            }
            assert!(
                case.2.least_cost(deadline) <= cheapest[1] + 1e-9
                    && case.2.least_makespan() <= least(0, f64::MAX) + 1e-9
            );
            let fastest = audited(&case, &searched(&case.2, Goal::Fastest { budget }, 16, 300));
            if fastest[1] > budget || (fastest[0] - least(0, budget)).abs() > 1e-7 {
                misses.push(format!("seed {seed} for {budget}: {fastest:?}, not {}", least(0, budget)));
            }
        }
    }
    assert!(misses.is_empty(), "{misses:#?}");
}

#[test]
fn every_planner_passes_the_audit_and_meets_a_deadline_that_can_be_met() {
    for seed in 0..100 {
        let case = random_case(seed, 50);
        let market = &case.2;
        let deadline = audited(&case, &baselines::all_fastest(market))[0] * [1.0, 1.3, 4.0][seed as usize % 3];
        let goal = Goal::Cheapest { deadline };
        for plan in [ic_pcp(market, deadline), baselines::per_task(market, goal), searched(market, goal, 8, 40)] {
            let [makespan, cost] = audited(&case, &plan);
            assert!(makespan <= deadline + 1e-7 && cost >= market.least_cost(deadline) - 1e-9, "seed {seed}");
        }
        baselines::single(market, goal).into_iter().for_each(|plan| _ = audited(&case, &plan));
    }
}

#[test]
fn the_list_schedule_has_the_best_of_all_types_and_numbers() {
    let mut with_several_machines = 0;
    for seed in 0..100 {
        let case = random_case(seed, 50);
        let market = &case.2;
        let [makespan, cost] = audited(&case, &baselines::all_fastest(market));
        for goal in [Goal::Cheapest { deadline: 1.5 * makespan }, Goal::Fastest { budget: 0.5 * cost }] {
            let mut all = Vec::new();
            for offer in 0..market.offers.len() {
                let times: Vec<f64> = (0..market.tasks()).map(|task| market.time(task, offer)).collect();
                let schedule = |count| Fleet::of_one_type(market, offer, count).schedule(market, &times);
                if times.iter().all(|time| time.is_finite()) {
                    all.extend((1..=market.tasks()).map(schedule));
                }
            }
            let (found, best) = (baselines::list(market, goal, None), goal.best(market, all.into_iter()));
            assert_eq!(found.is_some(), best.is_some(), "seed {seed}");
            let Some((found, best)) = found.zip(best) else { continue };
            let score = |plan: &Plan| goal.score(&Timing::of(market, plan), audited(&case, plan)[0]).value();
            assert!((score(&found) - score(&best)).abs() < 1e-7, "seed {seed}");
            assert!(found.offer_of.iter().all(|&offer| offer == found.offer_of[0]));
            with_several_machines += usize::from(found.offer_of.len() > 2);
        }
    }
    assert!(with_several_machines > 50, "{with_several_machines}");
}
