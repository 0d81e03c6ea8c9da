//! Takes an experiment from a command to its printed or saved results.

use std::path::Path;

use super::flags::{Running, Shared, start_threads};
use super::terminal::{self, Terminal};
use crate::experiment::{
    self, Checkpoint, Checkpoints, Embedded, Error, Experiment, Kind, Results, ResultsFolder, Session, Workspace,
};

impl Shared {
    pub(super) fn solve(self, mut experiment: Experiment, embedded: Embedded, always_saves: bool) -> Result<(), Error> {
        self.apply(&mut experiment)?;
        self.place(&mut experiment)?;
        let path = if always_saves && self.out.is_none() { Some(experiment.default_folder()?) } else { self.out };
        if let Some(path) = path {
            let (folder, mut checkpoint) = (ResultsFolder::claim(path, self.force)?, Checkpoint::new(Kind::Run));
            checkpoint.embedded = embedded.clone();
            return self.running.solve_in(experiment, embedded, folder, checkpoint);
        }
        let mut terminal = Terminal::new(self.running.printing.quiet);
        let mut session = Session { embedded, ..Session::new(&mut terminal) };
        start_threads(experiment.threads)?;
        let outcome = experiment::run(&mut experiment, &mut session)?;
        terminal.clear();
        self.running.printing.print(&outcome.json, &outcome.summary)?;
        outcome.infeasible.map_or(Ok(()), |reason| Err(Error::Infeasible(reason)))
    }
}

impl Running {
    /// Runs an experiment that has a results folder, from the start or from its checkpoint.
    pub(super) fn solve_in(
        &self,
        mut experiment: Experiment,
        embedded: Embedded,
        folder: ResultsFolder,
        mut checkpoint: Checkpoint,
    ) -> Result<(), Error> {
        let mut terminal = Terminal::new(self.printing.quiet);
        let workspace = Some(Workspace { path: folder.path().join("evaluations"), is_resumed: folder.is_resumed() });
        let mut session = Session { wants_files: true, embedded, workspace, ..Session::new(&mut terminal) };
        let (is_new, has_checkpoints) = (!folder.is_taken(), self.checkpoint_every.0.is_some());
        if has_checkpoints || folder.is_resumed() {
            // An embedded input keeps the name that the checkpoint knows it by.
            let own_name = |input: &Path| {
                let place = session.embedded.iter().position(|(path, _)| path == input)?;
                Some(checkpoint.embedded[place].0.clone())
            };
            checkpoint.settings = folder.experiment_text(&experiment, own_name)?;
            let files = experiment.watched_files().into_iter();
            checkpoint.witness(files.filter(|file| session.embedded.iter().all(|(path, _)| path != file)), &folder)?;
        }
        session.checkpoints = Checkpoints::of_run(checkpoint, folder.checkpoint(), self.checkpoint_every);
        // A run that is being replaced keeps its checkpoint until this one's input has proved good.
        if is_new {
            session.checkpoints.write(false)?;
        }
        start_threads(experiment.threads)?;
        let outcome = experiment::run(&mut experiment, &mut session).inspect_err(|error| {
            if is_new && matches!(error, Error::Input(_) | Error::AllFailed(_)) {
                folder.forget_progress();
            }
            self.printing.tell_how_to_resume(&folder);
        })?;
        let infeasible = outcome.infeasible.clone();
        let results = Results::of_run(&experiment, outcome, &session, &folder)?;
        let mut checkpoints = session.checkpoints;
        terminal.clear();
        let delivered = self.printing.deliver(&results, &folder);
        if !has_checkpoints && !folder.is_resumed() {
            folder.forget_progress();
        }
        let kept = checkpoints.write(delivered.is_ok() && !terminal::was_interrupted());
        delivered.and(kept.map_err(Error::from))?;
        self.printing.tell_how_to_resume(&folder);
        infeasible.map_or(Ok(()), |reason| Err(Error::Infeasible(reason)))
    }
}
