//! Choosing which jobs of a running pipeline to start, for an engine such as Snakemake.
//!
//! A plan is an order of the jobs. At each choice the waiting jobs are placed in that order, each as early as it fits
//! beside the running ones, and those that land at the present are started. So a job starts early only where it delays
//! none before it, and the plan bends to the times that the jobs really take.

mod disk;
mod estimates;
mod order;
mod pipeline;

#[cfg(test)]
mod tests;

use std::cmp::Reverse;

use crate::files::InputError;
use disk::Disk;
use order::Plan;
use pipeline::{Pipeline, State, Stated};

/// Plans a pipeline, and follows its run. All times are seconds on the caller's clock.
pub struct Planner {
    pipeline: Pipeline,
    plan: Plan,
    disk: Option<Disk>,
}

impl Planner {
    /// A planner for a pipeline in JSON, none of whose jobs has started.
    pub fn new(json: &str) -> Result<Self, InputError> {
        let unreadable =
            |error: serde_json::Error| InputError::new(error.to_string(), "report this, with the pipeline");
        let Stated { capacity, jobs, files, disk_limit } = serde_json::from_str(json).map_err(unreadable)?;
        let pipeline = Pipeline::new(&capacity, jobs)?;
        let disk = disk_limit.map(|limit| Disk::new(limit, files, &pipeline)).transpose()?;
        Ok(Self { plan: Plan::default(), disk, pipeline })
    }

    /// Says that `job` is ready, and what it really needs. It can only start together with the `companions`, whose needs
    /// are included. A job that was running is taken to have failed, and waits again.
    pub fn offer(&mut self, job: usize, needs: &[f64], companions: Vec<usize>) -> Result<(), InputError> {
        self.pipeline.check(companions.iter().chain([&job]))?;
        self.pipeline.offer(job, needs, companions);
        Ok(())
    }

    /// Says that a job began at this time without being chosen here.
    pub fn start(&mut self, job: usize, time: f64) -> Result<(), InputError> {
        self.pipeline.check([&job])?;
        self.pipeline.jobs[job].state = State::Running(time);
        Ok(())
    }

    /// Says that a job has ended after so many `seconds`, or with `None` that it has failed for good.
    pub fn finish(&mut self, job: usize, seconds: Option<f64>) -> Result<(), InputError> {
        self.pipeline.check([&job])?;
        self.pipeline.finish(job, seconds);
        Ok(())
    }

    /// Says how large a finished job's temporary file has been.
    pub fn measure(&mut self, file: usize, bytes: f64) {
        self.disk.iter_mut().for_each(|disk| disk.measure(file, bytes));
    }

    /// The bytes of temporary files that the best order found needs, if they are known to pass the limit.
    pub fn unavoidable_bytes(&self) -> Option<f64> {
        self.disk.as_ref()?.unavoidable
    }

    /// Starts at most `most` of the `ready` jobs within the `free` amounts, and returns them.
    pub fn select(
        &mut self,
        mut ready: Vec<usize>,
        free: &[f64],
        most: usize,
        now: f64,
    ) -> Result<Vec<usize>, InputError> {
        self.pipeline.check(&ready)?;
        let Self { pipeline, plan, disk } = self;
        let is_due = plan.follow(pipeline, now);
        let has_own_order = disk.as_mut().is_some_and(|disk| disk.prepare(pipeline, &plan.order));
        let places = disk.as_ref().filter(|_| has_own_order).map_or(&plan.places, |disk| &disk.places);
        ready.sort_by_cached_key(|&job| (Reverse(pipeline.jobs[job].priority), pipeline.place_of(job, places)));

        // The plan knows neither priorities, nor groups, nor the disk. So it holds back no job that these concern.
        let lowest = pipeline.waiting().map(|job| pipeline.jobs[job].priority).min();
        let may_wait =
            |job: &pipeline::Job| Some(job.priority) == lowest && job.companions.is_empty() && !has_own_order;
        let is_held = |job: usize| may_wait(&pipeline.jobs[job]) && is_due.as_ref().is_some_and(|is_due| !is_due[job]);
        let candidates: Vec<usize> = ready.iter().copied().filter(|&job| !is_held(job)).collect();

        let (mut free, mut chosen) = (free.to_vec(), Vec::new());
        for job in candidates {
            let needs = &pipeline.jobs[job].needs;
            if chosen.len() < most
                && needs.iter().zip(&free).all(|(need, free)| need <= free)
                && disk.as_mut().is_none_or(|disk| disk.admits(job, pipeline))
            {
                free.iter_mut().zip(needs).for_each(|(free, need)| *free -= need);
                pipeline.start(job, now);
                chosen.push(job);
            }
        }
        // With nothing running, no later choice would come.
        if most > 0 && pipeline.running().next().is_none() {
            let places = disk.as_ref().map_or(&plan.places, |disk| &disk.places);
            chosen.extend(ready.into_iter().min_by_key(|&job| pipeline.place_of(job, places)));
            chosen.iter().for_each(|&job| pipeline.start(job, now));
        }
        Ok(chosen)
    }
}
