//! The results folder, which one process at a time may write.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use super::checkpoint::FILE as CHECKPOINT;
use super::{Checkpoint, Error, Experiment};
use crate::files::{InputError, OutputError, PARTIAL, write_files};

pub const RESULT: &str = "result.json";
const JOURNAL: &str = "journal.jsonl";
/// Holds the checkpoints of a study's unfinished runs.
const RUNNING: &str = ".running";
/// Names the files of a run, so that a run that replaces it can clear them and leave the user's own.
const MANIFEST: &str = ".files";
const LOCK: &str = ".lock";
const NAME_A_FOLDER: &str = "name the results folder of a run, study, tuning or execution";

/// A folder that was found free and writable before the long work began.
pub struct ResultsFolder {
    path: PathBuf,
    /// The folders that were made for it, innermost first. They go again if nothing is saved.
    created: Vec<PathBuf>,
    /// The system lifts it when the process ends, however that happens.
    lock: Option<File>,
    force: bool,
    is_resumed: bool,
}

impl ResultsFolder {
    pub fn claim(path: PathBuf, force: bool) -> Result<Self, Error> {
        let missing = path.ancestors().take_while(|folder| !folder.as_os_str().is_empty() && !folder.exists());
        let created = missing.map(Path::to_owned).collect();
        let mut folder = Self { created, path, lock: None, force, is_resumed: false };
        if folder.path.is_file() {
            return Err(folder.refusal("this is a file, not a folder", "give --out a folder"));
        }
        folder.lock()?;
        if !force && folder.is_taken() {
            let cure = match folder.path.join(RESULT).exists() || !folder.checkpoint().exists() {
                true => "choose another with --out, or replace that run with --force",
                false => "it is unfinished: go on with `darwinflow resume`, or replace it with --force",
            };
            return Err(folder.refusal("this folder holds another run", cure));
        }
        Ok(folder)
    }

    /// Takes up the work that the folder holds.
    pub fn resume(path: PathBuf) -> Result<(Self, Checkpoint), Error> {
        let mut folder = Self { created: Vec::new(), path, lock: None, force: false, is_resumed: true };
        if !folder.checkpoint().is_file() {
            return Err(match folder.path.join(RESULT).exists() {
                true => {
                    folder.refusal("this run has no checkpoint", "`darwinflow run` on its experiment.toml repeats it")
                }
                false => folder.refusal("there is no checkpoint here", NAME_A_FOLDER),
            });
        }
        folder.lock()?;
        let checkpoint = Checkpoint::read(&folder.checkpoint())?;
        Ok((folder, checkpoint))
    }

    /// The checkpoint of a folder that another process may be writing, and whether one is.
    pub fn look_into(path: &Path) -> Result<(Checkpoint, bool), InputError> {
        if !path.join(CHECKPOINT).is_file() {
            return Err(InputError::new("there is no checkpoint here", NAME_A_FOLDER).in_file(path.display()));
        }
        let is_locked = File::open(path.join(LOCK))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)));
        Ok((Checkpoint::read(&path.join(CHECKPOINT))?, is_locked))
    }

    fn lock(&mut self) -> Result<(), Error> {
        let failed = |cause| OutputError { path: self.path.clone(), cause };
        std::fs::create_dir_all(&self.path).and_then(|()| tempfile::tempfile_in(&self.path)).map_err(failed)?;
        let path = self.path.join(LOCK);
        let file = File::options().create(true).append(true).open(&path).map_err(failed)?;
        // Some network file systems have no locks, which is no reason to refuse them. A file that is gone was
        // removed by a process that held it a moment ago.
        let is_held = || matches!(file.try_lock(), Err(TryLockError::WouldBlock));
        // `status` holds it too, for an instant.
        let is_still_held = || {
            std::thread::sleep(std::time::Duration::from_millis(50));
            is_held()
        };
        if is_held() && is_still_held() || !path.exists() {
            return Err(
                self.refusal("another darwinflow is writing this folder", "wait for it, or choose another --out")
            );
        }
        self.lock = Some(file);
        for entry in std::fs::read_dir(&self.path).into_iter().flatten().flatten() {
            // Left by a process that was killed, unless a command without a folder of its own is writing it now.
            if entry.file_name().to_string_lossy().starts_with(PARTIAL) && self.checkpoint().exists() {
                let _ = std::fs::remove_file(entry.path());
            }
        }
        Ok(())
    }

    fn refusal(&self, problem: &str, cure: &str) -> Error {
        InputError::new(problem, cure).in_file(self.path.display()).into()
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn is_resumed(&self) -> bool {
        self.is_resumed
    }

    pub fn is_forced(&self) -> bool {
        self.force
    }

    /// Whether it holds work, finished or not.
    pub fn is_taken(&self) -> bool {
        ["experiment.toml", RESULT, CHECKPOINT, JOURNAL].iter().any(|name| self.path.join(name).exists())
    }

    pub fn checkpoint(&self) -> PathBuf {
        self.path.join(CHECKPOINT)
    }

    pub fn journal(&self) -> PathBuf {
        self.path.join(JOURNAL)
    }

    pub fn running(&self) -> PathBuf {
        self.path.join(RUNNING)
    }

    /// Removes what `resume` would go on from. What cannot be removed fails again, aloud, when it is written.
    pub fn forget_progress(&self) {
        let _ = (std::fs::remove_file(self.checkpoint()), std::fs::remove_file(self.journal()));
        let _ = std::fs::remove_dir_all(self.running());
    }

    /// For work that changes the folder as it goes, so that the folder does not pass for complete meanwhile.
    pub fn forget_result(&self) {
        let _ = std::fs::remove_file(self.path.join(RESULT));
    }

    /// Writes everything or nothing. `result.json` comes last, so a folder that has it is complete.
    pub(super) fn write(&self, files: Vec<(&str, &[u8])>, json: &str) -> Result<(), Error> {
        let earlier = std::fs::read_to_string(self.path.join(MANIFEST)).unwrap_or_default();
        let is_ours = |name: &str| self.force || self.is_resumed && earlier.lines().any(|known| known == name);
        for (name, content) in files.iter().filter(|(name, _)| !is_ours(name)) {
            let path = self.path.join(name);
            if path.exists() && std::fs::read(&path).ok().as_deref() != Some(content) {
                let cure = "move it away and run `darwinflow resume` on the folder, or run again with --force";
                let error = InputError::new("the results would replace this file", cure);
                return Err(error.in_file(path.display()).into());
            }
        }
        let manifest: String = files.iter().map(|(name, _)| format!("{name}\n")).collect();
        let all = [(MANIFEST, manifest.as_bytes())].into_iter().chain(files.clone()).chain([(RESULT, json.as_bytes())]);
        write_files(&all.map(|(name, content)| (self.path.join(name), content)).collect::<Vec<_>>())?;

        // An earlier run's file may be this one's input, which the saved settings then name.
        let settings = files.iter().filter(|(name, _)| name.ends_with(".toml"));
        let settings: String = settings.map(|(_, text)| String::from_utf8_lossy(text)).collect();
        let is_stale =
            |name: &&str| files.iter().all(|file| file.0 != *name) && !settings.contains(&format!("\"{name}\""));
        for name in earlier.lines().filter(|name| Path::new(name).file_name() == Some(name.as_ref())).filter(is_stale) {
            // A leftover that cannot be removed takes nothing from the new results.
            let _ = std::fs::remove_file(self.path.join(name));
        }
        Ok(())
    }

    /// An experiment as a file in this folder. `relocate` may give an input another path than the way to it.
    pub fn experiment_text(
        &self,
        experiment: &Experiment,
        mut relocate: impl FnMut(&Path) -> Option<PathBuf>,
    ) -> Result<String, InputError> {
        let mut experiment = experiment.clone();
        experiment.inputs_mut().for_each(|input| *input = relocate(input).unwrap_or_else(|| self.path_to(input)));
        toml::to_string(&experiment).map_err(|error| InputError::new(error.to_string(), "use paths in UTF-8"))
    }

    /// Relative where the two share a folder, so that a project can move as a whole.
    pub fn path_to(&self, input: &Path) -> PathBuf {
        let (Ok(input), Ok(folder)) = (Path::new(".").join(input).canonicalize(), self.path.canonicalize()) else {
            return input.to_owned();
        };
        let are_related = input.components().zip(folder.components()).take_while(|(a, b)| a == b).count() > 1;
        pathdiff::diff_paths(&input, folder).filter(|_| are_related).unwrap_or(input)
    }
}

impl Drop for ResultsFolder {
    fn drop(&mut self) {
        // Where there is work the lock's file stays, or two newcomers could each lock a different one.
        if self.lock.is_some() && !self.is_taken() {
            let _ = std::fs::remove_file(self.path.join(LOCK));
        }
        if self.lock.take().is_some() {
            let _ = std::fs::remove_dir(self.running());
        }
        // Only an empty folder can be removed this way.
        let _ = self.created.iter().try_for_each(std::fs::remove_dir);
    }
}
