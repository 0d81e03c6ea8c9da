//! Who lives on into the next generation.

use super::error::check_rate;
use super::{Candidate, Error, Individual, Random, Score};

/// Makes the next population from the current one and its offspring.
pub trait Survival<G, S>: Send {
    /// How many offspring to breed for a population of this size.
    fn offspring_count(&self, population: usize) -> usize {
        population
    }

    /// Moves the surviving offspring into `population`, which may change its size but not become empty.
    /// Offspring that the budget left without a score take no part.
    fn survive(
        &mut self,
        population: &mut Vec<Individual<G, S>>,
        offspring: &mut [Candidate<G, S>],
        random: &mut Random,
    );

    /// Whether [`survive`](Self::survive) leaves the population best first, by an order that scores alone don't tell.
    /// Selection and migration then go by that order, and `survive` is also called without offspring to establish it.
    fn orders_population(&self) -> bool {
        false
    }

    /// Refuses settings that are out of range, before the first generation.
    fn validate(&self) -> Result<(), Error> {
        Ok(())
    }
}

/// The offspring replace everyone but the best few.
#[derive(Clone, Copy, Debug)]
pub struct Elitism {
    rate: f64,
}

impl Elitism {
    /// Keeps this share of the population: at least one member unless it is 0, and never all of them.
    pub fn new(rate: f64) -> Self {
        Self { rate }
    }

    fn elite_count(self, population: usize) -> usize {
        let rounded = (self.rate * population as f64).round() as usize;
        rounded.max(usize::from(self.rate > 0.0)).min(population.saturating_sub(1))
    }
}

impl<G: Clone, S: Score> Survival<G, S> for Elitism {
    fn offspring_count(&self, population: usize) -> usize {
        population - self.elite_count(population)
    }

    fn survive(&mut self, population: &mut Vec<Individual<G, S>>, offspring: &mut [Candidate<G, S>], _: &mut Random) {
        let mut is_elite = vec![false; population.len()];
        if let Some(last) = self.elite_count(population.len()).checked_sub(1) {
            let mut ranking: Vec<usize> = (0..population.len()).collect();
            ranking.select_nth_unstable_by(last, |&a, &b| {
                population[a].score.compare(&population[b].score).then(a.cmp(&b))
            });
            ranking[..=last].iter().for_each(|&member| is_elite[member] = true);
        }
        let replaced = population.iter_mut().zip(is_elite).filter(|(_, is_elite)| !is_elite);
        for ((member, _), child) in replaced.zip(offspring) {
            child.replace(member);
        }
    }

    fn validate(&self) -> Result<(), Error> {
        check_rate("the elitism rate", self.rate)
    }
}

/// Parents and offspring compete, and the best stay. Equal scores count once, which keeps a population under local
/// search from filling with copies of one optimum.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fittest;

impl<G: Clone, S: Score> Survival<G, S> for Fittest {
    fn survive(&mut self, population: &mut Vec<Individual<G, S>>, offspring: &mut [Candidate<G, S>], _: &mut Random) {
        // Offspring come first, so that they win ties and the search drifts across plateaus.
        let born = offspring.len();
        let children = offspring.iter().enumerate().filter_map(|(slot, child)| Some((slot, child.score.as_ref()?)));
        let mut ranking: Vec<_> = children.chain((born..).zip(population.iter().map(|member| &member.score))).collect();
        ranking.sort_by(|a, b| a.1.compare(b.1));
        let ties = || ranking.chunk_by(|a, b| a.1.compare(b.1).is_eq());
        let distinct_first = ties().map(|tied| &tied[0]).chain(ties().flat_map(|tied| &tied[1..]));
        let mut survives = vec![false; born + population.len()];
        distinct_first.take(population.len()).for_each(|&(slot, _)| survives[slot] = true);

        let arrivals = offspring.iter_mut().zip(&survives).filter(|(_, survives)| **survives);
        let leavers = population.iter_mut().zip(&survives[born..]).filter(|(_, survives)| !**survives);
        for ((child, _), (member, _)) in arrivals.zip(leavers) {
            child.replace(member);
        }
    }
}
