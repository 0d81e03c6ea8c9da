//! Making offspring.

use super::error::check_rate;
use super::{Candidate, Error, Evaluator, Genome, Individual, Mutate, Problem, Recombine, Selection};

/// How a generation's offspring come about.
pub trait Breeding<P: Problem> {
    /// Overwrites and scores every candidate in `offspring`, which holds leftovers on entry.
    fn breed(
        &mut self,
        parents: &[Individual<Genome<P>, P::Score>],
        offspring: &mut [Candidate<Genome<P>, P::Score>],
        evaluator: &mut Evaluator<P>,
    ) -> Result<(), Error>;

    /// Works on the whole new population, after survival.
    fn refine(
        &mut self,
        _population: &mut [Individual<Genome<P>, P::Score>],
        _evaluator: &mut Evaluator<P>,
    ) -> Result<(), Error> {
        Ok(())
    }

    /// Refuses settings that are out of range, before the first generation.
    fn validate(&self) -> Result<(), Error> {
        Ok(())
    }
}

/// The classic genetic algorithm: select two parents, cross them, mutate the children.
#[derive(Clone, Debug)]
pub struct Ga<C, M> {
    selection: Selection,
    crossover: C,
    crossover_rate: f64,
    mutation: M,
    local_search: u64,
}

impl<C, M> Ga<C, M> {
    /// Binary tournaments, crossover for 80% of the pairs, and no local search.
    pub fn new(crossover: C, mutation: M) -> Self {
        Self { selection: Selection::Tournament(2), crossover, crossover_rate: 0.8, mutation, local_search: 0 }
    }

    /// Sets how parents are drawn.
    pub fn selection(self, selection: Selection) -> Self {
        Self { selection, ..self }
    }

    /// Sets the share of pairs that are crossed.
    pub fn crossover_rate(self, crossover_rate: f64) -> Self {
        Self { crossover_rate, ..self }
    }

    /// Lets [`Problem::improve`] spend up to this many evaluations on each child.
    pub fn local_search(self, evaluations: u64) -> Self {
        Self { local_search: evaluations, ..self }
    }
}

impl<P: Problem, C: Recombine<P::Encoding>, M: Mutate<P::Encoding>> Breeding<P> for Ga<C, M> {
    fn breed(
        &mut self,
        parents: &[Individual<Genome<P>, P::Score>],
        offspring: &mut [Candidate<Genome<P>, P::Score>],
        evaluator: &mut Evaluator<P>,
    ) -> Result<(), Error> {
        let problem = evaluator.problem();
        let (encoding, selector) = (problem.encoding(), evaluator.selector(self.selection, parents));
        evaluator.vary(offspring, 2, |_, children, random| {
            children.iter_mut().for_each(|child| child.copy_from(selector.pick(random)));
            let crossed = random.chance(self.crossover_rate);
            match children {
                [first, second] if crossed => {
                    self.crossover.recombine(encoding, &mut first.genome, &mut second.genome, random);
                }
                [only] if crossed => {
                    let mut mate = selector.pick(random).genome.clone();
                    self.crossover.recombine(encoding, &mut only.genome, &mut mate, random);
                }
                _ => {}
            }
            for child in children {
                if self.mutation.mutate(encoding, &mut child.genome, random) || crossed {
                    problem.repair(&mut child.genome, random);
                    child.score = None;
                }
            }
        })?;
        evaluator.evaluate(offspring)?;
        if self.local_search > 0 {
            evaluator.improve(offspring, self.local_search)?;
        }
        Ok(())
    }

    fn validate(&self) -> Result<(), Error> {
        check_rate("the crossover rate", self.crossover_rate)?;
        self.selection.validate()?;
        self.crossover.validate_crossover()?;
        self.mutation.validate()
    }
}
