use std::ops::ControlFlow;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use super::*;

fn zeros(genome: &Chromosome) -> f64 {
    genome.bits().count_zeros() as f64
}

fn layout() -> Layout {
    Layout::new().bits("bits", 100)
}

fn ga() -> Ga<Crossover, FlipBits> {
    Ga::new(Crossover::TwoPoint, FlipBits::new(0.01))
}

/// A noisy fitness with a seed individual and a local search, which counts its own calls.
struct Noisy {
    layout: Layout,
    calls: AtomicU64,
}

impl Noisy {
    fn new() -> Self {
        Self { layout: layout(), calls: AtomicU64::new(0) }
    }
}

impl Problem for Noisy {
    type Encoding = Layout;
    type Score = f64;
    type Scratch = ();

    fn encoding(&self) -> &Layout {
        &self.layout
    }

    fn evaluate(&self, genome: &Chromosome, _: &mut (), random: &mut Random) -> Result<f64, Failure> {
        self.calls.fetch_add(1, Ordering::Relaxed);
        // Enough work that the engine shares it between threads.
        Ok(zeros(genome) + (0..2000).map(|_| random.unit()).sum::<f64>() / 2000.0)
    }

    fn seeds(&self) -> Vec<Chromosome> {
        vec![self.layout.lowest()]
    }

    fn improve(
        &self,
        genome: &mut Chromosome,
        score: &mut f64,
        allowance: u64,
        scratch: &mut (),
        random: &mut Random,
    ) -> Result<u64, Failure> {
        for _ in 0..allowance {
            genome.set_field(self.layout.first_segment(), random.below(100), 1);
            *score = self.evaluate(genome, scratch, random)?;
        }
        Ok(allowance)
    }
}

#[test]
fn every_selection_and_survival_solves_one_max() {
    let problem = Objective::new(layout(), zeros);
    for selection in [Selection::Tournament(3), Selection::Roulette, Selection::Rank] {
        let evolution = || Evolution::new(&problem, ga().selection(selection)).population(41);
        for mut evolution in [evolution(), evolution().survival(Fittest)] {
            let reason = evolution.run(&Stop::new().generations(2000).target(0.0)).unwrap();
            assert_eq!(reason, StopReason::Target, "{selection:?}");
        }
    }
}

#[test]
fn selections_draw_with_their_stated_probabilities() {
    let population: Vec<_> = [3.0, 1.0, 5.0, f64::NAN].into_iter().zip(0..).collect();
    let population: Vec<_> = population.into_iter().map(|(score, genome)| Individual { genome, score }).collect();
    let cases = [
        (Selection::Tournament(2), [5.0 / 16.0, 7.0 / 16.0, 3.0 / 16.0, 1.0 / 16.0]),
        (Selection::Roulette, [3.0 / 9.0, 5.0 / 9.0, 1.0 / 9.0, 0.0]),
        (Selection::Rank, [0.3, 0.4, 0.2, 0.1]),
    ];
    for (selection, expected) in cases {
        let (selector, random, mut shares) = (selection.prepare(&population), &mut Random::new(5), [0.0f64; 4]);
        (0..40_000).for_each(|_| shares[selector.pick(random).genome] += 1.0 / 40_000.0);
        assert!(shares.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.01), "{selection:?}: {shares:?}");
    }
}

#[test]
fn one_seed_gives_one_state_at_any_thread_count() {
    let run = |threads, seed| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let problem = Noisy::new();
            let mut evolution = Evolution::new(&problem, ga().local_search(2)).population(33).seed(seed);
            evolution.run(&Stop::new().evaluations(1000)).unwrap();
            evolution.state().clone()
        })
    };
    assert_eq!(run(1, 9), run(2, 9));
    assert_eq!(run(1, 9), run(7, 9));
    assert_ne!(run(1, 9).population(), run(1, 10).population());
}

#[test]
fn the_budget_of_evaluations_is_met_exactly() {
    for budget in [1, 7, 20, 21, 50, 333] {
        let problem = Noisy::new();
        let mut evolution = Evolution::new(&problem, ga().local_search(3)).population(20);
        assert_eq!(evolution.run(&Stop::new().evaluations(budget)).unwrap(), StopReason::Evaluations);
        assert_eq!((evolution.state().evaluations(), problem.calls.load(Ordering::Relaxed)), (budget, budget));
    }
}

#[test]
fn seeds_join_the_first_population() {
    let problem = Noisy::new();
    let mut evolution = Evolution::new(&problem, ga());
    evolution.step().unwrap();
    assert_eq!(evolution.state().population()[0].genome, problem.layout.lowest());
    assert_eq!((evolution.state().generation(), evolution.state().population().len()), (0, 100));
}

#[test]
fn each_rule_stops_with_its_reason() {
    let problem = Objective::new(layout(), |_: &Chromosome| 1.0);
    let run = |stop: Stop| {
        let mut evolution = Evolution::new(&problem, ga()).population(2);
        (evolution.run(&stop).unwrap(), evolution.state().generation())
    };
    assert_eq!(run(Stop::new().generations(5)), (StopReason::Generations, 5));
    assert_eq!(run(Stop::new().stall(4)), (StopReason::Stall, 4));
    assert_eq!(run(Stop::new().target(1.0)), (StopReason::Target, 0));
    assert_eq!(run(Stop::new().time(Duration::ZERO)), (StopReason::Time, 0));
}

#[test]
fn a_population_that_breeds_nothing_new_does_not_wait_for_its_budget() {
    let problem = Objective::new(layout(), zeros);
    let breeding = Ga::new(Crossover::Uniform, FlipBits::new(0.0)).crossover_rate(0.0);
    let reason = Evolution::new(&problem, breeding).population(4).run(&Stop::new().evaluations(100));
    assert_eq!(reason.unwrap(), StopReason::Stall);
}

#[test]
fn observers_see_each_generation_and_elitism_keeps_the_best() {
    let problem = Objective::new(layout(), zeros);
    let mut leaders = Vec::new();
    let mut evolution = Evolution::new(&problem, Ga::new(Crossover::Uniform, FlipBits::new(0.5))).population(10);
    let reason = evolution.run_observed(&Stop::new().generations(99), |state| {
        leaders.push(state.population().iter().map(|member| member.score).fold(f64::MAX, f64::min));
        if state.generation() == 30 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    assert_eq!((reason.unwrap(), leaders.len()), (StopReason::Interrupted, 31));
    assert!(leaders.is_sorted_by(|a, b| a >= b), "{leaders:?}");
}

#[test]
#[cfg(feature = "cli")]
fn a_serialized_state_resumes_to_the_same_end() {
    let problem = Noisy::new();
    let run = |mut evolution: Evolution<_, _>, generations| {
        evolution.run(&Stop::new().generations(generations)).unwrap();
        evolution.state().clone()
    };
    let fresh = || Evolution::new(&problem, ga()).population(12);
    let saved = serde_json::to_string(&run(fresh().seed(4), 5)).unwrap();
    assert_eq!(run(fresh().resume(serde_json::from_str(&saved).unwrap()), 11), run(fresh().seed(4), 11));
}

#[test]
fn nan_ranks_worst_and_is_counted() {
    let problem =
        Objective::new(layout(), |genome: &Chromosome| if genome.bits()[0] { f64::NAN } else { zeros(genome) });
    let mut evolution = Evolution::new(&problem, ga());
    evolution.run(&Stop::new().generations(1000).target(1.0)).unwrap();
    assert_eq!(evolution.state().best().unwrap().score, 1.0);
    assert!(evolution.state().nan_scores() > 0);
}

#[test]
fn feasibility_ranks_before_objectives() {
    assert!(Constrained::new([9.0, 9.0], 0.0).beats(&Constrained::new([1.0, 1.0], 0.1)));
    assert!(Constrained::new([1.0, 2.0], -3.0).beats(&Constrained::new([1.0, 3.0], -5.0)));
}

#[test]
fn a_panic_in_fitness_becomes_an_error_that_keeps_the_best() {
    let fitness = |genome: &Chromosome| if zeros(genome) < 30.0 { panic!("too good") } else { zeros(genome) };
    let problem = Objective::new(layout(), fitness);
    let mut evolution = Evolution::new(&problem, ga());
    let error = evolution.run(&Stop::new().generations(500)).unwrap_err();
    assert!(error.to_string().contains("too good"), "{error}");
    assert!(evolution.state().best().unwrap().score < 40.0);
}

#[test]
fn settings_out_of_range_are_named() {
    let problem = Objective::new(layout(), zeros);
    let refusal = |mut evolution: Evolution<_, _>, stop| evolution.run(&stop).unwrap_err().to_string();
    let once = || Stop::new().generations(1);
    assert!(refusal(Evolution::new(&problem, ga().crossover_rate(1.5)), once()).contains("crossover rate is 1.5"));
    assert!(refusal(Evolution::new(&problem, ga()).population(0), once()).contains("population"));
    assert!(refusal(Evolution::new(&problem, ga()), Stop::new()).contains("stopping rule"));
}

#[test]
fn past_the_cutoff_a_generation_ends_with_what_it_has() {
    let problem = Objective::new(layout(), zeros);
    let mut evolution = Evolution::new(&problem, ga()).population(50);
    let stop = Stop { cutoff: Some(Duration::ZERO), ..Stop::new().generations(5) };
    assert_eq!(evolution.run(&stop).unwrap(), StopReason::Time);
    assert!(evolution.ran_out_of_time() && evolution.state().best().is_some());
    assert_eq!([evolution.state().generation(), evolution.state().evaluations()], [0, 1]);
}
