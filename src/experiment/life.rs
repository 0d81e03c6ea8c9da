//! The life of a run: claiming its folder, solving with checkpoints, saving the results, and resuming.

use std::path::{Path, PathBuf};

use super::{Experiment, Options, Results, ResultsFolder, RunFiles};
use crate::files::{InputError, RESULT, Source, holds};
use crate::search::{Checkpoint, Checkpoints, Context, Embedded, Error, Kind, Outcome, Report};

/// What a report calls the results folder while there is none yet.
const UNSAVED: &str = "SAVED-FOLDER";

/// Runs an experiment file, and saves its results folder.
pub fn run(path: impl AsRef<Path>, options: &Options, context: &mut Context) -> Result<Outcome, Error> {
    let path = path.as_ref();
    let experiment = Experiment::parse(&Source::read(path)?, path)?;
    Start { experiment, file: Some(path.to_owned()), always_saves: true, ..Start::default() }.run(options, context)
}

/// An experiment that is about to run.
#[derive(Default)]
pub struct Start {
    pub experiment: Experiment,
    pub embedded: Embedded,
    /// The file that it was read from, which must not be overwritten.
    pub file: Option<PathBuf>,
    /// Whether it gets a folder under `results/` if the options name none.
    pub always_saves: bool,
}

impl Start {
    /// Runs it from the beginning.
    pub fn run(mut self, options: &Options, context: &mut Context) -> Result<Outcome, Error> {
        options.apply(&mut self.experiment)?;
        self.experiment.place(&options.cluster)?;
        if options.out.is_none() && !self.always_saves {
            let Report { json, summary, infeasible, .. } = self.experiment.solve(context)?;
            return Ok(Outcome { json, summary, infeasible, ..Outcome::default() });
        }
        let checkpoint = Checkpoint { embedded: self.embedded.clone(), ..Checkpoint::new(Kind::Run) };
        let folder = ResultsFolder::claim_for(options, self.experiment.folder_name())?;
        self.run_in(folder, checkpoint, options, context)
    }

    /// Runs it in its results folder, from the beginning or from the checkpoint.
    fn run_in(
        self,
        mut folder: ResultsFolder,
        mut checkpoint: Checkpoint,
        options: &Options,
        context: &mut Context,
    ) -> Result<Outcome, Error> {
        let Self { mut experiment, embedded, file, .. } = self;
        let is_embedded = |file: &PathBuf| embedded.iter().any(|(path, _)| path == file);
        let files: Vec<PathBuf> = experiment.watched_files().into_iter().filter(|file| !is_embedded(file)).collect();
        let modules = experiment.modules();
        if options.checkpoint_every.0.is_some() || folder.is_resumed() {
            // An embedded input keeps the name that the checkpoint knows it by.
            let own_name = |input: &Path| {
                let place = embedded.iter().position(|(path, _)| path == input)?;
                Some(checkpoint.embedded[place].0.clone())
            };
            checkpoint.settings = folder.experiment_text(&experiment, own_name)?;
            checkpoint.check_inputs(files.clone(), &folder)?;
            checkpoint.check_modules(modules.clone(), &folder)?;
        }
        let copies = embedded.iter().filter_map(|(path, text)| {
            let name = path.file_name()?.to_str()?;
            (!holds(&folder.path().join(name), text.as_bytes())).then(|| name.to_owned())
        });
        let inputs = files.into_iter().chain(modules).chain(file).collect();
        let run_files = RunFiles::of_run(&experiment, inputs).also_writing(copies);

        context.enter(experiment.threads, |context| {
            context.embedded = embedded;
            context.folder = Some(if folder.is_scratch() { UNSAVED.into() } else { folder.path().to_owned() });
            context.workspace = Some(folder.evaluations());
            context.checkpoints = Checkpoints::of_run(checkpoint, folder.checkpoint(), options.checkpoint_every);
            let report = folder.run_guarded(run_files, |folder| {
                if !folder.is_resumed() && !folder.is_scratch() {
                    context.checkpoints.write(false)?;
                }
                experiment.solve(context)
            });
            let report = report.inspect_err(|_| folder.tell_how_to_resume(context))?;
            let outcome = Results::of_run(&experiment, report, context, &folder)?.deliver(&folder, context);
            let is_finished = outcome.is_ok() && !context.control.cancel.is_cancelled();
            match (outcome, context.checkpoints.write(is_finished)) {
                (Ok(outcome), Err(error)) => Err(Error::Incomplete(outcome.into(), Box::new(error.into()))),
                (outcome, _) => outcome,
            }
        })
    }
}

/// Goes on with the run that `folder` holds, or extends it to a larger budget.
pub fn resume(
    folder: ResultsFolder,
    mut checkpoint: Checkpoint,
    options: &Options,
    context: &mut Context,
) -> Result<Outcome, Error> {
    let source = folder.saved_source(&checkpoint);
    let before =
        Experiment { name: source.parse::<Experiment>()?.name, ..Experiment::parse(&source, &folder.checkpoint())? };
    let mut experiment = before.clone();
    options.apply(&mut experiment)?;
    let others = Experiment { stop: before.stop.clone(), threads: before.threads, ..experiment.clone() };
    if toml::to_string(&others) != toml::to_string(&before) {
        let cure = "to change anything else, give its experiment.toml to `darwinflow run`";
        return Err(InputError::new("a resumed run can change only its [stop] keys and its threads", cure).into());
    }
    experiment.place(&options.cluster)?;
    if checkpoint.is_finished && experiment.stop == before.stop && folder.path().join(RESULT).exists() {
        checkpoint.check_inputs(experiment.watched_files(), &folder)?;
        checkpoint.check_modules(experiment.modules(), &folder)?;
        let hint = "a larger `stop.generations`, `stop.evaluations` or `stop.time_limit` extends it";
        context.control.observer.tell(&format!("this run is finished; {hint}"));
        return Ok(Outcome { json: Source::read(&folder.path().join(RESULT))?.text, ..Outcome::default() });
    }
    let embedded = checkpoint.embedded.iter().map(|(path, text)| (folder.path().join(path), text.clone())).collect();
    Start { experiment, embedded, ..Start::default() }.run_in(folder, checkpoint, options, context)
}
