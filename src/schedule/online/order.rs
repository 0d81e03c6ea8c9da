//! The order in which the jobs are to start, and finding a better one when the run strays from it.

use std::time::{Duration, Instant};

use fearless_simd::{Level, dispatch};

use super::pipeline::{Pipeline, State};
use crate::schedule::packing::profile::Profile;
use crate::schedule::{self, Input, Settings};
use crate::search::{Context, Error};
use crate::workflow::{Platform, Workflow};

/// With more jobs left than this, starting those with the longest way to go is about as good as any plan.
const MOST_PLANNED: usize = 2000;
/// The share of the waiting jobs that must have a recorded time, before one is held back for another.
const LEAST_RECORDED: f64 = 0.9;
/// A search may take this share of the time that the run has left, within bounds. No job starts meanwhile.
const SEARCH_SHARE: f64 = 0.001;
const SEARCH_SECONDS: [f64; 2] = [0.02, 2.0];
/// After a search, so many times its length must pass before the next.
const PAUSE: f64 = 200.0;
/// The run has strayed when its end has moved by this share of the time that is left.
const DRIFT: f64 = 0.01;

#[derive(Default)]
pub struct Plan {
    /// Every job, each after its parents.
    pub order: Vec<usize>,
    /// Each job's place in the order.
    pub places: Vec<usize>,
    /// The estimates' revision that the jobs were last ranked by.
    revision: u64,
    /// When the run should end, as the last search found.
    promised_end: Option<f64>,
    next_search: f64,
}

/// When each job would start, counted from now, and when the last would end.
struct Forecast {
    starts: Vec<f64>,
    end: f64,
}

impl Plan {
    /// Brings the plan up to date, and says which jobs it starts now. It is `None` if any that fits may start.
    pub fn follow(&mut self, pipeline: &Pipeline, now: f64) -> Option<Vec<bool>> {
        let waiting = pipeline.waiting().count();
        let recorded = pipeline.waiting().filter(|&job| pipeline.jobs[job].recorded.is_some()).count();
        // The last job often only collects the results, and has no record.
        let is_known = recorded > 0 && (recorded + 1) as f64 >= LEAST_RECORDED * waiting as f64;
        if self.promised_end.is_none() && self.revision != pipeline.estimates.revision {
            self.revision = pipeline.estimates.revision;
            self.set(by_longest_path(pipeline));
        }
        if waiting > MOST_PLANNED || !is_known {
            self.promised_end = None;
            return None;
        }
        let mut forecast = Forecast::of(pipeline, &self.order, now);
        let has_strayed = self.promised_end.is_none_or(|end| (now + forecast.end - end).abs() > DRIFT * forecast.end);
        if has_strayed && now >= self.next_search {
            let (began, [least, most]) = (Instant::now(), SEARCH_SECONDS);
            let searched = searched(pipeline, now, (SEARCH_SHARE * forecast.end).max(least).min(most));
            for order in searched.into_iter().chain([by_longest_path(pipeline)]) {
                let other = Forecast::of(pipeline, &order, now);
                if other.end < forecast.end {
                    forecast = other;
                    self.set(order);
                }
            }
            self.promised_end = Some(now + forecast.end);
            self.next_search = now + PAUSE * began.elapsed().as_secs_f64();
        }
        // In the order of their starts the jobs keep their gaps, even if some time is a little off.
        self.set(sorted(&self.order, &forecast.starts));
        Some(forecast.starts.iter().map(|&start| start == 0.0).collect())
    }

    fn set(&mut self, order: Vec<usize>) {
        self.places.resize(order.len(), 0);
        order.iter().enumerate().for_each(|(place, &job)| self.places[job] = place);
        self.order = order;
    }
}

impl Forecast {
    fn of(pipeline: &Pipeline, order: &[usize], now: f64) -> Self {
        let (mut starts, mut ends) = (vec![0.0; order.len()], vec![0.0; order.len()]);
        let (mut profile, level) = (Profile::default(), Level::new());
        profile.reset(&pipeline.whole_capacity(), 0.0);
        let waiting = order.iter().copied().filter(|&job| pipeline.jobs[job].state == State::Waiting);
        for job in pipeline.running().map(|(job, _)| job).chain(waiting) {
            let parents = pipeline.jobs[job].parents.iter().filter(|_| pipeline.jobs[job].state == State::Waiting);
            let ready = parents.map(|&parent| ends[parent]).fold(0.0, f64::max);
            let (seconds, needs) = (pipeline.seconds_left(job, now), pipeline.whole_needs(job));
            if let Some(slot) = dispatch!(level, simd => profile.find(simd, ready, seconds, &needs, f64::INFINITY)) {
                profile.occupy(slot, seconds, &needs);
                (starts[job], ends[job]) = (slot.start, slot.start + seconds);
            }
        }
        Self { starts, end: ends.into_iter().fold(0.0, f64::max) }
    }
}

/// The jobs by rising `keys`. Equal ones keep their `order`.
fn sorted(order: &[usize], keys: &[f64]) -> Vec<usize> {
    let mut order = order.to_vec();
    order.sort_by(|&a, &b| keys[a].total_cmp(&keys[b]));
    order
}

/// The jobs with the longest way to the end first.
fn by_longest_path(pipeline: &Pipeline) -> Vec<usize> {
    let mut negated = vec![0.0; pipeline.jobs.len()];
    for &job in pipeline.order.iter().rev() {
        let after = pipeline.children[job].iter().map(|&child| negated[child]).fold(0.0, f64::min);
        negated[job] = after - pipeline.estimates.seconds(&pipeline.jobs[job]);
    }
    sorted(&pipeline.order, &negated)
}

/// The order in which the default scheduler starts what is left, after a search of so many `seconds`. It may put off
/// a job that is running already, so the order must be judged anew.
fn searched(pipeline: &Pipeline, now: f64, seconds: f64) -> Result<Vec<usize>, Error> {
    let capacity = pipeline.whole_capacity();
    let mut platform = Platform::plain(1);
    platform.machines[0].offer.cores = Some(capacity[0].into());
    for (resource, &amount) in capacity.iter().enumerate().skip(1) {
        platform = platform.with_resource(&format!("r{resource}"), amount.into())?;
    }
    let left: Vec<usize> = pipeline.running().map(|(job, _)| job).chain(pipeline.waiting()).collect();
    let mut workflow = Workflow::builder();
    for &job in &left {
        let needs = pipeline.whole_needs(job);
        workflow = workflow.task(job.to_string(), pipeline.seconds_left(job, now)).cores(needs[0].max(1).into());
        for (resource, &amount) in needs.iter().enumerate().skip(1) {
            workflow = workflow.resource(&format!("r{resource}"), amount.into());
        }
        for parent in pipeline.jobs[job].parents.iter().filter(|&&parent| pipeline.jobs[parent].state != State::Done) {
            workflow = workflow.edge(parent.to_string(), job.to_string(), 0.0);
        }
    }
    let settings = Settings::new().time_limit(Duration::from_secs_f64(seconds));
    let solution =
        schedule::solve(&Input::new(workflow.build()?, platform)?, &settings, &mut Context::new().threads(2))?;
    let mut starts = vec![0.0; pipeline.jobs.len()];
    left.iter().zip(&solution.answer.schedule.placements).for_each(|(&job, placed)| starts[job] = placed.start);
    Ok(sorted(&pipeline.order, &starts))
}
