//! Simulated annealing of one plan, in sweeps that run forwards and backwards in turn.

use fearless_simd::{Level, dispatch};

use super::frontier::{self, QUANTILES, Times, Tolerances};
use super::lengths::{Exponential, Lengths, Longest, Rounded};
use super::moves::Moves;
use super::sweep::{Sweep, SweepMemory};
use crate::engine::Random;
use crate::schedule::Instance;
use crate::schedule::directed::Directed;
use crate::schedule::instance::later;
use crate::schedule::plan::Plan;

/// A stretch of annealing at one temperature.
#[derive(Clone, Copy, Debug)]
pub struct Stage {
    /// The mean lengthening, in seconds, that a move may cause.
    pub temperature: f64,
    /// How near the longest a path must be to count, in seconds. At 0 only the longest does.
    pub softness: f64,
    pub sweeps: u64,
    /// How many wide moves are tried at each task, and at each critical one, in sixteenths.
    pub tries: [u64; 2],
}

/// The state and the working memory of one annealing.
#[derive(Default)]
pub struct Annealer {
    /// The current plan, in the direction of the next sweep.
    plan: Plan,
    is_backward: bool,
    /// How many tasks at the start of that plan may not move, and how many at its end.
    fixed: [usize; 2],
    pub makespan: f64,
    /// The shortest plan after any sweep, and its makespan.
    pub best: (Plan, f64),
    /// The moves that may still be tried.
    pub allowance: u64,
    /// The vector instructions to use, unless the widest that the processor has.
    pub level: Option<Level>,
    memory: SweepMemory,
    moves: Moves,
    finishes: Vec<(f64, usize)>,
    free: Vec<f64>,
    keys: [Vec<(u16, (u32, u32))>; 2],
}

impl Annealer {
    /// Begins a new annealing of `plan`, whose first and last few tasks are `fixed`.
    pub fn start(&mut self, instance: &Instance, plan: Plan, fixed: [usize; 2]) {
        self.moves.prepare(instance.tasks(), instance.machines);
        self.makespan = instance.makespan(&plan);
        self.best = (plan.clone(), self.makespan);
        (self.plan, self.is_backward, self.fixed) = (plan, false, fixed);
    }

    /// The plan as it stands, forwards.
    pub fn plan(&mut self) -> &Plan {
        if std::mem::take(&mut self.is_backward) {
            self.plan.reverse();
            self.fixed.reverse();
        }
        &self.plan
    }

    /// Anneals for one stage. It ends early once the best makespan is at most `target`.
    pub fn run(&mut self, instance: &Instance, stage: Stage, target: f64, random: &mut Random) {
        if stage.softness == 0.0 {
            self.sweeps(instance, instance, Longest, stage, target, random);
        } else if instance.has_uniform_links() && self.makespan < Exponential::REACH * stage.softness {
            let lengths = Exponential { softness: stage.softness };
            self.sweeps(instance, &instance.converted(|time| lengths.of(time)), lengths, stage, target, random);
        } else {
            self.sweeps(instance, instance, Rounded::new(stage.softness), stage, target, random);
        }
    }

    fn sweeps<L: Lengths>(
        &mut self,
        instance: &Instance,
        measured: &Instance,
        lengths: L,
        stage: Stage,
        target: f64,
        random: &mut Random,
    ) {
        let tolerance = |place: usize| {
            lengths.of(-stage.temperature * libm::log((place * 39 % QUANTILES + 1) as f64 / QUANTILES as f64))
        };
        let tolerances: Tolerances = std::array::from_fn(tolerance);
        let (level, times, mut owed) = (self.level.unwrap_or_else(Level::new), Times::new(measured), 0);
        let slack = lengths.of(stage.softness + stage.temperature);
        for _ in 0..stage.sweeps {
            if self.allowance == 0 || self.best.1 <= target {
                break;
            }
            let graph = Directed::new(measured, self.is_backward);
            let mut sweep =
                Sweep::new(graph, lengths, &mut self.plan, instance.tasks() - self.fixed[1], &mut self.memory);
            (0..self.fixed[0]).for_each(|_| sweep.advance());
            dispatch!(level, _ => while sweep.cut < sweep.end {
                if self.allowance == 0 {
                    break;
                }
                sweep.settle();
                owed += stage.tries[usize::from(sweep.is_critical(slack))];
                let tries = (owed / 16).min(self.allowance - 1);
                (owed, self.allowance) = (owed % 16, self.allowance - 1 - tries);
                frontier::step(&mut sweep, &times, &tolerances, random);
                for _ in 0..tries {
                    if self.moves.propose(&sweep, random) {
                        sweep.try_window(&self.moves.window, tolerances[random.below(QUANTILES)]);
                    }
                }
                sweep.advance();
            });
            self.reverse_direction(instance, random.unit());
        }
    }

    /// Reverses the plan, times it exactly, and sorts it by a point `share` of the way through each task. That changes
    /// no machine's sequence, but brings the tasks that run at the same time together, where moves reach them.
    fn reverse_direction(&mut self, instance: &Instance, share: f64) {
        self.is_backward ^= true;
        self.fixed.reverse();
        self.plan.reverse();
        let graph = Directed::new(instance, self.is_backward);
        self.finishes.resize(instance.tasks(), (0.0, 0));
        self.free.clear();
        self.free.resize(instance.machines, 0.0);
        let [keys, spare] = &mut self.keys;
        keys.clear();
        let scale = 0.8 * f64::from(u16::MAX) / self.makespan.max(f64::MIN_POSITIVE);
        for &(task, machine) in &self.plan {
            let (task, machine) = (task as usize, machine as usize);
            let start = graph.parents[task].iter().fold(self.free[machine], |start, parent| {
                let (finish, source) = self.finishes[parent.task()];
                later(start, finish + graph.delay(parent, source, machine))
            });
            let time = instance.time(task, machine);
            (self.free[machine], self.finishes[task]) = (start + time, (start + time, machine));
            keys.push((((start + share * time) * scale) as u16, (task as u32, machine as u32)));
        }
        // Rounding keeps the order of the keys, and ties stay in the order of the plan.
        sort_by_byte(&keys[self.fixed[0]..instance.tasks() - self.fixed[1]], spare, 0);
        sort_by_byte(spare, keys, 8);
        self.plan[self.fixed[0]..].iter_mut().zip(keys).for_each(|(entry, key)| *entry = key.1);

        self.makespan = self.free.iter().copied().fold(0.0, later);
        if self.makespan <= self.best.1 {
            self.best.0.clone_from(&self.plan);
            self.best.1 = self.makespan;
            if self.is_backward {
                self.best.0.reverse();
            }
        }
    }
}

/// One stable pass of a radix sort, by the byte of the keys that lies so many bits up.
fn sort_by_byte<T: Copy + Default>(from: &[(u16, T)], to: &mut Vec<(u16, T)>, shift: u32) {
    let (mut places, byte) = ([0u32; 256], |key: u16| usize::from((key >> shift) as u8));
    from.iter().for_each(|entry| places[byte(entry.0)] += 1);
    places.iter_mut().fold(0, |before, place| before + std::mem::replace(place, before));
    to.resize(from.len(), Default::default());
    for &entry in from {
        to[places[byte(entry.0)] as usize] = entry;
        places[byte(entry.0)] += 1;
    }
}
