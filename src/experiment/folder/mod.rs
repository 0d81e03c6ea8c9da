//! The results folder, which one process at a time may write.
//!
//! A run's life in it: [`claim`](ResultsFolder::claim) or [`resume`](ResultsFolder::resume) it, do the work under
//! [`run_guarded`](ResultsFolder::run_guarded), and save the results.

mod names;
mod progress;
mod replacing;
mod saving;

pub use names::RunFiles;

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use super::{Experiment, Options, folder_named};
use crate::files::{InputError, Inputs, OutputError, PARTIAL, RESULT, Source, Written};
use crate::search::checkpoint::FILE as CHECKPOINT;
use crate::search::{Checkpoint, Context, Error};

const JOURNAL: &str = "journal.jsonl";
/// Holds the checkpoints of a study's unfinished runs.
const RUNNING: &str = ".running";
const LOCK: &str = ".lock";
const NAME_A_FOLDER: &str = "name the results folder of a run, study, tuning or execution";

/// A folder that was found free and writable before the long work began.
pub struct ResultsFolder {
    path: PathBuf,
    /// The folders that were created for it, innermost first. They are removed again if nothing is saved.
    created: Vec<PathBuf>,
    /// The folder's lock. The system releases it when the process ends, however that happens.
    lock: Option<File>,
    has_made_lock: bool,
    force: bool,
    is_resumed: bool,
    /// Whether it is temporary. What it holds may then be copied anywhere.
    is_scratch: bool,
    /// What the work reads, and so must stay as it is.
    inputs: Inputs,
}

impl ResultsFolder {
    fn new(path: PathBuf, force: bool, is_resumed: bool) -> Self {
        let missing = path.ancestors().take_while(|folder| !folder.as_os_str().is_empty() && !folder.exists());
        let created = missing.map(Path::to_owned).collect();
        let inputs = Inputs::default();
        Self { path, created, lock: None, has_made_lock: false, force, is_resumed, is_scratch: false, inputs }
    }

    /// Creates and locks the folder for a new run. One that holds another run is refused unless `force` is set.
    pub fn claim(path: PathBuf, force: bool) -> Result<Self, Error> {
        let mut folder = Self::new(path, force, false);
        if folder.path.exists() && !folder.path.is_dir() {
            return Err(folder.refusal("this is a file, not a folder", "give `options.out` a folder"));
        }
        folder.lock()?;
        if !force && folder.is_taken() {
            let cure = match folder.path.join(RESULT).exists() || !folder.checkpoint().exists() {
                true => "choose another with `options.out`, or replace that run with `options.force`",
                false => "it is unfinished: go on with `darwinflow resume`, or replace it with `options.force`",
            };
            return Err(folder.refusal("this folder holds another run", cure));
        }
        Ok(folder)
    }

    /// Claims the folder that the options name, or else the one of this `name` under `results/`.
    pub fn claim_for(options: &Options, name: &str) -> Result<Self, Error> {
        let mut folder = Self::claim(options.out.clone().map_or_else(|| folder_named(name), Ok)?, options.force)?;
        folder.is_scratch = options.is_scratch;
        Ok(folder)
    }

    /// Locks a folder that holds earlier work, and reads its checkpoint.
    pub fn resume(path: PathBuf) -> Result<(Self, Checkpoint), Error> {
        let mut folder = Self::new(path, false, true);
        if folder.checkpoint().is_file() || replacing::is_under_way(&folder.path) {
            folder.lock()?;
        }
        if !folder.checkpoint().is_file() {
            return Err(match folder.path.join(RESULT).exists() {
                true => {
                    folder.refusal("this run has no checkpoint", "`darwinflow run` on its experiment.toml repeats it")
                }
                false => folder.refusal("there is no checkpoint here", NAME_A_FOLDER),
            });
        }
        let mut checkpoint = Checkpoint::read(&folder.checkpoint())?;
        checkpoint.has_failed = false;
        Ok((folder, checkpoint))
    }

    /// Reads a folder's checkpoint without locking it, and says whether another process is writing the folder.
    pub fn inspect(path: &Path) -> Result<(Checkpoint, bool), InputError> {
        if !path.join(CHECKPOINT).is_file() {
            return Err(InputError::new("there is no checkpoint here", NAME_A_FOLDER).in_file(path.display()));
        }
        let is_locked = File::open(path.join(LOCK))
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)));
        Ok((Checkpoint::read(&path.join(CHECKPOINT))?, is_locked))
    }

    /// Whether the folder has a `result.json` of the run that its checkpoint stands for.
    pub fn has_result(path: &Path) -> bool {
        path.join(RESULT).exists() && !replacing::is_under_way(path)
    }

    fn lock(&mut self) -> Result<(), Error> {
        let failed = |cause| OutputError { path: self.path.clone(), cause };
        std::fs::create_dir_all(&self.path).and_then(|()| tempfile::tempfile_in(&self.path)).map_err(failed)?;
        let path = self.path.join(LOCK);
        self.has_made_lock = path.symlink_metadata().is_err();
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
            return Err(self
                .refusal("another darwinflow is writing this folder", "wait for it, or choose another `options.out`"));
        }
        self.lock = Some(file);
        for entry in progress::entries(&self.path) {
            // Left by a process that was killed, unless a command without a folder of its own is writing it now.
            if progress::name_of(&entry).starts_with(PARTIAL) && self.checkpoint().exists() {
                let _ = std::fs::remove_file(entry);
            }
        }
        Ok(self.recover()?)
    }

    fn refusal(&self, problem: &str, cure: &str) -> Error {
        InputError::new(problem, cure).in_file(self.path.display()).into()
    }

    /// The folder's path, as it was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the work goes on from the folder's checkpoint.
    pub fn is_resumed(&self) -> bool {
        self.is_resumed
    }

    /// Whether it is temporary, and gets no results.
    pub fn is_scratch(&self) -> bool {
        self.is_scratch
    }

    /// What the work reads.
    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    /// Whether the run may replace one that the folder holds.
    pub fn is_forced(&self) -> bool {
        self.force
    }

    /// Whether it holds work, finished or not. A run in which everything failed leaves nothing to lose.
    fn is_taken(&self) -> bool {
        let has_work = match Checkpoint::read(&self.checkpoint()) {
            Ok(checkpoint) => !checkpoint.has_failed,
            Err(_) => Checkpoint::is_ours(&self.checkpoint()) || progress::has_result(&self.path),
        };
        has_work || replacing::is_under_way(&self.path) || !Written::read(&self.path).of_run().is_empty()
    }

    /// Whether the work was cancelled, and has left a checkpoint.
    pub fn can_resume(&self, context: &Context) -> bool {
        context.control.cancel.is_cancelled() && self.checkpoint().exists() && !self.is_scratch
    }

    /// Tells the user how to resume work that was cancelled before it had a result.
    pub fn tell_how_to_resume(&self, context: &Context) {
        if self.can_resume(context) {
            context.control.observer.tell(&format!("interrupted; `darwinflow resume {}` goes on", self.path.display()));
        }
    }

    /// The settings that a checkpoint holds, as a file to parse.
    pub fn saved_source(&self, checkpoint: &Checkpoint) -> Source {
        Source::new(self.checkpoint().display().to_string(), &checkpoint.settings)
    }

    /// The path of the checkpoint.
    pub fn checkpoint(&self) -> PathBuf {
        self.path.join(CHECKPOINT)
    }

    /// The path of the journal.
    pub fn journal(&self) -> PathBuf {
        self.path.join(JOURNAL)
    }

    /// The folder that holds the checkpoints of a study's unfinished runs.
    pub fn running(&self) -> PathBuf {
        self.path.join(RUNNING)
    }

    /// The folder in which a simulation evaluates its points.
    pub fn evaluations(&self) -> PathBuf {
        self.path.join(progress::EVALUATIONS)
    }

    /// The text of an experiment file for this folder, with its inputs' paths relative to it. `relocate` may give an
    /// input another path.
    pub fn experiment_text(
        &self,
        experiment: &Experiment,
        mut relocate: impl FnMut(&Path) -> Option<PathBuf>,
    ) -> Result<String, InputError> {
        let mut experiment = experiment.clone();
        experiment.inputs_mut().for_each(|input| *input = relocate(input).unwrap_or_else(|| self.path_to(input)));
        toml::to_string(&experiment).map_err(|error| InputError::new(error.to_string(), "use paths in UTF-8"))
    }

    /// The path from this folder to `input`. It is relative if the two share a parent below the root, so that a project
    /// can move as a whole.
    pub fn path_to(&self, input: &Path) -> PathBuf {
        let (Ok(input), Ok(folder)) = (Path::new(".").join(input).canonicalize(), self.path.canonicalize()) else {
            return input.to_owned();
        };
        let are_related = input.components().zip(folder.components()).take_while(|(a, b)| a == b).count() > 1;
        pathdiff::diff_paths(&input, folder).filter(|_| are_related && !self.is_scratch).unwrap_or(input)
    }
}

impl Drop for ResultsFolder {
    fn drop(&mut self) {
        if self.lock.is_some() {
            // The lock file stays in a folder that holds work, or two new processes could each lock a different file.
            if self.has_made_lock && !self.checkpoint().exists() && !self.path.join(RESULT).exists() {
                let _ = std::fs::remove_file(self.path.join(LOCK));
            }
            let _ = std::fs::remove_dir(self.running());
        }
        // Only an empty folder can be removed this way.
        let _ = self.created.iter().try_for_each(std::fs::remove_dir);
    }
}
