//! The built-in problems of one objective.

use crate::engine::{Chromosome, FlipBits, Layout, Objective, Problem, Random};
use crate::problems::functions::{Function, Landscape};
use crate::problems::knapsack::{Item, Knapsack};
use crate::problems::tour::{Cities, TourProblem};
use crate::problems::{ProblemKind, ProblemSettings};
use crate::search::{CrossoverName, Error, Found, Search, SurvivalName, breeding};
use crate::units::{Amount, Signed};

/// The best solution of a problem with one objective.
pub struct Best {
    /// How many bits, variables, items or cities the problem has.
    pub size: usize,
    /// The value that was minimized.
    pub value: f64,
    pub point: Point,
}

/// A solution, in the form of its problem.
pub enum Point {
    Bits(Chromosome),
    Reals(Vec<f64>),
    Packed {
        items: Vec<Item>,
        capacity: f64,
    },
    /// The cities by index, from the first.
    Tour(Vec<usize>),
}

pub fn of_bits(
    function: fn(&Chromosome) -> f64,
    settings: &mut ProblemSettings,
    search: &mut Search,
) -> Result<Found<Best>, Error> {
    let size = settings.size_or(100);
    // Uniform crossover tears a trap's blocks apart.
    let crossover = if settings.kind == ProblemKind::Trap { CrossoverName::TwoPoint } else { CrossoverName::Uniform };
    breeding::complete_for_bits(size, crossover, search)?;
    search.stop.target.get_or_insert(Signed(0.0));
    let problem = Objective::new(Layout::new().bits("bits", size), function);
    let evolved = search.evolve(&problem, search.settings.ga(FlipBits::new)?)?;
    Ok(Found::from(evolved).map(|genome| Best { size, value: function(&genome), point: Point::Bits(genome) }))
}

pub fn of_reals(function: Function, settings: &mut ProblemSettings, search: &mut Search) -> Result<Found<Best>, Error> {
    let size = settings.size_or(30);
    let mut problem = Landscape::new(function, size);
    if settings.is_shifted() {
        problem = problem.shifted(settings.rotated == Some(true), &mut settings.instance_random());
    }
    let evolved = if search.wants_ga() {
        let breeding = breeding::of_reals(size, SurvivalName::Fittest, search)?;
        search.evolve(&problem, breeding)?
    } else {
        search.optimize(problem.space(), |point| problem.at(point))?
    };
    let value = problem.at(&evolved.best);
    Ok(Found::from(evolved).map(|genome| Best { size, value, point: Point::Reals(genome) }))
}

/// Searches for the most valuable packing.
pub fn knapsack(items: &[Item], settings: &mut ProblemSettings, search: &mut Search) -> Result<Found<Best>, Error> {
    let half = Amount((items.iter().map(|item| item.weight).sum::<f64>() / 2.0).floor());
    let (size, capacity) = (items.len(), settings.capacity.get_or_insert(half).0);
    breeding::complete_for_bits(size, CrossoverName::Uniform, search)?;
    let problem = Knapsack::new(items.to_vec(), capacity);
    let evolved = search.evolve(&problem, search.settings.ga(FlipBits::new)?)?;
    let value = problem.evaluate(&evolved.best, &mut (), &mut Random::new(0)).unwrap_or(f64::NAN);
    let packed = |genome| Point::Packed { items: problem.packed(&genome).cloned().collect(), capacity };
    Ok(Found::from(evolved).map(|genome| Best { size, value, point: packed(genome) }))
}

/// Searches for the shortest tour.
pub fn tour(cities: &Cities, search: &mut Search) -> Result<Found<Best>, Error> {
    let (size, problem) = (cities.count, TourProblem::new(cities.clone()));
    let breeding = breeding::of_tours(size, problem.has_local_search(), search)?;
    let mut evolved = search.evolve(&problem, breeding)?;
    let (value, start) = (problem.length(&evolved.best), evolved.best.iter().position(|&city| city == 0));
    evolved.best.rotate_left(start.unwrap_or(0));
    Ok(Found::from(evolved).map(|tour| Best { size, value, point: Point::Tour(tour) }))
}
