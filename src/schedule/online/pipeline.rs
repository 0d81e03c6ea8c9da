//! The jobs of a running pipeline, and how far each has come.

use serde::Deserialize;

use super::disk::StatedFile;
use super::estimates::Estimates;
use crate::files::InputError;
use crate::graph::{Lists, topological_order};

/// The most units that a resource is cut into, so that amounts fit a profile's 32 bits.
const MOST_UNITS: f64 = (1 << 30) as f64;

/// A pipeline as its engine states it.
#[derive(Deserialize)]
pub struct Stated {
    /// How much there is of each limited resource. The first is the one that every job needs, such as cores.
    pub capacity: Vec<f64>,
    pub jobs: Vec<Job>,
    pub files: Vec<StatedFile>,
    /// The most bytes that the temporary `files` may take together.
    pub disk_limit: Option<f64>,
}

#[derive(Deserialize)]
pub struct Job {
    /// The number of its rule. Jobs of one rule tell of each other's runtimes.
    pub rule: usize,
    /// How long it took in an earlier run.
    pub recorded: Option<f64>,
    pub needs: Vec<f64>,
    pub parents: Vec<usize>,
    pub priority: i64,
    /// The other jobs of its group.
    #[serde(skip)]
    pub companions: Vec<usize>,
    #[serde(skip)]
    pub state: State,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum State {
    #[default]
    Waiting,
    /// It began at this time.
    Running(f64),
    Done,
    /// It has failed, or waits for a job that has.
    Lost,
}

pub struct Pipeline {
    pub jobs: Vec<Job>,
    pub children: Lists<usize>,
    /// The jobs, each after its parents.
    pub order: Vec<usize>,
    pub estimates: Estimates,
    capacity: Vec<f64>,
}

impl Pipeline {
    pub fn new(capacity: &[f64], jobs: Vec<Job>) -> Result<Self, InputError> {
        let is_sound = |job: &Job| job.rule < jobs.len() && job.parents.iter().all(|&parent| parent < jobs.len());
        if !jobs.iter().all(is_sound) || capacity.is_empty() {
            return Err(unsound());
        }
        let edges = jobs.iter().enumerate().flat_map(|(job, own)| own.parents.iter().map(move |&parent| (parent, job)));
        let order = topological_order(jobs.len(), edges.clone()).map_err(|_| unsound())?;
        let children = Lists::new(jobs.len(), edges);
        Ok(Self { children, order, estimates: Estimates::new(&jobs), jobs, capacity: capacity.to_vec() })
    }

    /// Refuses numbers that are no job's.
    pub fn check<'a>(&self, jobs: impl IntoIterator<Item = &'a usize>) -> Result<(), InputError> {
        if jobs.into_iter().all(|&job| job < self.jobs.len()) { Ok(()) } else { Err(unsound()) }
    }

    /// The jobs that have yet to start, each after its parents.
    pub fn waiting(&self) -> impl DoubleEndedIterator<Item = usize> {
        self.order.iter().copied().filter(|&job| self.jobs[job].state == State::Waiting)
    }

    /// The running jobs, with their starts.
    pub fn running(&self) -> impl Iterator<Item = (usize, f64)> {
        self.jobs.iter().enumerate().filter_map(|(job, own)| match own.state {
            State::Running(start) => Some((job, start)),
            _ => None,
        })
    }

    /// A job, and the others of its group.
    pub fn group(&self, job: usize) -> impl Iterator<Item = usize> {
        self.jobs[job].companions.iter().copied().chain([job])
    }

    /// The first place of a job's group in some order.
    pub fn place_of(&self, job: usize, places: &[usize]) -> usize {
        self.group(job).map(|member| places[member]).min().unwrap_or(0)
    }

    /// How long a job should take from `now` on. One that is overdue is expected to be late by as much again.
    pub fn seconds_left(&self, job: usize, now: f64) -> f64 {
        let seconds = self.estimates.seconds(&self.jobs[job]);
        match self.jobs[job].state {
            State::Running(start) => (start + seconds - now).abs().max(0.001),
            _ => seconds,
        }
    }

    /// The capacity in whole units.
    pub fn whole_capacity(&self) -> Vec<i32> {
        self.capacity.iter().map(|&capacity| capacity.min(MOST_UNITS) as i32).collect()
    }

    /// What a job needs in the same units. As in Snakemake, it gets all there is if it asks for more.
    pub fn whole_needs(&self, job: usize) -> Vec<i32> {
        let whole = |(index, &capacity): (usize, &f64)| {
            let need = self.jobs[job].needs.get(index).map_or(0.0, |need| need.min(capacity).max(0.0));
            (need / (capacity / MOST_UNITS).max(1.0)).ceil() as i32
        };
        self.capacity.iter().enumerate().map(whole).collect()
    }

    pub fn offer(&mut self, job: usize, needs: &[f64], companions: Vec<usize>) {
        for &companion in &companions {
            self.jobs[companion].needs.clear();
            self.jobs[companion].state = State::Waiting;
        }
        let job = &mut self.jobs[job];
        needs.clone_into(&mut job.needs);
        job.companions = companions;
        job.state = State::Waiting;
    }

    pub fn start(&mut self, job: usize, now: f64) {
        for member in Vec::from_iter(self.group(job)) {
            self.jobs[member].state = State::Running(now);
        }
    }

    pub fn finish(&mut self, job: usize, seconds: Option<f64>) {
        if let Some(seconds) = seconds {
            self.estimates.learn(&self.jobs[job], seconds);
            self.jobs[job].state = State::Done;
            return;
        }
        let mut lost = vec![job];
        while let Some(job) = lost.pop() {
            if std::mem::replace(&mut self.jobs[job].state, State::Lost) != State::Lost {
                lost.extend(&self.children[job]);
            }
        }
    }
}

pub fn unsound() -> InputError {
    InputError::new("the pipeline's jobs do not form a graph", "report this, with the pipeline")
}
