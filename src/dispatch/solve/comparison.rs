//! The policies that are compared, and testing them on arrival orders that no training saw.

use std::time::Instant;

use rayon::prelude::*;

use crate::dispatch::PolicyName;
use crate::dispatch::policy::Policy;
use crate::dispatch::scenario::{Environment, Purpose};
use crate::dispatch::settings::DispatchObjective;
use crate::dispatch::simulator::{Measures, Rule, simulate};
use crate::search::has_passed;

/// A policy, and how it fared on each arrival order.
pub struct ComparedPolicy {
    /// The policy's name, or `None` for a saved one.
    pub name: Option<PolicyName>,
    pub trained: Option<Policy>,
    /// The order in which a round robin takes the types.
    pub turns: Vec<usize>,
    pub runs: Vec<Measures>,
}

/// The policies that are compared, and the conditions that they share.
pub struct Comparison {
    pub name: String,
    pub environment: Environment,
    pub aim: DispatchObjective,
    pub max_wait: f64,
    pub seed: u64,
    pub candidates: Vec<ComparedPolicy>,
    pub lower_bound: f64,
}

impl DispatchObjective {
    /// The function that picks this objective from a run's measures.
    pub fn measure(self) -> fn(&Measures) -> f64 {
        match self {
            Self::TotalTime => |measures| measures.total_time,
            Self::Turnaround => |measures| measures.mean_turnaround,
        }
    }
}

impl ComparedPolicy {
    /// The rule by which the simulator follows this policy.
    pub fn rule(&self) -> Rule<'_> {
        match (&self.trained, self.name) {
            (Some(policy), _) => Rule::Trained(policy),
            (_, Some(PolicyName::LeastDeployed)) => Rule::LeastDeployed,
            (_, Some(PolicyName::RoundRobin | PolicyName::BestRoundRobin)) => Rule::RoundRobin(&self.turns),
            _ => Rule::Arrival,
        }
    }

    /// The name that reports give it.
    pub fn label(&self) -> String {
        self.name.map_or("saved".into(), |name| name.to_string())
    }

    /// The mean of a measure over its runs.
    pub fn mean(&self, measure: fn(&Measures) -> f64) -> f64 {
        self.runs.iter().map(measure).sum::<f64>() / self.runs.len() as f64
    }
}

impl Comparison {
    /// Replaces the runs and the lower bound with those of scenarios that no training saw. Returns the number of
    /// repeats. Unless that is given, the `cutoff` lowers it, though not below the few that an interval needs.
    pub fn test(&mut self, workflows: usize, repeats: Option<usize>, cutoff: Option<Instant>) -> usize {
        let (cutoff, mut bounds) = (cutoff.filter(|_| repeats.is_none()), Vec::new());
        let repeats = repeats.unwrap_or(1_000_000usize.div_ceil(workflows).min(30));
        self.candidates.iter_mut().for_each(|candidate| candidate.runs.clear());
        // One scenario at a time, so that memory does not grow with the threads.
        for number in (0..repeats).take_while(|&done| done < 3 || !has_passed(cutoff)) {
            let grid = &self.environment.grid;
            let scenario = self.environment.scenario(workflows, self.seed, Purpose::Test, number);
            bounds.push(scenario.lower_bound);
            self.candidates.par_iter_mut().for_each(|candidate| {
                candidate.runs.push(simulate(grid, &scenario, candidate.rule(), self.max_wait, &mut ()));
            });
        }
        self.lower_bound = bounds.iter().map(|bound| bound / bounds.len() as f64).sum();
        bounds.len()
    }
}
