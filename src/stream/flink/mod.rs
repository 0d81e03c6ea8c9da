//! Running a pipeline on Apache Flink, each operator pinned to its node.
//!
//! A slot sharing group keeps operators together, but does not say where. So each task manager offers an external
//! resource named after its node, and each group asks for one.

mod jar;
mod rest;

use std::collections::BTreeMap;
use std::time::{Duration, Instant, SystemTime};

use serde::Serialize;
use serde_json::{Value, json};

use super::Pipeline;
use crate::choice::choice;
use crate::files::{InputError, nearest};
use crate::workflow::{Platform, Workflow};
use rest::Rest;

/// A job whose slots cannot be had shows as running for ever.
const TIME_TO_START: Duration = Duration::from_secs(90);
const PAUSE: Duration = Duration::from_millis(200);

choice! {
    Work {
        /// Uses that much CPU time
        Burn = "burn",
        /// Holds its node that long without using the CPU, for nodes that share a few cores
        Wait = "wait",
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error("{problem}\n  help: {cure}")]
    Failed { problem: String, cure: String },
    #[error("interrupted")]
    Interrupted,
}

fn failed(problem: impl Into<String>, cure: impl Into<String>) -> Error {
    Error::Failed { problem: problem.into(), cure: cure.into() }
}

pub struct Job<'a> {
    pub workflow: &'a Workflow,
    pub platform: &'a Platform,
    pub pipeline: &'a Pipeline,
    pub items: u64,
    pub scale: f64,
    pub work: Work,
}

pub struct Cluster {
    rest: Rest,
    /// The task managers that offer each external resource.
    offers: BTreeMap<String, Vec<String>>,
}

pub struct Measured {
    pub job: String,
    /// From the first operator's start on the first item to the last one's end on the last.
    pub seconds: f64,
    pub operators: Vec<Observed>,
}

/// What Flink reports of an operator.
#[derive(Serialize)]
pub struct Observed {
    pub id: String,
    pub node: String,
    pub task_manager: String,
    pub is_on_its_node: bool,
    pub items: u64,
    pub records: u64,
    pub expected_records: u64,
    pub bytes: u64,
}

fn listed<'a>(answer: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    answer[key].as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

impl Cluster {
    pub fn connect(address: &str) -> Result<Self, Error> {
        let (rest, mut offers) = (Rest::new(address)?, BTreeMap::<_, Vec<_>>::new());
        for manager in listed(&rest.get("/taskmanagers")?, "taskmanagers") {
            for name in manager["totalResource"]["extendedResources"].as_object().into_iter().flat_map(|all| all.keys())
            {
                offers.entry(name.clone()).or_default().push(text(&manager["id"]).to_owned());
            }
        }
        Ok(Self { rest, offers })
    }

    /// Each node must be exactly one task manager's name.
    pub fn check(&self, platform: &Platform) -> Result<(), InputError> {
        for name in platform.machines.iter().map(|node| &node.name) {
            let known = || self.offers.keys().map(String::as_str);
            let setting = format!("-Dexternal-resources={name} -Dexternal-resource.{name}.amount=100");
            let (problem, cure) = match (self.offers.get(name).map_or(0, Vec::len), nearest(name, known())) {
                (1, _) => continue,
                (0, Some(near)) => ("no task manager is", format!("did you mean `{near}`?")),
                (0, None) if self.offers.is_empty() => ("no task manager is", format!("start one with {setting}")),
                (0, None) => (
                    "no task manager is",
                    format!("use the names {}, or start one with {setting}", Vec::from_iter(known()).join(", ")),
                ),
                _ => ("several task managers are", "give each an external resource of its own".into()),
            };
            return Err(InputError::new(format!("{problem} called `{name}` at {}", self.rest.address), cure));
        }
        Ok(())
    }

    /// Leaves neither a running job nor its jar behind. `goes_on` is asked all along, with the share of the items done.
    pub fn run(&self, job: &Job, goes_on: &mut dyn FnMut(f64) -> bool) -> Result<Measured, Error> {
        let jar = jar::build(job);
        if !goes_on(0.0) {
            return Err(Error::Interrupted);
        }
        let stored = self.rest.upload(&jar?)?;
        let jar = format!("/jars/{}", text(&stored["filename"]).rsplit(['/', '\\']).next().unwrap_or_default());
        // With an id of our own, the job can be cancelled even if the answer to its submission is lost.
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let id = format!("{:032x}", now << 32 | u128::from(std::process::id()));
        let request = json!({ "entryClass": "StreamJob", "jobId": id, "flinkConfiguration": { "restart-strategy.type": "none" } });
        let ended = self.rest.post(&format!("{jar}/run"), &request).and_then(|_| self.follow(&id, job, goes_on));
        let cancelled = if ended.is_err() { self.cancel(&id) } else { Ok(()) };
        // A jar that stays does no harm.
        _ = self.rest.delete(&jar);
        match (ended, cancelled) {
            (Err(Error::Interrupted), Err(error)) => Err(error),
            (ended, _) => self.observe(id, job, &ended?),
        }
    }

    fn cancel(&self, id: &str) -> Result<(), Error> {
        let stuck = |_| failed(format!("job {id} could not be cancelled"), format!("run `flink cancel {id}`"));
        self.rest.patch(&format!("/jobs/{id}?mode=cancel")).map(drop).map_err(stuck)
    }

    /// The job's description once it has finished.
    fn follow(&self, id: &str, job: &Job, goes_on: &mut dyn FnMut(f64) -> bool) -> Result<Value, Error> {
        let started = Instant::now();
        let expected = job.items as f64 * job.scale * job.pipeline.loads().into_values().fold(0.0, f64::max);
        loop {
            let details = self.rest.get(&format!("/jobs/{id}"))?;
            let is_waiting = |vertex: &Value| ["CREATED", "SCHEDULED"].contains(&text(&vertex["status"]));
            match text(&details["state"]) {
                "FINISHED" => return Ok(details),
                "FAILED" | "CANCELED" | "SUSPENDED" => {
                    let history = self.rest.get(&format!("/jobs/{id}/exceptions"))?;
                    let cause = rest::root_cause(text(&history["exceptionHistory"]["entries"][0]["stacktrace"]));
                    let problem = format!("job {id} ended as {} {cause}", text(&details["state"]));
                    return Err(failed(problem.trim(), format!("see {}/#/job/{id}", self.rest.address)));
                }
                _ if !goes_on((started.elapsed().as_secs_f64() / expected).min(0.99)) => {
                    return Err(Error::Interrupted);
                }
                _ if started.elapsed() > TIME_TO_START && listed(&details, "vertices").any(is_waiting) => {
                    let cure = "each node needs a free 0.1 CPU, 128 MB of heap and some network memory";
                    return Err(failed(format!("job {id} got no slots, and was cancelled"), cure));
                }
                _ => std::thread::sleep(PAUSE),
            }
        }
    }

    fn observe(&self, id: String, job: &Job, details: &Value) -> Result<Measured, Error> {
        let accumulators = self.rest.get(&format!("/jobs/{id}/accumulators"))?;
        let counted = |name: &str| {
            let named = listed(&accumulators, "user-task-accumulators").find(|entry| entry["name"] == name);
            named.and_then(|entry| text(&entry["value"]).parse::<u64>().ok()).unwrap_or(0)
        };
        let mut operators = Vec::new();
        for (number, operator) in job.pipeline.operators.iter().enumerate() {
            let is_own = |vertex: &&Value| text(&vertex["name"]).starts_with(&format!("operator {number} "));
            let missing = || failed(format!("job {id} has no operator {number}"), "use Flink 2");
            let vertex = listed(details, "vertices").find(is_own).ok_or_else(missing)?;
            let place = self.rest.get(&format!("/jobs/{id}/vertices/{}", text(&vertex["id"])))?;
            let (node, task_manager) =
                (job.platform.machines[operator.node].name.clone(), text(&place["subtasks"][0]["taskmanager-id"]));
            let inputs = job.pipeline.channels.iter().filter(|channel| channel.to == number).count().max(1);
            operators.push(Observed {
                id: job.workflow.tasks[operator.task].id.clone(),
                is_on_its_node: self.offers.get(&node).is_some_and(|managers| *managers == [task_manager]),
                node,
                task_manager: task_manager.to_owned(),
                items: counted(&format!("items {number}")),
                records: vertex["metrics"]["read-records"].as_u64().unwrap_or(0),
                expected_records: inputs as u64 * job.items,
                bytes: vertex["metrics"]["read-bytes"].as_u64().unwrap_or(0),
            });
        }
        Ok(Measured {
            seconds: counted("last").saturating_sub(counted("first")).max(1) as f64 / 1e3,
            job: id,
            operators,
        })
    }
}
