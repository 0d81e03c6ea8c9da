//! A Snakemake working directory: a record for each output in `.snakemake/metadata`, and the files themselves.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;
use sha2::Sha256;

use super::draft::Draft;
use super::safety::Survey;
use super::snakefile::Snakefile;
use super::{Pipeline, disk};
use crate::dataflow::{FINAL_OUTPUT, Net};
use crate::files::{InputError, Source, Warnings, checksum};
use crate::units::{LARGEST, counted};

/// Times pass through floating point on their way into a record.
const ROUNDING: f64 = 1e-3;
/// An archive or a copy may cut a file's time to whole or even seconds.
const TRUNCATION: f64 = 2.0;
const FORGET: &str = "if a record is left from an older Snakefile, drop it: snakemake --cleanup-metadata FILE";

#[derive(Deserialize)]
#[serde(expecting = "a record of Snakemake's")]
struct Record {
    rule: Option<String>,
    input: Option<Vec<String>>,
    shellcmd: Option<String>,
    job_hash: Option<serde_json::Number>,
    starttime: Option<f64>,
    /// The output's time when its job had ended.
    endtime: Option<f64>,
    incomplete: Option<bool>,
    input_checksums: Option<BTreeMap<String, Option<String>>>,
}

struct Job {
    rule: String,
    inputs: Vec<String>,
    checksums: BTreeMap<String, Option<String>>,
    /// Each with its recorded time.
    outputs: Vec<(String, f64)>,
    /// Both are NaN where they were not recorded.
    start: f64,
    end: f64,
    is_incomplete: bool,
}

pub fn read(folder: &Path, warnings: &mut Warnings) -> Result<Pipeline, InputError> {
    let jobs = jobs(&folder.join(".snakemake"), warnings)?;
    let mut of_rule = FxHashMap::<&str, usize>::default();
    jobs.iter().for_each(|job| *of_rule.entry(&job.rule).or_default() += 1);
    let (mut draft, mut reads, mut made_at) = (Draft::default(), Vec::new(), FxHashMap::default());
    for job in &jobs {
        let files = job.inputs.iter().filter(|input| !is_stream(input));
        let inputs: Vec<_> =
            files.map(|input| (draft.file(input), job.checksums.get(input).and_then(Option::as_deref))).collect();
        let outputs: Vec<_> = job.outputs.iter().map(|(output, _)| draft.file(output)).collect();
        made_at.extend(outputs.iter().zip(&job.outputs).map(|(&place, &(_, time))| (place, time)));
        let id = if of_rule[&*job.rule] == 1 { job.rule.clone() } else { format!("{}:{}", job.rule, job.outputs[0].0) };
        let seconds = (job.end - job.start).clamp(0.0, LARGEST);
        draft.step(id, &job.rule, seconds, inputs.iter().map(|&(place, _)| place).collect(), outputs);
        reads.push(inputs);
    }
    draft.assumptions.push(
        "took the rules, their parameters and their software to be as in the run, and to give the same files again"
            .into(),
    );
    let mut pipeline = draft.finish(FORGET)?;
    let mut survey = Survey::new(folder, &mut pipeline.net);
    let snakefile = Snakefile::read(folder);
    let mut digests = FxHashMap::default();
    for (step, (job, inputs)) in jobs.iter().zip(reads).enumerate() {
        check_outputs(&pipeline.net, step, job, &made_at, &mut survey);
        if snakefile.updates_in_place(&job.rule) {
            survey.mark_stale(step, format!("the rule `{}` updates its output in place", job.rule));
        }
        for (place, recorded) in inputs {
            // Older versions do not name the algorithm.
            let recorded = recorded.map(|sum| sum.trim_start_matches("sha256:")).filter(|sum| !sum.contains(':'));
            let footprint = survey.footprints[place].as_ref();
            let has_changed = match (recorded, footprint.and(survey.location(place))) {
                (Some(recorded), Some(path)) => {
                    digests.entry(place).or_insert_with(|| checksum::<Sha256>(path)).as_deref() != Some(recorded)
                }
                _ => {
                    // The jobs of a group share one start, so an input made within it is younger than that.
                    let read_by = if made_at.contains_key(&place) { job.end } else { job.start.min(job.end) };
                    let time = footprint.map(|footprint| footprint.modified).or(made_at.get(&place).copied());
                    time.is_some_and(|time| time > read_by + ROUNDING)
                }
            };
            if has_changed {
                survey.mark_changed(step, &pipeline.net.places[place].id);
            }
        }
    }
    survey.pin(&mut pipeline, |_, _| false);
    for place in pipeline.net.places.iter_mut().filter(|place| !place.is_absent && snakefile.asks_for(&place.id)) {
        place.pin.get_or_insert_with(|| FINAL_OUTPUT.into());
    }
    Ok(pipeline)
}

/// A record has these words in place of the path of a `pipe()` or a `service()`.
fn is_stream(input: &str) -> bool {
    matches!(input, "<pipe>" | "<service>")
}

fn check_outputs(net: &Net, step: usize, job: &Job, made_at: &FxHashMap<usize, f64>, survey: &mut Survey) {
    let id = &net.transitions[step].id;
    if job.is_incomplete || job.end.is_nan() {
        survey.mark_stale(step, format!("the job `{id}` did not finish"));
    }
    if job.inputs.iter().any(|input| is_stream(input)) {
        survey.mark_stale(step, format!("the job `{id}` read a pipe or a service, whose source is not recorded"));
    }
    for &place in &net.transitions[step].outputs {
        let Some(footprint) = survey.footprints[place].as_ref().filter(|footprint| !footprint.is_link) else {
            continue;
        };
        let (later, name) = (footprint.modified - made_at[&place], &net.places[place].id);
        if footprint.is_read_only {
            survey.block(step, format!("`{name}` is write-protected"));
        } else if !(-TRUNCATION..=ROUNDING).contains(&later) {
            survey.mark_edited(step, name);
        }
    }
}

/// The jobs by their start.
fn jobs(state: &Path, warnings: &mut Warnings) -> Result<Vec<Job>, InputError> {
    let mut incomplete: FxHashSet<String> = records(&state.join("incomplete"), warnings)?.into_keys().collect();
    let (mut jobs, mut numbers, mut unknown) = (Vec::new(), FxHashMap::default(), 0);
    for (output, path) in records(&state.join("metadata"), warnings)? {
        let record: Record = Source::read(&path)?.parse().map_err(|error: InputError| {
            error.with_cure(format!("drop this damaged record: snakemake --cleanup-metadata {output}"))
        })?;
        let is_incomplete = incomplete.remove(&output) || record.incomplete == Some(true);
        let (Some(rule), Some(inputs)) = (record.rule, record.input) else {
            unknown += 1;
            continue;
        };
        let [start, end] = [record.starttime, record.endtime].map(|time| time.unwrap_or(f64::NAN));
        // A hash tells jobs apart only within one run. Each output has a start of its own, a moment from the others'.
        let hash = record.job_hash.map_or_else(|| format!("{start:.0}"), |hash| hash.to_string());
        let number = *numbers.entry((rule.clone(), inputs.clone(), record.shellcmd, hash)).or_insert(jobs.len());
        if number == jobs.len() {
            let checksums = record.input_checksums.unwrap_or_default();
            jobs.push(Job { rule, inputs, checksums, outputs: Vec::new(), start, end, is_incomplete });
        }
        let job = &mut jobs[number];
        (job.start, job.end, job.is_incomplete) =
            (job.start.min(start), job.end.max(end), job.is_incomplete || is_incomplete);
        job.outputs.push((output, end));
    }
    if unknown + incomplete.len() > 0 {
        warnings.add(format!("left out {} whose job never finished", counted(unknown + incomplete.len(), "output")));
    }
    if state.join("locks").read_dir().is_ok_and(|mut locks| locks.next().is_some()) {
        warnings.add("Snakemake has locked this directory; if it is still running, delete nothing until it ends");
    }
    if state.join("metadata.db").exists() {
        let cure = "run Snakemake with its default, file-based persistence backend";
        return Err(InputError::new("Snakemake keeps its records in a database here, which cannot be read", cure));
    }
    if jobs.is_empty() {
        return Err(InputError::new(
            ".snakemake/metadata records no finished job",
            "run Snakemake first, without --drop-metadata",
        ));
    }
    jobs.sort_by(|a, b| a.start.total_cmp(&b.start));
    Ok(jobs)
}

/// Each record's file, by the output that it is about. Its name is the output's in base64, cut into folders
/// that start with `@` where it is too long.
fn records(folder: &Path, warnings: &mut Warnings) -> Result<BTreeMap<String, PathBuf>, InputError> {
    let (mut records, mut strays) = (BTreeMap::new(), 0);
    let Ok(root) = folder.canonicalize() else { return Ok(records) };
    let is_complete = disk::walk(&root, &[], |path, metadata| {
        let parts = path.strip_prefix(&root).unwrap_or(path).iter().map(|part| part.to_string_lossy().replace('@', ""));
        match URL_SAFE.decode(parts.collect::<String>()).ok().and_then(|name| String::from_utf8(name).ok()) {
            _ if !metadata.is_file() => {}
            Some(output) => _ = records.insert(output, path.to_owned()),
            None => strays += 1,
        }
    });
    if strays > 0 {
        warnings.add(format!("{}: skipped {} that Snakemake did not write", folder.display(), counted(strays, "file")));
    }
    let unreadable = || InputError::new("cannot read all of it", "check its permissions").in_file(folder.display());
    is_complete.then_some(records).ok_or_else(unreadable)
}
