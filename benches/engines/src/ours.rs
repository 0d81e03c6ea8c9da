use std::hint::black_box;

use darwinflow::engine::{
    Chromosome, Crossover, Elitism, Evolution, FlipBits, Ga, Layout, Mutate, Objective, Problem, Reals, Recombine,
    Redraw, Stop,
};

use crate::functions::{Function, Landscape};
use crate::{BITS, CROSSOVER_RATE, GENERATIONS, LIMIT, POPULATION, VARIABLES};

/// Without an elite, so that every generation has as many offspring as the peers'.
fn best<P: Problem<Score = f64>>(problem: &P, mutation: impl Mutate<P::Encoding>, size: [usize; 2], seed: u64) -> f64
where
    Crossover: Recombine<P::Encoding>,
{
    let breeding = Ga::new(Crossover::OnePoint, mutation).crossover_rate(CROSSOVER_RATE);
    let mut evolution = Evolution::new(problem, breeding).population(size[0]).survival(Elitism::new(0.0)).seed(seed);
    evolution.run(&Stop::new().generations(size[1] as u64)).expect("the settings are valid");
    evolution.state().best().map_or(f64::NAN, |best| best.score)
}

fn ones(bits: usize, size: [usize; 2], seed: u64) -> f64 {
    let problem = Objective::new(Layout::new().bits("bits", bits), |genome: &Chromosome| -(genome.ones() as f64));
    -best(&problem, FlipBits::new(1.0 / bits as f64), size, seed)
}

pub fn one_max(seed: u64) -> f64 {
    ones(BITS, [POPULATION, GENERATIONS], seed)
}

pub fn small_one_max(seed: u64) -> f64 {
    ones(64, [50, 4000], seed)
}

pub fn rastrigin(seed: u64) -> f64 {
    let problem =
        Objective::new(Reals::new(VARIABLES, -LIMIT..=LIMIT), |x: &Vec<f64>| crate::rastrigin(x.iter().copied()));
    best(&problem, Redraw::new(1.0 / VARIABLES as f64), [POPULATION, GENERATIONS], seed)
}

pub fn batch_rastrigin(seed: u64) -> f64 {
    let problem = Landscape::new(Function::Rastrigin, VARIABLES);
    best(&problem, Redraw::new(1.0 / VARIABLES as f64), [POPULATION, GENERATIONS], seed)
}

/// A fixed amount of work, of about 100 microseconds.
pub fn slow(seed: u64) -> f64 {
    let fitness = |x: &Vec<f64>| (0..30_000).fold(x[0], |value, _| black_box(value * 0.5 + x[1]));
    best(&Objective::new(Reals::new(10, 0.0..=1.0), fitness), Redraw::new(0.5), [100, 30], seed)
}
