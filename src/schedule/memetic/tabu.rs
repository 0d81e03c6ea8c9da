//! Tabu search along a critical path, with the moves that hold the records on job shops.
//!
//! A block is a run of critical tasks on one machine. Only a move at a block's ends can shorten the path: an inner task goes
//! to an end, or an end's task inside (Zhang et al. 2007). Any critical task may also go to its best place on another
//! machine (Mastrolilli and Gambardella 2000). Each move is estimated from the heads and tails around it, and the best is
//! made even if it is for the worse, unless it undoes a recent one.

use super::sequences::{Sequences, Shift};
use crate::engine::Random;
use crate::schedule::instance::later;
use crate::schedule::plan::Plan;

/// The size of the table of forbidden pairs. Two pairs that share a place only forbid a little more.
const PAIRS: usize = 1 << 16;
/// For how many steps a move may not be undone. A return to a machine is forbidden for twice as long.
const TENURE: std::ops::Range<usize> = 3..9;
/// A task passes at most this many others in one move.
const LONGEST_SHIFT: usize = 24;

/// The state and the working memory of one tabu search.
pub struct TabuSearch<'a> {
    schedule: Sequences<'a>,
    /// The step up to which a task may not come before another again, or return to a machine.
    forbidden_until: Vec<u32>,
    step: u32,
    work: u64,
    /// The shortest plan so far, and its makespan.
    pub best: (Plan, f64),
    path: Vec<u32>,
}

/// The best move that is allowed, and a random forbidden one in case there is none.
struct Choice<'a> {
    allowed: Option<Shift>,
    estimate: f64,
    ties: usize,
    forbidden: Option<Shift>,
    forbidden_count: usize,
    /// A move that promises less than this is allowed in any case.
    record: f64,
    offers: u64,
    random: &'a mut Random,
}

impl Choice<'_> {
    #[inline(always)]
    fn offer(&mut self, shift: Shift, estimate: f64, is_forbidden: impl FnOnce() -> bool) {
        self.offers += 1;
        if estimate > self.estimate {
            return;
        }
        if estimate >= self.record && is_forbidden() {
            self.forbidden_count += 1;
            self.forbidden = if self.random.below(self.forbidden_count) == 0 { Some(shift) } else { self.forbidden };
            return;
        }
        self.ties = if estimate < self.estimate { 1 } else { self.ties + 1 };
        if self.ties == 1 || self.random.below(self.ties) == 0 {
            (self.allowed, self.estimate) = (Some(shift), estimate);
        }
    }
}

fn pair(first: u32, second: u32) -> usize {
    (first.wrapping_mul(0x9e37_79b1).wrapping_add(second.wrapping_mul(0x85eb_ca6b)) >> 16) as usize % PAIRS
}

impl<'a> TabuSearch<'a> {
    pub fn new(schedule: Sequences<'a>) -> Self {
        let best = (schedule.plan(), schedule.makespan);
        Self { schedule, forbidden_until: vec![0; PAIRS], step: 0, work: 0, best, path: Vec::new() }
    }

    /// Makes up to so many moves, and returns how many. It ends early once it has done `work` steps of about a nanosecond, or
    /// the best makespan is at most `target`.
    pub fn run(&mut self, moves: u64, work: u64, target: f64, random: &mut Random) -> u64 {
        for made in 0..moves {
            if self.best.1 <= target || self.work >= work {
                return made;
            }
            self.step += 1;
            let Some(shift) = self.choose(random) else { return made + 1 };
            self.forbid_undoing(shift, self.step + (TENURE.start + random.below(TENURE.len())) as u32);
            self.schedule.apply(shift);
            if self.schedule.makespan < self.best.1 {
                self.best = (self.schedule.plan(), self.schedule.makespan);
            }
        }
        moves
    }

    fn forbid_undoing(&mut self, Shift { task, machine, place }: Shift, until: u32) {
        let own = &self.schedule.tasks[task as usize];
        let (sequence, from, to) = (&self.schedule.machines[own.machine as usize], own.place as usize, place as usize);
        if machine != own.machine {
            self.forbidden_until[pair(task, !own.machine)] = self.step + 2 * (until - self.step);
        } else if from < to {
            sequence[from + 1..=to].iter().for_each(|&other| self.forbidden_until[pair(task, other)] = until);
        } else {
            sequence[to..from].iter().for_each(|&other| self.forbidden_until[pair(other, task)] = until);
        }
    }

    fn is_forbidden(&self, first: u32, second: u32) -> bool {
        self.forbidden_until[pair(first, second)] >= self.step
    }

    fn choose(&mut self, random: &mut Random) -> Option<Shift> {
        self.schedule.critical_path(&mut self.path, random);
        let (record, estimate) = (self.best.1, f64::MAX);
        let mut choice =
            Choice { allowed: None, estimate, ties: 0, forbidden: None, forbidden_count: 0, record, offers: 0, random };
        let tasks = &self.schedule.tasks;
        let blocks = self.path.chunk_by(|&a, &b| tasks[a as usize].next == b);
        for block in blocks.filter(|block| block.len() > 1) {
            // Nothing is gained at the start of the path, or at its end.
            let last = block.len() - 1;
            if block[0] != self.path[0] {
                for inner in 1..=last.min(LONGEST_SHIFT) {
                    self.offer_backwards(&block[..=inner], &mut choice);
                    if inner > 1 {
                        self.offer_forwards(&block[..=inner], &mut choice);
                    }
                }
            }
            if self.path.last() != block.last() {
                for inner in last.saturating_sub(LONGEST_SHIFT).max(usize::from(block[0] != self.path[0]))..last {
                    self.offer_forwards(&block[inner..], &mut choice);
                    if inner + 1 < last {
                        self.offer_backwards(&block[inner..], &mut choice);
                    }
                }
            }
        }
        self.path.iter().for_each(|&task| self.offer_other_machines(task, &mut choice));
        self.work += 2 * self.schedule.size() as u64 + 12 * choice.offers + 10 * self.path.len() as u64;
        choice.allowed.or(choice.forbidden)
    }

    /// Offers the move of the first of some tasks to behind the last.
    #[inline]
    fn offer_forwards(&self, stretch: &[u32], choice: &mut Choice) {
        let (tasks, (&task, passed)) = (&self.schedule.tasks, stretch.split_first().unwrap_or((&0, &[])));
        let (own, last) = (&tasks[task as usize], &tasks[stretch[passed.len()] as usize]);
        // A child with a longer tail than the last task's may be one that it waits for.
        if own.due <= last.tail {
            let estimate = self.schedule.estimate(own.previous, passed.iter().copied().chain([task]), last.next);
            let shift = Shift { task, machine: own.machine, place: last.place };
            choice.offer(shift, estimate, || passed.iter().any(|&other| self.is_forbidden(other, task)));
        }
    }

    /// Offers the move of the last of some tasks to before the first.
    #[inline]
    fn offer_backwards(&self, stretch: &[u32], choice: &mut Choice) {
        let (tasks, (&task, passed)) = (&self.schedule.tasks, stretch.split_last().unwrap_or((&0, &[])));
        let (own, first) = (&tasks[task as usize], &tasks[stretch[0] as usize]);
        if own.ready <= first.finish {
            let estimate =
                self.schedule.estimate(first.previous, [task].into_iter().chain(passed.iter().copied()), own.next);
            let shift = Shift { task, machine: own.machine, place: first.place };
            choice.offer(shift, estimate, || passed.iter().any(|&other| self.is_forbidden(task, other)));
        }
    }

    fn offer_other_machines(&self, task: u32, choice: &mut Choice) {
        let schedule = &self.schedule;
        let tasks = &schedule.tasks;
        for &(machine, time) in schedule.able[task as usize].iter().filter(|own| own.0 != tasks[task as usize].machine)
        {
            let [ready, due] = schedule.limits_on(task, machine);
            choice.offers += 1;
            if ready + time + due > choice.estimate {
                continue;
            }
            // The best place lies between the tasks that end before it is ready, and those that can wait until it is due.
            let sequence = &schedule.machines[machine as usize];
            choice.offers += 3;
            let early = sequence.partition_point(|&other| tasks[other as usize].finish <= ready);
            let urgent = sequence.partition_point(|&other| tasks[other as usize].tail > due);
            let estimate = |place: usize| {
                let free = sequence.get(place.wrapping_sub(1)).map_or(0.0, |&other| tasks[other as usize].finish);
                let behind = sequence.get(place).map_or(0.0, |&other| tasks[other as usize].tail);
                later(ready, free) + time + later(due, behind)
            };
            for place in early.min(urgent)..=early.max(urgent) {
                let shift = Shift { task, machine, place: place as u32 };
                choice.offer(shift, estimate(place), || self.is_forbidden(task, !machine));
            }
        }
    }
}
