//! Local search where distances differ by direction. No stretch may be reversed, so two that follow each other trade
//! places (Kanellakis and Papadimitriou 1980).

use std::collections::VecDeque;

use rayon::prelude::*;

use super::descent::is_shorter;
use super::neighbours::nearest_of;
use super::{Cities, TourProblem};

/// What leaving and what entering each city costs at least. Every tour pays these, so only the rest of a leg tells a good
/// one from a bad one.
pub struct Potentials {
    leaving: Vec<f64>,
    entering: Vec<f64>,
}

/// The assignment problem takes up to the cube of the cities, so more than this get only each city's shortest legs.
const MOST_ASSIGNED: usize = 700;

impl Potentials {
    pub fn new(cities: &Cities) -> Self {
        let least = |city: usize, cost: &dyn Fn(usize) -> f64| {
            (0..cities.count).filter(|&other| other != city).map(cost).fold(f64::INFINITY, f64::min)
        };
        let leaving: Vec<f64> = (0..cities.count).map(|from| least(from, &|to| cities.distance(from, to))).collect();
        let entering = (0..cities.count).map(|to| least(to, &|from| cities.distance(from, to) - leaving[from]));
        Self { entering: entering.collect(), leaving }
    }

    /// Gives each city a successor of its own at the least cost in all, by the Hungarian method, and returns each one's
    /// predecessor. That raises the potentials as far as they go.
    pub fn assign(&mut self, cities: &Cities) -> Option<Vec<usize>> {
        let count = Some(cities.count).filter(|&count| count <= MOST_ASSIGNED)?;
        // The column `count` holds the row that is being added.
        let mut previous: Vec<Option<usize>> = vec![None; count + 1];
        for row in 0..count {
            let (mut slack, mut way) = (vec![f64::INFINITY; count], vec![count; count]);
            let (mut open, mut reached, mut column) = (Vec::from_iter(0..count), Vec::new(), count);
            previous[count] = Some(row);
            while let Some(from) = previous[column] {
                reached.push((from, column));
                for &to in open.iter().filter(|&&to| to != from) {
                    let cost = self.reduced(cities, from, to);
                    if cost < slack[to] {
                        (slack[to], way[to]) = (cost, column);
                    }
                }
                let nearest = (0..open.len()).min_by(|&a, &b| slack[open[a]].total_cmp(&slack[open[b]]))?;
                column = open.swap_remove(nearest);
                let step = Some(slack[column]).filter(|step| step.is_finite())?;
                reached.iter().for_each(|&(from, _)| self.leaving[from] += step);
                reached[1..].iter().for_each(|&(_, to)| self.entering[to] -= step);
                open.iter().for_each(|&to| slack[to] -= step);
            }
            while column != count {
                (previous[column], column) = (previous[way[column]], way[column]);
            }
        }
        previous[..count].iter().copied().collect()
    }

    fn reduced(&self, cities: &Cities, from: usize, to: usize) -> f64 {
        cities.distance(from, to) - self.leaving[from] - self.entering[to]
    }

    pub fn neighbours(&self, cities: &Cities) -> Vec<Vec<usize>> {
        let nearest =
            |from| nearest_of((0..cities.count).filter(|&to| to != from), |to| self.reduced(cities, from, to));
        (0..cities.count).into_par_iter().map(nearest).collect()
    }
}

/// Improves a tour, and returns how many cities it looked at.
pub fn descend(problem: &TourProblem, potentials: &Potentials, tour: &mut [usize], allowance: u64) -> u64 {
    let (count, cost) = (tour.len(), |from, to| potentials.reduced(&problem.cities, from, to));
    let mut place_of = vec![0; count];
    tour.iter().enumerate().for_each(|(place, &city)| place_of[city] = place);
    let (mut waiting, mut is_waiting, mut spent) = (VecDeque::from(tour.to_vec()), vec![true; count], 0);
    while problem.may_go_on(spent, allowance)
        && let Some(a) = waiting.pop_front()
    {
        (is_waiting[a], spent) = (false, spent + 1);
        // The tour `a, x .. b, y .. c, z` becomes `a, y .. c, x .. b, z`.
        let before = |city: usize| tour[(place_of[city] + count - 1) % count];
        let ahead = |city: usize| (place_of[city] + count - place_of[a] - 1) % count;
        let x = tour[(place_of[a] + 1) % count];
        let found = problem.neighbours[a].iter().take_while(|&&y| cost(a, y) < cost(a, x)).find_map(|&y| {
            let b = before(y);
            let later = problem.neighbours[b].iter().copied().filter(|&z| ahead(z) > ahead(y));
            later.map(|z| [b, y, before(z), z]).find(|&[b, y, c, z]| {
                let legs =
                    |pairs: [(usize, usize); 3]| pairs.iter().map(|leg| problem.cities.distance(leg.0, leg.1)).sum();
                is_shorter(legs([(a, y), (b, z), (c, x)]), legs([(a, x), (b, y), (c, z)]))
            })
        });
        let Some([b, y, c, z]) = found else { continue };
        // On a ring, any two of the three stretches may trade places. These two do not wrap round.
        let mut starts = [x, y, z].map(|city| place_of[city]);
        starts.sort_unstable();
        tour[starts[0]..starts[2]].rotate_left(starts[1] - starts[0]);
        (starts[0]..starts[2]).for_each(|place| place_of[tour[place]] = place);
        waiting.extend([a, b, c, x, y, z].into_iter().filter(|&city| !std::mem::replace(&mut is_waiting[city], true)));
    }
    spent
}
