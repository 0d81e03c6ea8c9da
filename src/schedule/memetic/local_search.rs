//! A generation's local search of each child: a slice of annealing, on a whole plan or a part, or a tabu search.

use super::Memetic;
use super::anneal::{Annealer, Stage};
use super::breeding::{Child, MemeticBreeding};
use super::cooling::{AnnealingParameters, Slice};
use super::excerpt::improve_stretches;
use super::sequences::Sequences;
use super::tabu::TabuSearch;
use crate::engine::{Error, Evaluator, Random, Score};
use crate::schedule::Instance;
use crate::schedule::plan::Plan;

/// An annealing passes through at least this many temperatures, if it has the sweeps.
const LEAST_STAGES: u64 = 16;
/// A large plan is annealed in stretches of this many tasks for each machine, which stay in the processor's cache.
const STRETCH_DEPTH: usize = 32;
/// The share of the sweeps that go to the stretches in proportion to the time that they waste.
const FOCUS_ON_WASTE: f64 = 0.8;

/// An annealing in one generation: its temperatures, its place in its round, and the makespan at which it may end.
#[derive(Clone, Copy)]
struct Course {
    parameters: AnnealingParameters,
    slice: Slice,
    target: f64,
}

impl MemeticBreeding {
    /// One generation's slice of the annealing of a plan, or of an excerpt.
    fn anneal(
        &self,
        problem: &Memetic,
        instance: &Instance,
        Course { parameters, slice, target }: Course,
        annealer: &mut Annealer,
        random: &mut Random,
    ) -> Plan {
        let Slice { elapsed, length, sweeps } = slice;
        let stages = LEAST_STAGES.div_ceil(length).min(sweeps.div_ceil(4));
        // Where transfers are dear, a task seldom gains by moving alone, so more wide moves are tried.
        let dearness = (problem.time_scale / problem.task_time.max(f64::MIN_POSITIVE)).clamp(1.0, 4.0);
        let tries =
            if self.settings.critical_focus { [3.0, 16.0] } else { [6.0, 6.0] }.map(|own| (own * dearness) as u64);
        for stage in 0..stages {
            let progress = ((elapsed * stages + stage) as f64 + 0.5) / (length * stages) as f64;
            let (heat, softness) = parameters.at(progress, length * sweeps);
            let stage = Stage {
                temperature: heat * problem.task_time / problem.parallelism.sqrt(),
                softness: if self.settings.smoothing { softness * problem.time_scale } else { 0.0 },
                sweeps: (stage + 1) * sweeps / stages - stage * sweeps / stages,
                tries,
            };
            annealer.run(instance, stage, target, random);
        }
        let is_over = slice.is_last() || annealer.allowance == 0 || annealer.best.1 <= target;
        if is_over { annealer.best.0.clone() } else { annealer.plan().clone() }
    }

    pub(super) fn anneal_all(
        &self,
        offspring: &mut [Child],
        slice: Slice,
        evaluator: &mut Evaluator<Memetic>,
    ) -> Result<(), Error> {
        let problem = evaluator.problem();
        let (plans, instance, target) = (&problem.plans, problem.plans.instance, self.settings.target);
        let stretch = (STRETCH_DEPTH * instance.machines).clamp(512, 4096);
        evaluator.improve_with(offspring, u64::MAX, |genome, score, allowance, annealer, random| {
            let Some(parameters) = score.parameters else { return Ok(0) };
            let (mut plan, [start, end]) = (plans.read_written(genome), score.part.unwrap_or([0, instance.tasks()]));
            annealer.allowance = allowance;
            if score.part.is_none() && plan.len() <= 2 * stretch {
                annealer.start(instance, plan, [0, 0]);
                plan = self.anneal(problem, instance, Course { parameters, slice, target }, annealer, random);
            } else {
                improve_stretches(instance, &mut plan, start..end, stretch, random, |excerpt, random| {
                    let effort = 1.0 + FOCUS_ON_WASTE * (excerpt.waste.min(6.0) - 1.0);
                    let sweeps = (slice.sweeps as f64 * effort + random.unit()) as u64;
                    annealer.start(&excerpt.instance, excerpt.plan, excerpt.fixed);
                    self.anneal(
                        problem,
                        &excerpt.instance,
                        Course { parameters, slice: Slice { sweeps, ..slice }, target: 0.0 },
                        annealer,
                        random,
                    )
                });
            }
            plans.write(&plan, genome);
            // Backward sweeps add the same times in another order, so the score is taken afresh.
            score.makespan = instance.makespan(&plan);
            score.is_settled = slice.is_last() || annealer.allowance == 0 || score.makespan <= target;
            Ok(allowance - annealer.allowance)
        })
    }

    /// Gives the best child the part of each other that does not lengthen it.
    pub(super) fn join_parts(&self, offspring: &mut [Child], evaluator: &mut Evaluator<Memetic>) -> Result<(), Error> {
        let plans = &evaluator.problem().plans;
        let mut finished: Vec<_> =
            offspring.iter().filter_map(|child| Some((child.score?, child.score?.part?, &child.genome))).collect();
        finished.sort_by(|a, b| a.0.compare(&b.0));
        let [(best, _, genome), others @ ..] = &finished[..] else { return Ok(()) };
        let (mut plan, mut score) = (plans.read_written(genome), *best);
        for (_, [start, end], genome) in others {
            let mut joined = plan.clone();
            joined[*start..*end].copy_from_slice(&plans.read_written(genome)[*start..*end]);
            let makespan = plans.instance.makespan(&joined);
            if makespan <= score.makespan {
                (plan, score.makespan) = (joined, makespan);
            }
        }
        offspring
            .iter_mut()
            .for_each(|child| child.score = child.score.map(|own| super::Annealed { is_settled: false, ..own }));
        // Going through the evaluator puts the joined plan on record.
        evaluator.improve_with(&mut offspring[..1], 1, |genome, own, _, _, _| {
            plans.write(&plan, genome);
            *own = score;
            Ok(0)
        })
    }

    pub(super) fn search_all(
        &self,
        offspring: &mut [Child],
        sweeps: u64,
        evaluator: &mut Evaluator<Memetic>,
    ) -> Result<(), Error> {
        let plans = &evaluator.problem().plans;
        evaluator.improve_with(offspring, u64::MAX, |genome, score, allowance, _, random| {
            let mut search = TabuSearch::new(Sequences::new(plans.instance, &plans.read_written(genome)));
            let spent = search.run(allowance, sweeps * self.rounds.sweep, self.settings.target, random);
            plans.write(&search.best.0, genome);
            (score.makespan, score.is_settled) = (plans.instance.makespan(&search.best.0), true);
            Ok(spent)
        })
    }
}
