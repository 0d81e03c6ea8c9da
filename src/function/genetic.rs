//! The GA on the caller's function, which gets a generation at a time.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::problem::{Bitstream, Genes};
use super::{Answer, Fitness, Points, Problem, without_result};
use crate::engine::{
    self, Breeding, Chromosome, Encoding, Failure, FlipBits, Layout, Measurement, Mutate, Permutations, Random, Reals,
    RedrawFields, Score, Segment, StopReason, Trial,
};
use crate::search::{CrossoverName, CutShort, Error, Found, Search, SurvivalName, breeding};

/// A constant's step is its range, divided by up to so many powers of ten.
const STEP_DECADES: f64 = 5.0;

/// The caller's function as a problem of the engine.
struct Evolving<'a, E: Encoding> {
    encoding: E,
    seeds: Vec<E::Genome>,
    write: &'a (dyn Fn(&E::Genome, &mut Points) + Sync),
    problem: &'a Problem,
    fitness: &'a dyn Fitness,
}

pub fn solve(problem: &Problem, fitness: &dyn Fitness, search: &mut Search) -> Result<Found<Answer>, Error> {
    let mut survival = SurvivalName::Fittest;
    if problem.objectives > 1 {
        survival = search.front_survival(problem.objectives)?;
        (search.settings.survival, search.settings.algorithm) = (Some(survival), None);
    }
    let size = problem.size();
    match &problem.genes {
        Genes::Reals { bounds, start } => {
            let encoding = Reals::each(bounds.iter().map(|&[low, high]| low..=high));
            let seeds = start.iter().map(|start| start.iter().flatten().copied().collect()).collect();
            let write = &|genome: &Vec<f64>, points: &mut Points| points.reals.extend(genome);
            let breeding = breeding::of_reals(size, survival, search)?;
            Evolving { encoding, seeds, write, problem, fitness }.evolve(breeding, search)
        }
        Genes::Named(named) => {
            let space = &named.parameters.space;
            let seeds = named.start.iter().map(|start| space.position_of(start)).collect();
            let write = &|genome: &Vec<f64>, points: &mut Points| problem.write(&space.point_at(genome), points);
            let breeding = breeding::of_reals(size, survival, search)?;
            Evolving { encoding: Reals::new(size, 0.0..=1.0), seeds, write, problem, fitness }.evolve(breeding, search)
        }
        Genes::Permutation(items) => {
            let write =
                &|order: &Vec<usize>, points: &mut Points| points.wholes.extend(order.iter().map(|&item| item as i64));
            let breeding = breeding::of_tours(size, false, search)?;
            Evolving { encoding: Permutations::new(*items), seeds: Vec::new(), write, problem, fitness }
                .evolve(breeding, search)
        }
        Genes::Bitstream(bitstream) => {
            let (encoding, segments) = layout(bitstream);
            let write = &|genome: &Chromosome, points: &mut Points| {
                for &segment in &segments {
                    points.wholes.extend((0..segment.count()).map(|index| i64::from(genome.field(segment, index))));
                }
                points.reals.extend(genome.constants());
            };
            breeding::complete_for_bits(size, CrossoverName::Uniform, search)?;
            // The caller gets each gene as eight bytes.
            search.check_memory(8 * size)?;
            let breeding = search.settings.ga(|rate| BitstreamMutation::new(rate, bitstream))?;
            Evolving { encoding, seeds: Vec::new(), write, problem, fitness }.evolve(breeding, search)
        }
    }
}

/// The layout, and its segments in order.
fn layout(Bitstream { bits, fields, constants }: &Bitstream) -> (Layout, Vec<Segment>) {
    let (mut layout, mut names) = (Layout::new(), Vec::new());
    if bits.0 > 0 {
        layout = layout.bits("bits", bits.size());
        names.push("bits".to_owned());
    }
    for (index, equal) in fields.chunk_by(|a, b| a == b).enumerate() {
        let name = format!("fields {index}");
        layout = layout.fields(&name, equal.len(), equal[0].0 as u32);
        names.push(name);
    }
    for (index, &[low, high]) in constants.iter().enumerate() {
        layout = layout.constants(&format!("constants[{index}]"), 1, low..=high);
    }
    let segments = names.iter().filter_map(|name| layout.segment(name)).collect();
    (layout, segments)
}

impl<E: Encoding<Genome: Serialize + DeserializeOwned>> Evolving<'_, E> {
    fn evolve(&self, breeding: impl Breeding<Self>, search: &mut Search) -> Result<Found<Answer>, Error> {
        let evolved = search.run(search.build_evolution(self, breeding)?, None, None)?;
        let state = &evolved.best;
        let front = Some(state.front()).filter(|front| self.problem.objectives > 1 && !front.is_empty());
        let mut found = front.unwrap_or_else(|| Vec::from_iter(state.best()));
        found.retain(|member| !member.score.has_nan());
        if found.is_empty() {
            return Err(without_result(evolved.effort.stop_reason == StopReason::Interrupted));
        }
        let answer = Answer {
            points: self.points(found.iter().map(|member| &member.genome)),
            measurements: found.iter().map(|member| member.score.clone()).collect(),
            failures: state.nan_scores(),
        };
        Ok(Found::from(evolved).map(|_| answer))
    }

    fn points<'g>(&self, genomes: impl ExactSizeIterator<Item = &'g E::Genome>) -> Points
    where
        E::Genome: 'g,
    {
        let (count, mut points) = (genomes.len(), Points::default());
        genomes.for_each(|genome| (self.write)(genome, &mut points));
        Points { count, ..points }
    }
}

impl<E: Encoding<Genome: Serialize + DeserializeOwned>> engine::Problem for Evolving<'_, E> {
    type Encoding = E;
    type Score = Measurement;
    type Scratch = ();

    fn encoding(&self) -> &E {
        &self.encoding
    }

    fn evaluate(&self, genome: &E::Genome, _: &mut (), _: &mut Random) -> Result<Measurement, Failure> {
        let measured = self.fitness.exchange(self.points([genome].into_iter()), 1);
        self.problem.read(&measured).next().ok_or_else(|| CutShort(StopReason::Interrupted).into())
    }

    fn batch_size(&self) -> usize {
        usize::MAX
    }

    fn evaluate_batch(&self, batch: &mut [Trial<'_, Self>], _: &mut ()) -> Result<(), Failure> {
        let measured = self.fitness.exchange(self.points(batch.iter().map(Trial::genome)), batch.len());
        let mut measurements = self.problem.read(&measured);
        for trial in batch {
            trial.set_score(measurements.next().ok_or(CutShort(StopReason::Interrupted))?);
        }
        Ok(())
    }

    fn seeds(&self) -> Vec<E::Genome> {
        self.seeds.clone()
    }
}

/// Changes each gene of a bitstream with the same chance.
struct BitstreamMutation<'a> {
    rate: f64,
    /// For a stream of bits alone. It mutates as the built-in problems do, so that one seed gives both one answer.
    flip: Option<FlipBits>,
    redraw: RedrawFields,
    constants: &'a [[f64; 2]],
}

impl<'a> BitstreamMutation<'a> {
    fn new(rate: f64, bitstream: &'a Bitstream) -> Self {
        let flip = bitstream.fields.is_empty().then(|| FlipBits::new(rate));
        Self { rate, flip, redraw: RedrawFields::new(rate), constants: &bitstream.constants }
    }
}

impl Mutate<Layout> for BitstreamMutation<'_> {
    fn mutate(&self, layout: &Layout, genome: &mut Chromosome, random: &mut Random) -> bool {
        let mut is_changed = match self.flip {
            Some(flip) => flip.mutate(layout, genome, random),
            None => self.redraw.mutate(layout, genome, random),
        };
        for (constant, &[low, high]) in genome.constants_mut().iter_mut().zip(self.constants) {
            if random.chance(self.rate) {
                // Steps of every size let a constant both leave a valley and settle in one.
                let scale = (high - low) * libm::pow(10.0, -STEP_DECADES * random.unit());
                *constant = (*constant + scale * random.normal()).max(low).min(high);
                is_changed = true;
            }
        }
        is_changed
    }
}
