//! The job's jar, compiled against the user's own Flink.

use std::path::{Path, PathBuf};
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Error, Job, failed};
use crate::files::{InputError, limits, printable};

fn description(job: &Job) -> Result<String, InputError> {
    let (operators, channels) = (&job.pipeline.operators, &job.pipeline.channels);
    limits::check(operators.len(), limits::FLINK_OPERATORS, "operators on Flink", "use --simulate")?;
    let mut text = format!("{} {}\n", job.items, job.work);
    for (number, operator) in operators.iter().enumerate() {
        let [name, node] = [&job.workflow.tasks[operator.task].id, &job.platform.machines[operator.node].name]
            .map(|name| BASE64_STANDARD.encode(name));
        text += &format!("{name} {node} {} {}", (operator.time * job.scale * 1e9).round() as i64, operator.parts);
        for channel in channels.iter().filter(|channel| channel.from == number) {
            let bytes = (channel.bytes * job.scale).round() as usize;
            limits::check(bytes, limits::FLINK_RECORD_BYTES, "bytes in a record on Flink", "lower --scale")?;
            text += &format!(" {} {bytes}", channel.to);
        }
        text.push('\n');
    }
    Ok(text)
}

fn library() -> Result<PathBuf, InputError> {
    let cure = "set FLINK_HOME to the folder that holds Flink's lib/, in the cluster's version";
    let home = std::env::var_os("FLINK_HOME").ok_or_else(|| InputError::new("FLINK_HOME is not set", cure))?;
    let folder = Path::new(&home).join("lib");
    let absent =
        |error| InputError::new(format!("Flink's jars cannot be found: {error}"), cure).in_file(folder.display());
    folder.canonicalize().map_err(absent)
}

pub fn build(job: &Job) -> Result<Vec<u8>, Error> {
    let (description, library) = (description(job)?, library()?);
    let unwritable = |error| failed(format!("the job cannot be built: {error}"), "set TMPDIR to a folder with room");
    let folder = tempfile::tempdir().map_err(unwritable)?;
    std::fs::write(folder.path().join("pipeline.txt"), description).map_err(unwritable)?;
    std::fs::write(folder.path().join("StreamJob.java"), include_str!("StreamJob.java")).map_err(unwritable)?;
    let run = |command: &mut Command| {
        let program = command.get_program().display().to_string();
        let cure = "install a JDK of version 11 or later, and point FLINK_HOME at Flink 2";
        let output = command.current_dir(folder.path()).output();
        let output = output.map_err(|error| failed(format!("`{program}` cannot be started: {error}"), cure))?;
        let complaint = printable(String::from_utf8_lossy(&output.stderr).lines().next().unwrap_or_default());
        output.status.success().then_some(()).ok_or_else(|| failed(format!("`{program}` failed: {complaint}"), cure))
    };
    let options = ["StreamJob.java", "--release", "11", "-proc:none", "-d", "classes", "-cp"];
    run(Command::new("javac").args(options).arg(library.join("*")))?;
    run(Command::new("jar").args(["cf", "job.jar", "pipeline.txt", "-C", "classes", "."]))?;
    std::fs::read(folder.path().join("job.jar")).map_err(unwritable)
}
