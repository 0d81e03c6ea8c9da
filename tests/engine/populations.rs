//! Islands, restarts and stored states.

use darwinflow::engine::*;

use crate::{evolution, sphere};

#[test]
fn a_best_travels_one_island_along_the_ring_at_each_migration() {
    // Children are copies, so only selection and migration spread a genome.
    let problem = sphere();
    let breeding = Ga::new(Crossover::None, Redraw::new(0.0)).crossover_rate(0.0);
    let mut evolution = Evolution::new(&problem, breeding).population(24).islands(Islands::new(4).every(5));
    evolution.step().unwrap();
    let best = evolution.state().best().unwrap().clone();
    let holders = |state: &State<_, _>| -> Vec<bool> {
        state.population().chunks(6).map(|island| island.contains(&best)).collect()
    };
    let home = holders(evolution.state()).iter().position(|&holds| holds).unwrap();
    for generation in 1..=16 {
        evolution.step().unwrap();
        let reached: Vec<bool> = (0..4).map(|island| (island + 4 - home) % 4 <= generation / 5).collect();
        assert_eq!(holders(evolution.state()), reached, "generation {generation}");
    }
}

#[test]
fn a_restart_comes_only_after_its_own_stall_and_escapes_a_trap() {
    // A wide basin at 0.2, and a narrow and deeper one that small steps cannot reach from there.
    let problem = Objective::new(Reals::new(1, 0.0..=1.0), |x: &Vec<f64>| {
        (100.0 * if x[0] > 0.98 { -1.0 } else { (x[0] - 0.2).abs() }).round()
    });
    let start = || Evolution::new(&problem, Ga::new(Crossover::None, Gaussian::new(1.0, 0.005))).population(4);
    let mut stuck = start();
    stuck.run(&Stop::new().generations(2000)).unwrap();
    assert_eq!((stuck.state().best().unwrap().score, stuck.state().restarts()), (0.0, 0));

    let (mut restarting, mut own_best, mut stalled) = (start().restart_after(10), f64::INFINITY, 0);
    for _ in 0..2000 {
        let before = restarting.state().restarts();
        restarting.step().unwrap();
        assert_eq!(restarting.state().restarts() > before, stalled == 10);
        let now = restarting.state().front()[0].score;
        (own_best, stalled) = if now < own_best || stalled == 10 { (now, 0) } else { (own_best, stalled + 1) };
    }
    assert_eq!(restarting.state().best().unwrap().score, -100.0);
}

#[test]
fn islands_restarts_and_fronts_resume_from_any_generation() {
    let problem = Objective::new(Reals::new(3, 0.0..=1.0), |x: &Vec<f64>| [(x[0] * 20.0).round(), x[1] + x[2] - x[0]]);
    for has_front in [false, true] {
        let start = || {
            let evolution = evolution(&problem).islands(Islands::new(3).every(4).migrants(2));
            if has_front { evolution.survival(Nsga2) } else { evolution.restart_after(3) }
        };
        let (mut whole, mut stored) = (start(), Vec::new());
        for _ in 0..=25 {
            whole.step().unwrap();
            stored.push(serde_json::to_string(whole.state()).unwrap());
        }
        assert!(has_front || whole.state().restarts() > 1);
        for text in stored {
            let mut resumed = start().resume(serde_json::from_str(&text).unwrap());
            resumed.run(&Stop::new().generations(25)).unwrap();
            assert_eq!(resumed.state(), whole.state());
        }
    }
}

#[test]
fn a_state_that_was_stored_without_a_count_of_restarts_opens() {
    let text = r#"{"seed": 1, "generation": 3, "population": [{"genome": 7, "score": 0.5}],
        "ledger": {"evaluations": 9, "nan_scores": 0, "best": null, "improved_in": 1, "evaluated_in": 3}}"#;
    let bytes =
        postcard::to_allocvec(&(1u64, 3u64, vec![(7u8, 0.5)], (9u64, 0u64, None::<(u8, f64)>, 1u64, 3u64))).unwrap();
    let state: State<u8, f64> = serde_json::from_str(text).unwrap();
    assert_eq!((state.generation(), state.evaluations(), state.restarts()), (3, 9, 0));
    assert_eq!(postcard::from_bytes(&bytes), Ok(state));
}

#[test]
fn in_a_gray_field_both_neighbouring_values_are_one_flip_away() {
    let layout = Layout::new().gray_fields("level", 1, 16);
    let (level, random) = (layout.segment("level").unwrap(), &mut Random::new(1));
    let mut counts = [0; 16];
    for _ in 0..20_000 {
        let mut genome = layout.lowest();
        genome.set_field(level, 0, 7);
        FlipBits::new(0.02).mutate(&layout, &mut genome, random);
        counts[genome.field(level, 0) as usize] += 1;
    }
    let gray = |value: usize| value ^ value >> 1;
    for (value, count) in counts.into_iter().enumerate().filter(|&(value, _)| value != 7) {
        assert_eq!(count > 200, (gray(value) ^ gray(7)).count_ones() == 1, "{counts:?}");
    }
    assert!(counts[6] > 200 && counts[8] > 200);
}
