//! The one rule of every writer: we replace or delete only what we can prove that we wrote, and never an input.
//!
//! The proof is a hidden file in each folder, with a line for each file that we wrote there and its SHA-256. A line is
//! added before its file takes its place, so a kill leaves no file of ours without proof.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::output::{Destination, folder_of};
use super::{InputError, Lines, OutputError, Staged, checksum, hexadecimal, resolved, version, write_file};

const RECORD: &str = ".darwinflow-files";
/// The record of darwinflow 0.1: a run's files by name alone, of which the last is always its page.
const LEGACY_RECORD: &str = ".files";
/// The name of a run's main result file.
pub const RESULT: &str = "result.json";

#[derive(Clone, Serialize, Deserialize)]
struct WrittenFile {
    format_version: version::Written,
    name: String,
    /// `None` for a name that comes from the record of darwinflow 0.1.
    sha256: Option<String>,
    of_run: bool,
}

/// Who wrote the file that a write to some path would replace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Owner {
    /// There is nothing to lose: the file is missing or empty, or it is a pipe or a device.
    Nobody,
    /// A command that writes single files, such as `generate`.
    Tool,
    /// The run that the folder holds.
    Run,
    Foreign,
}

/// The files that a command reads, by whatever path.
#[derive(Clone, Default)]
pub struct Inputs(BTreeSet<PathBuf>);

impl Inputs {
    /// Resolves `paths`, and ignores those that do not exist.
    pub fn new(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        Self(paths.into_iter().filter_map(|path| path.as_ref().canonicalize().ok()).collect())
    }

    /// The resolved paths.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.iter()
    }

    /// Whether `path` leads to one of the inputs.
    pub fn has(&self, path: &Path) -> bool {
        path.is_file() && self.0.contains(&resolved(path))
    }

    /// An input that is `path` or lies inside it, if there is one.
    pub fn within(&self, path: &Path) -> Option<&Path> {
        self.0.range(path.to_owned()..).next().map(PathBuf::as_path).filter(|input| input.starts_with(path))
    }
}

/// What we wrote in one folder.
pub struct Written {
    folder: PathBuf,
    entries: Vec<WrittenFile>,
    has_legacy_record: bool,
}

impl Written {
    /// Reads the folder's record. One that cannot be read counts as empty.
    pub fn read(folder: &Path) -> Self {
        let mut entries: Vec<WrittenFile> = Vec::new();
        let _ = Lines::read(&folder.join(RECORD), |_, entry| entries.push(entry));
        entries.retain(|entry| is_plain_name(&entry.name));
        let earlier = entries.iter().all(|entry| entry.name != RESULT).then(|| legacy_record(folder)).flatten();
        let has_legacy_record = earlier.is_some();
        entries.extend(earlier.into_iter().flatten());
        Self { folder: folder.to_owned(), entries, has_legacy_record }
    }

    /// Who wrote the file `name` as it is now.
    pub fn owner(&self, name: &str) -> Owner {
        let Destination::File(path) = Destination::of(&self.folder.join(name)) else { return Owner::Nobody };
        match path.symlink_metadata() {
            Err(_) => return Owner::Nobody,
            Ok(metadata) if !metadata.is_file() => return Owner::Foreign,
            Ok(metadata) if metadata.len() == 0 => return Owner::Nobody,
            Ok(_) => {}
        }
        let entries: Vec<&WrittenFile> = self.entries.iter().filter(|entry| entry.name == name).collect();
        let present = entries.first().and_then(|_| checksum::<Sha256>(&path));
        match entries.into_iter().rfind(|entry| entry.sha256.is_none() || entry.sha256 == present) {
            Some(entry) if entry.of_run => Owner::Run,
            Some(_) => Owner::Tool,
            None => Owner::Foreign,
        }
    }

    /// The files that are still as the folder's run wrote them.
    pub fn of_run(&self) -> Vec<&str> {
        let names = BTreeSet::from_iter(self.entries.iter().filter(|entry| entry.of_run).map(|entry| &*entry.name));
        names.into_iter().filter(|name| self.owner(name) == Owner::Run).collect()
    }

    /// Refuses to replace `name` if it is an input, if we did not write it, or if its owner is not `replaceable`.
    pub fn expect_free(&self, name: &str, inputs: &Inputs, replaceable: &[Owner]) -> Result<(), InputError> {
        let path = self.folder.join(name);
        let (problem, cure) = match self.owner(name) {
            _ if inputs.has(&path) => ("this would overwrite an input", "choose another `options.out`"),
            Owner::Foreign => (
                "this is in the way, and darwinflow did not write it as it is now",
                "move it away, or choose another `options.out`; not even `options.force` replaces it",
            ),
            owner if owner == Owner::Nobody || replaceable.contains(&owner) => return Ok(()),
            Owner::Run => {
                ("this file belongs to a run", "choose another `options.out`, or replace it with `options.force`")
            }
            _ => ("this file exists already", "choose another `options.out`, or replace it with `options.force`"),
        };
        Err(InputError::new(problem, cure).in_file(path.display()))
    }

    /// Adds files to the record, just before they are renamed into place.
    pub fn note(&mut self, files: &[(&str, &[u8])], of_run: bool) -> Result<(), OutputError> {
        let entry = |&(name, content): &(&str, &[u8])| WrittenFile {
            format_version: version::Written::default(),
            name: name.to_owned(),
            sha256: Some(hexadecimal(&Sha256::digest(content))),
            of_run,
        };
        let mut entries: Vec<WrittenFile> = files.iter().map(entry).collect();
        if of_run && self.has_legacy_record {
            entries.splice(0..0, self.hashed());
        }
        Lines::open(self.folder.join(RECORD), |_, _: WrittenFile| {})?.append_all(&entries)?;
        if of_run && std::mem::take(&mut self.has_legacy_record) {
            let _ = std::fs::remove_file(self.folder.join(LEGACY_RECORD));
        }
        self.entries.extend(entries);
        Ok(())
    }

    /// Drops the lines of a run's files that are gone or were replaced. The folder must be locked.
    pub fn compact(&self) -> Result<(), OutputError> {
        // Read again, for what other commands have added meanwhile.
        let record = Self::read(&self.folder);
        let of_tools = record.entries.iter().filter(|entry| !entry.of_run).cloned();
        let line = |entry: WrittenFile| serde_json::to_string(&entry).unwrap_or_default() + "\n";
        write_file(&self.folder.join(RECORD), of_tools.chain(record.hashed()).map(line).collect::<String>().as_bytes())
    }

    /// A line for each of the run's files as it is now.
    fn hashed(&self) -> Vec<WrittenFile> {
        let entry = |name: &str| {
            let sha256 = Some(checksum::<Sha256>(&self.folder.join(name))?);
            Some(WrittenFile {
                format_version: version::Written::default(),
                name: name.to_owned(),
                sha256,
                of_run: true,
            })
        };
        self.of_run().into_iter().filter_map(entry).collect()
    }
}

fn is_plain_name(name: &str) -> bool {
    Path::new(name).file_name() == Some(name.as_ref())
}

/// Reads the record of darwinflow 0.1. Another program may also have a `.files`, so it counts only in its exact form,
/// and beside a result or a checkpoint of ours.
fn legacy_record(folder: &Path) -> Option<Vec<WrittenFile>> {
    let path = folder.join(LEGACY_RECORD);
    let text = path.is_file().then(|| std::fs::read_to_string(&path).ok())??;
    let has_result = beginning(&folder.join(RESULT)).starts_with("{\n  \"format_version\": 1,");
    let has_checkpoint = beginning(&folder.join("checkpoint.bin")).starts_with("darwinflow checkpoint");
    if !text.ends_with("\nreport.html\n") || !text.lines().all(is_plain_name) || !has_result && !has_checkpoint {
        return None;
    }
    // It has no checksums, so only the time tells that a file was edited. `plot` may have redrawn a figure.
    let saved = path.metadata().ok()?.modified().ok()? + Duration::from_secs(5);
    let is_unedited = |name: &&str| {
        name.ends_with(".png")
            || name.ends_with(".svg")
            || folder.join(name).metadata().and_then(|file| file.modified()).is_ok_and(|time| time <= saved)
    };
    let entry = |name: &str| WrittenFile {
        format_version: version::Written::default(),
        name: name.into(),
        sha256: None,
        of_run: true,
    };
    Some(text.lines().filter(is_unedited).chain(has_result.then_some(RESULT)).map(entry).collect())
}

/// The first kilobyte of a regular file, which is enough to tell what wrote it. It is empty for any other path.
pub fn beginning(path: &Path) -> String {
    let mut bytes = Vec::new();
    if path.is_file() {
        let _ = std::fs::File::open(path).and_then(|file| file.take(1024).read_to_end(&mut bytes));
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Whether the file has just these bytes. The length comes first, so that neither a huge file nor a pipe is read.
pub fn holds(path: &Path, content: &[u8]) -> bool {
    path.metadata().is_ok_and(|file| file.is_file() && file.len() == content.len() as u64)
        && std::fs::read(path).is_ok_and(|bytes| bytes == content)
}

/// Why single files were not written.
#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error(transparent)]
    Refused(#[from] InputError),
    #[error(transparent)]
    Failed(#[from] OutputError),
}

/// Writes files that belong to no results folder of their own, all or none.
pub fn write_outputs(files: &[(PathBuf, &[u8])], inputs: &Inputs, replaceable: &[Owner]) -> Result<(), WriteError> {
    let (mut changed, mut notes) = (Vec::new(), Vec::new());
    for (path, content) in files {
        if let Destination::File(target) = Destination::of(path) {
            if holds(&target, content) && !inputs.has(&target) {
                continue;
            }
            let name = target.file_name().and_then(|name| name.to_str()).map(str::to_owned).ok_or_else(|| {
                InputError::new("this does not name a file in UTF-8", "choose another `options.out`")
                    .in_file(path.display())
            })?;
            let written = Written::read(folder_of(&target));
            written.expect_free(&name, inputs, replaceable)?;
            notes.push((written, name, *content));
        }
        changed.push((path.clone(), *content));
    }
    let staged = Staged::new(&changed)?;
    for (mut written, name, content) in notes {
        // A figure that `plot` redraws still goes with its run.
        let of_run = written.owner(&name) == Owner::Run && !written.has_legacy_record;
        written.note(&[(&name, content)], of_run)?;
    }
    Ok(staged.persist()?)
}
