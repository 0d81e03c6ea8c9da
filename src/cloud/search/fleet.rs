//! A plan from a few numbers: how many machines of each type, and how a list scheduler is to use them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::cloud::{Market, Plan};
use crate::engine::Random;
use crate::schedule::later;

/// The parameters from which the list scheduler builds a plan.
#[derive(Clone, Serialize, Deserialize)]
pub struct Fleet {
    /// The most machines of each type at one time.
    quotas: Vec<u32>,
    /// A target makespan, which is shared out along the paths. A task takes the cheapest place that keeps to its share,
    /// or else the quickest. At 0 it always takes the quickest.
    patience: f64,
    /// How much transfers count in the priorities.
    transfers: f64,
    /// How far priorities are perturbed, and the seed of that.
    jitter: f64,
    seed: u64,
}

/// A place for a task: a machine, or a new one of a type.
#[derive(Clone, Copy)]
struct Choice {
    offer: usize,
    machine: Option<u32>,
    start: f64,
    finish: f64,
    price: f64,
}

/// A random number between 1 and `most`, small ones being the likeliest.
fn some(most: u32, random: &mut Random) -> u32 {
    libm::pow(f64::from(most) + 1.0, random.unit().powi(2)) as u32
}

impl Fleet {
    pub fn unlimited(market: &Market) -> Self {
        Self {
            quotas: vec![market.tasks() as u32; market.offers.len()],
            patience: 0.0,
            transfers: 1.0,
            jitter: 0.0,
            seed: 0,
        }
    }

    pub fn of_one_type(market: &Market, offer: usize, count: usize) -> Self {
        let mut quotas = vec![0; market.offers.len()];
        quotas[offer] = count as u32;
        Self { quotas, ..Self::unlimited(market) }
    }

    /// The most machines at one time.
    pub fn size(&self) -> usize {
        self.quotas.iter().map(|&quota| quota as usize).sum()
    }

    /// A random fleet: about enough machines of one type, or of all, to do the work by `horizon`, and one fast machine
    /// for the serial parts.
    pub fn random(market: &Market, horizon: f64, random: &mut Random) -> Self {
        let mut fleet = Self { patience: horizon * random.between(-0.5, 1.0).max(0.0), ..Self::unlimited(market) };
        if random.chance(0.75) {
            let offer = random.below(market.offers.len());
            let work: f64 =
                (0..market.tasks()).map(|task| market.load(task, offer)).filter(|time| time.is_finite()).sum();
            let needed = work / later(horizon - market.offers[offer].boot, 1e-9) * random.between(1.0, 2.0);
            fleet.quotas.fill(0);
            fleet.quotas[market.fastest(0)] = random.below(2) as u32;
            fleet.quotas[offer] = needed.ceil().clamp(1.0, market.tasks() as f64) as u32;
        }
        fleet
    }

    pub fn vary(&mut self, market: &Market, horizon: f64, random: &mut Random) {
        loop {
            let (count, task) = (self.quotas.len(), random.below(market.tasks()));
            let from = (0..count)
                .cycle()
                .skip(random.below(count))
                .take(count)
                .find(|&offer| self.quotas[offer] > 0)
                .unwrap_or(0);
            let to = random.below(count);
            let taken = if random.chance(0.1) {
                self.quotas[from]
            } else {
                some(self.quotas[from], random).min(self.quotas[from])
            };
            match random.below(12) {
                0..2 => self.quotas[from] -= taken,
                2 => {
                    self.quotas[to] =
                        self.quotas[to].saturating_add(some(self.quotas[to].max(self.quotas[from]), random))
                }
                3..8 => {
                    let equal = f64::from(taken) * market.load(task, to) / market.load(task, from);
                    self.quotas[from] -= taken;
                    self.quotas[to] =
                        self.quotas[to].saturating_add((equal * random.between(0.8, 1.1) + random.unit()) as u32);
                }
                8 => self.patience = horizon * random.between(-0.3, 1.1).max(0.0),
                9 => self.patience = later(self.patience + horizon * 0.03 * random.normal(), 0.0),
                10 => self.transfers = random.between(0.0, 2.0),
                _ => (self.jitter, self.seed) = (random.between(-0.3, 1.0).max(0.0).powi(3), random.word()),
            }
            if random.chance(0.65) {
                return;
            }
        }
    }

    /// Swaps the two fleets' quotas, half of the time.
    pub fn cross(&mut self, other: &mut Self, random: &mut Random) {
        if random.chance(0.5) {
            std::mem::swap(&mut self.quotas, &mut other.quotas);
        }
    }

    /// The tasks by falling priority, and when each is due.
    fn list(&self, market: &Market, least_times: &[f64]) -> (Vec<u32>, Vec<f64>) {
        let random = &mut Random::new(self.seed);
        let times: Vec<f64> =
            least_times.iter().map(|time| time * (1.0 + self.jitter * random.between(-1.0, 1.0))).collect();
        let after = market.beyond(&times, self.transfers, true);
        // Lengths are never negative, so their bits sort as they do. Ties stay in the order of the graph.
        let mut ranked: Vec<_> = (0u32..)
            .zip(&market.order)
            .map(|(place, &task)| (!(after[task as usize] + times[task as usize]).to_bits(), place))
            .collect();
        ranked.sort_unstable();
        let (longest, boot) = (later(f64::from_bits(!ranked[0].0), f64::MIN_POSITIVE), market.least_boot());
        let dues = after.iter().map(|after| boot + (self.patience - boot) * (1.0 - after / longest)).collect();
        (ranked.into_iter().map(|(_, place)| market.order[place as usize]).collect(), dues)
    }

    /// Builds the fleet's plan, and sets its quotas to the numbers of machines that were used.
    pub fn schedule(&mut self, market: &Market, least_times: &[f64]) -> Plan {
        let (order, dues) = self.list(market, least_times);
        if let Some(amounts) = &market.amounts {
            return super::packed::list_schedule(market, amounts, order, &dues, &mut self.quotas);
        }
        let mut plan = Plan { order, machine_of: vec![0; market.tasks()], offer_of: Vec::new() };
        // For each type its machines, by the bits of when they are free, which sort as the times do. That time is infinite
        // for one that has been given back.
        let (mut pools, mut free) = (vec![BTreeSet::<(u64, u32)>::new(); market.offers.len()], Vec::<f64>::new());
        let mut finishes = vec![0.0; market.tasks()];
        for place in 0..market.tasks() {
            let task = plan.order[place] as usize;
            let arrivals =
                || market.parents[task].iter().map(|arc| (finishes[arc.task] + arc.delay, plan.machine_of[arc.task]));
            let (ready, home) =
                arrivals().fold((-1.0, 0), |last, arrival| if arrival.0 > last.0 { arrival } else { last });
            let mut best: Option<Choice> = None;
            let mut consider = |offer: usize, machine: Option<u32>, ready: f64| {
                let (terms, since) = (&market.offers[offer], machine.map(|machine| free[machine as usize]));
                let (start, time) = (later(ready, since.unwrap_or(terms.boot)), market.time(task, offer));
                let waste = since.map_or(terms.boot + terms.interval / 2.0, |since| {
                    (start - since).min(terms.boot + terms.interval / 2.0)
                });
                let choice = Choice {
                    offer,
                    machine,
                    start,
                    finish: start + time,
                    price: (time + waste) * terms.price_per_second(),
                };
                let key = |choice: &Choice| (later(choice.finish, dues[task]), choice.price, choice.finish);
                if choice.finish.is_finite() && best.is_none_or(|best| key(&choice) < key(&best)) {
                    best = Some(choice);
                }
            };
            if ready >= 0.0 {
                let at_home = arrivals().filter(|arrival| arrival.1 != home).map(|arrival| arrival.0).fold(0.0, later);
                consider(plan.offer(home as usize), Some(home), at_home);
            }
            for (offer, pool) in pools.iter().enumerate() {
                let first = pool.first();
                let is_idle = first.is_some_and(|machine| f64::from_bits(machine.0) <= ready);
                let chosen = if is_idle { pool.range(..=(ready.to_bits(), u32::MAX)).next_back() } else { first };
                chosen.into_iter().for_each(|machine| consider(offer, Some(machine.1), ready));
                if !is_idle && pool.len() < self.quotas[offer] as usize {
                    consider(offer, None, ready);
                }
            }
            let Choice { offer, mut machine, start, finish, .. } = best.unwrap_or_else(|| {
                let (offer, start) = (market.fastest(task), later(ready, market.offers[market.fastest(task)].boot));
                Choice { offer, machine: None, start, finish: start + least_times[task], price: 0.0 }
            });
            let (pool, terms) = (&mut pools[offer], &market.offers[offer]);
            if let Some(old) = machine {
                let since = free[old as usize];
                pool.remove(&(since.to_bits(), old));
                if start >= ready && start - since >= terms.boot + terms.interval * terms.least_intervals {
                    (free[old as usize], machine) = (f64::INFINITY, None);
                }
            }
            let machine = machine.unwrap_or_else(|| {
                plan.offer_of.push(offer as u16);
                free.push(0.0);
                free.len() as u32 - 1
            });
            pool.insert((finish.to_bits(), machine));
            (free[machine as usize], finishes[task], plan.machine_of[task]) = (finish, finish, machine);
        }
        self.quotas.iter_mut().zip(pools).for_each(|(quota, pool)| *quota = pool.len() as u32);
        plan
    }
}
