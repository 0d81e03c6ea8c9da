//! The genetic search for cloud plans.
//!
//! A plan that differs from a good one by one machine is far from it task by task. So a young genome searches over
//! [`Fleet`]s, which a list scheduler turns into plans, and an older one anneals the plan itself.

mod anneal;
mod fleet;
mod moves;
mod packed;

use serde::{Deserialize, Serialize};

use super::baselines::single;
use super::goal::PlanScore;
use super::replay::Scenarios;
use super::timing::Timing;
use super::{Goal, Market, Plan};
use crate::engine::{Encoding, Failure, Mutate, Problem, Random, Recombine, Score};
use anneal::Annealer;
pub(super) use fleet::Fleet;

/// A genome's first this many local searches only look for a fleet. Of the later ones, `LATER_FLEET_SHARE` also do.
const FLEET_ONLY_SEARCHES: u32 = 6;
const LATER_FLEET_SHARE: f64 = 0.1;
/// On so few tasks a population soon holds only one plan's relatives, and one annealing can build a plan from nothing. So
/// half of the local searches begin by shaking theirs.
const SMALL_WORKFLOW: usize = 32;
/// Scheduling a fleet takes about as long as timing this many plans, or two where leases have cores.
const FLEET_EVALUATIONS: u64 = 8;

/// A plan, the best fleet of its ancestry, and the number of local searches in that ancestry.
#[derive(Clone, Serialize, Deserialize)]
pub struct PlanGenome {
    pub plan: Plan,
    fleet: Fleet,
    age: u32,
}

/// The search for a cloud plan, as a problem for the engine.
pub struct RentalProblem<'a> {
    market: &'a Market,
    goal: Goal,
    seeds: Vec<Plan>,
    scenarios: Option<Scenarios>,
    /// Each task's time on its fastest type.
    least_times: Vec<f64>,
    /// The least makespan, and that of the cheapest single machine.
    pub extent: [f64; 2],
}

/// A child takes over some of the other parent's leases, with their tasks.
pub struct LeaseCrossover;

/// With this chance, one of a child's machines changes its type, or one task its machine.
pub struct PlanMutation(pub f64);

impl<'a> RentalProblem<'a> {
    /// The problem for `goal`. If `risk` gives a noise and a chance, plans must be in time with that chance.
    pub fn new(market: &'a Market, goal: Goal, mut seeds: Vec<Plan>, risk: Option<[f64; 2]>, seed: u64) -> Self {
        let slowest = single(market, Goal::Cheapest { deadline: f64::INFINITY });
        let least_times = market.least_times();
        let longest = slowest.as_ref().map_or(market.least_makespan() + least_times.iter().sum::<f64>(), |plan| {
            Timing::of(market, plan).makespan
        });
        let is_front = matches!(goal, Goal::Front { .. });
        seeds.extend(slowest.filter(|_| is_front));
        seeds.push(Fleet::unlimited(market).schedule(market, &least_times));
        // The best seeds go first, since a small population has no room for all.
        seeds.sort_by_cached_key(|plan| {
            let timing = Timing::of(market, plan);
            let score = goal.score(&timing, timing.makespan);
            [score.violation(), score.value()].map(f64::to_bits)
        });
        let scenarios = risk.map(|[noise, chance]| Scenarios::new(market, noise, chance, seed));
        Self { market, goal, seeds, scenarios, least_times, extent: [market.least_makespan(), longest] }
    }

    /// The time by which the plan is done: as planned, or with the chance that was asked for.
    fn finish(&self, plan: &Plan, timing: &Timing) -> f64 {
        let scenarios = self.scenarios.as_ref().filter(|_| timing.makespan.is_finite());
        scenarios.map_or(timing.makespan, |scenarios| scenarios.finish(self.market, &plan.rental(self.market)))
    }

    fn score(&self, plan: &Plan, timing: &mut Timing) -> PlanScore {
        timing.measure(self.market, plan, self.goal.deadline());
        self.goal.score(timing, self.finish(plan, timing))
    }

    /// The goal of one local search, which knows only planned times and one objective.
    fn local_goal(&self, plan: &Plan, timing: &mut Timing, random: &mut Random) -> Goal {
        timing.measure(self.market, plan, f64::INFINITY);
        let (makespan, stretch) = (timing.makespan, timing.makespan / self.finish(plan, timing).max(f64::MIN_POSITIVE));
        let deadline = self.goal.deadline();
        match self.goal {
            _ if !makespan.is_finite() => Goal::Cheapest { deadline },
            Goal::Cheapest { .. } if self.scenarios.is_some() => {
                Goal::Cheapest { deadline: deadline * stretch * (1.0 + (1.0 - stretch) * random.between(-0.3, 0.1)) }
            }
            Goal::Front { .. } => {
                let boot = self.market.least_boot();
                let factor = libm::exp(random.normal() * [0.0, 0.1, 0.5][random.below(3)]);
                Goal::Cheapest { deadline: (boot + (makespan - boot) * factor).min(deadline * stretch) }
            }
            goal => goal,
        }
    }

    /// Hill-climbs from the genome's fleet, and replaces its plan with any better one that this finds.
    fn climb(&self, genome: &mut PlanGenome, local_goal: Goal, steps: u64, timing: &mut Timing, random: &mut Random) {
        let mut judge = |plan: &Plan| {
            timing.measure(self.market, plan, local_goal.deadline());
            (local_goal.score(timing, timing.makespan), timing.makespan)
        };
        let (mut held, mut reached) = (judge(&genome.plan), None::<PlanScore>);
        for step in 0..steps {
            let mut fleet = genome.fleet.clone();
            if step > 0 {
                fleet.vary(
                    self.market,
                    if local_goal.deadline().is_finite() { local_goal.deadline() } else { held.1 },
                    random,
                );
            }
            let plan = fleet.schedule(self.market, &self.least_times);
            let (score, makespan) = judge(&plan);
            if reached.is_none_or(|reached| !reached.beats(&score)) {
                (genome.fleet, reached) = (fleet, Some(score));
            }
            if score.beats(&held.0) {
                (genome.plan, held) = (plan, (score, makespan));
            }
        }
    }

    /// Gives some tasks new machines of any type, or all tasks.
    fn shake(&self, plan: &mut Plan, random: &mut Random) {
        let share = random.between(0.2, 1.2);
        for task in 0..plan.order.len() {
            let offer = random.below(self.market.offers.len());
            if random.chance(share) && self.market.time(task, offer).is_finite() {
                plan.machine_of[task] = plan.offer_of.len() as u32;
                plan.offer_of.push(offer as u16);
            }
        }
        plan.tidy();
    }

    fn random_fleet(&self, random: &mut Random) -> Fleet {
        let [least, most] = self.extent.map(|end| end.max(1e-9));
        let horizon = match self.goal {
            Goal::Cheapest { deadline } => deadline.min(most),
            _ => least * libm::pow(most / least, random.unit()),
        };
        Fleet::random(self.market, horizon, random)
    }
}

impl Encoding for RentalProblem<'_> {
    type Genome = PlanGenome;

    fn random(&self, random: &mut Random) -> PlanGenome {
        let mut fleet = self.random_fleet(random);
        PlanGenome { plan: fleet.schedule(self.market, &self.least_times), fleet, age: 0 }
    }
}

impl Problem for RentalProblem<'_> {
    type Encoding = Self;
    type Score = PlanScore;
    type Scratch = Annealer;

    fn encoding(&self) -> &Self {
        self
    }

    fn evaluate(&self, genome: &PlanGenome, scratch: &mut Annealer, _: &mut Random) -> Result<PlanScore, Failure> {
        Ok(self.score(&genome.plan, &mut scratch.timing))
    }

    fn seeds(&self) -> Vec<PlanGenome> {
        let random = &mut Random::new(0);
        self.seeds
            .iter()
            .map(|plan| PlanGenome { plan: plan.clone(), fleet: self.random_fleet(random), age: 0 })
            .collect()
    }

    fn improve(
        &self,
        genome: &mut PlanGenome,
        score: &mut PlanScore,
        allowance: u64,
        scratch: &mut Annealer,
        random: &mut Random,
    ) -> Result<u64, Failure> {
        let local_goal = self.local_goal(&genome.plan, &mut scratch.timing, random);
        let before = genome.plan.clone();
        let is_front = matches!(self.goal, Goal::Front { .. });
        let is_shaken = !is_front && self.market.tasks() <= SMALL_WORKFLOW && random.chance(0.5);
        if is_shaken {
            self.shake(&mut genome.plan, random);
        }
        let climbing = match genome.age {
            _ if is_shaken => 0,
            ..FLEET_ONLY_SEARCHES => allowance,
            _ if random.chance(if is_front { 0.3 } else { LATER_FLEET_SHARE }) => allowance / 2,
            _ => 0,
        };
        let per_fleet = if self.market.amounts.is_some() { 2 } else { FLEET_EVALUATIONS };
        self.climb(genome, local_goal, climbing / per_fleet, &mut scratch.timing, random);
        let (plan, steps) = (&mut genome.plan, allowance - climbing);
        match self.market.amounts {
            Some(_) => packed::anneal(self.market, plan, local_goal, steps, &mut scratch.timing, random),
            None => scratch.anneal(self.market, plan, local_goal, steps, random),
        }
        genome.age = genome.age.saturating_add(1);
        match self.score(&genome.plan, &mut scratch.timing) {
            reached if is_front || !score.beats(&reached) => *score = reached,
            _ => genome.plan = before,
        }
        Ok(allowance)
    }
}

impl Recombine<RentalProblem<'_>> for LeaseCrossover {
    fn recombine(&self, _: &RentalProblem, first: &mut PlanGenome, second: &mut PlanGenome, random: &mut Random) {
        let donors = [second.plan.clone(), first.plan.clone()];
        for (plan, donor) in [&mut first.plan, &mut second.plan].into_iter().zip(donors) {
            for _ in 0..1 + random.below(3) {
                let (given, new) = (donor.machine_of[random.below(donor.order.len())], plan.offer_of.len() as u32);
                plan.offer_of.push(donor.offer_of[given as usize]);
                donor
                    .tasks()
                    .filter(|&task| donor.machine_of[task] == given)
                    .for_each(|task| plan.machine_of[task] = new);
            }
            plan.tidy();
        }
        first.fleet.cross(&mut second.fleet, random);
    }
}

impl Mutate<RentalProblem<'_>> for PlanMutation {
    fn mutate(&self, problem: &RentalProblem, PlanGenome { plan, .. }: &mut PlanGenome, random: &mut Random) -> bool {
        if !random.chance(self.0) {
            return false;
        }
        let (market, [task, other]) = (problem.market, [(); 2].map(|()| random.below(plan.order.len())));
        let (machine, offer) = (plan.machine(other), random.below(market.offers.len()));
        if random.chance(0.5) && market.time(task, plan.offer(machine)).is_finite() {
            plan.machine_of[task] = machine as u32;
        } else if plan.tasks().all(|task| plan.machine(task) != machine || market.time(task, offer).is_finite()) {
            plan.offer_of[machine] = offer as u16;
        }
        true
    }
}
