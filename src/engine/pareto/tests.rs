use super::crowding::least_crowded;
use super::*;
use crate::engine::{Constrained, Evolution, Ga, Islands, Objective, Polynomial, Random, Reals, Sbx, Score, Stop};

fn lattice<const N: usize>(count: usize, random: &mut Random) -> Vec<[f64; N]> {
    (0..count).map(|_| std::array::from_fn(|_| random.below(5) as f64)).collect()
}

fn fronts_equal_peeling<const N: usize>(random: &mut Random) {
    let constrained = |point| Constrained::new(point, random.below(6) as f64 - 3.0);
    let scores: Vec<_> = lattice::<N>(40, &mut Random::new(N as u64)).into_iter().map(constrained).collect();
    let dominates = |a: usize, b: usize| {
        let (a, b) = (&scores[a], &scores[b]);
        let is_no_worse = a.objectives().iter().zip(b.objectives()).all(|(a, b)| a <= b);
        a.violation() < b.violation() || a.violation() == b.violation() && is_no_worse && a != b
    };
    let (found, repeats) = fronts(&scores.iter().collect::<Vec<_>>());
    let mut left: Vec<usize> = (0..40).filter(|&place| !scores[..place].contains(&scores[place])).collect();
    assert_eq!(left.len() + repeats.len(), 40);
    for mut front in found {
        front.sort_unstable();
        let (peeled, rest): (Vec<usize>, _) = left.iter().partition(|&&b| !left.iter().any(|&a| dominates(a, b)));
        assert_eq!(front, peeled);
        left = rest;
    }
    assert!(left.is_empty());
}

#[test]
fn fronts_are_those_of_the_definition() {
    let random = &mut Random::new(1);
    for _ in 0..30 {
        fronts_equal_peeling::<1>(random);
        fronts_equal_peeling::<2>(random);
        fronts_equal_peeling::<4>(random);
    }
    assert_eq!(fronts(&[&[f64::NAN, 0.0], &[f64::INFINITY, 9.0]]).0, [[1], [0]]);
}

fn volume_equals_counting<const N: usize>(random: &mut Random) {
    let points = lattice::<N>(1 + random.below(12), random);
    let is_dominated =
        |cell: &usize| points.iter().any(|point| (0..N).all(|axis| point[axis] <= (cell >> (2 * axis) & 3) as f64));
    assert_eq!(hypervolume(&points, &[4.0; N]), (0..1 << (2 * N)).filter(is_dominated).count() as f64, "{points:?}");
}

#[test]
fn the_hypervolume_is_the_count_of_dominated_cells() {
    let random = &mut Random::new(2);
    for _ in 0..100 {
        volume_equals_counting::<1>(random);
        volume_equals_counting::<2>(random);
        volume_equals_counting::<3>(random);
        volume_equals_counting::<5>(random);
    }
    assert_eq!(
        hypervolume(&[Constrained::new([0.0, 0.0], 1.0), Constrained::new([f64::NAN, 0.0], 0.0)], &[1.0; 2]),
        0.0
    );
}

#[test]
fn thinning_keeps_the_ends_and_one_of_two_close_points() {
    let points = [0.0, 0.25, 0.49, 0.51, 0.75, 1.0].map(|x| [x, 1.0 - x]);
    let mut kept = least_crowded(&points.each_ref().map(|point| &point[..]), 4);
    assert_eq!(kept[..2], [0, 5]);
    kept.retain(|point| [2, 3].contains(point));
    assert_eq!(kept.len(), 1);
}

#[test]
fn nsga2_spreads_over_a_known_front_with_and_without_islands() {
    let problem = Objective::new(Reals::new(6, 0.0..=1.0), |x: &Vec<f64>| {
        let distance = 1.0 + x[1..].iter().sum::<f64>();
        Constrained::new([x[0], distance * (1.0 - (x[0] / distance).sqrt())], 0.25 - x[0])
    });
    // The area above 1 - sqrt(x) from 0.25 to 1.
    let optimum = 2.0 / 3.0 * (1.0 - 0.125);
    for islands in [1, 3] {
        let breeding = Ga::new(Sbx::new(15.0), Polynomial::new(0.2, 20.0));
        let mut evolution =
            Evolution::new(&problem, breeding).population(61).survival(Nsga2).islands(Islands::new(islands));
        evolution.run(&Stop::new().evaluations(6000)).unwrap();
        let (state, front) = (evolution.state(), evolution.state().front());
        let volume = hypervolume(front.iter().map(|member| &member.score), &[1.0, 1.0]);
        assert!(
            state.population().len() == 61 && front.len() > 45 && (0.985 * optimum..optimum).contains(&volume),
            "{volume}"
        );
    }
}
