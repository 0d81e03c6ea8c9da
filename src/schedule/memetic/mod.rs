//! The memetic search: a population of plans, whose children are improved by simulated annealing and tabu search.
//!
//! A chromosome holds each task's machine and priority, so the order evolves too. A generation is a short slice of
//! work, and a child anneals over as many generations as its round has. The first places of the population hold the
//! children that are annealing, and the others the best finished plans, from which the next parents come.

mod anneal;
mod breeding;
mod cooling;
mod excerpt;
mod frontier;
mod lengths;
mod local_search;
mod moves;
mod sequences;
mod sweep;
mod tabu;
mod variation;

#[cfg(test)]
mod tests;

pub use breeding::{MemeticBreeding, Settings};

use rayon::prelude::*;

use super::Instance;
use super::heuristics::{cpop, max_min, mcp, min_min, peft, sufferage};
use super::plan::{Plan, PlanEncoding};
use crate::engine::{Chromosome, Failure, Layout, Problem, Random, Score};
use crate::workflow::Schedule;
use anneal::Annealer;
use cooling::AnnealingParameters;

/// Up to this many steps (tasks and edges, times machines) a heuristic takes a few milliseconds.
const QUICK_HEURISTIC: usize = 1_000_000;
/// The batch heuristics are quadratic in the width of the graph.
const QUICK_BATCH_TASKS: usize = 300;
/// How much of a typical transfer counts in the time scale.
const TRANSFER_SHARE: f64 = 0.25;

/// A plan's makespan, with the state of its annealing.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Annealed {
    makespan: f64,
    /// False while the plan is still annealing.
    is_settled: bool,
    /// Children inherit these, so the search finds the temperatures that suit the instance. A seed has none.
    #[serde(rename = "climate")]
    parameters: Option<AnnealingParameters>,
    /// The positions of the plan that it anneals, unless that is all.
    #[serde(default)]
    part: Option<[usize; 2]>,
}

impl Score for Annealed {
    fn objectives(&self) -> &[f64] {
        std::slice::from_ref(&self.makespan)
    }
}

/// The scheduling problem as the memetic search sees it.
pub struct Memetic<'a> {
    plans: PlanEncoding<'a>,
    seeds: Vec<Chromosome>,
    /// A typical task, in seconds. Temperatures are shares of it.
    task_time: f64,
    /// That with some of a typical transfer. Softnesses are shares of it.
    time_scale: f64,
    /// How many machines are busy at a time. A move shortens only its own machine's share of the paths.
    parallelism: f64,
}

impl<'a> Memetic<'a> {
    /// Fills a first population, of so many children and kept plans, with HEFT's schedule and, if `heuristic_seeds`, those of the other
    /// heuristics that are quick at this size.
    pub fn new(instance: &'a Instance, heft: &Schedule, heuristic_seeds: bool, [children, kept]: [usize; 2]) -> Self {
        let plans = PlanEncoding::new(instance);
        let mut seeds = vec![plans.plan_of(heft)];
        if heuristic_seeds && (instance.tasks() + instance.edges()) * instance.machines <= QUICK_HEURISTIC {
            seeds.extend(other_seeds(&plans, &seeds[0]));
        }
        let seeds: Vec<_> = seeds.iter().take(kept).map(|plan| plans.encode(plan)).collect();
        let busy: f64 = heft.placements.iter().map(|placed| placed.finish - placed.start).sum();
        // A transfer longer than the whole schedule is never made, and must not set the scale.
        let makespan = heft.makespan();
        let delays: f64 = instance.parents.items().iter().map(|parent| parent.delay.min(makespan)).sum();
        let time_scale = busy / instance.tasks() as f64 + TRANSFER_SHARE * delays / instance.edges().max(1) as f64;
        Self {
            plans,
            seeds: std::iter::repeat_n(&seeds[0], children).chain(seeds.iter().cycle().take(kept)).cloned().collect(),
            time_scale,
            task_time: busy / instance.tasks() as f64,
            parallelism: (busy / makespan.max(f64::MIN_POSITIVE)).max(1.0),
        }
    }

    /// The schedule that a genome stands for.
    pub fn decode(&self, genome: &Chromosome) -> Schedule {
        self.plans.decode(genome)
    }
}

/// The plans of the other heuristics, the best first in case the population has no room for all.
fn other_seeds(plans: &PlanEncoding, heft: &Plan) -> Vec<Plan> {
    let instance = plans.instance;
    let mut heuristics: Vec<fn(&Instance) -> Schedule> = vec![peft, cpop, mcp];
    if instance.tasks() <= QUICK_BATCH_TASKS {
        heuristics.extend([min_min, max_min, sufferage]);
    }
    let mut schedules: Vec<Schedule> = heuristics.into_par_iter().map(|heuristic| heuristic(instance)).collect();
    schedules.push(plans.schedule_of(&variation::repack(plans, heft)));
    // Where transfers are dear, one machine for everything beats every list heuristic.
    let total_on = |machine| (0..instance.tasks()).map(|task| instance.time(task, machine)).sum::<f64>();
    let fastest = (0..instance.machines).map(|machine| (total_on(machine), machine)).min_by(|a, b| a.0.total_cmp(&b.0));
    if let Some((_, machine)) = fastest.filter(|(total, _)| total.is_finite()) {
        schedules.push(instance.decode(instance.order.iter().map(|&task| (task, machine))));
    }
    schedules.sort_by(|a, b| a.makespan().total_cmp(&b.makespan()));
    schedules.iter().map(|schedule| plans.plan_of(schedule)).collect()
}

impl Problem for Memetic<'_> {
    type Encoding = Layout;
    type Score = Annealed;
    type Scratch = Annealer;

    fn encoding(&self) -> &Layout {
        &self.plans.layout
    }

    fn evaluate(&self, genome: &Chromosome, _: &mut Annealer, _: &mut Random) -> Result<Annealed, Failure> {
        Ok(Annealed { makespan: self.decode(genome).makespan(), is_settled: true, parameters: None, part: None })
    }

    fn seeds(&self) -> Vec<Chromosome> {
        self.seeds.clone()
    }
}
