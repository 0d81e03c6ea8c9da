//! Slurm's commands, and what its nodes can offer.

use std::ffi::OsString;
use std::io::{ErrorKind, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use super::Resources;
use crate::files::InputError;

/// After each of these, a controller that was too busy to answer is asked again.
const PAUSES: [Duration; 3] = [Duration::from_secs(1), Duration::from_secs(4), Duration::from_secs(15)];

/// The standard output of one of Slurm's commands, or else its complaint.
pub fn ask(program: &str, arguments: &[OsString], input: &str) -> Result<String, String> {
    let mut command = Command::new(program);
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    // Inside a job these describe that job, and would shape ours. The others would change what we have to read.
    for name in std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
        if ["SLURM_", "SQUEUE_", "SINFO_"].iter().any(|prefix| name.starts_with(prefix))
            && !name.starts_with("SLURM_CONF")
        {
            command.env_remove(name);
        }
    }
    // Ctrl-C is for us to answer. It must not look like a refusal.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut once = || {
        let mut child = command.spawn()?;
        // A command that fails early does not read its input.
        let _ = child.stdin.take().map(|mut pipe| pipe.write_all(input.as_bytes()));
        child.wait_with_output()
    };
    let mut pauses = PAUSES.into_iter();
    loop {
        let output = once().map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => format!("{program} is not on the PATH"),
            _ => format!("cannot run {program}: {cause}"),
        })?;
        let complaint = String::from_utf8_lossy(&output.stderr).trim().to_owned();
        match pauses.next() {
            _ if output.status.success() => return Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
            Some(pause) if complaint.contains("Socket timed out") => std::thread::sleep(pause),
            _ => return Err(complaint),
        }
    }
}

/// A node in one of its partitions.
struct Node {
    name: String,
    partition: String,
    is_default: bool,
    cpus: u64,
    mebibytes: u64,
}

pub struct Nodes(Vec<Node>);

fn is_among(partition: &str, names: &str) -> bool {
    names.split(',').any(|name| name.trim() == partition)
}

pub fn mebibytes(resources: &Resources) -> Option<u64> {
    // To Slurm, 0 means all of a node's memory.
    resources.memory.map(|bytes| (bytes.0 / 1_048_576.0).ceil().max(1.0) as u64)
}

impl Nodes {
    pub fn find() -> Result<Self, InputError> {
        let arguments = ["--noheader", "--Node", "--all", "--format=%N|%P|%c|%m"].map(Into::into);
        let listing = ask("sbatch", &["--version".into()], "").and_then(|_| ask("sinfo", &arguments, ""));
        let cure = "run this where Slurm's commands work, such as a login node, or use --backend local";
        listing
            .map(|listing| Self::parse(&listing))
            .map_err(|fault| InputError::new(format!("cannot use Slurm: {fault}"), cure))
    }

    fn parse(listing: &str) -> Self {
        let chosen = std::env::var("SBATCH_PARTITION").ok();
        let node = |line: &str| {
            let [name, partition, cpus, memory] = line.trim().split('|').collect::<Vec<_>>()[..] else { return None };
            let [cpus, mebibytes] =
                [cpus, memory].map(|number| number.trim_end_matches('+').parse().unwrap_or(u64::MAX));
            let (is_default, partition) = (partition.ends_with('*'), partition.trim_end_matches('*').to_owned());
            let is_default = chosen.as_deref().map_or(is_default, |names| is_among(&partition, names));
            Some(Node { name: name.to_owned(), partition, is_default, cpus, mebibytes })
        };
        Self(listing.lines().filter_map(node).collect())
    }

    /// The nodes that could run it, each with its partition.
    pub fn fitting<'a>(&'a self, wanted: &'a Resources) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.able(wanted).map(|node| (node.name.as_str(), node.partition.as_str()))
    }

    pub fn slots(&self, wanted: &Resources) -> usize {
        self.able(wanted).map(|node| (node.cpus.min(100_000) / wanted.cpus.map_or(1, |cpus| cpus.0)) as usize).sum()
    }

    pub fn partitions(&self) -> [String; 2] {
        let usual = self.0.iter().max_by_key(|node| node.is_default);
        let largest = self.0.iter().max_by_key(|node| (node.cpus, node.mebibytes, !node.is_default));
        [usual, largest].map(|node| node.map_or(String::new(), |node| node.partition.clone()))
    }

    fn able<'a>(&'a self, wanted: &'a Resources) -> impl Iterator<Item = &'a Node> {
        let fits = |node: &&Node| {
            let is_offered = wanted
                .partition
                .as_ref()
                .map_or(node.is_default || wanted.node.is_some(), |names| is_among(&node.partition, names));
            is_offered
                && wanted.node.as_ref().is_none_or(|name| *name == node.name)
                && wanted.cpus.is_none_or(|cpus| cpus.0 <= node.cpus)
                && mebibytes(wanted).is_none_or(|memory| memory <= node.mebibytes)
        };
        self.0.iter().filter(fits)
    }

    /// Slurm would keep such a job waiting for ever.
    pub fn check(&self, wanted: &Resources) -> Result<(), InputError> {
        if self.fitting(wanted).next().is_some() {
            return Ok(());
        }
        let mut largest = std::collections::BTreeMap::<&str, &Node>::new();
        for node in &self.0 {
            largest
                .entry(&node.partition)
                .and_modify(|known| *known = std::cmp::max_by_key(*known, node, |node| node.cpus))
                .or_insert(node);
        }
        let offer = |node: &&Node| {
            let default = if node.is_default { " (the default)" } else { "" };
            format!("{}{default} has {} with {} cpus and {} MiB", node.partition, node.name, node.cpus, node.mebibytes)
        };
        let offers: Vec<String> = largest.values().take(10).map(offer).collect();
        Err(InputError::new(
            format!("no node can meet the request {wanted}"),
            format!("of the partitions, {}", offers.join(", ")),
        ))
    }
}
