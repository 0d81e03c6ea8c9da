//! What is searched, and how points and their results pass between the search and its caller.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::engine::space::Domain;
use crate::engine::{Measurement, Point, Space};
use crate::exec::expression::Values;
use crate::files::{InputError, limits, parse_generated};
use crate::search::Search;
use crate::search::parameters::number;
use crate::simulation;
use crate::units::Count;

const MOST_OBJECTIVES: u64 = 8;

/// The problem as its caller states it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Stated {
    genes: StatedGenes,
    objectives: Count<1, MOST_OBJECTIVES>,
    has_constraints: bool,
    is_vectorized: bool,
    workers: Count<1, { limits::INSTANCES }>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum StatedGenes {
    Reals { bounds: Vec<[f64; 2]>, start: Option<Vec<f64>> },
    Named(BTreeMap<String, simulation::Parameter>),
    Bitstream(Bitstream),
    Permutation(Count<1, { limits::GENES }>),
}

/// Bits, then fields with so many values each, then bounded constants.
#[derive(Deserialize)]
pub struct Bitstream {
    pub bits: Count<0, { limits::GENES }>,
    pub fields: Vec<Count<1, { u32::MAX as u64 }>>,
    pub constants: Vec<[f64; 2]>,
}

/// What a point is made of.
pub enum Genes {
    Reals { bounds: Vec<[f64; 2]>, start: Option<Point> },
    Named(simulation::Space),
    Bitstream(Bitstream),
    Permutation(usize),
}

/// A function's domain, and how it is evaluated.
pub struct Problem {
    pub(super) genes: Genes,
    pub(super) objectives: usize,
    pub(super) has_constraints: bool,
    /// Whether it takes many points in one call, and so is cheap for each.
    pub(super) is_vectorized: bool,
    pub(super) workers: u64,
}

/// Some points, one after another. A named parameter is a real: its value, the index of its choice, or NaN where it does
/// not apply.
#[derive(Default)]
pub struct Points {
    /// How many points there are.
    pub count: usize,
    /// Their bits, fields or items.
    pub wholes: Vec<i64>,
    /// Their real numbers.
    pub reals: Vec<f64>,
}

/// The results of some points, one after another.
#[derive(Default)]
pub struct Measured {
    /// For each point its objectives, and then how far each constrained quantity lies above its limit or its target.
    pub numbers: Vec<f64>,
    /// For each constraint, the tolerance if it is an equality.
    pub tolerances: Vec<Option<f64>>,
}

impl Problem {
    /// Reads and checks a problem in TOML.
    pub fn parse(text: &str) -> Result<Self, InputError> {
        let Stated { genes, objectives, has_constraints, is_vectorized, workers } = parse_generated(text)?;
        let genes = match genes {
            StatedGenes::Reals { bounds, start } => {
                Genes::Reals { start: start.map(|start| checked_start(start, &bounds)).transpose()?, bounds }
            }
            StatedGenes::Named(parameters) => Genes::Named(simulation::Space::new(&parameters, &Values::new())?),
            StatedGenes::Bitstream(bitstream) => Genes::Bitstream(bitstream),
            StatedGenes::Permutation(items) => Genes::Permutation(items.size()),
        };
        let problem = Self { genes, objectives: objectives.size(), has_constraints, is_vectorized, workers: workers.0 };
        match problem.size() {
            0 => Err(InputError::new("there is nothing to search", "give at least one pair of bounds, or one gene")),
            size => limits::check(size, limits::GENES, "genes", "use fewer").map(|()| problem),
        }
    }

    /// How many numbers a point has.
    pub(super) fn size(&self) -> usize {
        match &self.genes {
            Genes::Reals { bounds, .. } => bounds.len(),
            Genes::Named(named) => named.parameters.space.len(),
            Genes::Bitstream(Bitstream { bits, fields, constants }) => bits.size() + fields.len() + constants.len(),
            Genes::Permutation(items) => *items,
        }
    }

    /// The named parameters in the order of a point, each with whether it is a whole number.
    pub fn names(&self) -> Vec<(String, bool)> {
        let Genes::Named(named) = &self.genes else { return Vec::new() };
        let is_whole = |index: usize| named.parameters.extremes(index)[0].is_integer();
        named.names().enumerate().map(|(index, name)| (name.to_owned(), is_whole(index))).collect()
    }

    /// The space, if an `Optimizer` can search it.
    pub(super) fn space(&self) -> Option<Space> {
        match &self.genes {
            Genes::Reals { bounds, .. } => {
                let add = |space: Space, (index, &[low, high]): (usize, &[f64; 2])| {
                    space.real(format!("x[{index}]"), low..=high)
                };
                Some(bounds.iter().enumerate().fold(Space::new(), add))
            }
            Genes::Named(named) => Some(named.parameters.ordered_space()),
            Genes::Bitstream(_) | Genes::Permutation(_) => None,
        }
    }

    /// The point to try first, if there is one.
    pub(super) fn start(&self) -> Option<Point> {
        match &self.genes {
            Genes::Reals { start, .. } => start.clone(),
            Genes::Named(named) => named.start.clone(),
            Genes::Bitstream(_) | Genes::Permutation(_) => None,
        }
    }

    /// Adds a point of the space to `points`. Named numbers are rounded as a simulation's are, so both search alike.
    pub fn write(&self, point: &Point, points: &mut Points) {
        let rounded = |index: usize, value: f64| match &self.genes {
            Genes::Named(named) if matches!(named.parameters.space.parameters[index].domain, Domain::Range(_)) => {
                number(&named.parameters.value(index, value)).unwrap_or(value)
            }
            _ => value,
        };
        points.count += 1;
        points
            .reals
            .extend(point.iter().enumerate().map(|(index, own)| own.map_or(f64::NAN, |own| rounded(index, own))));
    }

    /// Each point as `result.json` shows it.
    pub fn describe(&self, points: &Points) -> Vec<Value> {
        let [wholes, reals] = [points.wholes.len(), points.reals.len()].map(|all| all / points.count.max(1));
        let describe = |index: usize| {
            let (wholes, reals) = (&points.wholes[index * wholes..][..wholes], &points.reals[index * reals..][..reals]);
            match &self.genes {
                Genes::Reals { .. } => json!(reals),
                Genes::Named(named) => {
                    json!(named.values(&reals.iter().map(|&own| (!own.is_nan()).then_some(own)).collect()))
                }
                Genes::Bitstream(bitstream) => {
                    let (bits, fields) = wholes.split_at(bitstream.bits.size());
                    json!({ "bits": bits, "fields": fields, "constants": reals })
                }
                Genes::Permutation(_) => json!(wholes),
            }
        };
        (0..points.count).map(describe).collect()
    }

    /// Each point's measurement. That of a failed evaluation is NaN.
    pub fn read<'a>(&self, measured: &'a Measured) -> impl Iterator<Item = Measurement> + use<'a> {
        let objectives = self.objectives;
        let values = |values: &[f64]| values[1..].iter().fold(Measurement::new(values[0]), |all, &own| all.and(own));
        measured.numbers.chunks_exact(objectives + measured.tolerances.len()).map(move |row| {
            let constrain = |all: Measurement, (&excess, tolerance): (&f64, &Option<f64>)| match *tolerance {
                Some(tolerance) => all.equal(excess, 0.0, tolerance),
                None => all.at_most(excess, 0.0),
            };
            let constraints = row[objectives..].iter().zip(&measured.tolerances);
            let measurement = constraints.fold(values(&row[..objectives]), constrain);
            measurement.usable().unwrap_or_else(|| values(&vec![f64::NAN; objectives]))
        })
    }

    /// Refuses settings that are for another number of objectives.
    pub(super) fn check_objectives(&self, search: &mut Search) -> Result<(), InputError> {
        if self.objectives == 1 {
            return search.expect_one_objective();
        }
        search.drop_target_and_stall();
        search.front_survival(self.objectives).map(drop)
    }
}

fn checked_start(start: Vec<f64>, bounds: &[[f64; 2]]) -> Result<Point, InputError> {
    let is_inside = start.iter().zip(bounds).all(|(value, [low, high])| (low..=high).contains(&value));
    match start.len() == bounds.len() && is_inside {
        true => Ok(start.into_iter().map(Some).collect()),
        false => Err(InputError::new("`x0` does not lie within the bounds", "give it a number within each pair")),
    }
}
