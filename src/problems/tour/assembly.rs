//! Edge assembly crossover for tours whose distances differ by direction (Nagata and Soler 2012).
//!
//! The legs in which two tours differ fall into cycles. A child is one parent with the other's legs of one cycle. That may
//! cut it into several loops, which are joined where it costs least.

use super::TourProblem;
use crate::engine::{Breeding, Candidate, Error, Evaluator, Individual, Random};

/// How many cycles are tried for a child.
const TRIES: usize = 20;

/// Each member is crossed with a random other, and its child takes its place. A child is never longer, and stays so near
/// its parent that the population keeps its variety.
pub struct EdgeAssembly {
    /// The most evaluations for improving each random tour of the first population.
    pub local_search: u64,
}

impl Breeding<TourProblem> for EdgeAssembly {
    fn breed(
        &mut self,
        parents: &[Individual<Vec<usize>, f64>],
        offspring: &mut [Candidate<Vec<usize>, f64>],
        evaluator: &mut Evaluator<TourProblem>,
    ) -> Result<(), Error> {
        let (problem, is_first) = (evaluator.problem(), evaluator.generation() == 1);
        offspring.iter_mut().zip(parents).for_each(|(child, parent)| child.copy_from(parent));
        if is_first && self.local_search > 0 {
            return evaluator.improve(offspring, self.local_search);
        }
        evaluator.vary(offspring, 1, |place, child, random| {
            let mate = &parents[random.below_except(parents.len(), place)].genome;
            if cross(problem, &mut child[0].genome, mate, random) {
                child[0].score = None;
            }
        })?;
        evaluator.evaluate(offspring)
    }
}

/// A set of loops through all cities.
#[derive(Clone)]
struct Loops {
    next: Vec<usize>,
    previous: Vec<usize>,
}

impl Loops {
    fn of(tour: &[usize]) -> Self {
        let mut loops = Self { next: vec![0; tour.len()], previous: vec![0; tour.len()] };
        tour.iter().zip(tour.iter().cycle().skip(1)).for_each(|(&from, &to)| loops.link(from, to));
        loops
    }

    fn link(&mut self, from: usize, to: usize) {
        self.next[from] = to;
        self.previous[to] = from;
    }

    fn round_from(&self, start: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(start), move |&city| Some(self.next[city]).filter(|&next| next != start))
    }

    /// Joins the loops, the smallest first, and returns the length that this adds. Each loop has one of the `cut` cities.
    fn join(&mut self, problem: &TourProblem, cut: &[usize]) -> f64 {
        let (mut loop_of, mut loops) = (vec![usize::MAX; self.next.len()], Vec::new());
        for &start in cut {
            if loop_of[start] == usize::MAX {
                loops.push((self.round_from(start).inspect(|&city| loop_of[city] = start).count(), start));
            }
        }
        let (distance, mut added) = (|from, to| problem.cities.distance(from, to), 0.0);
        loops.sort_unstable_by(|a, b| b.cmp(a));
        while let [.., (_, outside), (size, start)] = loops[..] {
            let cost = |from: usize, to: usize| {
                let (back, entry) = (self.previous[to], self.next[from]);
                distance(from, to) + distance(back, entry) - distance(from, entry) - distance(back, to)
            };
            let mut best = (cost(start, outside), start, outside);
            for from in self.round_from(start) {
                for &to in problem.neighbours[from].iter().filter(|&&to| loop_of[to] != start) {
                    best = Some((cost(from, to), from, to)).filter(|own| own.0 < best.0).unwrap_or(best);
                }
            }
            let (more, from, to) = best;
            self.round_from(start).for_each(|city| loop_of[city] = loop_of[to]);
            self.link(self.previous[to], self.next[from]);
            self.link(from, to);
            added += more;
            loops.pop();
            loops.iter_mut().filter(|own| own.1 == loop_of[to]).for_each(|own| own.0 += size);
            loops.sort_unstable_by(|a, b| b.cmp(a));
        }
        added
    }
}

/// The tour that joins the loops in which each city has this predecessor (Karp 1979).
pub fn patched(problem: &TourProblem, previous: Vec<usize>) -> Vec<usize> {
    let mut loops = Loops { next: vec![0; previous.len()], previous: previous.clone() };
    previous.iter().enumerate().for_each(|(to, &from)| loops.link(from, to));
    loops.join(problem, &previous);
    loops.round_from(0).collect()
}

/// Replaces `tour` with its shortest child, and returns `false` if none is shorter.
fn cross(problem: &TourProblem, tour: &mut Vec<usize>, mate: &[usize], random: &mut Random) -> bool {
    let (own, other) = (Loops::of(tour), Loops::of(mate));
    let mut differing: Vec<usize> = (0..tour.len()).filter(|&city| own.next[city] != other.next[city]).collect();
    random.shuffle(&mut differing);
    let (mut is_tried, mut tries, mut best) = (vec![false; tour.len()], 0, (0.0, None));
    for start in differing {
        if is_tried[start] || tries == TRIES {
            continue;
        }
        tries += 1;
        let follow = |&city: &usize| Some(own.previous[other.next[city]]).filter(|&next| next != start);
        let cycle: Vec<usize> = std::iter::successors(Some(start), follow).collect();
        let (mut child, mut change) = (own.clone(), 0.0);
        for &city in &cycle {
            is_tried[city] = true;
            child.link(city, other.next[city]);
            change += problem.cities.distance(city, other.next[city]) - problem.cities.distance(city, own.next[city]);
        }
        change += child.join(problem, &cycle);
        // A child that is the mate again would only make the population poorer.
        if change < best.0 && child.next != other.next {
            best = (change, Some(child));
        }
    }
    best.1.map(|child| *tour = child.round_from(0).collect()).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{Elitism, Evolution, Stop};
    use crate::problems::tour::Cities;

    /// The shortest tour's length, by dynamic programming over sets of cities.
    fn optimum(cities: &Cities) -> f64 {
        let count = cities.count;
        let mut shortest = vec![vec![f64::INFINITY; count]; 1 << count];
        shortest[1][0] = 0.0;
        for (set, from, to) in
            (1..1 << count).flat_map(|set| (0..count * count).map(move |at| (set, at / count, at % count)))
        {
            if set & 1 << to == 0 {
                let length = shortest[set][from] + cities.distance(from, to);
                shortest[set | 1 << to][to] = shortest[set | 1 << to][to].min(length);
            }
        }
        (1..count).map(|last| shortest[(1 << count) - 1][last] + cities.distance(last, 0)).fold(f64::INFINITY, f64::min)
    }

    #[test]
    fn small_tours_stay_whole_and_reach_the_optimum() {
        let random = &mut Random::new(1);
        for count in (2..13).cycle().take(44) {
            let table = (0..count * count).map(|_| random.below(100) as f64).collect();
            let problem = TourProblem::new(Cities::tabulated(count, table, Vec::new()));
            let mut evolution =
                Evolution::new(&problem, EdgeAssembly { local_search: 1000 }).survival(Elitism::new(0.0));
            evolution.run(&Stop::new().generations(20)).unwrap();
            for member in evolution.state().population() {
                assert!(member.genome.len() == count && (0..count).all(|city| member.genome.contains(&city)));
            }
            assert_eq!(evolution.state().best().unwrap().score, optimum(&problem.cities), "{count} cities");
        }
    }
}
