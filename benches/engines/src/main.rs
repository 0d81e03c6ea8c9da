//! darwinflow's engine beside radiate and genetic_algorithm, and on one thread beside two.
//!
//! `cargo bench --manifest-path benches/engines/Cargo.toml`
//!
//! Each engine first tries every setting of one grid, and keeps that which reaches the target soonest. They then race on
//! other seeds. They take turns, so that all meet the same noise.

#[allow(dead_code, unused_imports, reason = "only Rastrigin is raced, and a benchmark drops the tests")]
#[path = "../../../src/problems/functions.rs"]
mod functions;
mod ours;
mod peers;
#[allow(dead_code, unused_imports, reason = "`functions` names it, but the raced function is not transformed")]
#[path = "../../../src/problems/transform.rs"]
mod transform;

use std::f64::consts::TAU;
use std::time::{Duration, Instant};

use darwinflow::engine;

const BITS: usize = 1024;
const VARIABLES: usize = 100;
const LIMIT: f64 = 5.12;
/// Below this, at most one variable lies outside the optimum's basin.
const RASTRIGIN_TARGET: f64 = 1.0;
const TURNS: u64 = 9;
const PATIENCE: Duration = Duration::from_millis(1500);

/// What all three engines can be told. Each child has one mutated gene on average.
#[derive(Clone, Copy, Debug)]
struct Setting {
    population: usize,
    tournament: usize,
    is_uniform: bool,
    crossover_rate: f64,
    /// Whether parents and children compete for all places. Otherwise only the best parent survives.
    is_steady: bool,
    /// Which of the engine's own mutations.
    mutation: usize,
}

/// Runs with a seed for at most some time. Gives the number of offspring if it reached the target.
type Run<'a> = &'a (dyn Fn(Setting, u64, Duration) -> Option<usize> + Sync);
/// A name, the names of its mutations, and its run.
type Contender<'a> = (&'a str, &'a [&'a str], Run<'a>);

fn rastrigin(x: impl Iterator<Item = f64>) -> f64 {
    x.map(|x| 10.0 + x * x - 10.0 * (TAU * x).cos()).sum()
}

fn timed<T>(run: impl FnOnce() -> T) -> (Duration, T) {
    let (started, outcome) = (Instant::now(), run());
    (started.elapsed(), outcome)
}

fn median<T: Ord + Copy>(mut all: Vec<T>) -> T {
    all.sort();
    all[all.len() / 2]
}

/// The setting that takes the least time on three seeds. One that falls behind the best so far is dropped at once.
fn tuned((_, mutations, run): Contender) -> Option<Setting> {
    let (mut best, mut least) = (None, 3 * PATIENCE);
    for population in [4, 8, 3, 16, 64] {
        for number in 0..16 * mutations.len() {
            let [is_loose, is_uniform, is_rare, is_soft] = [1, 2, 4, 8].map(|bit| number & bit != 0);
            let (tournament, crossover_rate) = (if is_soft { 2 } else { 5 }, if is_rare { 0.1 } else { 0.9 });
            let mutation = number / 16;
            let setting =
                Setting { population, tournament, is_uniform, crossover_rate, is_steady: !is_loose, mutation };
            let (time, reaches) = timed(|| (101..104).all(|seed| run(setting, seed, least / 2).is_some()));
            if reaches && time < least {
                (best, least) = (Some(setting), time);
            }
        }
    }
    best
}

/// The two peers come first.
fn race(title: &str, contenders: &[Contender]) {
    let settings: Vec<_> = contenders.iter().map(|&contender| tuned(contender)).collect();
    let mut runs = vec![Vec::new(); contenders.len()];
    for seed in 1..=TURNS {
        for (((.., run), setting), runs) in contenders.iter().zip(&settings).zip(&mut runs) {
            let (time, offspring) = timed(|| setting.and_then(|setting| run(setting, seed, PATIENCE)));
            runs.push(offspring.map_or((PATIENCE, 0), |offspring| (time, offspring)));
        }
    }
    let fastest = median(runs[0].clone()).0.min(median(runs[1].clone()).0);
    println!("| {title} | median | worst | times sooner | million offspring a second | setting |");
    for (((name, mutations, _), setting), runs) in contenders.iter().zip(settings).zip(runs) {
        let (worst, (time, offspring)) = (runs.iter().map(|run| run.0).max().unwrap_or_default(), median(runs));
        let (lead, speed) = (fastest.div_duration_f64(time), offspring as f64 / time.as_secs_f64() / 1e6);
        let setting = setting.map(|setting| format!("{}, {setting:?}", mutations[setting.mutation]));
        let setting = setting.unwrap_or("none reaches the target".into());
        println!("| {name} | {time:.1?} | {worst:.1?} | {lead:.2} | {speed:.2} | {setting} |");
    }
}

fn main() -> Result<(), rayon::ThreadPoolBuildError> {
    let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    let (one, two) = (pool(1)?, pool(2)?);
    one.install(|| {
        race(
            "OneMax-1024",
            &[
                ("genetic_algorithm", &["flip"], &peers::one_max),
                ("radiate", &["flip"], &peers::radiate_one_max),
                ("darwinflow", &["flip"], &ours::one_max),
            ],
        );
        race(
            "Rastrigin-100",
            &[
                ("genetic_algorithm", &peers::MUTATIONS, &peers::rastrigin),
                ("radiate", &peers::RADIATE_MUTATIONS, &peers::radiate_rastrigin),
                ("darwinflow, the same fitness", &ours::MUTATIONS, &ours::rastrigin),
                ("darwinflow, its batch fitness", &ours::MUTATIONS, &ours::batch_rastrigin),
            ],
        );
    });

    println!("| fitness | two threads against one |");
    for (name, run) in ours::FIXED_RUNS {
        let turns = (1..=TURNS).map(|seed| [&one, &two].map(|pool| timed(|| pool.install(|| run(seed))).0));
        let (alone, shared) = turns.map(<(_, _)>::from).unzip();
        println!("| {name} | {:.2} |", median::<Duration>(alone).div_duration_f64(median(shared)));
    }
    Ok(())
}
