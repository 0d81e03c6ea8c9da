//! Each city's nearest others.

use rayon::prelude::*;

use super::{Cities, Metric};

/// How many of its nearest cities a search tries to link a city with.
pub const NEIGHBOURS: usize = 8;
/// Up to this many cities, comparing all pairs takes only milliseconds.
const MOST_COMPARED: usize = 2000;

/// The nearest of some cities by `distance`, the nearest first.
pub fn nearest_of(cities: impl Iterator<Item = usize>, distance: impl Fn(usize) -> f64) -> Vec<usize> {
    let mut others: Vec<(f64, usize)> = cities.map(|other| (distance(other), other)).collect();
    let closer = |a: &(f64, usize), b: &(f64, usize)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
    if others.len() > NEIGHBOURS {
        others.select_nth_unstable_by(NEIGHBOURS, closer);
        others.truncate(NEIGHBOURS);
    }
    others.sort_by(closer);
    others.iter().map(|&(_, other)| other).collect()
}

/// Each city's neighbours. For many cities it also gives a rough tour, from which local search is far quicker than from a
/// random one.
pub fn neighbours(cities: &Cities) -> (Vec<Vec<usize>>, Option<Vec<usize>>) {
    let all = 0..cities.count;
    if cities.count <= MOST_COMPARED || cities.metric == Metric::Explicit {
        let others = |city| (0..cities.count).filter(move |&other| other != city);
        return (
            all.into_par_iter().map(|city| nearest_of(others(city), |other| cities.distance(city, other))).collect(),
            None,
        );
    }
    let places: Vec<Place> = all.clone().map(|city| cities.place(city)).collect();
    let mut tree: Vec<Node> = all.clone().map(|city| Node { place: places[city], city, axis: 0 }).collect();
    split(&mut tree);
    let nearest = |city: usize| {
        let mut found = Vec::with_capacity(NEIGHBOURS + 1);
        search(&tree, city, places[city], &mut found);
        nearest_of(found.iter().map(|&(_, other)| other), |other| cities.distance(city, other))
    };
    (all.into_par_iter().map(nearest).collect(), Some(tree.iter().map(|node| node.city).collect()))
}

type Place = [f64; 3];

/// A node of a k-d tree. The tree is a slice whose middle node cuts the others in two along its `axis`.
struct Node {
    place: Place,
    city: usize,
    axis: usize,
}

fn split(nodes: &mut [Node]) {
    if nodes.len() < 2 {
        return;
    }
    let spread = |axis: usize| {
        let along = || nodes.iter().map(|node| node.place[axis]);
        along().fold(f64::MIN, f64::max) - along().fold(f64::MAX, f64::min)
    };
    let spreads = [0, 1, 2].map(spread);
    let axis = (0..3).max_by(|&a, &b| spreads[a].total_cmp(&spreads[b])).unwrap_or(0);
    let (below, middle, above) = nodes.select_nth_unstable_by(nodes.len() / 2, |a, b| {
        a.place[axis].total_cmp(&b.place[axis]).then(a.city.cmp(&b.city))
    });
    middle.axis = axis;
    split(below);
    split(above);
}

/// Keeps the nearest other cities in `found`, with their squared distances.
fn search(nodes: &[Node], city: usize, place: Place, found: &mut Vec<(f64, usize)>) {
    let Some(node) = nodes.get(nodes.len() / 2) else { return };
    if node.city != city {
        let squared = (0..3).map(|axis| (node.place[axis] - place[axis]).powi(2)).sum();
        found.insert(found.partition_point(|known| known.0 <= squared), (squared, node.city));
        found.truncate(NEIGHBOURS);
    }
    let (halves, offset) =
        ([&nodes[..nodes.len() / 2], &nodes[nodes.len() / 2 + 1..]], place[node.axis] - node.place[node.axis]);
    search(halves[usize::from(offset > 0.0)], city, place, found);
    if found.get(NEIGHBOURS - 1).is_none_or(|farthest| offset * offset < farthest.0) {
        search(halves[usize::from(offset <= 0.0)], city, place, found);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Random;

    #[test]
    fn the_tree_finds_cities_as_near_as_comparing_all_does() {
        let cities = Cities::random(MOST_COMPARED + 50, &mut Random::new(1));
        for (city, found) in neighbours(&cities).0.into_iter().enumerate().step_by(10) {
            let distance = |other| cities.distance(city, other);
            let nearest = nearest_of((0..cities.count).filter(|&other| other != city), distance);
            assert!(found.into_iter().map(distance).eq(nearest.into_iter().map(distance)), "city {city}");
        }
    }
}
