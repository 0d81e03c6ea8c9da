//! The `[dispatch]` experiment.

mod figures;
mod input;
mod output;
mod settings;
mod train;

pub use input::read_policy;
pub use settings::{DispatchSettings, PolicyName};

use rayon::prelude::*;

use super::search::Search;
use super::{Error, Outcome, Session};
use crate::dispatch::policy::Policy;
use crate::dispatch::scenario::{Purpose, Setting};
use crate::dispatch::simulator::{Measures, Rule, simulate};
use crate::units::Count;
use settings::Aim;
use train::Training;

/// A policy, and how it fared on each arrival order.
struct Entrant {
    /// `None` for a saved one.
    name: Option<PolicyName>,
    trained: Option<Policy>,
    runs: Vec<Measures>,
}

struct Contest {
    name: String,
    setting: Setting,
    aim: Aim,
    max_wait: f64,
    seed: u64,
    entrants: Vec<Entrant>,
    lower_bound: f64,
}

impl Aim {
    fn measure(self) -> fn(&Measures) -> f64 {
        match self {
            Self::TotalTime => |measures| measures.total_time,
            Self::Turnaround => |measures| measures.mean_turnaround,
        }
    }
}

impl Entrant {
    fn rule(&self) -> Rule<'_> {
        match (&self.trained, self.name) {
            (Some(policy), _) => Rule::Trained(policy),
            (_, Some(PolicyName::LeastDeployed)) => Rule::LeastDeployed,
            (_, Some(PolicyName::RoundRobin)) => Rule::RoundRobin,
            _ => Rule::Arrival,
        }
    }

    fn label(&self) -> String {
        self.name.map_or("saved".into(), |name| name.to_string())
    }

    fn mean(&self, measure: fn(&Measures) -> f64) -> f64 {
        self.runs.iter().map(measure).sum::<f64>() / self.runs.len() as f64
    }
}

pub(super) fn run(
    settings: &mut DispatchSettings,
    mut search: Search,
    session: &mut Session,
) -> Result<Outcome, Error> {
    let (name, setting, saved) = input::load(settings, session)?;
    let names = match settings.policy {
        None if saved.is_some() => PolicyName::SIX[..3].to_vec(),
        None | Some(PolicyName::All) => PolicyName::SIX.to_vec(),
        Some(name) => vec![name],
    };
    let mut contest = Contest {
        name,
        aim: *settings.objective.get_or_insert(if setting.is_batch() { Aim::TotalTime } else { Aim::Turnaround }),
        max_wait: settings.max_wait.map_or(f64::INFINITY, |time| time.0),
        seed: search.seed,
        entrants: names.into_iter().map(|name| Entrant { name: Some(name), trained: None, runs: Vec::new() }).collect(),
        lower_bound: 0.0,
        setting,
    };
    contest.entrants.extend(saved.map(|policy| Entrant { name: None, trained: Some(policy), runs: Vec::new() }));
    let training = Training::of(&mut contest, settings, &mut search, session)?;

    let Contest { setting, entrants, max_wait, seed, .. } = &contest;
    let repeats =
        settings.repeats.get_or_insert(Count(1_000_000usize.div_ceil(setting.workflows).min(30) as u64)).size();
    // One scenario at a time, so that memory does not grow with the threads.
    let test = |number: usize| {
        let scenario = setting.scenario(setting.workflows, *seed, Purpose::Test, number);
        let run = |entrant: &Entrant| simulate(&setting.grid, &scenario, entrant.rule(), *max_wait, &mut ());
        (scenario.lower_bound, entrants.par_iter().map(run).collect::<Vec<_>>())
    };
    for (lower_bound, runs) in Vec::from_iter((0..repeats).map(test)) {
        contest.lower_bound += lower_bound / repeats as f64;
        contest.entrants.iter_mut().zip(runs).for_each(|(entrant, run)| entrant.runs.push(run));
    }
    output::outcome(&contest, &training, session)
}

impl PolicyName {
    pub const SIX: [Self; 6] =
        [Self::Arrival, Self::LeastDeployed, Self::RoundRobin, Self::Simple, Self::Hierarchical, Self::Evolved];
    /// Of their measures, in that order.
    pub const KEYS: [&str; 6] = ["arrival", "least_deployed", "round_robin", "simple", "hierarchical", "evolved"];
}
