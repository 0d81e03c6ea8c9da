//! The rounds and the temperatures of the search. They follow from the generation's number, never from the clock.

use crate::engine::Random;
use crate::schedule::Instance;

// Work is counted in steps of about a nanosecond.
/// The least work of a generation that is worth handing to a thread, and the most that keeps a time limit closely.
const LEAST_SLICE: u64 = 1_000_000;
const MOST_SLICE: u64 = 50_000_000;
/// A generation has this many sweeps, to pay for reading and writing its chromosome, unless they pass `MOST_SLICE` twice.
const AMPLE_SWEEPS: u64 = 16;
/// The most work for each child in a run that has no budget.
const DEFAULT_WORK: u64 = 600_000_000;
/// A round's work, as a share of all that came before it.
const GROWTH: f64 = 0.25;
/// The share of an annealing after which it cools fast.
const QUENCH: f64 = 0.85;
/// An annealing of fewer sweeps starts cooler in proportion.
const SWEEPS_TO_RECOVER: f64 = 300.0;

/// Divides a run into rounds that grow with the work done. So a search of any length has spent a fair share of its time
/// on its last complete round, without knowing its length beforehand. A round is one annealing of each child, and then some
/// generations of tabu search.
#[derive(Clone, Copy, Debug)]
pub struct Rounds {
    /// The work of one sweep.
    pub sweep: u64,
    /// The least and the most sweeps in one generation.
    slices: [u64; 2],
    /// The most sweeps in an annealing. On a small graph many short ones find more than one long one.
    longest: u64,
    /// How much tabu search follows an annealing, as a multiple of its work.
    tabu: f64,
    default_sweeps: u64,
}

/// What a generation does, and its work in sweeps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Turn {
    Anneal(Slice),
    Tabu { sweeps: u64 },
}

/// One generation of an annealing that takes `length` of them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slice {
    pub elapsed: u64,
    pub length: u64,
    pub sweeps: u64,
}

impl Slice {
    pub fn is_last(self) -> bool {
        self.elapsed + 1 == self.length
    }
}

/// One round's generations of annealing and of tabu search, and the sweeps of each.
#[derive(Clone, Copy, PartialEq)]
struct Round {
    generations: [u64; 2],
    sweeps: [u64; 2],
}

impl Rounds {
    /// Sizes the rounds for children that each anneal so many `tasks`.
    pub fn new(instance: &Instance, tasks: usize, tabu: f64) -> Self {
        let (tasks, edges) = (tasks as u64, (instance.edges() * tasks / instance.tasks()) as u64);
        let sweep = tasks * (80 + 6 * instance.mean_choices().ceil() as u64) + 25 * edges;
        let least = LEAST_SLICE.div_ceil(sweep).max((2 * MOST_SLICE / sweep).clamp(1, AMPLE_SWEEPS));
        Self {
            sweep,
            slices: [least, (MOST_SLICE / sweep).max(least)],
            longest: tasks * tasks,
            tabu,
            default_sweeps: (tasks * 100).min(DEFAULT_WORK / sweep),
        }
    }

    /// The round that begins after so many sweeps.
    fn round(&self, before: u64) -> Round {
        let [least, most] = self.slices;
        let annealing = ((before as f64 * GROWTH / (1.0 + self.tabu)) as u64).min(self.longest).max(least);
        let length = annealing.div_ceil((before / 40).clamp(least, most));
        let (searching, slice) = ((annealing as f64 * self.tabu) as u64, (before / 20).clamp(least, most));
        let searches = searching.div_ceil(slice);
        Round { generations: [length, searches], sweeps: [annealing / length, searching / searches.max(1)] }
    }

    /// Each round, with the generations and the sweeps before it.
    fn all(&self) -> impl Iterator<Item = (u64, u64, Round)> {
        std::iter::successors(Some((0, 0, self.round(0))), |&(generations, sweeps, last)| {
            let sweeps = sweeps + last.generations[0] * last.sweeps[0] + last.generations[1] * last.sweeps[1];
            Some((generations + last.generations[0] + last.generations[1], sweeps, self.round(sweeps)))
        })
    }

    /// Finds a generation's turn. The first generation that is bred is 1.
    pub fn turn(&self, generation: u64) -> Turn {
        let steady = self.round(u64::MAX >> 8);
        let holds = |&(before, _, round): &(u64, u64, Round)| {
            round == steady || generation <= before + round.generations[0] + round.generations[1]
        };
        let (before, _, Round { generations: [length, searches], sweeps }) =
            self.all().find(holds).unwrap_or((0, 0, steady));
        match (generation - 1 - before) % (length + searches) {
            elapsed if elapsed < length => Turn::Anneal(Slice { elapsed, length, sweeps: sweeps[0] }),
            _ => Turn::Tabu { sweeps: sweeps[1] },
        }
    }

    /// The default budget: a few seconds at most, less for a small graph, and ending with a round.
    pub fn default_generations(&self) -> u64 {
        self.all()
            .find(|&(_, sweeps, _)| sweeps >= self.default_sweeps.max(1))
            .map_or(1, |(generations, ..)| generations)
    }
}

/// The temperature and the softness at which an annealing starts, as shares of the instance's time scale.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct AnnealingParameters {
    heat: f64,
    softness: f64,
}

impl AnnealingParameters {
    /// Draws a child's parameters: mostly near the parent's, and sometimes at random. Some get no softness, since
    /// smoothing misjudges very near ties.
    pub fn inherited(parent: Option<Self>, random: &mut Random) -> Self {
        let parent = parent.filter(|_| random.chance(0.7));
        let is_smooth = parent.map_or_else(|| random.chance(0.85), |parent| parent.softness > 0.0);
        let mut draw = |inherited: Option<f64>, low: f64, high: f64| match inherited {
            Some(value) => (value * libm::exp2(random.between(-1.0, 1.0))).clamp(low / 2.0, high),
            None => low * libm::pow(high / low, random.unit()),
        };
        Self {
            heat: draw(parent.map(|parent| parent.heat), 0.08, 0.8),
            softness: if is_smooth { draw(parent.map(|parent| parent.softness), 0.12, 0.7) } else { 0.0 },
        }
    }

    /// The temperature and the softness, `progress` of the way through an annealing of `sweeps`. Both fall slowly, and
    /// at the end fast, down to the true makespan. A short annealing starts cool, as it has no time to recover from more.
    pub fn at(self, progress: f64, sweeps: u64) -> (f64, f64) {
        let (cooled, quenched) = ((progress / QUENCH).min(1.0), ((progress - QUENCH) / (1.0 - QUENCH)).max(0.0));
        let heat = self.heat * (sweeps as f64 / SWEEPS_TO_RECOVER).min(1.0) * libm::pow(0.1, cooled);
        let softness = if quenched > 2.0 / 3.0 { 0.0 } else { self.softness * libm::pow(0.4, cooled) };
        let sharpening = libm::pow(0.03, quenched);
        (heat * sharpening, softness * sharpening)
    }
}
