//! Running the best point again before it is reported.
//!
//! Of a noisy program, the least value is mostly luck. So the leaders are told apart by successive halving (Karnin, Koren
//! and Somekh 2013), and the winner's mean comes from fresh runs, which had no part in choosing it.

use serde::Serialize;

use crate::engine::{Measurement, Score};
use crate::search::Error;
use crate::simulation::evaluations::Evaluation;
use crate::simulation::runs::Runs;
use crate::simulation::samples::Samples;
use crate::stats::Summary;

const MOST_LEADERS: usize = 32;
/// The winner's fresh runs are a third of those that are left, within these bounds.
const LEAST_FRESH: u64 = 5;
const MOST_FRESH: u64 = 50;
/// By how many standard errors a leader's mean should meet a noisy limit, so that its fresh runs meet that too.
const MARGIN: f64 = 2.5;
/// After so many runs that all repeat their point's values, a program that takes a seed is not noisy after all.
const AGREEING_RUNS: u64 = 30;

/// What running the best point again has shown.
pub enum Recheck {
    /// It was not run again.
    Skipped,
    /// Its values were the same.
    Same,
    /// Its values differ from run to run.
    Noisy(Estimate),
    /// They differ, and there are too few fresh runs for an estimate.
    Unsettled,
    /// It failed, for this reason.
    Failed(String),
}

/// The best point's first objective over fresh runs.
#[derive(Clone, Copy, Serialize)]
pub struct Estimate {
    pub mean: f64,
    /// Student's 95% interval for the mean.
    pub interval: [f64; 2],
    pub deviation: f64,
    /// The fresh runs that gave a value, and those that did not.
    pub runs: usize,
    pub failed: usize,
}

impl Recheck {
    /// Why the result deserves less trust, if it does.
    pub fn warning(&self) -> Option<String> {
        match self {
            Self::Unsettled => Some(
                "the program is noisy, and the values shown are the best of many, so partly luck; `simulation.repeats` lessens that".into(),
            ),
            Self::Noisy(Estimate { runs, failed: failed @ 1.., .. }) => Some(format!("{failed} of the best point's {} fresh runs failed; its mean is that of the others", runs + failed)),
            Self::Failed(failure) => Some(format!("the best point failed when it was run again: {failure}")),
            Self::Skipped | Self::Same | Self::Noisy(_) => None,
        }
    }
}

/// The standard deviation of each constraint's quantity, pooled over the points that ran more than once.
fn deviations(runs: &Runs, points: &[Samples]) -> Vec<f64> {
    let (mut squares, mut freedom) = (Vec::new(), 0);
    for samples in points.iter().filter(|samples| samples.0.len() > 1) {
        let measurements = samples.0.iter().map(|run| runs.problem.measurement(&runs.evaluations, run));
        let measurements: Vec<Measurement> = measurements.filter(|own| !own.has_nan()).collect();
        let [first, _, ..] = &measurements[..] else { continue };
        squares.resize(first.constraints.len(), 0.0);
        for (index, sum) in squares.iter_mut().enumerate() {
            let excesses = Vec::from_iter(measurements.iter().map(|own| own.constraints[index].excess));
            *sum += Summary::of(&excesses).deviation.powi(2) * (excesses.len() - 1) as f64;
        }
        freedom += measurements.len() - 1;
    }
    squares.into_iter().map(|sum| (sum / freedom as f64).sqrt()).collect()
}

/// The indices of the `among` points that have not failed, the best mean first. A noisy limit counts as met only with
/// a margin.
fn ranked(runs: &Runs, points: &[Samples], among: impl Iterator<Item = usize>) -> Vec<usize> {
    let deviations = deviations(runs, points);
    let score = |place: usize| {
        let mut mean = runs.problem.measurement(&runs.evaluations, &points[place].mean());
        for (limit, deviation) in mean.constraints.iter_mut().zip(&deviations).filter(|own| own.0.tolerance.is_none()) {
            limit.excess += MARGIN * deviation / (points[place].0.len() as f64).sqrt();
        }
        (!mean.has_nan()).then_some((place, mean))
    };
    let mut scores: Vec<_> = among.filter_map(score).collect();
    scores.sort_by(|a, b| a.1.compare(&b.1));
    scores.into_iter().map(|own| own.0).collect()
}

/// Runs each of the `chosen` points so many more `times`, all side by side. Returns `false` if that was cut short.
fn sample(runs: &mut Runs, points: &mut [Samples], chosen: &[usize], times: u64) -> Result<bool, Error> {
    let further =
        |&place: &usize| (points[place].next_repeat()..).take(times as usize).map(move |repeat| (place, repeat));
    let wanted: Vec<(usize, u64)> = chosen.iter().flat_map(further).collect();
    wanted.iter().try_for_each(|&(place, repeat)| runs.request(&points[place].0[0].point, repeat))?;
    for (place, repeat) in wanted {
        let Some(run) = runs.wait(&points[place].0[0].point, repeat)? else { return Ok(false) };
        points[place].0.push(run);
    }
    Ok(true)
}

/// The best point, after at most `room` further runs, unless every point has failed. It takes a `window` of runs to keep
/// the workers busy.
pub fn confirm(
    runs: &mut Runs,
    points: &mut [Samples],
    mut room: u64,
    window: u64,
    is_noisy: bool,
) -> Result<Option<(Evaluation, Recheck)>, Error> {
    let mut leaders = ranked(runs, points, 0..points.len());
    let Some(&first) = leaders.first() else { return Ok(None) };
    let before = points[first].mean();
    if !is_noisy && points[first].0.len() > 1 {
        return Ok(Some((before, Recheck::Same)));
    }
    if !is_noisy {
        if room == 0 || !sample(runs, points, &[first], 1)? {
            return Ok(Some((before, Recheck::Skipped)));
        }
        match runs.problem.measure(&runs.evaluations, &points[first].mean()) {
            Err(failure) => return Ok(Some((before, Recheck::Failed(failure)))),
            Ok(_) if !points[first].differ(runs.problem) => return Ok(Some((before, Recheck::Same))),
            Ok(_) => room -= 1,
        }
    }

    // Three more runs of the first leader show how noisy the constraints are, which decides who the leaders are.
    if !runs.problem.constraints.is_empty() && room >= 3 * LEAST_FRESH && sample(runs, points, &[first], 3)? {
        room -= 3;
        leaders = Some(ranked(runs, points, 0..points.len())).filter(|order| !order.is_empty()).unwrap_or(leaders);
    }
    let for_winner = (room / 3).clamp(LEAST_FRESH, MOST_FRESH).min(room);
    let Some((winner, left)) = halve(runs, points, leaders, room - for_winner, window)? else {
        return Ok(Some((before, Recheck::Same)));
    };
    let earlier = points[winner].0.len();
    sample(runs, points, &[winner], (for_winner + left).min(MOST_FRESH))?;

    let succeeded = |all: &[Evaluation]| {
        Samples(all.iter().filter(|run| runs.problem.measure(&runs.evaluations, run).is_ok()).cloned().collect())
    };
    let (fresh, objective) = (succeeded(&points[winner].0[earlier..]), &runs.problem.objectives[0].0);
    let values = Vec::from_iter(fresh.0.iter().filter_map(|run| runs.evaluations.value(run, objective)?.number()));
    let Summary { mean, mean_interval: interval, deviation, count, .. } = Summary::of(&values);
    let failed = points[winner].0.len() - earlier - count;
    Ok(Some(match count {
        0 | 1 => (succeeded(&points[winner].0).mean(), Recheck::Unsettled),
        _ if failed == 0 && !points.iter().any(|samples| samples.differ(runs.problem)) => (fresh.mean(), Recheck::Same),
        _ => (fresh.mean(), Recheck::Noisy(Estimate { mean, interval, deviation, runs: count, failed })),
    }))
}

/// Runs as many of the `leaders` as `left` runs allow, and drops the worse ones after each round. Returns the last one
/// and the runs that are still left, or `None` once it is plain that there is no noise.
fn halve(
    runs: &mut Runs,
    points: &mut [Samples],
    mut leaders: Vec<usize>,
    mut left: u64,
    window: u64,
) -> Result<Option<(usize, u64)>, Error> {
    let halvings = |count: usize| u64::from(count.next_power_of_two().ilog2());
    leaders.truncate((1..=MOST_LEADERS).rfind(|&count| count as u64 * halvings(count) <= left).unwrap_or(1));
    let available = left;
    while leaders.len() > 1 {
        // Workers idle while a round ends. So each round fills a window, and then more than half of the leaders go.
        let rounds = halvings(leaders.len()).min(left / window).max(1);
        let times = left / rounds / leaders.len() as u64;
        if !sample(runs, points, &leaders, times)? {
            break;
        }
        left -= times * leaders.len() as u64;
        let standing = ranked(runs, points, leaders.iter().copied());
        let is_steady = standing.len() == leaders.len() && !points.iter().any(|samples| samples.differ(runs.problem));
        if is_steady && available - left >= AGREEING_RUNS {
            return Ok(None);
        }
        let kept = leaders.len().div_ceil(1 << halvings(leaders.len()).div_ceil(rounds));
        // Where each has failed by now, the earlier order stands.
        leaders = if standing.is_empty() { leaders } else { standing };
        leaders.truncate(kept);
    }
    Ok(Some((leaders[0], left)))
}
