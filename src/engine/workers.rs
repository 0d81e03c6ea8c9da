//! Spreads one phase of a generation over the rayon pool, where that pays.
//!
//! The clock decides only how work is cut up. Items are independent, so the cut never changes a result.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::Failure;

/// Below this much work in a phase, waking another thread costs more than it saves.
const SHARED_PHASE_NANOSECONDS: f64 = 30_000.0;
/// A piece of work should last long enough to hide the cost of handing it out.
const PIECE_NANOSECONDS: f64 = 10_000.0;
/// Work on a group that takes longer than this outweighs any cost of moving it to another core.
const QUICK_GROUP_NANOSECONDS: f64 = 2_000.0;
/// The generations of a trial, and those between one pair of trials and the next.
const TRIAL: usize = 5;
const CYCLE: usize = 500;

/// The scratch memory and the timings that the parallel phases keep between generations.
pub(crate) struct Workers<Scratch> {
    /// One per thread, so that scratch memory stays in that core's cache.
    scratch: Vec<Mutex<Option<Scratch>>>,
    /// What a group of items took in each phase of the last generation.
    nanoseconds_per_group: Vec<Option<f64>>,
    pace: Pace,
}

/// Finds out whether generations of quick items are faster on one thread. Handing a genome to another core can cost more
/// than the work on it, by an amount that depends on the processor and shows only in the time of whole generations.
#[derive(Default)]
struct Pace {
    last_began: Option<Instant>,
    /// The place in the cycle: a trial of the way that won, a trial of the other, and then the new winner.
    place: usize,
    times: [[Duration; TRIAL]; 2],
    prefers_alone: bool,
}

impl Pace {
    fn is_alone(&self) -> bool {
        self.prefers_alone != (TRIAL..2 * TRIAL).contains(&self.place)
    }

    fn advance(&mut self, now: Instant) {
        let Some(began) = self.last_began.replace(now) else { return };
        if self.place < 2 * TRIAL {
            self.times[usize::from(self.is_alone())][self.place % TRIAL] = now - began;
        }
        self.place = (self.place + 1) % CYCLE;
        if self.place == 2 * TRIAL {
            let [shared, alone] = self.times.map(|mut times| *times.select_nth_unstable(TRIAL / 2).1);
            self.prefers_alone = alone < shared;
        }
    }
}

impl<Scratch: Default + Send> Workers<Scratch> {
    /// Workers that have no scratch memory or timings yet.
    pub(crate) fn new() -> Self {
        Self { scratch: Vec::new(), nanoseconds_per_group: Vec::new(), pace: Pace::default() }
    }

    /// Call it as each generation begins.
    pub(crate) fn begin_generation(&mut self) {
        if self.scratch.len() > 1 {
            self.pace.advance(Instant::now());
        }
    }

    /// Calls `work` on each group of `items`, with the group's index. The failure returned is that of the first group.
    pub(crate) fn for_each_group<T: Send>(
        &mut self,
        phase: usize,
        items: &mut [T],
        group: usize,
        work: impl Fn(usize, &mut [T], &mut Scratch) -> Result<(), Failure> + Sync,
    ) -> Result<(), Failure> {
        if items.is_empty() {
            return Ok(());
        }
        let group = group.clamp(1, items.len());
        let groups = items.len().div_ceil(group);
        let threads = rayon::current_num_threads();
        self.scratch.resize_with(threads.max(self.scratch.len()), Mutex::default);
        self.nanoseconds_per_group.resize((phase + 1).max(self.nanoseconds_per_group.len()), None);
        let groups_per_piece = match self.nanoseconds_per_group[phase] {
            _ if threads == 1 => groups,
            None => 1,
            Some(each) if each < QUICK_GROUP_NANOSECONDS && self.pace.is_alone() => groups,
            Some(each) if each * (groups as f64) < SHARED_PHASE_NANOSECONDS => groups,
            Some(each) => ((PIECE_NANOSECONDS / each).ceil() as usize).clamp(1, groups),
        };

        let busy = AtomicU64::new(0);
        let run_piece = |(piece, items): (usize, &mut [T])| {
            let started = (threads > 1).then(Instant::now);
            let outcome = self.with_scratch(|scratch| {
                let mut groups = (piece * groups_per_piece..).zip(items.chunks_mut(group));
                groups.try_for_each(|(index, items)| work(index, items, scratch))
            });
            busy.fetch_add(started.map_or(0, |started| started.elapsed().as_nanos() as u64), Ordering::Relaxed);
            outcome.err()
        };
        let failure = if groups_per_piece == groups {
            run_piece((0, items))
        } else {
            items.par_chunks_mut(groups_per_piece * group).enumerate().with_max_len(1).find_map_first(run_piece)
        };
        self.nanoseconds_per_group[phase] = Some(busy.into_inner() as f64 / groups as f64);
        failure.map_or(Ok(()), Err)
    }

    /// The scratch is taken out, not locked, since a fitness that uses rayon itself can re-enter on one thread.
    fn with_scratch(&self, work: impl FnOnce(&mut Scratch) -> Result<(), Failure>) -> Result<(), Failure> {
        let shelf = &self.scratch[rayon::current_thread_index().unwrap_or(0) % self.scratch.len()];
        let mut scratch = shelf.lock().unwrap_or_else(PoisonError::into_inner).take().unwrap_or_default();
        catch_unwind(AssertUnwindSafe(|| work(&mut scratch))).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            Err(format!("it panicked: {}", text.unwrap_or("no message")).into())
        })?;
        *shelf.lock().unwrap_or_else(PoisonError::into_inner) = Some(scratch);
        Ok(())
    }
}

#[test]
fn the_pace_settles_on_the_faster_way_and_follows_a_change() {
    let (mut pace, mut now) = (Pace::default(), Instant::now());
    for is_alone_faster in [true, false, true] {
        let mut lost = 0;
        for generation in 0..3 * CYCLE {
            pace.advance(now);
            let is_right = pace.is_alone() == is_alone_faster;
            now += Duration::from_micros(if is_right { 100 } else { 130 });
            lost += usize::from(!is_right && generation >= CYCLE);
        }
        assert_eq!(lost, 2 * TRIAL);
    }
}
