//! One try of one command, in a folder of its own, by a process of its own.
//!
//! That process outlives the controller, and tells it everything through files. It claims the folder before it starts,
//! so a job that is submitted twice runs once. Only its report is trusted, which appears whole or not at all.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::expression::{Value, Values};
use super::{Failure, INTERRUPTED, Process};
use crate::choice::choice;
use crate::files::{FormatVersion, OutputError};

const LOOK_FOR_CANCELLATION: Duration = Duration::from_millis(100);

choice! {
    FaultKind {
        /// The program could not be started
        Start = "start",
        /// It ended with a status other than 0, or by a signal
        Exit = "exit",
        Timeout = "timeout",
        /// An input is missing, or breaks what the task requires
        Input = "input",
        /// An output file or a value is missing
        Output = "output",
        /// A value breaks what the task ensures
        Condition = "condition",
        /// No node can meet the request, or it ran out of memory
        Resources = "resources",
        /// Its node or its process vanished
        Lost = "lost",
        /// We ended it. No rule ever sees this.
        Cancelled = "cancelled",
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fault {
    pub kind: FaultKind,
    pub status: Option<i32>,
    pub message: String,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Job {
    pub format_version: FormatVersion,
    pub command: Vec<String>,
    pub environment: BTreeMap<String, String>,
    /// Where each input lies, and its name in the working folder.
    pub inputs: Vec<(PathBuf, String)>,
    /// Otherwise the inputs are only linked.
    pub copies_inputs: bool,
    pub outputs: Vec<String>,
    /// The names of the values that it must print.
    pub values: Vec<String>,
    pub timeout: Option<f64>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<Fault>,
    pub seconds: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
    pub values: Values,
    /// The size of each input and output that is there.
    pub bytes: BTreeMap<String, u64>,
    /// Of the outputs' contents.
    pub digest: String,
}

impl Fault {
    pub fn new(kind: FaultKind, message: impl Into<String>) -> Self {
        Self { kind, status: None, message: message.into() }
    }
}

impl From<Fault> for Report {
    fn from(fault: Fault) -> Self {
        Self { fault: Some(fault), ..Self::default() }
    }
}

/// An attempt's folder.
#[derive(Clone, Debug)]
pub struct Attempt(pub PathBuf);

impl Attempt {
    pub fn work(&self) -> PathBuf {
        self.0.join("work")
    }

    pub fn prepare(&self, job: &Job) -> Result<(), OutputError> {
        let write = || std::fs::write(self.0.join("job.json"), serde_json::to_vec(job)?);
        std::fs::create_dir_all(self.work()).and_then(|()| write()).map_err(|cause| OutputError { path: self.0.clone(), cause })
    }

    pub fn report(&self) -> Option<Report> {
        serde_json::from_slice(&std::fs::read(self.0.join("report.json")).ok()?).ok()
    }

    /// Only one claim ever succeeds. The file that it returns is locked for as long as its holder lives.
    pub fn claim(&self, holder: &str) -> io::Result<File> {
        let mut own = tempfile::Builder::new().make_in(&self.0, |path| File::create_new(path))?;
        own.write_all(holder.as_bytes())?;
        // Where there are no locks, a cluster's queue tells who lives.
        let _ = own.as_file().try_lock();
        Ok(own.persist_noclobber(self.0.join("claim"))?)
    }

    /// What the claim says, such as a job's id.
    pub fn holder(&self) -> Option<String> {
        std::fs::read_to_string(self.0.join("claim")).ok()
    }

    pub fn is_held(&self) -> bool {
        File::open(self.0.join("claim")).is_ok_and(|claim| claim.try_lock_shared().is_err())
    }

    /// Keeps it from starting, or else asks it to end its command.
    pub fn cancel(&self) {
        let _ = (self.claim(""), File::create(self.0.join("cancel")));
    }

    /// Runs the job, unless it is claimed already, and leaves a report.
    pub fn perform(&self, holder: &str, node: Option<String>) -> io::Result<()> {
        let _claim = match self.claim(holder) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => return Ok(()),
            claim => claim?,
        };
        let job: Job = serde_json::from_slice(&std::fs::read(self.0.join("job.json"))?)?;
        let mut report = Report { node, ..Report::default() };
        report.fault = self.run(&job, &mut report).err();
        let partial = self.0.join(".report");
        std::fs::write(&partial, serde_json::to_vec(&report)?)?;
        std::fs::rename(partial, self.0.join("report.json"))
    }

    fn run(&self, job: &Job, report: &mut Report) -> Result<(), Fault> {
        for (source, name) in &job.inputs {
            let bytes = fetch(source, &self.work().join(name), job.copies_inputs);
            let bytes = bytes.map_err(|cause| Fault::new(FaultKind::Input, format!("cannot check out {name}: {cause}")))?;
            report.bytes.insert(name.clone(), bytes);
        }
        for folder in job.outputs.iter().filter_map(|name| Path::new(name).parent()) {
            // If this fails, the command says so in its own words.
            let _ = std::fs::create_dir_all(self.work().join(folder));
        }
        let (program, arguments) = job.command.split_first().ok_or(Fault::new(FaultKind::Start, "there is no command"))?;
        let process = Process {
            program: program.into(),
            arguments: arguments.iter().map(Into::into).collect(),
            environment: job.environment.iter().map(|(name, value)| (name.into(), value.into())).collect(),
            directory: self.work(),
            timeout: job.timeout.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()),
            logs: Some([self.0.join("stdout"), self.0.join("stderr")]),
            ..Process::default()
        };
        let (started, mut looked) = (Instant::now(), Instant::now());
        let finished = process.run(|| {
            let is_due = looked.elapsed() > LOOK_FOR_CANCELLATION;
            looked = if is_due { Instant::now() } else { looked };
            let is_cancelled = INTERRUPTED.load(Relaxed) || is_due && self.0.join("cancel").exists();
            if is_cancelled { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let finished = finished.map_err(|cause| Fault::new(FaultKind::Start, format!("cannot start {program}: {cause}")))?;
        report.seconds = started.elapsed().as_secs_f64();
        report.values = printed(&String::from_utf8_lossy(&finished.output), &job.values);
        let mut hasher = Sha256::new();
        let sizes = job.outputs.iter().filter_map(|name| Some((name.clone(), digest(&self.work().join(name), &mut hasher).ok()?)));
        report.bytes.extend(sizes);
        report.digest = hasher.finalize()[..8].iter().map(|byte| format!("{byte:02x}")).collect();

        let errors = String::from_utf8_lossy(&finished.errors);
        let said = errors.trim().lines().rev().take(3).fold(String::new(), |later, line| format!(": {line}{later}"));
        let files = job.outputs.iter().filter(|name| !report.bytes.contains_key(*name)).map(|name| format!("write {name}"));
        let values = job.values.iter().filter(|name| !report.values.contains_key(*name)).map(|name| format!("print {name}"));
        match finished.status {
            Ok(status) if status.success() => {
                files.chain(values).next().map_or(Ok(()), |what| Err(Fault::new(FaultKind::Output, format!("it did not {what}{said}"))))
            }
            Ok(status) => Err(Fault { status: status.code(), ..Fault::new(FaultKind::Exit, format!("{status}{said}")) }),
            Err(Failure::TimedOut) => Err(Fault::new(FaultKind::Timeout, format!("still running after {} s{said}", job.timeout.unwrap_or(0.0)))),
            Err(Failure::Cancelled) => Err(Fault::new(FaultKind::Cancelled, "it was cancelled")),
            Err(failure) => Err(Fault::new(FaultKind::Lost, format!("cannot watch it: {failure:?}"))),
        }
    }
}

/// The last of each name among lines such as `loss = 0.5`, `loss: 0.5` or `{"loss": 0.5}`. Where one value is wanted
/// and none is named, a last line that is just a number counts.
fn printed(output: &str, names: &[String]) -> Values {
    let mut values = Values::new();
    let object = |text: &str| serde_json::from_str::<serde_json::Map<_, _>>(text).into_iter().flatten();
    for text in output.lines().chain([output]) {
        values.extend(object(text).filter_map(|(name, value)| Some((name, Value::deserialize(value).ok()?))));
        let named = text.split_once(['=', ':']).filter(|_| !text.contains('\n'));
        values.extend(named.map(|(name, value)| (name.trim().to_owned(), Value::read(value.trim()))));
    }
    values.retain(|name, _| names.contains(name));
    let last = output.trim().lines().last().map(|line| Value::read(line.trim())).filter(|value| value.number().is_some());
    if let ([only], Some(last)) = (names, last) {
        values.entry(only.clone()).or_insert(last);
    }
    values
}

/// Copies or links a file or a folder, and gives its size.
fn fetch(source: &Path, target: &Path, copies: bool) -> io::Result<u64> {
    target.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    if source.is_dir() {
        std::fs::create_dir_all(target)?;
        let entries = std::fs::read_dir(source)?;
        return entries.map(|entry| entry.and_then(|entry| fetch(&entry.path(), &target.join(entry.file_name()), copies))).sum();
    }
    #[cfg(unix)]
    if !copies {
        return std::os::unix::fs::symlink(source, target).and_then(|()| Ok(source.metadata()?.len()));
    }
    std::fs::copy(source, target)
}

/// Hashes a file or a folder, and gives its size.
fn digest(path: &Path, hasher: &mut Sha256) -> io::Result<u64> {
    if path.is_dir() {
        let mut entries = std::fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
        entries.sort();
        return entries.iter().map(|entry| digest(entry, hasher)).sum();
    }
    crate::files::hash_file(path, hasher)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_read_as_programs_print_them() {
        let loss = |output| printed(output, &["loss".to_owned()]).get("loss").map(ToString::to_string);
        for output in ["step 1\nloss = 9\nloss=0.5\r\n", "loss: 5e-1", "{\"loss\": 0.5}\ndone", "{\n \"loss\": 0.5,\n \"b\": []\n}", "3\n0.5\n"] {
            assert_eq!(loss(output).as_deref(), Some("0.5"), "{output}");
        }
        assert_eq!([loss("loss = nan"), loss("total loss = 3"), loss("")], [Some("nan".into()), None, None]);
    }
}
