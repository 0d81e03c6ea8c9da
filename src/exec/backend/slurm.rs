//! Attempts as the tasks of Slurm's job arrays.
//!
//! Reports are looked for on the shared file system, which costs the cluster nothing. The queue is asked only to learn
//! of jobs that will never report: once for all jobs, and ever less often while it has no such news.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::nodes::{Nodes, ask, mebibytes};
use super::{Attempts, Backend, Resources, Ticket};
use crate::exec::attempt::{Fault, FaultKind, Report};
use crate::files::InputError;

/// No user's text is ever part of it. It opens the log itself, since Slurm would expand a `%` in the folder's name.
const SCRIPT: &str = "#!/bin/sh\nexec \"$@\" 2> \"slurm-${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID.log\"\n";
const JOB_NAME: &str = "--job-name=darwinflow";
/// Below the usual `MaxArraySize`.
const LARGEST_ARRAY: usize = 1000;
const USUAL_JOBS: usize = 500;
const LOOK_FOR_REPORTS: Duration = Duration::from_millis(100);
const QUERY_PAUSES: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(60)];
/// How long a network file system may hide a finished job's report.
const FILE_DELAY: Duration = Duration::from_secs(60);
/// Reasons to wait that never end by themselves.
const HOPELESS: [&str; 4] = ["PartitionConfig", "PartitionNodeLimit", "PartitionTimeLimit", "BadConstraints"];
/// Reasons to wait that take an administrator.
const STUCK: [&str; 4] = ["PartitionDown", "PartitionInactive", "ReqNodeNotAvail", "Nodes required"];
/// Parts of the refusals that are no fault of the request.
const PASSING: [&str; 5] = ["Unable to contact", "Socket timed out", "temporarily", "MaxSubmit", "Zero Bytes"];

pub struct Slurm {
    program: PathBuf,
    attempts: Attempts,
    most_jobs: usize,
    nodes: Nodes,
    failed_nodes: BTreeSet<String>,
    jobs: BTreeMap<u64, Job>,
    looked: Instant,
    queried: Instant,
    pause: Duration,
    /// What Slurm could not take just now. It is offered again with each query.
    deferred: Vec<Ticket>,
    /// Each piece of news, and whether it has been told.
    news: BTreeMap<String, bool>,
}

#[derive(Default)]
struct Job {
    /// Such as `1234_7`.
    id: String,
    /// What to report from that time on, if it has left no report itself.
    doom: Option<(Instant, Report)>,
}

impl Slurm {
    pub fn new(program: PathBuf, attempts: Attempts, most_jobs: Option<usize>) -> Result<Self, InputError> {
        let (most_jobs, nodes, now) = (most_jobs.unwrap_or(USUAL_JOBS), Nodes::find()?, Instant::now());
        let (failed_nodes, jobs, deferred, news) = Default::default();
        Ok(Self {
            program,
            attempts,
            most_jobs,
            nodes,
            failed_nodes,
            jobs,
            deferred,
            news,
            looked: now,
            queried: now,
            pause: QUERY_PAUSES[0],
        })
    }

    /// The array's id.
    fn submit_array(&self, tickets: &[Ticket]) -> Result<String, String> {
        let Ticket { resources, timeout, .. } = &tickets[0];
        self.check(resources).map_err(|error| error.to_string())?;
        let fitting: Vec<_> = self.nodes.fitting(resources).collect();
        let avoided: Vec<&str> =
            fitting.iter().map(|node| node.0).filter(|node| self.failed_nodes.contains(*node)).collect();
        let mut options =
            ["--parsable", "--no-requeue", "--nodes=1", "--output=/dev/null", JOB_NAME].map(String::from).to_vec();
        options.push(format!("--array=0-{}", tickets.len() - 1));
        options.extend(resources.cpus.map(|cpus| format!("--cpus-per-task={}", cpus.0)));
        options.extend(mebibytes(resources).map(|memory| format!("--mem={memory}M")));
        let partitions = Vec::from_iter(BTreeSet::from_iter(fitting.iter().map(|node| node.1))).join(",");
        options.extend(
            (resources.partition.is_some() || resources.node.is_some()).then(|| format!("--partition={partitions}")),
        );
        options.extend(resources.node.as_ref().map(|_| format!("--nodelist={}", fitting[0].0)));
        options.extend((1..fitting.len()).contains(&avoided.len()).then(|| format!("--exclude={}", avoided.join(","))));
        // Slurm counts whole minutes. The attempt itself keeps to the second, and has time left to report.
        // The least time lets it into a partition whose limit is just the timeout.
        if let Some(minutes) = timeout.map(|seconds| (seconds / 60.0).ceil().clamp(1.0, 1e6)) {
            options.extend([format!("--time={}", minutes + 2.0), format!("--time-min={minutes}")]);
        }

        let mut arguments: Vec<OsString> = options.into_iter().map(Into::into).collect();
        arguments.extend([
            "--chdir".into(),
            self.attempts.path.clone().into(),
            "/dev/stdin".into(),
            self.program.clone().into(),
        ]);
        arguments.extend(["attempt".into(), "--array".into(), self.attempts.path.clone().into()]);
        arguments.extend(tickets.iter().map(|ticket| ticket.number.to_string().into()));
        let answer = ask("sbatch", &arguments, SCRIPT)?;
        // A federation adds `;cluster`.
        let id = answer.lines().last().and_then(|line| line.split(';').next()?.trim().parse::<u64>().ok());
        id.map(|id| id.to_string()).ok_or(format!("sbatch answered `{}`", answer.trim()))
    }

    fn query(&mut self) {
        let arguments = ["--noheader", "--me", "--array", "--states=all", "--name=darwinflow", "--format=%i|%T|%N|%r"];
        let listing = ask("squeue", &arguments.map(Into::into), "");
        (self.queried, self.pause) = (Instant::now(), self.pause.mul_f64(1.5).min(QUERY_PAUSES[1]));
        // A queue that does not answer says nothing about the jobs.
        let Ok(listing) = listing else { return };
        let rows: HashMap<&str, &str> = listing.lines().filter_map(|line| line.trim().split_once('|')).collect();
        let mut hopeless = Vec::new();
        for (&number, job) in self.jobs.iter_mut().filter(|(_, job)| job.doom.is_none()) {
            let row: Vec<&str> = rows.get(&*job.id).unwrap_or(&"forgotten||").splitn(3, '|').collect();
            let [state, node, reason] = row[..] else { continue };
            if state == "PENDING" && STUCK.iter().any(|start| reason.starts_with(start)) {
                self.news.entry(format!("jobs are waiting in the queue: {reason}")).or_default();
            }
            let (kind, delay) = match state {
                "forgotten" if self.attempts.get(number).holder().is_none() => (FaultKind::Lost, Duration::ZERO),
                "PENDING" if HOPELESS.contains(&reason) => (FaultKind::Resources, Duration::ZERO),
                "OUT_OF_MEMORY" => (FaultKind::Resources, Duration::ZERO),
                "TIMEOUT" | "DEADLINE" => (FaultKind::Timeout, Duration::ZERO),
                "COMPLETED" | "forgotten" => (FaultKind::Lost, FILE_DELAY),
                "FAILED" | "CANCELLED" | "NODE_FAIL" | "BOOT_FAIL" | "PREEMPTED" => (FaultKind::Lost, Duration::ZERO),
                _ => continue,
            };
            hopeless.extend((state == "PENDING").then(|| job.id.clone().into()));
            self.failed_nodes.extend(["NODE_FAIL", "BOOT_FAIL"].contains(&state).then(|| node.to_owned()));
            let fault = Fault::new(kind, format!("job {} is {state} ({reason}), and left no report", job.id));
            job.doom = Some((
                Instant::now() + delay,
                Report { node: Some(node.to_owned()).filter(|node| !node.is_empty()), ..fault.into() },
            ));
        }
        cancel_jobs(&hopeless);
    }
}

/// A job that this misses finds its attempt cancelled when it starts.
fn cancel_jobs(ids: &[OsString]) {
    if !ids.is_empty() {
        let _ = ask("scancel", ids, "");
    }
}

fn doomed(kind: FaultKind, message: impl Into<String>) -> Option<(Instant, Report)> {
    Some((Instant::now(), Fault::new(kind, message).into()))
}

impl Backend for Slurm {
    fn capacity(&self) -> usize {
        self.most_jobs
    }

    fn weight(&self, _: &Resources) -> usize {
        1
    }

    fn slots(&self, resources: &Resources) -> usize {
        self.nodes.slots(resources).clamp(1, self.most_jobs)
    }

    fn partitions(&self) -> [String; 2] {
        self.nodes.partitions()
    }

    fn check(&self, resources: &Resources) -> Result<(), InputError> {
        self.nodes.check(resources)
    }

    fn submit(&mut self, mut tickets: Vec<Ticket>) {
        let request = |ticket: &Ticket| format!("{:?} {:?}", ticket.resources, ticket.timeout);
        tickets.sort_by_cached_key(request);
        let alike = tickets.chunk_by(|a, b| (&a.resources, a.timeout) == (&b.resources, b.timeout));
        for array in alike.flat_map(|alike| alike.chunks(LARGEST_ARRAY)) {
            let submitted = self.submit_array(array);
            if let Some(complaint) =
                submitted.as_ref().err().filter(|text| PASSING.iter().any(|part| text.contains(part)))
            {
                self.news.entry(format!("Slurm takes no jobs for now, and is asked again: {complaint}")).or_default();
                self.deferred.extend_from_slice(array);
                continue;
            }
            for (index, ticket) in array.iter().enumerate() {
                let job = match &submitted {
                    Ok(id) => Job { id: format!("{id}_{index}"), doom: None },
                    Err(complaint) => Job { doom: doomed(FaultKind::Resources, complaint), ..Job::default() },
                };
                // Without this note, a later controller only gives up the job's place in the queue.
                let _ = std::fs::write(self.attempts.get(ticket.number).0.join("slurm-job"), &job.id);
                self.jobs.insert(ticket.number, job);
            }
        }
    }

    fn adopt(&mut self, number: u64) {
        let attempt = self.attempts.get(number);
        let noted = std::fs::read_to_string(attempt.0.join("slurm-job")).ok().filter(|id| !id.is_empty());
        let id = noted.or_else(|| attempt.claim("").err().and_then(|_| attempt.holder())).unwrap_or_default();
        self.jobs.insert(
            number,
            Job { doom: doomed(FaultKind::Cancelled, "it never started").filter(|_| id.is_empty()), id },
        );
    }

    fn cancel(&mut self, numbers: &[u64]) {
        let mut ids = Vec::new();
        for ticket in self.deferred.extract_if(.., |ticket| numbers.contains(&ticket.number)) {
            self.jobs.insert(ticket.number, Job::default());
        }
        for number in numbers {
            self.attempts.get(*number).cancel();
            if let Some(job) = self.jobs.get_mut(number) {
                ids.extend((!job.id.is_empty()).then(|| job.id.clone().into()));
                job.doom = doomed(FaultKind::Cancelled, "it was cancelled");
            }
        }
        cancel_jobs(&ids);
    }

    fn news(&mut self) -> Vec<String> {
        self.news
            .iter_mut()
            .filter_map(|(news, is_told)| (!std::mem::replace(is_told, true)).then(|| news.clone()))
            .collect()
    }

    fn wait(&mut self, patience: Duration) -> Vec<(u64, Report)> {
        // Many jobs are looked at less often, so that the file server is not kept busy.
        let pause = LOOK_FOR_REPORTS.max(Duration::from_millis(2 * self.jobs.len() as u64));
        std::thread::sleep(pause.saturating_sub(self.looked.elapsed()).min(patience));
        if self.looked.elapsed() < pause {
            return Vec::new();
        }
        if self.jobs.len() + self.deferred.len() > 0 && self.queried.elapsed() >= self.pause {
            self.query();
            let deferred = std::mem::take(&mut self.deferred);
            self.submit(deferred);
        }
        let mut ended = Vec::new();
        self.jobs.retain(|&number, job| {
            let attempt = self.attempts.get(number);
            let report = attempt.report().or_else(|| {
                let (_, report) = job.doom.take_if(|(due, _)| *due <= Instant::now())?;
                // A node that is given up for lost may still be running it.
                attempt.cancel();
                self.pause = QUERY_PAUSES[0];
                Some(report)
            });
            // Slurm's log is of use only where something went wrong outside the command.
            let log = self.attempts.path.join(format!("slurm-{}.log", job.id));
            if report.is_some() && log.metadata().is_ok_and(|log| log.len() == 0) {
                let _ = std::fs::remove_file(log);
            }
            report.map(|report| ended.push((number, report))).is_none()
        });
        self.looked = Instant::now();
        ended
    }
}
