//! How long a job will take, from an earlier run and from the jobs of its rule that have ended in this one.

use super::pipeline::Job;

/// What a job is taken to last while nothing at all is known.
const UNKNOWN_SECONDS: f64 = 1.0;
/// The engine needs about this long to notice that a job has ended, and to start the next.
const OVERHEAD_SECONDS: f64 = 0.02;

/// Some runtimes.
#[derive(Clone, Copy, Default)]
struct Sum {
    seconds: f64,
    count: f64,
}

impl Sum {
    fn add(&mut self, seconds: f64) {
        self.seconds += seconds;
        self.count += 1.0;
    }

    fn mean(self) -> Option<f64> {
        (self.count > 0.0).then(|| self.seconds / self.count)
    }
}

#[derive(Clone, Default)]
struct Rule {
    known: Sum,
    /// Of the jobs that have ended and also have a record: their times in this run, and in the earlier one.
    now: Sum,
    before: Sum,
}

pub struct Estimates {
    rules: Vec<Rule>,
    all: Sum,
    /// It rises whenever enough has been learnt to rank the jobs again.
    pub revision: u64,
}

impl Estimates {
    pub fn new(jobs: &[Job]) -> Self {
        let rules = vec![Rule::default(); jobs.iter().map(|job| job.rule + 1).max().unwrap_or(0)];
        let mut estimates = Self { rules, all: Sum::default(), revision: 1 };
        for (job, seconds) in jobs.iter().filter_map(|job| Some((job, job.recorded?.max(0.0)))) {
            estimates.rules[job.rule].known.add(seconds);
            estimates.all.add(seconds);
        }
        estimates
    }

    pub fn learn(&mut self, job: &Job, seconds: f64) {
        let (rule, seconds) = (&mut self.rules[job.rule], seconds.max(0.0));
        if let Some(recorded) = job.recorded {
            rule.now.add(seconds);
            rule.before.add(recorded.max(0.0));
        }
        rule.known.add(seconds);
        self.all.add(seconds);
        let is_news = |sum: Sum| (sum.count as u64).is_power_of_two();
        self.revision += u64::from(is_news(rule.known) || is_news(rule.now));
    }

    pub fn seconds(&self, job: &Job) -> f64 {
        let rule = &self.rules[job.rule];
        let seconds = match job.recorded {
            Some(recorded) => {
                // A typical job that did not drift is counted in, so that one short job says little of the long ones.
                let typical = rule.known.mean().unwrap_or(0.0) + OVERHEAD_SECONDS;
                recorded.max(0.0) * (rule.now.seconds + typical) / (rule.before.seconds + typical)
            }
            None => rule.known.mean().or(self.all.mean()).unwrap_or(UNKNOWN_SECONDS),
        };
        seconds + OVERHEAD_SECONDS
    }
}
