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
    ($type:ident, $table:literal, { $($key:ident: $value:ty,)+ }) => {
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(deny_unknown_fields, expecting = "a table of settings")]
        pub struct $type {
            $(pub $key: Option<$value>,)+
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
    population: Count<2, { limits::POPULATION }>,
    selection: SelectionName,
    tournament_size: Count<1, 1000>,
    crossover: CrossoverName,
    crossover_rate: Rate,
    mutation_rate: Rate,
    survival: SurvivalName,
    elitism: Rate,
    local_search: Count<0>,
});

table_with_defaults!(StopSettings, "stop", {
    generations: Count<0>,
    evaluations: Count<1>,
    time_limit: Seconds,
    target: Amount,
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
