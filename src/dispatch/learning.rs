//! Training the paper's networks by back-propagation on the squared error.

use super::grid::Grid;
use super::network::{Network, Units};
use super::policy::{Policy, coded, top_inputs};
use super::records::Record;
use crate::choice::choice;
use crate::engine::Random;
use crate::search::has_passed;

const HELD_OUT: f64 = 0.1;
const BATCH: usize = 16;
const LEARNING_RATE: f64 = 0.03;
/// A logistic unit cannot reach 0 or 1, so targets are scaled to lie this far inside.
const MARGIN: f64 = 0.1;

choice! {
    Target {
        /// The execution time, as in the paper
        Time = "time",
        /// The execution time less the type's time on an empty grid
        Delay = "delay",
    }
}

/// How a network is trained.
#[derive(Clone, Copy)]
pub struct TrainingOptions {
    pub hidden: usize,
    pub epochs: usize,
    pub target: Target,
    pub seed: u64,
    /// Past this moment a network gets no epoch but its first.
    pub cutoff: Option<std::time::Instant>,
}

/// A network's mean squared errors after each epoch, on the training records and on the held-out ones.
pub struct Errors {
    pub network: &'static str,
    pub history: Vec<[f64; 2]>,
    /// The seconds that 1 in the network's output stands for.
    pub seconds: f64,
}

/// Inputs, and the outputs that are wanted for them.
pub type Example = (Vec<f64>, Vec<f64>);

impl Network {
    /// A network of this shape with random weights.
    pub fn random(inputs: usize, hidden: usize, outputs: usize, random: &mut Random) -> Self {
        let weights = (0..hidden * (1 + inputs + outputs) + outputs).map(|_| random.between(-1.0, 1.0)).collect();
        Self { inputs, hidden, outputs, weights }
    }

    /// The sum over the outputs of the squared error.
    pub fn error(&self, (inputs, wanted): &Example, units: &mut Units) -> f64 {
        self.forward(inputs, units);
        units.outputs.iter().zip(wanted).map(|(output, wanted)| (output - wanted).powi(2)).sum()
    }

    /// Adds that error's derivative by each weight.
    pub fn propagate(&self, (inputs, wanted): &Example, units: &mut Units, gradient: &mut [f64]) {
        self.forward(inputs, units);
        let add = |unit: &mut [f64], delta: f64, inputs: &[f64]| {
            unit[0] += delta;
            unit[1..].iter_mut().zip(inputs).for_each(|(sum, input)| *sum += delta * input);
        };
        // From here on each output holds the derivative by its unit's sum.
        units
            .outputs
            .iter_mut()
            .zip(wanted)
            .for_each(|(own, wanted)| *own = 2.0 * (*own - wanted) * *own * (1.0 - *own));
        let (lower, upper) = gradient.split_at_mut(self.middle());
        upper
            .chunks_exact_mut(1 + self.hidden)
            .zip(&units.outputs)
            .for_each(|(unit, &delta)| add(unit, delta, &units.hidden));
        for (place, (unit, value)) in lower.chunks_exact_mut(1 + self.inputs).zip(&units.hidden).enumerate() {
            let above = self.weights[self.middle()..].chunks_exact(1 + self.hidden).zip(&units.outputs);
            add(
                unit,
                above.map(|(weights, delta)| weights[1 + place] * delta).sum::<f64>() * value * (1.0 - value),
                inputs,
            );
        }
    }
}

/// Trains a network, and returns it with its errors after each epoch. The last examples are held out, and only
/// measured. The optimizer is Adam, with a learning rate that falls linearly.
fn fitted(mut examples: Vec<Example>, options: TrainingOptions, random: &mut Random) -> (Network, Vec<[f64; 2]>) {
    let scales = standardize(&mut examples);
    let (training, held_out) = examples.split_at(examples.len() - (HELD_OUT * examples.len() as f64).ceil() as usize);
    let mut network = Network::random(examples[0].0.len(), options.hidden, examples[0].1.len(), random);
    let units = &mut Units::default();
    let count = network.weights.len();
    let mut order = Vec::from_iter(training);
    let (mut gradient, mut moments, mut fading) = (vec![0.0; count], vec![[0.0; 2]; count], [1.0; 2]);
    let epoch = |epoch: usize| {
        let rate = LEARNING_RATE * (1.0 - epoch as f64 / options.epochs as f64);
        random.shuffle(&mut order);
        for batch in order.chunks(BATCH) {
            batch.iter().for_each(|example| network.propagate(example, units, &mut gradient));
            fading = [fading[0] * 0.9, fading[1] * 0.999];
            for ((weight, slope), [mean, square]) in network.weights.iter_mut().zip(&mut gradient).zip(&mut moments) {
                (*mean, *square) = (0.9 * *mean + 0.1 * *slope, 0.999 * *square + 0.001 * *slope * *slope);
                *weight -= rate * *mean / (1.0 - fading[0]) / ((*square / (1.0 - fading[1])).sqrt() + 1e-8);
                *slope = 0.0;
            }
        }
        [training, held_out].map(|own| {
            own.iter().map(|example| network.error(example, units)).sum::<f64>() / (own.len() * network.outputs) as f64
        })
    };
    let history = (0..options.epochs).take_while(|&done| done == 0 || !has_passed(options.cutoff)).map(epoch).collect();
    for unit in network.weights.chunks_exact_mut(1 + scales.len()).take(options.hidden) {
        for (input, [mean, deviation]) in (1..).zip(&scales) {
            unit[input] /= deviation;
            unit[0] -= unit[input] * mean;
        }
    }
    (network, history)
}

/// Standardizes the inputs, which makes learning many times faster. Returns each one's mean and deviation, which
/// afterwards go into the weights.
fn standardize(examples: &mut [Example]) -> Vec<[f64; 2]> {
    let (inputs, count) = (examples[0].0.len(), examples.len() as f64);
    let scale = |input: usize| {
        let mean = examples.iter().map(|own| own.0[input]).sum::<f64>() / count;
        let variance = examples.iter().map(|own| (own.0[input] - mean).powi(2)).sum::<f64>() / count;
        let deviation = if variance > 1e-12 { variance.sqrt() } else { 1.0 };
        examples.iter_mut().for_each(|own| own.0[input] = (own.0[input] - mean) / deviation);
        [mean, deviation]
    };
    (0..inputs).map(scale).collect()
}

/// Trains the simple or the hierarchical policy. There must be at least two records.
pub fn train(
    grid: &Grid,
    records: &[Record],
    is_hierarchical: bool,
    options: TrainingOptions,
) -> (Policy, Vec<Errors>) {
    let random = &mut Random::new(options.seed);
    let mut records = Vec::from_iter(records);
    let mut errors = Vec::new();
    random.shuffle(&mut records);
    let greatest_load =
        records.iter().flat_map(|own| own.loads.iter().chain(&own.next_loads)).fold(1e-9, |a, &b| b.max(a));
    let loads = |record: &Record| Vec::from_iter(record.loads.iter().map(|load| load / greatest_load));
    let inside = |share: f64| MARGIN + (1.0 - 2.0 * MARGIN) * share;
    let mut fit = |network: &'static str, examples: Vec<Example>, range: f64| {
        let (fitted, history) = fitted(examples, options, random);
        errors.push(Errors { network, history, seconds: range / (1.0 - 2.0 * MARGIN) });
        fitted
    };
    let bottom = is_hierarchical.then(|| {
        let example = |record: &&Record| {
            let inputs = loads(record).into_iter().chain(record.serving.iter().map(|&kind| coded(grid, kind)));
            (inputs.collect(), record.next_loads.iter().map(|load| inside(load / greatest_load)).collect())
        };
        fit("bottom", records.iter().map(example).collect(), greatest_load)
    });
    let wanted =
        |own: &Record| own.time - if options.target == Target::Delay { grid.kinds[own.kind].time() } else { 0.0 };
    let [low, high] = [f64::min, f64::max].map(|end| records.iter().map(|own| wanted(own)).reduce(end).unwrap_or(0.0));
    let (range, units) = ((high - low).max(1e-9), &mut Units::default());
    let example = |record: &&Record| {
        let mut inputs = loads(record);
        top_inputs(grid, bottom.as_ref(), &record.serving, &mut inputs, units);
        inputs.push(coded(grid, Some(record.kind)));
        (inputs, vec![inside((wanted(record) - low) / range)])
    };
    let top = fit(if is_hierarchical { "top" } else { "simple" }, records.iter().map(example).collect(), range);
    (Policy::Predictor { top, bottom, greatest_load }, errors)
}
