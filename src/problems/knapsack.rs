//! The 0-1 knapsack.

use crate::engine::{Chromosome, Failure, Layout, Problem, Random};
use crate::files::{InputError, Source, TableReader, Warnings};
use crate::units::Amount;

const WEIGHT: &[&str] = &["weight", "size", "cost"];
const VALUE: &[&str] = &["value", "profit", "worth"];

pub struct Item {
    pub id: String,
    pub weight: f64,
    pub value: f64,
}

/// The score is the value that is left out.
pub struct Knapsack {
    pub items: Vec<Item>,
    capacity: f64,
    /// The most value for their weight first.
    order: Vec<usize>,
    layout: Layout,
}

pub fn read_items(source: &Source, warnings: &mut Warnings) -> Result<Vec<Item>, InputError> {
    let mut table = TableReader::new(source, &[WEIGHT, VALUE])?;
    table.drop_totals(warnings);
    let [id, weight, value] = [&["id", "name", "item"], WEIGHT, VALUE].map(|names| table.column(names));
    table.expect_numbers_in(weight.into_iter().chain(value));
    let item = |(number, row): (usize, _)| {
        let id = table.name(row, id).map_or_else(|| number.to_string(), str::to_owned);
        Ok(Item {
            id,
            weight: table.required::<Amount>(row, weight)?.0,
            value: table.required::<Amount>(row, value)?.0,
        })
    };
    let items: Vec<Item> = (1..).zip(&table.rows).map(item).collect::<Result<_, InputError>>()?;
    if items.is_empty() { Err(source.error("the table has no rows", "add a row for each item")) } else { Ok(items) }
}

/// Pisinger's weakly correlated instances: a weight up to 1,000, and a value within 100 of it.
pub fn random_items(count: usize, random: &mut Random) -> Vec<Item> {
    let item = |number: usize| {
        let weight = 1 + random.below(1000);
        let value = (weight + random.below(201)).saturating_sub(100).max(1);
        Item { id: number.to_string(), weight: weight as f64, value: value as f64 }
    };
    (1..=count).map(item).collect()
}

impl Knapsack {
    pub fn new(items: Vec<Item>, capacity: f64) -> Self {
        let density = |item: usize| items[item].value / items[item].weight.max(f64::MIN_POSITIVE);
        let mut order: Vec<usize> = (0..items.len()).collect();
        order.sort_by(|&a, &b| density(b).total_cmp(&density(a)));
        // Decimal weights that fill it exactly may add up to a last digit more.
        Self { layout: Layout::new().bits("packed", items.len()), items, capacity: capacity * (1.0 + 1e-14), order }
    }

    pub fn packed<'a>(&'a self, genome: &'a Chromosome) -> impl Iterator<Item = &'a Item> {
        genome.bits().iter_ones().map(|item| &self.items[item])
    }
}

impl Problem for Knapsack {
    type Encoding = Layout;
    type Score = f64;
    type Scratch = ();

    fn encoding(&self) -> &Layout {
        &self.layout
    }

    fn evaluate(&self, genome: &Chromosome, _: &mut (), _: &mut Random) -> Result<f64, Failure> {
        Ok(genome.bits().iter_zeros().fold(0.0, |sum, item| sum + self.items[item].value))
    }

    /// The greedy packing, once it is repaired.
    fn seeds(&self) -> Vec<Chromosome> {
        vec![self.layout.lowest()]
    }

    /// Keeps the chosen items that fit and then adds others, each time the densest first.
    fn repair(&self, genome: &mut Chromosome, _: &mut Random) {
        let (bits, mut load) = (self.layout.first_segment(), 0.0);
        for chosen in [1, 0] {
            for &item in &self.order {
                if genome.field(bits, item) == chosen {
                    let fits = load + self.items[item].weight <= self.capacity;
                    load += if fits { self.items[item].weight } else { 0.0 };
                    genome.set_field(bits, item, fits.into());
                }
            }
        }
    }
}
