use std::hint::black_box;
use std::time::Duration;

use darwinflow::engine::{
    Chromosome, Crossover, Elitism, Evolution, Fittest, FlipBits, Ga, Layout, Multiscale, Mutate, Objective,
    Polynomial, Problem, Reals, Recombine, Redraw, Selection, Stop, StopReason,
};

use crate::functions::{Function, Landscape};
use crate::{BITS, LIMIT, RASTRIGIN_TARGET, Setting, VARIABLES};

pub const MUTATIONS: [&str; 4] = ["6 scales", "11 scales", "polynomial", "redraw"];
const RATE: f64 = 1.0 / VARIABLES as f64;

type FixedRun = (&'static str, fn(u64));
/// Runs of a fixed length, for comparing numbers of threads.
pub const FIXED_RUNS: [FixedRun; 4] = [
    ("OneMax-1024, population 1,000", |seed| fixed(&ones(BITS), FlipBits::new(1.0 / BITS as f64), [1000, 500], seed)),
    ("OneMax-64, population 50", |seed| fixed(&ones(64), FlipBits::new(1.0 / 64.0), [50, 4000], seed)),
    ("Rastrigin-100, population 1,000", |seed| fixed(&plain_rastrigin(), Redraw::new(RATE), [1000, 100], seed)),
    ("about 100 µs of work, population 100", |seed| {
        let fitness = |x: &Vec<f64>| (0..30_000).fold(x[0], |value, _| black_box(value * 0.5 + x[1]));
        fixed(&Objective::new(Reals::new(10, 0.0..=1.0), fitness), Redraw::new(0.5), [100, 10], seed);
    }),
];

fn evolve<P: Problem<Score = f64>>(
    problem: &P,
    mutation: impl Mutate<P::Encoding>,
    setting: Setting,
    seed: u64,
    stop: Stop,
) -> Option<usize>
where
    Crossover: Recombine<P::Encoding>,
{
    let breeding = Ga::new(if setting.is_uniform { Crossover::Uniform } else { Crossover::OnePoint }, mutation);
    let breeding = breeding.crossover_rate(setting.crossover_rate).selection(Selection::Tournament(setting.tournament));
    let evolution = Evolution::new(problem, breeding).population(setting.population).seed(seed);
    let mut evolution =
        if setting.is_steady { evolution.survival(Fittest) } else { evolution.survival(Elitism::new(1e-9)) };
    let reason = evolution.run(&stop).expect("the settings are valid");
    let born = setting.population - usize::from(!setting.is_steady);
    (reason == StopReason::Target).then(|| born * evolution.state().generation() as usize)
}

fn fixed<P: Problem<Score = f64>>(problem: &P, mutation: impl Mutate<P::Encoding>, size: [usize; 2], seed: u64)
where
    Crossover: Recombine<P::Encoding>,
{
    let setting = Setting {
        population: size[0],
        tournament: 2,
        is_uniform: false,
        crossover_rate: 0.8,
        is_steady: false,
        mutation: 0,
    };
    black_box(evolve(problem, mutation, setting, seed, Stop::new().generations(size[1] as u64)));
}

fn ones(bits: usize) -> impl Problem<Score = f64, Encoding = Layout> {
    Objective::new(Layout::new().bits("bits", bits), |genome: &Chromosome| -(genome.ones() as f64))
}

pub fn one_max(setting: Setting, seed: u64, limit: Duration) -> Option<usize> {
    evolve(&ones(BITS), FlipBits::new(1.0 / BITS as f64), setting, seed, Stop::new().target(-(BITS as f64)).time(limit))
}

fn plain_rastrigin() -> impl Problem<Score = f64, Encoding = Reals> {
    Objective::new(Reals::new(VARIABLES, -LIMIT..=LIMIT), |x: &Vec<f64>| crate::rastrigin(x.iter().copied()))
}

fn descend(
    problem: &impl Problem<Score = f64, Encoding = Reals>,
    setting: Setting,
    seed: u64,
    limit: Duration,
) -> Option<usize> {
    let stop = Stop::new().target(RASTRIGIN_TARGET).time(limit);
    match setting.mutation {
        0 => evolve(problem, Multiscale::new(RATE).scales(6), setting, seed, stop),
        1 => evolve(problem, Multiscale::new(RATE), setting, seed, stop),
        2 => evolve(problem, Polynomial::new(RATE, 20.0), setting, seed, stop),
        _ => evolve(problem, Redraw::new(RATE), setting, seed, stop),
    }
}

pub fn rastrigin(setting: Setting, seed: u64, limit: Duration) -> Option<usize> {
    descend(&plain_rastrigin(), setting, seed, limit)
}

pub fn batch_rastrigin(setting: Setting, seed: u64, limit: Duration) -> Option<usize> {
    descend(&Landscape::new(Function::Rastrigin, VARIABLES), setting, seed, limit)
}
