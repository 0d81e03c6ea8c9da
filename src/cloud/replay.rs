//! A plan under runtimes that vary.
//!
//! Machines boot when the plan says and keep their tasks' order. A task starts as soon as it can, and a lease lasts
//! until its last task has ended. Each runtime is multiplied by a log-normal factor of its own, with a mean of 1.

use std::time::Duration;

use rayon::prelude::*;
use serde::Serialize;

use super::{Goal, Market, Rental};
use crate::engine::Random;
use crate::graph::Lists;
use crate::schedule::later;
use crate::schedule::packing::replay::handovers;
use crate::stats::quantile;
use crate::units::{counted, significant};

/// How many replays go through the tasks together.
const LANES: usize = 16;
const REPLAYS: usize = 10_000;
/// What replaying one task takes, and the most seconds that all replays may take at that rate.
const NANOSECONDS_PER_TASK: usize = 25;
const LONGEST_REPLAYING: f64 = 0.8;
/// The most factors that are drawn for a search. Each task reads them from its own offset.
const MOST_FACTORS: usize = 1 << 18;

type Lanes = [f64; LANES];

/// How a plan fares over many replays with noisy runtimes.
#[derive(Clone, Copy, Serialize)]
pub struct ReplayStatistics {
    /// The standard deviation of a runtime over its mean.
    pub noise: f64,
    pub replays: usize,
    /// The chance of meeting the deadline, and its standard error.
    pub chance: Option<f64>,
    pub chance_error: Option<f64>,
    pub mean_makespan: f64,
    pub makespan_95: f64,
    pub mean_cost: f64,
    /// The time by which it is done with the chance that was asked for.
    #[serde(skip)]
    pub safe_makespan: f64,
}

/// The same replays for every plan of a search, so that luck favours none of them.
pub struct Scenarios {
    factors: Vec<f64>,
    offsets: Vec<usize>,
    count: usize,
    /// The share of the replays that must be in time.
    share: f64,
}

fn factor(noise: f64) -> impl Fn(&mut Random) -> f64 {
    let variance = libm::log1p(noise * noise);
    move |random| libm::exp(variance.sqrt() * random.normal() - variance / 2.0)
}

/// Replays a plan once in each lane, and returns the end of each lease.
fn replay(
    market: &Market,
    rental: &Rental,
    Sequence { order, waits }: &Sequence,
    finishes: &mut Vec<Lanes>,
    mut factors: impl FnMut(usize) -> Lanes,
) -> Vec<Lanes> {
    let mut free: Vec<Lanes> =
        rental.leases.iter().map(|lease| [lease.start + market.offers[lease.offer].boot; LANES]).collect();
    let placements = &rental.schedule.placements;
    finishes.resize(market.tasks(), [0.0; LANES]);
    for &task in order {
        let machine = placements[task].machine;
        let mut starts = free[machine];
        if let Some(waits) = waits {
            let up = [rental.leases[machine].start + market.offers[rental.leases[machine].offer].boot; LANES];
            let after = |starts: Lanes, &before: &usize| {
                std::array::from_fn(|lane| later(starts[lane], finishes[before][lane]))
            };
            starts = waits[task].iter().fold(up, after);
        }
        let time = market.time(task, rental.leases[machine].offer);
        let factors = factors(task);
        for arc in market.parents[task].iter().filter(|arc| placements[arc.task].machine != machine) {
            starts = std::array::from_fn(|lane| later(starts[lane], finishes[arc.task][lane] + arc.delay));
        }
        finishes[task] = std::array::from_fn(|lane| starts[lane] + time * factors[lane]);
        free[machine] = std::array::from_fn(|lane| later(free[machine][lane], finishes[task][lane]));
    }
    free
}

/// What a replay keeps of a plan's times.
struct Sequence {
    order: Vec<usize>,
    /// Where leases have cores: the tasks that each waits for, for their data or for what they hold.
    waits: Option<Lists<usize>>,
}

impl Sequence {
    fn of(market: &Market, Rental { leases, schedule }: &Rental) -> Self {
        let order = schedule.start_order(&Vec::from_iter(market.order.iter().map(|&task| task as usize)));
        let waits = market.amounts.as_ref().map(|amounts| {
            let freed = handovers(amounts, schedule, &order, |machine| leases[machine].offer);
            let sent =
                (0..market.tasks()).flat_map(|task| market.parents[task].iter().map(move |arc| (task, arc.task)));
            Lists::new(market.tasks(), sent.chain(freed.iter().map(|&(before, task)| (task, before))))
        });
        Self { order, waits }
    }
}

fn makespan(ends: &[Lanes], lane: usize) -> f64 {
    ends.iter().map(|end| end[lane]).fold(0.0, later)
}

/// How many replays fit into so many seconds. A very large workflow gets fewer in any case, so that they take about one.
pub fn replays_within(market: &Market, seconds: f64) -> usize {
    let fitting = (seconds.min(LONGEST_REPLAYING) / replay_time(market, LANES).as_secs_f64()) as usize;
    LANES * fitting.clamp(8, REPLAYS / LANES)
}

/// About how long so many replays take.
pub fn replay_time(market: &Market, replays: usize) -> Duration {
    Duration::from_nanos((NANOSECONDS_PER_TASK * replays * market.tasks()) as u64)
}

/// Measures a plan on replays that no search has seen. `fees` are those of the plan's transfers, and `wanted` is the
/// chance for which the safe makespan is given.
pub fn replay_statistics(
    market: &Market,
    rental: &Rental,
    fees: f64,
    noise: f64,
    (deadline, wanted): (Option<f64>, f64),
    seed: u64,
    replays: usize,
) -> ReplayStatistics {
    let (order, factor) = (Sequence::of(market, rental), factor(noise));
    let batch = |finishes: &mut Vec<Lanes>, batch: usize| {
        let random = &mut Random::new(!Random::new(seed).word() ^ batch as u64);
        let ends = replay(market, rental, &order, finishes, |_| std::array::from_fn(|_| factor(random)));
        let price = |lane: usize| {
            rental
                .leases
                .iter()
                .zip(&ends)
                .map(|(lease, end)| market.offers[lease.offer].price(end[lane] - lease.start))
                .sum::<f64>()
        };
        std::array::from_fn::<_, LANES, _>(|lane| (makespan(&ends, lane), price(lane)))
    };
    let outcomes: Vec<_> = (0..replays / LANES).into_par_iter().map_init(Vec::new, batch).collect();
    let (mut makespans, prices): (Vec<f64>, Vec<f64>) = outcomes.into_iter().flatten().unzip();
    makespans.sort_by(f64::total_cmp);
    let count = makespans.len() as f64;
    let chance = deadline
        .map(|deadline| makespans.partition_point(|&makespan| !Goal::breaks(makespan, deadline)) as f64 / count);
    ReplayStatistics {
        noise,
        replays: makespans.len(),
        chance,
        chance_error: chance.map(|chance| (chance * (1.0 - chance) / count).sqrt()),
        mean_makespan: makespans.iter().sum::<f64>() / count,
        makespan_95: quantile(&makespans, 0.95),
        safe_makespan: quantile(&makespans, wanted),
        mean_cost: fees + prices.iter().sum::<f64>() / count,
    }
}

impl Scenarios {
    /// Draws enough replays to judge this `chance`.
    pub fn new(market: &Market, noise: f64, chance: f64, seed: u64) -> Self {
        let (random, factor) = (&mut Random::new(seed), factor(noise));
        let count = ((40.0 / (1.0 - chance)) as usize).clamp(512, 16_384).next_multiple_of(LANES);
        let own = count * market.tasks() <= MOST_FACTORS;
        let offsets =
            (0..market.tasks()).map(|task| if own { task * count } else { random.below(MOST_FACTORS) }).collect();
        let factors = (0..(count * market.tasks()).min(MOST_FACTORS + count))
            .map(|_| factor(random))
            .chain(vec![1.0; count])
            .collect();
        // A search finds the plans that these replays flatter, so it must clear the bar by three standard errors.
        Self {
            factors,
            offsets,
            count,
            share: (chance + 3.0 * (chance * (1.0 - chance) / count as f64).sqrt()).min(1.0),
        }
    }

    /// The time by which the plan is done with the chance that was asked for.
    pub fn finish(&self, market: &Market, rental: &Rental) -> f64 {
        let order = Sequence::of(market, rental);
        let finishes = &mut Vec::new();
        let mut makespans = Vec::new();
        for first in (0..self.count).step_by(LANES) {
            let ends = replay(market, rental, &order, finishes, |task| {
                std::array::from_fn(|lane| self.factors[self.offsets[task] + first + lane])
            });
            makespans.extend((0..LANES).map(|lane| makespan(&ends, lane)));
        }
        makespans.sort_by(f64::total_cmp);
        quantile(&makespans, self.share)
    }
}

impl std::fmt::Display for ReplayStatistics {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let [noise, makespan, cost] =
            [100.0 * self.noise, self.makespan_95, self.mean_cost].map(|value| significant(value, 5));
        write!(formatter, "with {noise}% noise: ")?;
        if let Some(chance) = self.chance {
            write!(
                formatter,
                "in time in {}% of {}; ",
                significant(100.0 * chance, 4),
                counted(self.replays, "replay")
            )?;
        }
        write!(formatter, "95% end by {makespan} s; the mean cost is {cost}")
    }
}
