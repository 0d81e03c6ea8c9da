//! The only way to vary and score genomes inside a generation: in parallel, repeatably and within the budget.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::random::Stream;
use super::state::Ledger;
use super::workers::Workers;
use super::{Candidate, Error, Failure, Genome, Individual, Problem, Random, Selection, Selector, Trial};

/// Handed to a [`Breeding`](super::Breeding) for one generation. Each call is a phase with random streams of its own.
pub struct Evaluator<'a, P: Problem> {
    pub(super) problem: &'a P,
    pub(super) workers: &'a mut Workers<P::Scratch>,
    pub(super) ledger: &'a mut Ledger<Genome<P>, P::Score>,
    pub(super) budget: u64,
    pub(super) generation: u64,
    pub(super) stream: Stream,
    pub(super) phases: usize,
    /// Whether the survival keeps the population best first.
    pub(super) is_ordered: bool,
    /// Set when the budget may have cut a local search short.
    pub(super) was_cut: &'a mut bool,
    pub(super) cutoff: &'a Cutoff,
}

/// The moment after which no more work is begun.
#[derive(Default)]
pub(super) struct Cutoff {
    pub moment: Option<Instant>,
    pub has_passed: AtomicBool,
}

impl Cutoff {
    /// Whether the item at this place of a phase is left out. The first never is, so that there is always a result.
    #[inline]
    pub fn excludes(&self, place: usize) -> bool {
        let is_late = place > 0 && self.moment.is_some_and(|moment| Instant::now() >= moment);
        if is_late {
            self.has_passed.store(true, Ordering::Relaxed);
        }
        is_late
    }
}

impl<'a, P: Problem> Evaluator<'a, P> {
    /// The problem being solved.
    pub fn problem(&self) -> &'a P {
        self.problem
    }

    /// The generation being made; the first population is 0.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// The evaluations left in the budget.
    pub fn remaining(&self) -> u64 {
        self.budget.saturating_sub(self.ledger.evaluations)
    }

    /// A fresh stream, for choices that are made on one thread.
    pub fn random(&mut self) -> Random {
        self.next_phase().1.random()
    }

    /// As [`Selection::prepare`], but by the survival's own order where it has one, as [`Nsga2`](super::Nsga2) does.
    pub fn selector<'p>(
        &self,
        selection: Selection,
        parents: &'p [Individual<Genome<P>, P::Score>],
    ) -> Selector<'p, Genome<P>, P::Score> {
        if self.is_ordered { selection.prepare_ordered(parents) } else { selection.prepare(parents) }
    }

    /// Calls `vary` on each group of `group` items, with the group's index and its own random stream.
    pub fn vary<T: Send>(
        &mut self,
        items: &mut [T],
        group: usize,
        vary: impl Fn(usize, &mut [T], &mut Random) + Sync,
    ) -> Result<(), Error> {
        let (phase, stream) = self.next_phase();
        let outcome = self.workers.for_each_group(phase, items, group, |index, items, _| {
            vary(index, items, &mut stream.branch(index as u64).random());
            Ok(())
        });
        outcome.map_err(|source| self.failed(source))
    }

    /// Scores the candidates that have no score, from the first on, for as long as the budget lasts.
    pub fn evaluate(&mut self, candidates: &mut [Candidate<Genome<P>, P::Score>]) -> Result<(), Error> {
        let (phase, stream) = self.next_phase();
        let problem = self.problem;
        let mut trials = Vec::with_capacity(candidates.len());
        let waiting = (0..).zip(candidates).filter(|(_, candidate)| candidate.score.is_none());
        trials.extend(waiting.take(usize::try_from(self.remaining()).unwrap_or(usize::MAX)).map(
            |(slot, candidate)| Trial::<P> {
                genome: &candidate.genome,
                score: &mut candidate.score,
                stream: stream.branch(slot),
            },
        ));
        let batch_size = even_batch_size(trials.len(), problem.batch_size());
        let cutoff = self.cutoff;
        let outcome = self.workers.for_each_group(phase, &mut trials, batch_size, |place, batch, scratch| {
            if cutoff.excludes(place) { Ok(()) } else { problem.evaluate_batch(batch, scratch) }
        });
        if outcome.is_ok() && cutoff.has_passed.load(Ordering::Relaxed) {
            trials.retain(|trial| trial.score.is_some());
        }
        // Stopping at the first gap leaves the same state after a failure, whatever other threads had finished.
        for trial in &trials {
            let Some(score) = trial.score.as_ref() else {
                let source = outcome.err().unwrap_or_else(|| "a genome of the batch was left without a score".into());
                return Err(self.failed(source));
            };
            self.ledger.record(trial.genome, score, 1, self.generation);
        }
        outcome.map_err(|source| self.failed(source))
    }

    /// Runs [`Problem::improve`] on the scored candidates. Each may spend `allowance` evaluations, or an equal share
    /// of the budget where that is less.
    pub fn improve(&mut self, candidates: &mut [Candidate<Genome<P>, P::Score>], allowance: u64) -> Result<(), Error> {
        let problem = self.problem;
        self.improve_with(candidates, allowance, |genome, score, share, scratch, random| {
            problem.improve(genome, score, share, scratch, random)
        })
    }

    /// As [`improve`](Self::improve), with a local search of the breeding's own.
    pub(crate) fn improve_with(
        &mut self,
        candidates: &mut [Candidate<Genome<P>, P::Score>],
        allowance: u64,
        improve: impl Fn(&mut Genome<P>, &mut P::Score, u64, &mut P::Scratch, &mut Random) -> Result<u64, Failure> + Sync,
    ) -> Result<(), Error> {
        let (phase, stream) = self.next_phase();
        let mut searches: Vec<_> = candidates
            .iter_mut()
            .filter_map(|Candidate { genome, score }| Some((genome, score.as_mut()?, 0)))
            .collect();
        let (remaining, count) = (self.remaining(), searches.len().max(1) as u64);
        let cutoff = self.cutoff;
        let share_of = |slot: usize| allowance.min(remaining / count + u64::from((slot as u64) < remaining % count));
        let outcome = self.workers.for_each_group(phase, &mut searches, 1, |slot, search, scratch| {
            let ((genome, score, spent), share) = (&mut search[0], share_of(slot));
            if share > 0 && !cutoff.excludes(slot) {
                let random = &mut stream.branch(slot as u64).random();
                *spent = improve(genome, score, share, scratch, random)?.min(share);
            }
            Ok(())
        });
        outcome.map_err(|source| self.failed(source))?;
        // A local search may watch the clock itself, and so have ended early.
        cutoff.excludes(1);
        for (slot, (genome, score, spent)) in searches.into_iter().enumerate() {
            *self.was_cut |= share_of(slot) < allowance && spent >= share_of(slot) / 2;
            self.ledger.record(genome, score, spent, self.generation);
        }
        Ok(())
    }

    fn next_phase(&mut self) -> (usize, Stream) {
        self.phases += 1;
        (self.phases - 1, self.stream.branch(self.phases as u64))
    }

    fn failed(&self, source: Failure) -> Error {
        Error::Fitness { generation: self.generation, source }
    }
}

/// Cuts the trials into equal batches, as many for each thread. A problem that asks for all at once gets them.
fn even_batch_size(trials: usize, most: usize) -> usize {
    let batches = trials.div_ceil(most.max(1)).next_multiple_of(rayon::current_num_threads());
    if most == usize::MAX { most } else { trials.div_ceil(batches.max(1)) }
}
