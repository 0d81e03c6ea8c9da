//! One simulated run of a pipeline.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::dataflow::Net;
use crate::events::Events;

pub struct Runner<'a> {
    pub net: &'a Net,
    pub kept: Vec<bool>,
    jobs: usize,
    /// Whole bytes, so that one set of datasets has one size in whatever order it was added up.
    bytes: Vec<f64>,
}

#[derive(Default)]
pub struct Run {
    pub peak_bytes: f64,
    pub hours: f64,
    /// The hour and the bytes in use, after each change.
    pub curve: Vec<(f64, f64)>,
    /// Each step with its hour, in the order in which they start.
    pub starts: Vec<(usize, f64)>,
    missing_inputs: Vec<usize>,
    readers_left: Vec<usize>,
    /// By priority and by end. Neither is negative, so their bits sort as they do.
    ready: BinaryHeap<Reverse<(u64, usize)>>,
    running: Events<u64, usize>,
}

impl<'a> Runner<'a> {
    /// With `deletes`, only raw inputs, pinned datasets and final outputs are kept.
    pub fn new(net: &'a Net, jobs: usize, deletes: bool) -> Self {
        let must_stay = |place: usize| {
            net.producers[place].is_none() || net.places[place].pin.is_some() || net.readers[place].is_empty()
        };
        let kept = (0..net.places.len()).map(|place| !deletes || must_stay(place)).collect();
        Self { net, kept, jobs, bytes: net.places.iter().map(|place| (place.size_gb * 1e9).round()).collect() }
    }

    /// The bytes that a step adds, less its share of those that it helps to free.
    pub fn growth(&self, step: usize) -> f64 {
        let step = &self.net.transitions[step];
        let freed = step
            .inputs
            .iter()
            .filter(|&&place| !self.kept[place])
            .map(|&place| self.bytes[place] / self.net.readers[place].len() as f64);
        step.outputs.iter().map(|&place| self.bytes[place]).sum::<f64>() - freed.sum::<f64>()
    }

    pub fn run(&self, priority: impl Fn(usize) -> f64, run: &mut Run) {
        let net = self.net;
        let Run { curve, starts, missing_inputs, readers_left, ready, running, .. } = run;
        let is_made = |place: &&usize| net.producers[**place].is_some();
        missing_inputs.clear();
        missing_inputs.extend(net.transitions.iter().map(|step| step.inputs.iter().filter(is_made).count()));
        readers_left.clear();
        readers_left.extend((0..net.places.len()).map(|place| net.readers[place].len()));
        ready.extend(
            (0..missing_inputs.len())
                .filter(|&step| missing_inputs[step] == 0)
                .map(|step| Reverse((priority(step).to_bits(), step))),
        );
        let mut used: f64 =
            (0..net.places.len()).filter(|&place| net.producers[place].is_none()).map(|place| self.bytes[place]).sum();
        let (mut now, mut peak) = (0.0f64, used);
        curve.clear();
        starts.clear();
        loop {
            while running.len() < self.jobs
                && let Some(Reverse((_, step))) = ready.pop()
            {
                used += net.transitions[step].outputs.iter().map(|&place| self.bytes[place]).sum::<f64>();
                running.schedule((now + net.transitions[step].hours).to_bits(), step);
                starts.push((step, now));
            }
            peak = peak.max(used);
            curve.push((now, used));
            let Some(end) = running.next_time() else { break };
            now = f64::from_bits(end);
            // Everything that ends now frees its space before anything starts.
            while let Some(step) = running.due(end) {
                for &place in &net.transitions[step].inputs {
                    readers_left[place] -= 1;
                    used -= if readers_left[place] == 0 && !self.kept[place] { self.bytes[place] } else { 0.0 };
                }
                for &reader in net.transitions[step].outputs.iter().flat_map(|&place| &net.readers[place]) {
                    missing_inputs[reader] -= 1;
                    ready.extend((missing_inputs[reader] == 0).then(|| Reverse((priority(reader).to_bits(), reader))));
                }
            }
        }
        (run.peak_bytes, run.hours) = (peak, now);
    }
}
