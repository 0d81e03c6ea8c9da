//! The peers at their fastest: genetic_algorithm without hashing and with recycling, radiate without decoding.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use genetic_algorithm::strategy::evolve::prelude::*;

use crate::{BITS, LIMIT, RASTRIGIN_TARGET, Setting, VARIABLES};

pub const MUTATIONS: [&str; 3] = ["within 1.5", "within 3", "redraw"];
pub const RADIATE_MUTATIONS: [&str; 4] = ["jitter", "redraw", "Gaussian", "polynomial"];

/// genetic_algorithm's fitness is a whole number.
const PRECISION: f64 = 1e6;

#[derive(Clone, Debug)]
struct Ones;

impl Fitness for Ones {
    type Genotype = BinaryGenotype;

    fn calculate_for_chromosome(&mut self, chromosome: &FitnessChromosome<Self>, _: &BinaryGenotype) -> Option<isize> {
        // Narrow sums vectorize far better than `filter` and `count`.
        Some(chromosome.genes.iter().map(|&gene| u16::from(gene)).sum::<u16>() as isize)
    }
}

#[derive(Clone, Debug)]
struct Rastrigin;

impl Fitness for Rastrigin {
    type Genotype = RangeGenotype<f64>;

    fn calculate_for_chromosome(&mut self, chromosome: &FitnessChromosome<Self>, _: &Self::Genotype) -> Option<isize> {
        Some((-PRECISION * crate::rastrigin(chromosome.genes.iter().copied())) as isize)
    }
}

/// A flag that is raised after some time, or when the sender is dropped. genetic_algorithm has no time limit.
fn alarm(limit: Duration) -> (Arc<AtomicBool>, mpsc::Sender<()>) {
    let (flag, (sender, receiver)) = (Arc::new(AtomicBool::new(false)), mpsc::channel());
    let raised = flag.clone();
    std::thread::spawn(move || raised.store(receiver.recv_timeout(limit).is_err(), Ordering::Relaxed));
    (flag, sender)
}

macro_rules! evolve {
    ($genotype:expr, $fitness:expr, $target:expr, $setting:expr, $seed:expr, $limit:expr) => {{
        let (Setting { population, crossover_rate, .. }, (flag, _sender)) = ($setting, alarm($limit));
        let select: SelectWrapper<_> = match $setting.is_steady {
            true => SelectElite::new(0.5, 1.0 / population as f32).into(),
            false => SelectTournament::new(0.5, 1.0 / population as f32, $setting.tournament).into(),
        };
        let crossover: CrossoverWrapper<_> = match $setting.is_uniform {
            true => CrossoverUniform::new(1.0, crossover_rate as f32).into(),
            false => CrossoverSinglePoint::new(1.0, crossover_rate as f32).into(),
        };
        let done = Evolve::builder()
            .with_genotype($genotype.with_genes_hashing(false).with_chromosome_recycling(true).build().unwrap())
            .with_select(select)
            .with_crossover(crossover)
            .with_mutate(MutateSingleGene::new(1.0))
            .with_fitness($fitness)
            .with_target_population_size(population)
            .with_target_fitness_score($target)
            .with_abort_flag(flag)
            .with_rng_seed_from_u64($seed)
            .call()
            .unwrap();
        (done.best_fitness_score()? >= $target).then(|| population * done.best_generation())
    }};
}

pub fn one_max(setting: Setting, seed: u64, limit: Duration) -> Option<usize> {
    evolve!(BinaryGenotype::builder().with_genes_size(BITS), Ones, BITS as isize, setting, seed, limit)
}

pub fn rastrigin(setting: Setting, seed: u64, limit: Duration) -> Option<usize> {
    let mutation = [MutationType::Range(1.5), MutationType::Range(3.0), MutationType::Random][setting.mutation].clone();
    let genotype = RangeGenotype::<f64>::builder().with_genes_size(VARIABLES).with_allele_range(-LIMIT..=LIMIT);
    let target = (-PRECISION * RASTRIGIN_TARGET) as isize;
    evolve!(genotype.with_mutation_type(mutation), Rastrigin, target, setting, seed, limit)
}

macro_rules! radiate {
    ($builder:expr, $mutator:expr, $is_reached:expr, $setting:expr, $seed:expr, $limit:expr) => {{
        random_provider::seed($seed);
        let (population, rate) = ($setting.population, $setting.crossover_rate as f32);
        let born = if $setting.is_steady { population / 2 } else { population - 1 };
        let builder = $builder.population_size(population).offspring_fraction(born as f32 / population as f32);
        let builder = builder.max_age(usize::MAX).survivor_selector(EliteSelector::new());
        let builder = builder.offspring_selector(TournamentSelector::new($setting.tournament));
        let builder = match $setting.is_uniform {
            true => builder.crossover(UniformCrossover::new(rate / 2.0)),
            false => builder.crossover(MultiPointCrossover::new(rate, 1)),
        };
        let runtime = builder.mutator($mutator).build().iter().until(move |last| $is_reached(last.score().as_f32()));
        let last = runtime.until_duration($limit).run().unwrap();
        $is_reached(last.score().as_f32()).then(|| born * last.index())
    }};
}

pub fn radiate_one_max(setting: Setting, seed: u64, limit: Duration) -> Option<usize> {
    use radiate::*;
    let ones = |genotype: &Genotype<BitChromosome>| {
        genotype[0].iter().map(|gene| u16::from(*gene.allele())).sum::<u16>() as f32
    };
    let builder = GeneticEngine::builder().codec(BitCodec::vector(BITS)).raw_fitness_fn(ones);
    let is_reached = |ones: f32| ones >= BITS as f32;
    radiate!(builder, BitFlipMutator::new(1.0 / BITS as f32), is_reached, setting, seed, limit)
}

pub fn radiate_rastrigin(setting: Setting, seed: u64, limit: Duration) -> Option<usize> {
    use radiate::*;
    let fitness = |genotype: &Genotype<FloatChromosome<f64>>| {
        crate::rastrigin(genotype[0].iter().map(|gene| *gene.allele())) as f32
    };
    let builder = GeneticEngine::builder().codec(FloatCodec::vector(VARIABLES, -LIMIT..LIMIT)).minimizing();
    let (builder, rate) = (builder.raw_fitness_fn(fitness), 1.0 / VARIABLES as f32);
    let is_reached = |value: f32| f64::from(value) <= RASTRIGIN_TARGET;
    match setting.mutation {
        0 => radiate!(builder, JitterMutator::new(rate, 1.5), is_reached, setting, seed, limit),
        1 => radiate!(builder, UniformMutator::new(rate), is_reached, setting, seed, limit),
        2 => radiate!(builder, GaussianMutator::new(rate), is_reached, setting, seed, limit),
        _ => radiate!(builder, PolynomialMutator::new(rate, 20.0), is_reached, setting, seed, limit),
    }
}
