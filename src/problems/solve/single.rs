//! The built-in problems of one objective.

use crate::engine::{Chromosome, Elitism, Evolution, FlipBits, Layout, Objective, Problem, Random};
use crate::problems::functions::{Function, Landscape};
use crate::problems::knapsack::{Item, Knapsack};
use crate::problems::tour::{Cities, EdgeAssembly, TourProblem};
use crate::problems::{ProblemKind, ProblemSettings};
use crate::search::{
    CrossoverName, Error, Evolved, Found, Search, SearchSettings, StopSettings, SurvivalName, breeding,
};
use crate::units::{Amount, Count, Signed};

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
    let (size, problem) = (cities.count, TourProblem::new(cities.clone()).until(search.cutoff()));
    let mut evolved = if !problem.is_symmetric() && wants_assembly(search.settings) {
        assemble(&problem, search)?
    } else {
        let breeding = breeding::of_tours(size, problem.is_symmetric(), search)?;
        search.evolve(&problem, breeding)?
    };
    let (value, start) = (problem.length(&evolved.best), evolved.best.iter().position(|&city| city == 0));
    evolved.best.rotate_left(start.unwrap_or(0));
    Ok(Found::from(evolved).map(|tour| Best { size, value, point: Point::Tour(tour) }))
}

/// Whether the settings ask for edge assembly: by its name, or by setting no key that only the plain GA has.
fn wants_assembly(settings: &SearchSettings) -> bool {
    let others = SearchSettings { algorithm: None, population: None, local_search: None, ..settings.clone() };
    settings.crossover == Some(CrossoverName::EdgeAssembly) || others == SearchSettings::default()
}

fn assemble(problem: &TourProblem, search: &mut Search) -> Result<Evolved<Vec<usize>>, Error> {
    let defaults = SearchSettings {
        algorithm: Some(search.only_ga()?),
        population: Some(Count(200)),
        crossover: Some(CrossoverName::EdgeAssembly),
        local_search: Some(Count(100 * problem.cities.count as u64)),
        ..SearchSettings::default()
    };
    search.settings.complete(defaults, "edge assembly", search.context);
    search.default_budget(StopSettings { stall: Some(Count(50)), ..breeding::generations(3000) });
    search.check_memory(8 * problem.cities.count)?;
    let [population, local_search] =
        [search.settings.population.map(|own| own.0), search.settings.local_search.map(|own| own.0)];
    let breeding = EdgeAssembly { local_search: local_search.unwrap_or(0) };
    let evolution = Evolution::new(problem, breeding).population(population.unwrap_or(2) as usize);
    search.drive(evolution.survival(Elitism::new(0.0)), None)
}
