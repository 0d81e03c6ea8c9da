//! The `[search]` and `[stop]` tables.

use serde::{Deserialize, Serialize};

use crate::choice::choice;
use crate::engine::{Crossover, Ga, Selection};
use crate::experiment::Session;
use crate::files::limits;
use crate::units::{Amount, Count, Rate, Seconds};

choice! {
    SelectionName {
        Tournament = "tournament",
        Roulette = "roulette",
        Rank = "rank",
    }
}

choice! {
    CrossoverName {
        OnePoint = "one-point",
        TwoPoint = "two-point",
        Uniform = "uniform",
    }
}

choice! {
    SurvivalName {
        Elitism = "elitism",
        Fittest = "fittest",
    }
}

/// Declares a table of optional keys, which an algorithm completes with its defaults.
macro_rules! table_with_defaults {
    ($type:ident, $table:literal, { $($(#[doc = $about:literal])+ $key:ident: $value:ty,)+ }) => {
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
        #[serde(deny_unknown_fields, expecting = "a table of settings")]
        pub struct $type {
            $($(#[doc = $about])+ pub $key: Option<$value>,)+
        }

        impl $type {
            pub const KEYS: &[&str] = &[$(stringify!($key)),+];

            /// Fills in the defaults. A key without one has no effect on the algorithm, and is dropped with a warning.
            pub fn complete(&mut self, defaults: Self, algorithm: &str, session: &mut Session) {
                $(
                    if defaults.$key.is_none() && self.$key.take().is_some() {
                        session.monitor.warn(&format!("{}.{} has no effect on {algorithm}", $table, stringify!($key)));
                    }
                    self.$key = self.$key.or(defaults.$key);
                )+
            }
        }
    };
}
pub(in crate::experiment) use table_with_defaults;

table_with_defaults!(SearchSettings, "search", {
    /// The number of individuals.
    population: Count<2, { limits::POPULATION }>,
    /// How parents are chosen.
    selection: SelectionName,
    /// The entrants in a tournament.
    tournament_size: Count<1, 1000>,
    /// How two parents' genes are mixed.
    crossover: CrossoverName,
    /// The share of pairs that are crossed.
    crossover_rate: Rate,
    /// The chance of a mutation for each gene; in the schedulers but PEGA, for each individual.
    mutation_rate: Rate,
    /// `elitism`: offspring replace all but the elite. `fittest`: the best of parents and offspring stay.
    survival: SurvivalName,
    /// The elite's share of the population; at least one individual unless it is 0.
    elitism: Rate,
    /// The most evaluations spent on improving one child; 0 turns it off.
    local_search: Count<0>,
});

table_with_defaults!(StopSettings, "stop", {
    /// Stop after this many generations beyond the first population.
    generations: Count<0>,
    /// Stop at exactly this many evaluations.
    evaluations: Count<1>,
    /// Stop when another generation would pass this time, such as 90 or "5 min".
    time_limit: Seconds,
    /// Stop once the best is at most this.
    target: Amount,
    /// Stop after this many generations without improvement.
    stall: Count<1>,
});

impl SearchSettings {
    /// The defaults that most algorithms start from.
    pub fn usual(population: u64, crossover_rate: f64, mutation_rate: f64) -> Self {
        Self {
            population: Some(Count(population)),
            selection: Some(SelectionName::Tournament),
            tournament_size: Some(Count(2)),
            crossover_rate: Some(Rate(crossover_rate)),
            mutation_rate: Some(Rate(mutation_rate)),
            survival: Some(SurvivalName::Elitism),
            elitism: Some(Rate(0.1)),
            ..Self::default()
        }
    }

    pub fn selection(&self) -> Selection {
        match self.selection {
            Some(SelectionName::Roulette) => Selection::Roulette,
            Some(SelectionName::Rank) => Selection::Rank,
            _ => Selection::Tournament(self.tournament_size.map_or(2, Count::size)),
        }
    }

    /// The crossover rate and the mutation rate.
    pub fn rates(&self) -> (f64, f64) {
        (self.crossover_rate.unwrap_or_default().0, self.mutation_rate.unwrap_or_default().0)
    }

    pub fn crossover(&self) -> Crossover {
        match self.crossover {
            Some(CrossoverName::OnePoint) => Crossover::OnePoint,
            Some(CrossoverName::TwoPoint) => Crossover::TwoPoint,
            _ => Crossover::Uniform,
        }
    }

    /// The plain GA, with the mutation that `mutation` makes of the rate.
    pub fn ga<M>(&self, mutation: impl Fn(f64) -> M) -> Ga<Crossover, M> {
        let (crossover_rate, mutation_rate) = self.rates();
        Ga::new(self.crossover(), mutation(mutation_rate))
            .selection(self.selection())
            .crossover_rate(crossover_rate)
            .local_search(self.local_search.map_or(0, |allowance| allowance.0))
    }
}
