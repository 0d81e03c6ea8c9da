//! An optimizer on a user's program, without generations: a free worker gets the next point.
//!
//! A window of points is under way. Their results are told in the order in which they were asked for, whichever ends
//! first, and each makes room for one more. So the points do not depend on the runs' times, and a search resumes by
//! starting again and finding its runs in the log.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Instant;

use super::recheck::{self, Recheck};
use super::shares::{MOST_RECHECKS, Shares, busy_workers};
use super::{Answer, GENERATION, Searched, conclude, open, reference, without_result};
use crate::engine::{Optimizer, OptimizerSettings, Score, StopReason, hypervolume};
use crate::exec::expression::Values;
use crate::files::{InputError, Warning};
use crate::search::{
    Error, Found, Limits, Search, SearchAlgorithm, StopSettings, Tally, default_window, suitable_method,
};
use crate::simulation::SimulationSettings;
use crate::simulation::evaluations::Evaluation;
use crate::simulation::input::Input;
use crate::simulation::runs::Runs;
use crate::simulation::samples::Samples;
use crate::units::{Count, counted};

const DEFAULT_BUDGET: u64 = 400;
/// The runs that show whether a noisy program's point really meets the target.
const TARGET_RUNS: u64 = 5;

/// Some runs of one point.
struct Trial {
    purpose: Purpose,
    point: Values,
    repeats: Range<u64>,
}

#[derive(Clone, Copy)]
enum Purpose {
    /// A new point, with the optimizer's id for it.
    Search(u64),
    /// Another run of the point at this place, to see whether the program is noisy.
    LookForNoise(usize),
    /// More runs of the point at this place, to see whether their mean meets the target too.
    ConfirmTarget(usize),
}

struct Steady {
    optimizer: Optimizer,
    limits: Limits,
    tally: Tally,
    shares: Shares,
    window: usize,
    workers: u64,
    reference: Option<Vec<f64>>,
    trials: VecDeque<Trial>,
    /// The runs that were requested.
    asked: u64,
    points: Vec<Samples>,
    successes: u64,
    /// The place of the latest point that is as good as any, with its violation and its value.
    leader: Option<(usize, [f64; 2])>,
    /// Whether the program takes a seed, or has given different values for one point.
    is_noisy: bool,
}

pub fn solve(input: &Input, settings: &SimulationSettings, search: &mut Search) -> Result<Found<Answer>, Error> {
    let is_chosen = matches!(search.settings.algorithm, None | Some(SearchAlgorithm::Auto));
    search.default_budget(StopSettings { evaluations: Some(Count(DEFAULT_BUDGET)), ..StopSettings::default() });
    let mut steady = Steady::new(input, settings, search)?;
    let chosen_for = is_chosen.then(|| {
        let runs = Some(steady.limits.budget).filter(|&budget| budget < Limits::UNBOUNDED);
        let runs = runs.map(|budget| format!(", {}", counted(budget, "run"))).unwrap_or_default();
        format!("{}{runs} and {}", counted(settings.parameters.len(), "parameter"), counted(steady.workers, "worker"))
    });
    let problem = open(input, settings, search)?;
    if let Some((spent, seconds)) = search.context.checkpoints.begin_search::<(u64, f64)>()? {
        search.check_room_for(steady.limits.generation_of(spent), spent)?;
        search.count_earlier_seconds(seconds);
    }
    // The choices must be on disk before the first run that follows from them.
    search.context.checkpoints.write(false)?;
    search.start_clock();

    let ((reason, confirmed, is_complete), runs) = Runs::with(&problem, |runs| {
        let (reason, is_complete) = steady.search(runs, search)?;
        let room =
            if is_complete { steady.shares.for_leaders(steady.limits.budget, runs.done.len() as u64) } else { 0 };
        let confirmed = recheck::confirm(runs, &mut steady.points, room, steady.window as u64, steady.is_noisy)?;
        let is_complete = is_complete && !runs.has_unfinished();
        if is_complete {
            runs.settle()?;
        }
        Ok((reason, confirmed, is_complete))
    })?;
    let reason =
        if search.report(&steady.tally, &steady.limits) || is_complete { reason } else { StopReason::Interrupted };
    let (best, recheck) = confirmed.ok_or_else(|| without_result(reason))?;
    let (spent, seconds) = (runs.len() as u64, search.context.started.elapsed().as_secs_f64());
    search.context.checkpoints.offer_last(&(spent, seconds), reason == StopReason::Interrupted);
    search.context.evaluations += spent;
    // The budget that the clock has set replaces it, unless the clock cut runs short: no count repeats that.
    if search.stop.time_limit.take_if(|_| is_complete).is_some() {
        search.stop.evaluations = Some(Count(steady.limits.budget));
    }

    let searched = Searched { best, recheck, points: steady.points.iter().map(Samples::mean).collect(), runs };
    let answer = Answer { chosen_for, ..conclude(problem, searched, settings, search.context) };
    if reason == StopReason::Target
        && matches!(answer.recheck, Recheck::Noisy(_))
        && !steady.limits.is_met_by([0.0, answer.least])
    {
        let text = "the runs that met the target were lucky, and the mean of fresh ones misses it; resume with a stricter `stop.target`";
        search.context.warn(Warning::Result(text.into()));
    }
    steady.tally.evaluations = spent;
    let (effort, convergence) = steady.tally.close(answer.least, &steady.limits, search.seed, reason, seconds);
    Ok(Found { answer, effort: Some(effort), convergence })
}

impl Steady {
    /// Chooses the window and the algorithm, and writes them into the settings.
    fn new(input: &Input, settings: &SimulationSettings, search: &mut Search) -> Result<Self, Error> {
        let (objectives, space) = (settings.objectives(), input.space.parameters.ordered_space());
        let limits = Limits::new(search.stop, GENERATION, objectives[0].1);
        let repeats = settings.repeats.map_or(1, |count| count.0);
        if repeats > limits.budget {
            return Err(InputError::new("the budget is less than `repeats`", "raise it; it counts runs").into());
        }
        let planned = limits.planned_budget();
        let workers = busy_workers(input, settings, planned);
        let window = default_window(workers, planned).div_ceil(repeats);
        let window = search.context.checkpoints.decided("window", search.settings.window.map_or(window, |own| own.0));
        search.settings.window = Some(Count(window));

        let wanted = OptimizerSettings::new(planned / repeats).window(window as usize).objectives(objectives.len());
        let wanted = input.space.start.clone().into_iter().fold(wanted, OptimizerSettings::start);
        let suitable = suitable_method(&wanted, &space, !settings.constraints.is_empty());
        let shares = Shares::new(settings, &space);
        let (tally, trials, points) = Default::default();
        let (mut optimizer, reference) = (search.start_optimizer(space, wanted, suitable)?, reference(settings));
        if input.is_seeded {
            optimizer.expect_noise();
        }
        Ok(Self {
            optimizer,
            limits,
            tally,
            shares,
            window: window as usize,
            workers,
            reference,
            trials,
            asked: 0,
            points,
            successes: 0,
            leader: None,
            is_noisy: input.is_seeded,
        })
    }

    /// Searches until a rule holds. Returns that rule, and `false` if it cut runs short.
    fn search(&mut self, runs: &mut Runs, search: &mut Search) -> Result<(StopReason, bool), Error> {
        let (began, mut newly_run, mut is_exhausted) = (Instant::now(), 0, false);
        loop {
            is_exhausted = is_exhausted || !self.fill_window(runs)?;
            let Some(trial) = self.trials.pop_front() else {
                return Ok((if is_exhausted { StopReason::Exhausted } else { self.limits.reason }, true));
            };
            let results: Vec<_> =
                trial.repeats.clone().map(|repeat| runs.wait(&trial.point, repeat)).collect::<Result<_, _>>()?;
            let Some(results) = results.iter().cloned().collect::<Option<Vec<_>>>() else {
                self.keep_finished(runs, &trial, results.into_iter().flatten().collect())?;
                return Ok((
                    if runs.problem.cancel.is_cancelled() { StopReason::Interrupted } else { StopReason::Time },
                    false,
                ));
            };
            newly_run += results.iter().filter(|run| run.is_fresh).count() as u64;
            let end = self.learn(trial.purpose, results, runs, search.context.started)?;
            if !self.tally.value().is_nan() && newly_run > 0 {
                let snapshot = (self.tally.evaluations, search.context.started.elapsed().as_secs_f64());
                search.context.checkpoints.offer(&snapshot, false, &*search.context.control.observer);
            }
            search.report(&self.tally, &self.limits);
            if let Some(reason) = end {
                runs.abandon()?;
                return Ok((reason, true));
            }
            if let Some(&deadline) = search.deadline.get().filter(|_| newly_run > 0) {
                self.fit_to_clock(began.elapsed().as_secs_f64() / (newly_run + self.workers) as f64, deadline);
            }
        }
    }

    /// Asks for points until the window is full or the budget is spent. Returns `false` if the space has no more.
    fn fill_window(&mut self, runs: &mut Runs) -> Result<bool, Error> {
        let checks = self.trials.iter().filter(|trial| !matches!(trial.purpose, Purpose::Search(_))).count();
        while self.trials.len() - checks < self.window
            && self.asked + self.shares.repeats <= self.shares.for_search(self.limits.budget, self.is_noisy)
        {
            let Some(proposal) = self.optimizer.ask() else { return Ok(false) };
            let point = runs.problem.space.values(&proposal.point);
            self.request(
                Trial { purpose: Purpose::Search(proposal.id), point, repeats: 0..self.shares.repeats },
                runs,
            )?;
        }
        Ok(true)
    }

    fn request(&mut self, trial: Trial, runs: &mut Runs) -> Result<(), Error> {
        trial.repeats.clone().try_for_each(|repeat| runs.request(&trial.point, repeat))?;
        self.asked += trial.repeats.end - trial.repeats.start;
        self.trials.push_back(trial);
        Ok(())
    }

    /// Takes in the results of a trial, and returns the rule that now ends the search, if one does.
    fn learn(
        &mut self,
        purpose: Purpose,
        results: Vec<Evaluation>,
        runs: &mut Runs,
        started: Instant,
    ) -> Result<Option<StopReason>, Error> {
        let samples = Samples(results);
        let measurement = runs.problem.measurement(&runs.evaluations, &samples.mean());
        let result = (!measurement.has_nan()).then(|| [measurement.violation(), measurement.value()]);
        let (count, seconds) = (samples.0.len() as u64, || started.elapsed().as_secs_f64());
        let id = match purpose {
            Purpose::Search(id) => id,
            Purpose::LookForNoise(place) | Purpose::ConfirmTarget(place) => {
                self.tally.count(count, None, &self.limits, seconds);
                // A failure here says nothing of noise, and must not cost the point its result.
                self.points[place].0.extend(samples.0.into_iter().filter(|_| result.is_some()));
                self.note_noise(place, runs);
                let is_met = matches!(purpose, Purpose::ConfirmTarget(_))
                    && result.is_some_and(|own| self.limits.is_met_by(own));
                return Ok(is_met.then_some(StopReason::Target));
            }
        };
        self.optimizer.tell(id, measurement)?;
        self.points.push(samples);
        let place = self.points.len() - 1;
        self.note_noise(place, runs);
        let leads = result.is_some_and(|own| self.leader.is_none_or(|(_, best)| own <= best));
        self.leader = result.filter(|_| leads).map(|own| (place, own)).or(self.leader);

        self.successes += u64::from(result.is_some());
        let looks =
            result.is_some() && !self.is_noisy && self.shares.looks_for_noise(self.successes, self.limits.budget);
        if let Some((leader, _)) = self.leader.filter(|_| looks) {
            self.run_again(Purpose::LookForNoise(leader), leader, 1, runs)?;
        }
        // One run of a noisy program meets a target by luck.
        if self.is_noisy && leads && result.is_some_and(|own| self.limits.is_met_by(own)) {
            self.run_again(Purpose::ConfirmTarget(place), place, TARGET_RUNS, runs)?;
        }
        // A front's history is its hypervolume. That is dear, so it is computed ever less often.
        let result = self.reference.as_ref().map_or(result, |reference| {
            let volume = || hypervolume(self.optimizer.front().iter().map(|own| own.1), reference);
            self.points.len().is_multiple_of(1 + self.points.len() / 20).then(|| [0.0, -volume()])
        });
        self.tally.count(count, result, &self.limits, seconds);
        let target = (!self.is_noisy && self.tally.meets_target(&self.limits)).then_some(StopReason::Target);
        Ok(target.or(self.tally.has_stalled(&self.limits).then_some(StopReason::Stall)))
    }

    fn note_noise(&mut self, place: usize, runs: &Runs) {
        if !self.is_noisy && self.points[place].differ(runs.problem) {
            self.is_noisy = true;
            self.optimizer.expect_noise();
        }
    }

    /// Runs the point at `place` so many more `times`, if the budget has room and no such runs of it are under way.
    fn run_again(&mut self, purpose: Purpose, place: usize, times: u64, runs: &mut Runs) -> Result<(), Error> {
        let (point, first) = (self.points[place].0[0].point.clone(), self.points[place].next_repeat());
        let has_room = self.asked + times <= self.shares.for_search(self.limits.budget, self.is_noisy);
        if has_room && self.trials.iter().all(|trial| trial.point != point) {
            self.request(Trial { purpose, point, repeats: first..first + times }, runs)?;
        }
        Ok(())
    }

    /// After Ctrl-C or the time limit: ends the runs under way, and keeps every point that has a result.
    fn keep_finished(&mut self, runs: &mut Runs, first: &Trial, results: Vec<Evaluation>) -> Result<(), Error> {
        runs.stop()?;
        let mut finished = vec![(matches!(first.purpose, Purpose::Search(_)), results)];
        for trial in self.trials.drain(..) {
            let results = trial.repeats.filter_map(|repeat| runs.take(&trial.point, repeat).transpose());
            finished.push((matches!(trial.purpose, Purpose::Search(_)), results.collect::<Result<_, _>>()?));
        }
        self.points.extend(
            finished.into_iter().filter(|(is_new, results)| *is_new && !results.is_empty()).map(|own| Samples(own.1)),
        );
        Ok(())
    }

    /// Lowers the budget to what has been asked for, once the time that is left is needed to finish that and to recheck.
    /// A result comes every `pace` seconds.
    fn fit_to_clock(&mut self, pace: f64, deadline: Instant) {
        let budgets = self.asked..self.limits.budget.min(self.asked + MOST_RECHECKS + 2);
        let Some(budget) =
            budgets.into_iter().find(|&budget| self.shares.for_search(budget, self.is_noisy) >= self.asked)
        else {
            return;
        };
        // Workers idle at the end of the search, and in each round of the recheck, of which a noisy program has about
        // seven. Each such wait is counted as one more run on every worker, and a tenth is added for error.
        let idle = self.workers * if self.is_noisy { 8 } else { 2 };
        let needed = 1.1 * pace * (budget - self.tally.evaluations + idle) as f64;
        if needed >= deadline.saturating_duration_since(Instant::now()).as_secs_f64() {
            (self.limits.budget, self.limits.reason) = (budget, StopReason::Time);
        }
    }
}
