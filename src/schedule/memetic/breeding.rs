//! One generation of the memetic search: reproduction, a slice of local search, and survival.

use super::cooling::{AnnealingParameters, Rounds, Turn};
use super::variation::{cross, distance, relink, repack};
use super::{Annealed, Memetic};
use crate::engine::{
    Breeding, Candidate, Chromosome, Encoding, Error, Evaluator, Individual, Random, Score, Selection, Survival,
};
use crate::schedule::Instance;

type Member = Individual<Chromosome, Annealed>;
pub(super) type Child = Candidate<Chromosome, Annealed>;

/// On a graph this small, a population soon holds only one schedule's relatives, and a random plan anneals into a good
/// one within a round. So `IMMIGRANT_SHARE` of the children are then random plans.
const SMALL_GRAPH: usize = 64;
const IMMIGRANT_SHARE: f64 = 0.3;
/// The most tasks that one child works on, so that a generation is short at any size.
const LARGEST_PART: usize = 60_000;
/// With fewer tasks for each child, children that anneal a whole plan each find more than those that share one.
const SMALLEST_PART: usize = 1000;
/// The share of the tabu searches that begin between two parents, unless the crossover rate is 0.
const RELINKING_RATE: f64 = 0.9;
/// Two plans are alike if fewer than this share of their tasks follow different ones.
const ALIKE: f64 = 0.15;

/// The settings of the memetic search, with their defaults filled in.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// How many children are improved at once.
    pub children: usize,
    pub selection: Selection,
    pub crossover_rate: f64,
    /// The share of children that are repacked.
    pub mutation_rate: f64,
    pub annealing: bool,
    pub tabu_search: bool,
    pub smoothing: bool,
    pub critical_focus: bool,
    /// The local searches end at a makespan this short.
    pub target: f64,
}

/// The memetic search's breeding, which is also its survival.
#[derive(Clone, Copy)]
pub struct MemeticBreeding {
    pub(super) settings: Settings,
    pub rounds: Rounds,
    /// Into how many parts the children cut one plan, to anneal one each and then recombine them.
    parts: usize,
}

impl MemeticBreeding {
    pub fn new(instance: &Instance, settings: Settings) -> Self {
        let tasks = instance.tasks();
        let least_part = SMALLEST_PART.max(16 * instance.machines);
        let parts = if settings.crossover_rate > 0.0 { (tasks / least_part).clamp(1, settings.children) } else { 1 };
        // Where few machines can run a task, its place on them is most of the problem, and that is the tabu search's strength.
        let is_shop = instance.mean_choices() < 0.6 * instance.machines as f64;
        let tabu = match settings.tabu_search {
            true if is_shop && tasks <= 4000 => 4.0,
            true if tasks <= 200 => 0.15,
            _ => 0.0,
        };
        Self { settings, rounds: Rounds::new(instance, (tasks / parts).min(LARGEST_PART), tabu), parts }
    }

    /// Makes the children of a new round. Those that share a plan are copies of one child, each with a part to anneal.
    fn reproduce(
        &self,
        kept: &[Member],
        offspring: &mut [Child],
        turn: Turn,
        evaluator: &mut Evaluator<Memetic>,
    ) -> Result<(), Error> {
        let (plans, selector) = (&evaluator.problem().plans, self.settings.selection.prepare(kept));
        let (tasks, is_tabu) = (plans.instance.tasks(), matches!(turn, Turn::Tabu { .. }));
        let shares_a_plan = self.parts > 1 && !is_tabu;
        let born = if shares_a_plan { 1 } else { offspring.len() };
        let mut births: Vec<_> = offspring[..born].iter_mut().map(|child| (child, None)).collect();
        evaluator.vary(&mut births, 1, |_, birth, random| {
            let (child, inherited) = &mut birth[0];
            if tasks <= SMALL_GRAPH && self.settings.annealing && random.chance(IMMIGRANT_SHARE) {
                (child.genome, child.score) = (plans.layout.random(random), None);
                plans.repair(&mut child.genome, random);
                return plans.write(&plans.read(&child.genome), &mut child.genome);
            }
            let parent = selector.pick(random);
            child.copy_from(parent);
            *inherited = parent.score.parameters;
            let mut plan = plans.read(&parent.genome);
            if random.chance(if is_tabu {
                RELINKING_RATE * self.settings.crossover_rate.ceil()
            } else {
                self.settings.crossover_rate
            }) {
                let mate = plans.read(&kept[random.below(kept.len())].genome);
                plan = match is_tabu {
                    true => relink(plans, [&plan, &mate], random),
                    false => cross(plans.instance, [&plan, &mate], (200_000 / tasks).min(8), random),
                };
                child.score = None;
            }
            if !is_tabu && random.chance(self.settings.mutation_rate) {
                (plan, child.score) = (repack(plans, &plan), None);
            }
            plans.write(&plan, &mut child.genome);
        })?;
        let inherited: Vec<_> = births.into_iter().map(|(_, inherited)| inherited).collect();
        evaluator.evaluate(&mut offspring[..born])?;

        let random = &mut evaluator.random();
        let (size, shift) = (tasks / self.parts, random.between(-0.1, 0.1));
        let cut = |part: usize| {
            if part.is_multiple_of(self.parts) {
                part / self.parts * tasks
            } else {
                ((part as f64 + shift) * size as f64) as usize
            }
        };
        for number in 0..offspring.len() {
            offspring[number] = offspring[number % born].clone();
            let [mut start, mut end] =
                if shares_a_plan { [cut(number % self.parts), cut(number % self.parts + 1)] } else { [0, tasks] };
            if end - start > LARGEST_PART {
                start += random.below(end - start - LARGEST_PART);
                end = start + LARGEST_PART;
            }
            let parent = inherited[number % born];
            let parameters = if is_tabu { parent } else { Some(AnnealingParameters::inherited(parent, random)) };
            let part = (end - start < tasks).then_some([start, end]);
            offspring[number].score =
                offspring[number].score.map(|score| Annealed { parameters, part, is_settled: false, ..score });
        }
        Ok(())
    }
}

impl<'a> Breeding<Memetic<'a>> for MemeticBreeding {
    fn breed(
        &mut self,
        parents: &[Member],
        offspring: &mut [Child],
        evaluator: &mut Evaluator<Memetic<'a>>,
    ) -> Result<(), Error> {
        let (turn, kept) =
            (self.rounds.turn(evaluator.generation()), &parents[offspring.len().min(parents.len() - 1)..]);
        match turn {
            Turn::Anneal(slice) if slice.elapsed > 0 && self.settings.annealing => {
                offspring.iter_mut().zip(parents).for_each(|(child, itself)| child.copy_from(itself));
            }
            _ => self.reproduce(kept, offspring, turn, evaluator)?,
        }
        match turn {
            Turn::Tabu { sweeps } => self.search_all(offspring, sweeps, evaluator),
            Turn::Anneal(_) if !self.settings.annealing => {
                offspring.iter_mut().filter_map(|child| child.score.as_mut()).for_each(|score| score.is_settled = true);
                Ok(())
            }
            Turn::Anneal(slice) => {
                self.anneal_all(offspring, slice, evaluator)?;
                if slice.is_last() && self.parts > 1 { self.join_parts(offspring, evaluator) } else { Ok(()) }
            }
        }
    }

    /// Each finished child may join the kept plans. It competes with one that is much like it, so that they stay diverse,
    /// or else with the longest.
    fn refine(&mut self, population: &mut [Member], evaluator: &mut Evaluator<Memetic<'a>>) -> Result<(), Error> {
        let plans = &evaluator.problem().plans;
        let (children, kept) = population.split_at_mut(self.settings.children.min(population.len()));
        for child in children.iter().filter(|child| child.score.is_settled) {
            let plan = plans.read_written(&child.genome);
            let distances =
                kept.iter().map(|known| distance(plans.instance, [&plan, &plans.read_written(&known.genome)]));
            let nearest = distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).filter(|own| own.1 < ALIKE);
            let longest = (0..kept.len()).max_by(|&a, &b| kept[a].score.compare(&kept[b].score));
            if let Some(place) =
                nearest.map(|own| own.0).or(longest).filter(|&place| !kept[place].score.beats(&child.score))
            {
                kept[place].clone_from(child);
            }
        }
        Ok(())
    }
}

impl Survival<Chromosome, Annealed> for MemeticBreeding {
    fn offspring_count(&self, population: usize) -> usize {
        self.settings.children.min(population)
    }

    fn survive(&mut self, population: &mut Vec<Member>, offspring: &mut [Child], _: &mut Random) {
        population.iter_mut().zip(offspring).for_each(|(member, child)| child.replace(member));
    }
}
