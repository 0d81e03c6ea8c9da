//! Distances between cities, rounded as TSPLIB defines them (Reinelt 1995, section 2).

use crate::choice::choice;
use crate::engine::Random;

/// Up to this many cities, a table of all distances is quicker than computing each.
const MOST_TABULATED: usize = 1000;

choice! {
    Metric {
        Euclidean = "euc-2d",
        Ceiling = "ceil-2d",
        Manhattan = "man-2d",
        Maximum = "max-2d",
        PseudoEuclidean = "att",
        Geographical = "geo",
        Explicit = "explicit",
    }
}

/// The cities of a tour, and the distances between them.
#[derive(Clone)]
pub struct Cities {
    pub count: usize,
    /// The cities' coordinates. It is empty if only the distances are known.
    pub points: Vec<[f64; 2]>,
    pub metric: Metric,
    /// What the input calls the first city.
    pub first_number: usize,
    is_rounded: bool,
    /// All distances, row by row. It is empty if they are computed when needed.
    table: Vec<f64>,
}

impl Cities {
    pub(super) fn at(points: Vec<[f64; 2]>, metric: Metric, is_rounded: bool) -> Self {
        let mut cities = Self { count: points.len(), points, metric, first_number: 1, is_rounded, table: Vec::new() };
        let tabulated = if cities.count <= MOST_TABULATED { cities.count } else { 0 };
        cities.table = (0..tabulated * tabulated).map(|at| cities.measure(at / tabulated, at % tabulated)).collect();
        cities
    }

    /// Cities with stated distances. `points` serve only for drawing.
    pub(super) fn tabulated(count: usize, table: Vec<f64>, points: Vec<[f64; 2]>) -> Self {
        Self { count, points, metric: Metric::Explicit, first_number: 1, is_rounded: false, table }
    }

    pub(super) fn numbered_from(self, first_number: usize) -> Self {
        Self { first_number, ..self }
    }

    /// Cities drawn evenly from a square with a side of 10,000.
    pub fn random(count: usize, random: &mut Random) -> Self {
        Self::at((0..count).map(|_| [(); 2].map(|()| random.below(10_001) as f64)).collect(), Metric::Euclidean, true)
    }

    #[inline]
    pub fn distance(&self, from: usize, to: usize) -> f64 {
        self.table.get(from * self.count + to).copied().unwrap_or_else(|| self.measure(from, to))
    }

    pub fn is_symmetric(&self) -> bool {
        let is_mirrored = |from| (0..from).all(|to| self.distance(from, to) == self.distance(to, from));
        self.metric != Metric::Explicit || (0..self.count).all(is_mirrored)
    }

    /// A city as a point in space, where nearer points are nearer cities, or for some metrics nearly so.
    pub(super) fn place(&self, city: usize) -> [f64; 3] {
        let [first, second] = self.points[city];
        if self.metric != Metric::Geographical {
            return [first, second, 0.0];
        }
        let [north, east] = [first, second].map(radians);
        [libm::cos(north) * libm::cos(east), libm::cos(north) * libm::sin(east), libm::sin(north)]
    }

    fn measure(&self, from: usize, to: usize) -> f64 {
        let (a, b) = (self.points[from], self.points[to]);
        let (across, up) = ((a[0] - b[0]).abs(), (a[1] - b[1]).abs());
        let squared = across * across + up * up;
        let exact = match self.metric {
            Metric::Euclidean | Metric::Explicit | Metric::Ceiling => squared.sqrt(),
            Metric::Manhattan => across + up,
            Metric::Maximum => across.max(up),
            Metric::PseudoEuclidean => (squared / 10.0).sqrt(),
            Metric::Geographical => return kilometres(a, b),
        };
        match self.metric {
            _ if !self.is_rounded => exact,
            Metric::Ceiling | Metric::PseudoEuclidean => exact.ceil(),
            _ => (exact + 0.5).floor(),
        }
    }
}

/// An angle that is written as degrees and, after the decimal point, minutes.
#[expect(clippy::approx_constant, reason = "the published optima rest on this value")]
fn radians(angle: f64) -> f64 {
    3.141592 * (angle.trunc() + 5.0 * angle.fract() / 3.0) / 180.0
}

/// The distance on the globe. A point is a latitude and a longitude.
fn kilometres(a: [f64; 2], b: [f64; 2]) -> f64 {
    let ([north, east], [other_north, other_east]) = (a.map(radians), b.map(radians));
    let [q1, q2, q3] = [east - other_east, north - other_north, north + other_north].map(libm::cos);
    (6378.388 * libm::acos((0.5 * ((1.0 + q1) * q2 - (1.0 - q1) * q3)).clamp(-1.0, 1.0)) + 1.0).floor()
}
