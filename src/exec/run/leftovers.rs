//! What an execution has left in its folder, told apart from what others have put there.

use std::collections::{BTreeMap, HashMap};
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::journal::{Event, Line};
use super::store::Store;
use super::{ATTEMPTS, JOURNAL, orders};
use crate::exec::backend::Attempts;
use crate::files::{Lines, OutputError, beginning};

/// How long to wait for a cancelled attempt to end its command. An attempt on a node that hangs never does.
const CANCEL_TIMEOUT: Duration = Duration::from_secs(10);

/// The folder that holds an execution's attempts.
pub fn attempts_folder(execution: &Path) -> PathBuf {
    execution.join(ATTEMPTS)
}

/// The folder that holds an execution's committed outputs.
pub fn store_folder(execution: &Path) -> PathBuf {
    execution.join("store")
}

/// Whether this is a folder of attempts that we made.
pub fn is_marked(attempts: &Path) -> bool {
    Attempts::new(attempts).is_ours()
}

/// Whether a file is an execution's journal.
pub fn is_journal(path: &Path) -> bool {
    beginning(path).contains("\"event\":\"began\",\"format_version\":")
}

fn replay(execution: &Path, mut each: impl FnMut(Event)) {
    if is_journal(&execution.join(JOURNAL)) {
        // What cannot be read is not shown to be ours, and stays.
        let _ = Lines::read(&execution.join(JOURNAL), |_, line: Line| each(line.event));
    }
}

/// Whether any task has succeeded.
pub fn has_result(execution: &Path) -> bool {
    let mut has_succeeded = false;
    replay(execution, |event| has_succeeded |= matches!(event, Event::Ended { report, .. } if report.fault.is_none()));
    has_succeeded
}

/// Ends the attempts that are under way in these folders, and waits until their commands are gone.
pub fn end_attempts(folders: impl Iterator<Item = PathBuf>) {
    let mut unfinished = Vec::new();
    for attempts in folders.map(|folder| Attempts::new(&folder)).filter(Attempts::is_ours) {
        let all = attempts.numbers().into_iter().map(|number| attempts.get(number));
        unfinished.extend(all.filter(|attempt| attempt.is_ours() && attempt.ended_at().is_none()));
    }
    unfinished.iter().for_each(|attempt| attempt.cancel());
    let started = Instant::now();
    for attempt in unfinished {
        while attempt.is_held() && started.elapsed() < CANCEL_TIMEOUT {
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

/// Keeps a later execution from using these attempts' numbers, so that a job which starts late finds no folder.
pub fn keep_numbers(execution: &Path) -> Result<(), OutputError> {
    let attempts = Attempts::new(&attempts_folder(execution));
    if attempts.is_ours() { attempts.create() } else { Ok(()) }
}

/// The files that are kept for the next execution in this folder.
pub fn lasting_entries(execution: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let attempts = attempts_folder(execution);
    is_marked(&attempts).then(|| attempts.join(Attempts::MARK)).into_iter().chain(Store::digests_file(execution))
}

/// The paths that the execution wrote: its stored outputs, its attempts, and last the journal, which proves that the
/// others are ours.
pub fn own_entries(execution: &Path) -> Vec<PathBuf> {
    let (journal, folder) = (execution.join(JOURNAL), attempts_folder(execution));
    let (attempts, mut own) = (Attempts::new(&folder), Vec::new());
    let last_written = journal.metadata().and_then(|file| file.modified()).ok().filter(|_| is_journal(&journal));

    let last_changed = last_written.and_then(|_| last_change(&journal));

    let (mut unsettled, mut sizes) = (HashMap::new(), BTreeMap::<(usize, String), Option<u64>>::new());
    replay(execution, |event| match event {
        Event::Started { number, instance, .. } => drop(unsettled.insert(number, instance)),
        Event::Ended { number, report } if report.fault.is_none() => {
            let instance = unsettled.remove(&number).unwrap_or_default();
            sizes.extend(report.outputs.into_iter().map(|(name, size)| ((instance, name), Some(size))));
        }
        _ => {}
    });
    // A rule may have forced these to succeed, or a kill may have come between their commit and its line.
    for (number, instance) in unsettled {
        for name in attempts.get(number).job().into_iter().flat_map(|job| job.outputs) {
            sizes.entry((instance, name)).or_default();
        }
    }
    for ((instance, name), size) in sizes {
        let path = store_folder(execution).join(instance.to_string()).join(name);
        // Copying a folder changes its times, but not its sizes.
        match path.symlink_metadata() {
            Ok(_) if last_changed.is_none() && size == Some(size_of(&path)) => own.push(path),
            Ok(_) => own.extend(unchanged_since(&path, last_written, last_changed).0),
            Err(_) => {}
        }
    }

    if attempts.is_ours() {
        for number in attempts.numbers() {
            let attempt = attempts.get(number);
            if attempt.is_ours() {
                // A compensation works there after the report.
                let end = attempt.ended_at().map(|end| end.max(last_written.unwrap_or(end)));
                let place = folder.join(number.to_string());
                let (parts, is_whole) = unchanged_since(&place, end, last_changed);
                // The report is renamed into place a moment after it is written, so it may seem to have come later.
                let report = place.join("report.json");
                let is_left_out = !is_whole && !parts.contains(&report) && attempt.report().is_some();
                own.extend(parts.into_iter().chain(is_left_out.then_some(report)));
            }
        }
        let is_slurm_log = |name: &str| name.starts_with("slurm-") && name.ends_with(".log");
        own.extend(
            entries(&folder).filter(|path| path.file_name().and_then(|name| name.to_str()).is_some_and(is_slurm_log)),
        );
        own.extend(orders::waiting(execution).into_iter().map(|(path, _)| path));
    }
    own.extend(last_written.map(|_| journal));
    own
}

/// The journal's status change time. Unlike a modification time, it shows up a file that was moved in later. It is
/// `None` in a copy of the folder, whose files all changed when the copy was made.
fn last_change(journal: &Path) -> Option<SystemTime> {
    let (metadata, mut began) = (journal.metadata().ok()?, None);
    Lines::read(journal, |_, line: Line| _ = began.get_or_insert(line.time)).ok()?;
    let began = SystemTime::UNIX_EPOCH.checked_add(Duration::try_from_secs_f64(began?).ok()?)?;
    let (changed, slack) = (changed_at(&metadata)?, Duration::from_secs(2));
    // A run that was set aside and put back had its files renamed one after another.
    let was_moved = changed > metadata.modified().ok()? + Duration::from_millis(1);
    (metadata.created().ok()? <= began + slack).then_some(if was_moved { changed + slack } else { changed })
}

#[cfg(unix)]
fn changed_at(metadata: &Metadata) -> Option<SystemTime> {
    use std::os::unix::fs::MetadataExt;
    let since = Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?);
    SystemTime::UNIX_EPOCH.checked_add(since)
}

#[cfg(not(unix))]
fn changed_at(_: &Metadata) -> Option<SystemTime> {
    None
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn size_of(path: &Path) -> u64 {
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_dir() => entries(path).map(|entry| size_of(&entry)).sum(),
        metadata => metadata.map_or(0, |metadata| metadata.len()),
    }
}

/// `path` without the files that were added or edited after `end`, in as few parts as can be, and whether it is whole.
fn unchanged_since(path: &Path, end: Option<SystemTime>, last_changed: Option<SystemTime>) -> (Vec<PathBuf>, bool) {
    let (Some(end), Ok(metadata)) = (end, path.symlink_metadata()) else { return (vec![path.to_owned()], true) };
    let (mut parts, mut is_whole) = (Vec::new(), true);
    if metadata.is_dir() {
        for (more, is_part_whole) in entries(path).map(|entry| unchanged_since(&entry, Some(end), last_changed)) {
            parts.extend(more);
            is_whole &= is_part_whole;
        }
    } else {
        let came_later = last_changed.is_some_and(|last| changed_at(&metadata) > Some(last.max(end)));
        is_whole = metadata.len() == 0 || !came_later && metadata.modified().is_ok_and(|time| time <= end);
    }
    (if is_whole { vec![path.to_owned()] } else { parts }, is_whole)
}
