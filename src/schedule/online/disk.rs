//! Keeping a pipeline's temporary files within a limit.
//!
//! Starting any job whose outputs fit could fill the disk with files whose readers then have no room. So, as in the
//! banker's algorithm, there is one order in which the rest could finish a job at a time. A job may start out of turn only
//! if that order still fits afterwards.

use serde::Deserialize;

use super::pipeline::{Pipeline, State, unsound};
use crate::files::InputError;
use crate::graph::Lists;

/// While the size of some kind of file is unknown, jobs that start out of turn leave this share of the limit free.
const RESERVE: f64 = 0.5;

/// A file that takes space from the start of its writer to the end of its last reader.
#[derive(Deserialize)]
pub struct StatedFile {
    /// Files of one kind, such as one output of one rule, tell of each other's sizes.
    kind: usize,
    /// Its bytes in an earlier run, or if it has no writer, now.
    recorded: Option<f64>,
    writer: Option<usize>,
    readers: Vec<usize>,
    #[serde(skip)]
    measured: Option<f64>,
}

#[derive(Clone, Copy, Default)]
struct Kind {
    largest: Option<f64>,
    /// The most that a file has grown since the earlier run, as a share of its size then.
    growth: f64,
    /// How many of its files have a known size.
    known: u32,
}

impl Kind {
    /// How much larger than the largest so far a new file is taken to be. The fewer are known, the likelier a larger one.
    fn margin(self) -> f64 {
        1.0 + 0.5 / f64::from(self.known.max(1)).sqrt()
    }
}

pub struct Disk {
    limit: f64,
    files: Vec<StatedFile>,
    kinds: Vec<Kind>,
    writes: Lists<usize>,
    reads: Lists<usize>,
    /// The order that finishes one branch before it begins the next.
    by_branch: Vec<usize>,
    /// The order in which the rest could finish, and each job's place in it.
    order: Vec<usize>,
    pub places: Vec<usize>,
    /// That order's peak, if it is known to pass the limit. It then serves as the limit.
    pub unavoidable: Option<f64>,
    /// It is `None` after any change.
    outlook: Option<Outlook>,
}

/// What finishing in some order would take.
struct Outlook {
    bytes: Vec<f64>,
    used_now: f64,
    /// For each job: the most that is used before its turn.
    peak_before: Vec<f64>,
    peak: f64,
    first: Option<usize>,
    /// Whether a job that is running, and whether one that is waiting, writes a kind of file that was never measured.
    is_measuring: bool,
    has_guesses: bool,
}

impl Disk {
    pub fn new(limit: f64, files: Vec<StatedFile>, pipeline: &Pipeline) -> Result<Self, InputError> {
        pipeline.check(files.iter().flat_map(|file| file.readers.iter().chain(&file.writer)))?;
        let mut kinds = vec![Kind::default(); files.len()];
        for file in &files {
            let kind = kinds.get_mut(file.kind).ok_or_else(unsound)?;
            kind.largest = kind.largest.into_iter().chain(file.recorded).reduce(f64::max);
            kind.known += u32::from(file.recorded.is_some());
        }
        let (jobs, numbered) = (pipeline.jobs.len(), files.iter().enumerate());
        let writes = Lists::new(jobs, numbered.clone().filter_map(|(number, file)| Some((file.writer?, number))));
        let reads =
            Lists::new(jobs, numbered.flat_map(|(number, file)| file.readers.iter().map(move |&job| (job, number))));
        let (order, places, unavoidable, outlook) = Default::default();
        let mut disk =
            Self { limit, files, kinds, writes, reads, by_branch: Vec::new(), order, places, unavoidable, outlook };
        disk.by_branch = disk.branch_by_branch(pipeline);
        Ok(disk)
    }

    pub fn measure(&mut self, file: usize, bytes: f64) {
        let Some(file) = self.files.get_mut(file) else { return };
        let kind = &mut self.kinds[file.kind];
        kind.known += u32::from(file.measured.or(file.recorded).is_none());
        file.measured = Some(bytes);
        kind.largest = Some(kind.largest.unwrap_or(0.0).max(bytes));
        // Small files vary by any factor, and say nothing of the large ones.
        if let Some(before) = file.recorded.filter(|&before| before > 0.0 && Some(10.0 * bytes) >= kind.largest) {
            kind.growth = kind.growth.max(bytes / before - 1.0);
        }
    }

    /// Chooses the order to finish in, before jobs are started. Returns `false` if all the files fit at once, so that
    /// the `planned` order can stand.
    pub fn prepare(&mut self, pipeline: &Pipeline, planned: &[usize]) -> bool {
        let mut outlook = self.look_ahead(pipeline, planned);
        let is_tight = outlook.has_guesses || outlook.peak > self.limit;
        // Jobs were admitted because the last order fits, so it stays unless another does better.
        let mut order = planned.to_vec();
        for other in [&self.order, &self.by_branch].into_iter().filter(|order| is_tight && !order.is_empty()) {
            let its = self.look_ahead(pipeline, other);
            if its.peak <= outlook.peak {
                outlook = its;
                order.clone_from(other);
            }
        }
        // A peak that only the margins put above the limit is no reason to give the limit up.
        let unknown = self.files.iter().filter(|file| file.measured.or(file.recorded).is_none());
        let peak = outlook.peak / unknown.map(|file| self.kinds[file.kind].margin()).fold(1.0, f64::max);
        self.unavoidable = Some(peak).filter(|&peak| peak > self.limit && !outlook.has_guesses);
        self.places.resize(order.len(), 0);
        order.iter().enumerate().for_each(|(place, &job)| self.places[job] = place);
        let is_left = |file: &StatedFile| file.writer.is_some_and(|job| pipeline.jobs[job].state == State::Waiting);
        let to_come: f64 = self.files.iter().zip(&outlook.bytes).filter(|own| is_left(own.0)).map(|own| own.1).sum();
        let can_run_short = is_tight || outlook.used_now + to_come > self.limit;
        (self.order, self.outlook) = (order, Some(outlook));
        can_run_short
    }

    /// Whether a job may start now. If so, it is taken to start.
    pub fn admits(&mut self, job: usize, pipeline: &Pipeline) -> bool {
        let outlook = self.outlook.take().unwrap_or_else(|| self.look_ahead(pipeline, &self.order));
        let outputs = || pipeline.group(job).flat_map(|member| self.writes[member].iter().copied());
        let added: f64 = outputs().map(|file| outlook.bytes[file]).sum();
        let is_last_reader = |file: &&usize| {
            self.files[**file].readers.iter().all(|&reader| reader == job || !will_read(pipeline.jobs[reader].state))
        };
        let limit = self.unavoidable.unwrap_or(self.limit);
        let is_in_turn = pipeline.group(job).any(|member| Some(member) == outlook.first);
        let room = if outlook.has_guesses && !is_in_turn { (1.0 - RESERVE) * limit } else { limit };
        let is_safe = || {
            let freed: f64 = self.reads[job].iter().filter(is_last_reader).map(|&file| outlook.bytes[file]).sum();
            added <= freed || outlook.peak_before[job] + added - freed <= room
        };
        let must_wait = outlook.is_measuring && outputs().any(|file| self.is_guess(file));
        let is_admitted = outputs().next().is_none() || !must_wait && outlook.used_now + added <= room && is_safe();
        self.outlook = (!is_admitted).then_some(outlook);
        is_admitted
    }

    fn is_guess(&self, file: usize) -> bool {
        self.kinds[self.files[file].kind].largest.is_none()
    }

    /// Each file's size. One without a record is taken to be a margin above the largest of its kind, or else
    /// the largest of all.
    fn bytes(&self) -> Vec<f64> {
        let largest = self.kinds.iter().filter_map(|kind| kind.largest).fold(0.0, f64::max);
        let size = |file: &StatedFile| {
            let kind = self.kinds[file.kind];
            let grown = file.recorded.map(|bytes| bytes * (1.0 + kind.growth));
            file.measured.or(grown).or(kind.largest.map(|own| own * kind.margin())).unwrap_or(largest).round()
        };
        self.files.iter().map(size).collect()
    }

    fn look_ahead(&self, pipeline: &Pipeline, order: &[usize]) -> Outlook {
        let (bytes, state) = (self.bytes(), |job: usize| pipeline.jobs[job].state);
        let (mut used_now, mut used) = (0.0, 0.0);
        let mut readers_left = Vec::with_capacity(bytes.len());
        for (file, bytes) in self.files.iter().zip(&bytes) {
            let left = file.readers.iter().filter(|&&reader| will_read(state(reader))).count();
            let is_busy = file.readers.iter().chain(&file.writer).any(|&job| matches!(state(job), State::Running(_)));
            if !file.writer.is_some_and(|writer| will_read(state(writer))) {
                used += if left > 0 { *bytes } else { 0.0 };
                used_now += if left > 0 || is_busy { *bytes } else { 0.0 };
            }
            readers_left.push(left);
        }
        let writes_guess = |job: usize| self.writes[job].iter().any(|&file| self.is_guess(file));
        let is_measuring = pipeline.running().any(|(job, _)| writes_guess(job));
        let (mut peak_before, mut peak, mut first) = (vec![0.0; order.len()], 0.0f64, None);
        for &job in order.iter().filter(|&&job| state(job) == State::Waiting) {
            first.get_or_insert(job);
            peak_before[job] = peak;
            used += self.writes[job].iter().map(|&file| bytes[file]).sum::<f64>();
            peak = peak.max(used);
            self.reads[job].iter().for_each(|&file| readers_left[file] -= 1);
            let touched = self.reads[job].iter().chain(&self.writes[job]);
            used -= touched.filter(|&&file| readers_left[file] == 0).map(|&file| bytes[file]).sum::<f64>();
        }
        let has_guesses = is_measuring || pipeline.waiting().any(writes_guess);
        Outlook { bytes, used_now, peak_before, peak, first, is_measuring, has_guesses }
    }

    /// Depth first from the last jobs. Once a temporary file exists, its other readers come next, so that it can go.
    fn branch_by_branch(&self, pipeline: &Pipeline) -> Vec<usize> {
        let mut missing: Vec<usize> = pipeline.jobs.iter().map(|job| job.parents.len()).collect();
        let (mut order, mut is_placed) = (Vec::new(), vec![false; missing.len()]);
        let mut stack = pipeline.order.clone();
        while let Some(&job) = stack.last() {
            if missing[job] > 0 {
                stack.extend(pipeline.jobs[job].parents.iter().rev().filter(|&&parent| !is_placed[parent]));
                continue;
            }
            stack.pop();
            if !std::mem::replace(&mut is_placed[job], true) {
                order.push(job);
                pipeline.children[job].iter().for_each(|&child| missing[child] -= 1);
                // A reader that writes temporary files itself would open a new branch.
                let readers = self.writes[job].iter().flat_map(|&file| &self.files[file].readers);
                stack.extend(readers.filter(|&&reader| missing[reader] == 0 && self.writes[reader].is_empty()));
            }
        }
        order
    }
}

/// Whether a job in this state has yet to start. The inputs of one that never will are never deleted.
fn will_read(state: State) -> bool {
    matches!(state, State::Waiting | State::Lost)
}
