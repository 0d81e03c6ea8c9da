//! An `Optimizer` for a caller that runs the loop itself.

use crate::engine::Optimizer;
use crate::files::InputError;
use crate::function::{self, Answer, Measured, Points, Problem};
use crate::search::{Context, Error, Search};

/// An optimizer, and the problem that says how its points are written.
pub struct AskTell {
    problem: Problem,
    optimizer: Optimizer,
}

impl AskTell {
    /// Starts one with the settings that assignments of the form `KEY=VALUE` give.
    pub fn new(problem: Problem, assignments: &[String]) -> Result<Self, Error> {
        let (mut settings, context) = (function::settings(assignments)?, &mut Context::new());
        let seed = settings.seed.map_or(1, |seed| seed.0);
        let search = &mut Search::new(seed, &mut settings.search, &mut settings.stop, context);
        if search.settings.algorithm == Some(crate::search::SearchAlgorithm::Ga) {
            return Err(InputError::new("the GA has no ask and tell", "use `minimize`, or another algorithm").into());
        }
        Ok(Self { optimizer: function::start_optimizer(&problem, false, search)?, problem })
    }

    /// Goes on from what [`state`](Self::state) gave for the same problem.
    pub fn restore(problem: Problem, state: &[u8]) -> Result<Self, Error> {
        let damaged =
            |error| InputError::new(format!("cannot read the optimizer's state: {error}"), "use another copy");
        Ok(Self { problem, optimizer: rmp_serde::from_slice(state).map_err(damaged)? })
    }

    /// All that it has learnt, as MessagePack with named fields.
    pub fn state(&self) -> Result<Vec<u8>, Error> {
        rmp_serde::to_vec_named(&self.optimizer).map_err(|error| Error::Internal(error.to_string()))
    }

    /// The next point with its id, or `None` if every point has been handed out.
    pub fn ask(&mut self) -> Option<(u64, Points)> {
        let (proposal, mut points) = (self.optimizer.ask()?, Points::default());
        self.problem.write(&proposal.point, &mut points);
        Some((proposal.id, points))
    }

    /// Reports the result of one point.
    pub fn tell(&mut self, id: u64, measured: &Measured) -> Result<(), Error> {
        Ok(self.problem.read(measured).try_for_each(|measurement| self.optimizer.tell(id, measurement))?)
    }

    /// The best point or the front, and the algorithm, as JSON.
    pub fn best(&self) -> String {
        let mut best = Answer::of(&self.problem, &self.optimizer).to_json(&self.problem);
        best["algorithm"] = serde_json::json!(self.optimizer.method());
        best.to_string()
    }
}
