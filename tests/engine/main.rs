//! The library, used from outside as a user's program uses it.

mod extending;
mod populations;
mod traps;

use darwinflow::engine::{Evolution, Ga, Gaussian, Objective, Problem, Reals, Sbx};

fn sphere() -> impl Problem<Encoding = Reals, Score = f64> {
    Objective::new(Reals::new(5, -1.0..=1.0), |x: &Vec<f64>| x.iter().map(|x| x * x).sum::<f64>())
}

fn evolution<P: Problem<Encoding = Reals>>(problem: &P) -> Evolution<'_, P, Ga<Sbx, Gaussian>> {
    Evolution::new(problem, Ga::new(Sbx::new(15.0), Gaussian::new(0.3, 0.05))).population(24)
}

fn on_threads<T: Send>(count: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(count).build().unwrap().install(work)
}
