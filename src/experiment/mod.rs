//! Experiments: the one way from settings to results.
//!
//! A TOML file and a solving command both build an [`Experiment`]. Running it fills its defaults in, so that the
//! copy saved beside the results repeats the run.

mod checkpoint;
mod checkpoints;
pub mod convergence;
mod cost_table;
mod draft;
mod folder;
mod outcome;
mod results;
mod route;
mod schedule;
mod search;
mod session;
mod settings;
mod storage;

pub use checkpoint::{Checkpoint, Kind};
pub use checkpoints::{Checkpoints, Interval};
pub use draft::{Draft, Key, RIVALS, flattened, split_assignment};
pub use folder::{RESULT, ResultsFolder};
pub use outcome::{Error, Outcome, Scored, labelled, to_json};
pub use results::{Results, figure_files};
pub use route::{RouteObjective, RouteSettings};
pub use schedule::{Algorithm, ScheduleSettings};
pub use session::{Embedded, Monitor, Progress, Session};
pub use settings::{Experiment, PROBLEMS, folder_named, redirected};
pub use storage::StorageSettings;

/// Solves the experiment's problem on the current rayon pool.
pub fn run(experiment: &mut Experiment, session: &mut Session) -> Result<Outcome, Error> {
    let seed = experiment.seed.get_or_insert(crate::units::Count(1)).0;
    let search = search::Search::new(seed, &mut experiment.search, &mut experiment.stop);
    match (&mut experiment.schedule, &mut experiment.storage, &mut experiment.cost_table, &mut experiment.route) {
        (Some(settings), None, None, None) => schedule::run(settings, search, session),
        (None, Some(settings), None, None) => storage::run(settings, search, session),
        (None, None, Some(settings), None) => cost_table::run(settings, search, session),
        (None, None, None, Some(settings)) => route::run(settings, search, session),
        _ => Err(settings::not_one_problem().into()),
    }
}
