use super::*;
use crate::engine::{Crossover, Encoding, Mutate, Random, Recombine};

/// Crosses and mutates again and again, so that genes come to lie on their bounds too.
fn stays<E: Encoding>(
    encoding: &E,
    crossover: impl Recombine<E>,
    mutation: impl Mutate<E>,
    holds: impl Fn(&E::Genome) -> bool,
) {
    let random = &mut Random::new(1);
    for _ in 0..30 {
        let (mut first, mut second) = (encoding.random(random), encoding.random(random));
        for _ in 0..30 {
            crossover.recombine(encoding, &mut first, &mut second, random);
            mutation.mutate(encoding, &mut first, random);
            assert!(holds(&first) && holds(&second));
        }
    }
}

#[test]
fn vectors_stay_within_their_bounds() {
    let ranges = [-1.0..=1.0, 3.0..=3.0, 1e-9..=2e-9, -1e300..=1e300];
    for length in [1, 4] {
        let reals = Reals::each(ranges[..length].iter().cloned());
        let holds = |genome: &Vec<f64>| genome.iter().zip(&ranges).all(|(gene, range)| range.contains(gene));
        stays(&reals, Sbx::new(0.0), Polynomial::new(0.5, 0.0), holds);
        stays(&reals, Sbx::new(15.0), Gaussian::new(0.5, 2.0), holds);
        stays(&reals, Sbx::new(15.0), Multiscale::new(0.5), holds);
        stays(&reals, Blend::new(3.0), Redraw::new(0.1), holds);
    }
    let ranges = [-2..=2, 7..=7, i64::MIN..=i64::MAX, i64::MAX - 1..=i64::MAX];
    let holds = |genome: &Vec<i64>| genome.iter().zip(&ranges).all(|(gene, range)| range.contains(gene));
    stays(&Integers::each(ranges.clone()), Crossover::Uniform, Creep::new(0.5, u64::MAX), holds);
    stays(&Integers::each(ranges.clone()), Crossover::TwoPoint, (Creep::new(0.5, 1), Redraw::new(0.5)), holds);
}

#[test]
fn permutations_stay_permutations() {
    for length in [0, 1, 2, 3, 17] {
        let holds = |genome: &Vec<usize>| genome.len() == length && (0..length).all(|item| genome.contains(&item));
        stays(&Permutations::new(length), OrderCrossover, (Swap::new(1.0), Inversion::new(0.5)), holds);
        stays(&Permutations::new(length), Pmx, Insertion::new(1.0), holds);
    }
}

#[test]
fn order_and_mapped_crossover_give_the_children_worked_out_here() {
    let parents = ([0, 1, 2, 3, 4, 5, 6, 7], [3, 6, 0, 7, 5, 1, 4, 2]);
    // The first keeps 2 3 4. From place 5 on the second reads 1 4 2 3 6 0 7 5, which leaves 1 6 0 7 5 for places 5 6 7 0 1.
    let (mut first, mut second) = parents;
    OrderCrossover::cross(&mut first, &mut second, 2..5);
    assert_eq!((first, second), ([7, 5, 2, 3, 4, 1, 6, 0], [3, 4, 0, 7, 5, 6, 1, 2]));
    // The stretches pair 2 with 0, 3 with 7 and 4 with 5.
    let (mut first, mut second) = parents;
    Pmx::cross(&mut first, &mut second, 2..5);
    assert_eq!((first, second), ([2, 1, 0, 7, 5, 4, 6, 3], [7, 6, 2, 3, 4, 1, 5, 0]));
}

#[test]
fn each_move_reaches_just_its_own_neighbours() {
    fn neighbours(mutation: impl Mutate<Permutations>) -> std::collections::BTreeSet<Vec<usize>> {
        let random = &mut Random::new(2);
        let moved = |_| {
            let mut order = vec![0, 1, 2, 3, 4];
            assert!(mutation.mutate(&Permutations::new(5), &mut order, random));
            order
        };
        (0..500).map(moved).collect()
    }
    let all = [neighbours(Swap::new(1.0)), neighbours(Insertion::new(1.0)), neighbours(Inversion::new(1.0))];
    assert_eq!(all.each_ref().map(|orders| orders.len()), [10, 16, 10]);
    for (own, example) in [[3, 1, 2, 0, 4], [1, 2, 3, 0, 4], [3, 2, 1, 0, 4]].iter().enumerate() {
        assert!(all.iter().enumerate().all(|(other, orders)| orders.contains(&example[..]) == (other == own)));
    }
}

/// The share of 20,000 draws for which `holds`.
fn share(mut holds: impl FnMut(&mut Random) -> bool) -> f64 {
    let random = &mut Random::new(3);
    (0..20_000).filter(|_| holds(random)).count() as f64 / 20_000.0
}

#[test]
fn real_operators_follow_their_distributions() {
    let wide = Reals::new(1, -1e6..=1e6);
    let children = |crossover: &dyn Recombine<Reals>, random: &mut Random| {
        let (mut first, mut second) = (vec![-1.0], vec![1.0]);
        crossover.recombine(&wide, &mut first, &mut second, random);
        first[0]
    };
    let mutant = |mutation: &dyn Mutate<Reals>, random: &mut Random| {
        let mut genome = vec![0.0];
        mutation.mutate(&wide, &mut genome, random);
        genome[0] / 2e6
    };
    let cases = [
        // Half of the genes are crossed, and then a spread below b < 1 has the chance b^(index + 1) / 2.
        (share(|random| children(&Sbx::new(2.0), random).abs() < 0.8), 0.5 * 0.512 / 2.0),
        (share(|random| children(&Sbx::new(2.0), random).abs() > 1.25), 0.5 * 0.512 / 2.0),
        (share(|random| children(&Blend::new(0.5), random) > 1.0), 0.25),
        (share(|random| mutant(&Polynomial::new(1.0, 20.0), random) > 0.05), 0.95f64.powi(21) / 2.0),
        (share(|random| mutant(&Gaussian::new(0.5, 0.01), random) < -0.01), 0.5 * 0.1587),
        (share(|random| mutant(&Redraw::new(0.2), random) > 0.25), 0.05),
    ];
    assert!(cases.iter().all(|(found, expected)| (found - expected).abs() < 0.008), "{cases:?}");
}

#[test]
fn a_creeping_gene_always_moves_and_reaches_both_sides_evenly() {
    let landed = |target| {
        share(|random| {
            let mut genome = vec![1];
            Creep::new(1.0, 2).mutate(&Integers::new(1, 0..=9), &mut genome, random);
            genome[0] == target
        })
    };
    assert_eq!([0, 1, 2, 3, 4].map(|target| (landed(target) * 30.0).round()), [10.0, 0.0, 10.0, 10.0, 0.0]);
}
