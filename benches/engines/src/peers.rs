//! The peers at their fastest: genetic_algorithm without hashing and with recycling, radiate without decoding.

use genetic_algorithm::strategy::evolve::prelude::*;

use crate::{BITS, CROSSOVER_RATE, GENERATIONS, LIMIT, POPULATION, VARIABLES};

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

macro_rules! evolve {
    ($genotype:expr, $fitness:expr, $seed:expr) => {
        Evolve::builder()
            .with_genotype($genotype.with_genes_hashing(false).with_chromosome_recycling(true).build().unwrap())
            .with_select(SelectTournament::new(0.5, 0.0, 2))
            .with_crossover(CrossoverSinglePoint::new(1.0, CROSSOVER_RATE as f32))
            .with_mutate(MutateSingleGene::new(1.0))
            .with_fitness($fitness)
            .with_target_population_size(POPULATION)
            .with_max_generations(GENERATIONS)
            .with_rng_seed_from_u64($seed)
            .call()
            .unwrap()
            .best_fitness_score()
            .unwrap() as f64
    };
}

pub fn one_max(seed: u64) -> f64 {
    evolve!(BinaryGenotype::builder().with_genes_size(BITS), Ones, seed)
}

pub fn rastrigin(seed: u64) -> f64 {
    let genotype = RangeGenotype::<f64>::builder().with_genes_size(VARIABLES).with_allele_range(-LIMIT..=LIMIT);
    -evolve!(genotype, Rastrigin, seed) / PRECISION
}

macro_rules! radiate {
    ($builder:expr, $mutator:expr, $seed:expr) => {{
        random_provider::seed($seed);
        let builder = $builder.population_size(POPULATION).offspring_fraction(1.0).max_age(usize::MAX);
        let builder = builder.offspring_selector(TournamentSelector::new(2));
        let builder = builder.crossover(MultiPointCrossover::new(CROSSOVER_RATE as f32, 1)).mutator($mutator);
        f64::from(builder.build().iter().take(GENERATIONS).last().unwrap().score().as_f32())
    }};
}

pub fn radiate_one_max(seed: u64) -> f64 {
    use radiate::*;
    let ones = |genotype: &Genotype<BitChromosome>| {
        genotype[0].iter().map(|gene| u16::from(*gene.allele())).sum::<u16>() as f32
    };
    radiate!(
        GeneticEngine::builder().codec(BitCodec::vector(BITS)).raw_fitness_fn(ones),
        BitFlipMutator::new(1.0 / BITS as f32),
        seed
    )
}

pub fn radiate_rastrigin(seed: u64) -> f64 {
    use radiate::*;
    let fitness = |genotype: &Genotype<FloatChromosome<f64>>| {
        crate::rastrigin(genotype[0].iter().map(|gene| *gene.allele())) as f32
    };
    let builder = GeneticEngine::builder().codec(FloatCodec::vector(VARIABLES, -LIMIT..LIMIT)).minimizing();
    radiate!(builder.raw_fitness_fn(fitness), UniformMutator::new(1.0 / VARIABLES as f32), seed)
}
