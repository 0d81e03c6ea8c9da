//! Local search on a tour: 2-opt and Or-opt moves towards near cities, looking again only where something changed.

use std::collections::VecDeque;

use super::TourProblem;

/// The longest stretch that an Or-opt move carries elsewhere.
const LONGEST_STRETCH: usize = 3;

struct Ring<'a> {
    problem: &'a TourProblem,
    tour: &'a mut [usize],
    place_of: Vec<usize>,
    waiting: VecDeque<usize>,
    is_waiting: Vec<bool>,
}

/// Improves a tour, and returns how many cities it looked at.
pub fn descend(problem: &TourProblem, tour: &mut [usize], allowance: u64) -> u64 {
    let mut place_of = vec![0; tour.len()];
    tour.iter().enumerate().for_each(|(place, &city)| place_of[city] = place);
    let (waiting, is_waiting) = (tour.iter().copied().collect(), vec![true; tour.len()]);
    let (mut ring, mut spent) = (Ring { problem, tour, place_of, waiting, is_waiting }, 0);
    while problem.may_go_on(spent, allowance)
        && let Some(city) = ring.waiting.pop_front()
    {
        (ring.is_waiting[city], spent) = (false, spent + 1);
        _ = [true, false].into_iter().any(|forwards| ring.two_opt(city, forwards) || ring.or_opt(city, forwards));
    }
    spent
}

/// Whether a move gains more than rounding explains, so that moves cannot go round in a circle.
pub(super) fn is_shorter(added: f64, removed: f64) -> bool {
    added < removed - 1e-12 * removed.abs()
}

impl Ring<'_> {
    fn step(&self, city: usize, forwards: bool) -> usize {
        let (place, last) = (self.place_of[city], self.tour.len() - 1);
        self.tour[match forwards {
            true if place == last => 0,
            true => place + 1,
            false => place.checked_sub(1).unwrap_or(last),
        }]
    }

    fn distance(&self, from: usize, to: usize) -> f64 {
        self.problem.cities.distance(from, to)
    }

    fn two_opt(&mut self, city: usize, forwards: bool) -> bool {
        let next = self.step(city, forwards);
        let leg = self.distance(city, next);
        for &near in &self.problem.neighbours[city] {
            let (link, beyond) = (self.distance(city, near), self.step(near, forwards));
            if link >= leg {
                break;
            }
            if is_shorter(link + self.distance(next, beyond), leg + self.distance(near, beyond)) {
                self.relink([city, next], [near, beyond]);
                return true;
            }
        }
        false
    }

    /// Puts a stretch that begins at `first` between a city near it and either of that city's neighbours.
    fn or_opt(&mut self, first: usize, forwards: bool) -> bool {
        let (before, mut stretch) = (self.step(first, !forwards), [first; LONGEST_STRETCH]);
        for length in 1..=LONGEST_STRETCH.min(self.tour.len().saturating_sub(4)) {
            let (last, after) = (stretch[length - 1], self.step(stretch[length - 1], forwards));
            let cut = self.distance(before, first) + self.distance(last, after);
            let bridge = self.distance(before, after);
            for &near in &self.problem.neighbours[first] {
                let link = self.distance(first, near);
                if link >= cut - bridge {
                    break;
                }
                for is_ahead in [true, false] {
                    let other = self.step(near, forwards == is_ahead);
                    let [from, to] = if is_ahead { [near, other] } else { [other, near] };
                    if !stretch.contains(&from)
                        && !stretch.contains(&to)
                        && to != before
                        && is_shorter(bridge + link + self.distance(last, other), cut + self.distance(from, to))
                    {
                        self.relink([before, first], [from, to]);
                        self.relink([before, from], [after, last]);
                        if is_ahead {
                            self.relink([from, last], [first, to]);
                        }
                        return true;
                    }
                }
            }
            stretch.get_mut(length).into_iter().for_each(|next| *next = after);
        }
        false
    }

    /// Replaces two legs, which run the same way round, by one between their starts and one between their ends.
    fn relink(&mut self, [a, b]: [usize; 2], [c, d]: [usize; 2]) {
        let (count, (from, to)) = (self.tour.len(), if self.step(a, true) == b { (b, c) } else { (a, d) });
        let mut start = self.place_of[from];
        let mut length = (self.place_of[to] + count - self.place_of[from]) % count + 1;
        if 2 * length > count {
            (start, length) = (start + length, count - length);
        }
        for offset in 0..length / 2 {
            let places = [(start + offset) % count, (start + length - 1 - offset) % count];
            self.tour.swap(places[0], places[1]);
            places.into_iter().for_each(|place| self.place_of[self.tour[place]] = place);
        }
        for city in [a, b, c, d] {
            if !std::mem::replace(&mut self.is_waiting[city], true) {
                self.waiting.push_back(city);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{Encoding, Random};
    use crate::problems::tour::Cities;

    #[test]
    fn every_move_shortens_the_tour_and_keeps_it_whole() {
        let random = &mut Random::new(1);
        for count in (1..30).cycle().take(200) {
            let problem = TourProblem::new(Cities::random(count, random));
            let start = problem.orders.random(random);
            let mut earlier = start.clone();
            for allowance in 1..80 {
                let mut tour = start.clone();
                assert!(descend(&problem, &mut tour, allowance) <= allowance);
                assert!(tour == earlier || problem.length(&tour) < problem.length(&earlier), "{earlier:?} {tour:?}");
                assert!((0..count).all(|city| tour.contains(&city)));
                earlier = tour;
            }
        }
    }
}
