//! The travelling salesman.

mod assembly;
mod descent;
mod directed;
mod distance;
mod neighbours;
mod tsplib;

pub use assembly::EdgeAssembly;
pub use distance::{Cities, Metric};
pub use tsplib::read_tsplib;

use std::time::Instant;

use crate::engine::{Failure, Permutations, Problem, Random};
use directed::Potentials;

/// The shortest tour as a problem for the engine.
pub struct TourProblem {
    pub cities: Cities,
    orders: Permutations,
    /// The cities that are best to go to from each.
    neighbours: Vec<Vec<usize>>,
    /// Only where distances differ by direction.
    potentials: Option<Potentials>,
    seed: Option<Vec<usize>>,
    /// When a local search gives up, since one on many cities can outlast a time limit.
    cutoff: Option<Instant>,
}

impl TourProblem {
    /// Finds each city's neighbours.
    pub fn new(cities: Cities) -> Self {
        let mut potentials = (!cities.is_symmetric()).then(|| Potentials::new(&cities));
        let assignment = potentials.as_mut().and_then(|potentials| potentials.assign(&cities));
        let (neighbours, seed) = match &potentials {
            Some(potentials) => (potentials.neighbours(&cities), None),
            None => neighbours::neighbours(&cities),
        };
        let problem =
            Self { orders: Permutations::new(cities.count), cities, neighbours, potentials, seed, cutoff: None };
        match assignment {
            Some(previous) => Self { seed: Some(assembly::patched(&problem, previous)), ..problem },
            None => problem,
        }
    }

    /// The same problem, whose local searches give up at this moment.
    pub fn until(self, cutoff: Option<Instant>) -> Self {
        Self { cutoff, ..self }
    }

    pub fn is_symmetric(&self) -> bool {
        self.potentials.is_none()
    }

    /// Whether a local search that has `spent` so many evaluations may go on.
    fn may_go_on(&self, spent: u64, allowance: u64) -> bool {
        spent < allowance && (spent % 256 != 255 || self.cutoff.is_none_or(|cutoff| Instant::now() < cutoff))
    }

    /// The length of a closed tour.
    pub fn length(&self, tour: &[usize]) -> f64 {
        let legs = tour.iter().zip(tour.iter().cycle().skip(1));
        legs.filter(|(from, to)| from != to).fold(0.0, |sum, (&from, &to)| sum + self.cities.distance(from, to))
    }
}

impl Problem for TourProblem {
    type Encoding = Permutations;
    type Score = f64;
    type Scratch = ();

    fn encoding(&self) -> &Permutations {
        &self.orders
    }

    fn evaluate(&self, tour: &Vec<usize>, _: &mut (), _: &mut Random) -> Result<f64, Failure> {
        Ok(self.length(tour))
    }

    fn seeds(&self) -> Vec<Vec<usize>> {
        Vec::from_iter(self.seed.clone())
    }

    /// Looking at one city's moves counts as an evaluation.
    fn improve(
        &self,
        tour: &mut Vec<usize>,
        length: &mut f64,
        allowance: u64,
        _: &mut (),
        _: &mut Random,
    ) -> Result<u64, Failure> {
        let spent = match &self.potentials {
            Some(potentials) => directed::descend(self, potentials, tour, allowance),
            None => descent::descend(self, tour, allowance),
        };
        *length = self.length(tour);
        Ok(spent)
    }
}
