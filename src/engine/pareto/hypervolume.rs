//! The size of what a front dominates, by the algorithm of While, Bradstreet and Barone 2012.

use crate::engine::Score;

/// The volume that the feasible `scores` dominate, up to the point `reference`. More is better.
///
/// It is exact, and its cost grows steeply beyond four objectives. A score that is not below the reference in every
/// objective adds nothing, nor does one with another number of objectives.
pub fn hypervolume<'a, S: Score + 'a>(scores: impl IntoIterator<Item = &'a S>, reference: &[f64]) -> f64 {
    let depths = |score: &S| score.objectives().iter().zip(reference).map(|(value, limit)| limit - value).collect();
    let feasible =
        scores.into_iter().filter(|score| score.violation() == 0.0 && score.objectives().len() == reference.len());
    union(feasible.map(depths).filter(|sides: &Vec<f64>| sides.iter().all(|&side| side > 0.0)).collect())
}

/// The volume of boxes that all have a corner at the origin.
fn union(mut boxes: Vec<Vec<f64>>) -> f64 {
    let Some(last) = boxes.first().and_then(|sides| sides.len().checked_sub(1)) else { return 0.0 };
    boxes.sort_by(|a, b| b[last].total_cmp(&a[last]));
    if last == 0 {
        return boxes[0][0];
    }
    if last == 1 {
        let step = |(area, width): (f64, f64), sides: &Vec<f64>| {
            (area + (sides[0] - width).max(0.0) * sides[1], width.max(sides[0]))
        };
        return boxes.iter().fold((0.0, 0.0), step).0;
    }
    // Each box adds its height times the part of its base that no taller one covers.
    let (mut volume, mut bases) = (0.0, Vec::<&[f64]>::new());
    let covers = |outer: &[f64], inner: &[f64]| outer.iter().zip(inner).all(|(outer, inner)| outer >= inner);
    for sides in &boxes {
        let base = &sides[..last];
        if !bases.iter().any(|taller| covers(taller, base)) {
            let overlaps = bases.iter().map(|taller| taller.iter().zip(base).map(|(a, b)| a.min(*b)).collect());
            volume += sides[last] * (base.iter().product::<f64>() - union(overlaps.collect()));
            bases.retain(|taller| !covers(base, taller));
            bases.push(base);
        }
    }
    volume
}
