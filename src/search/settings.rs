//! The `[search]` and `[stop]` tables.

use serde::{Deserialize, Serialize};

use super::{Context, SearchAlgorithm};
use crate::choice::choice;
use crate::engine::{Crossover, Ga, Selection};
use crate::files::{InputError, limits};
use crate::units::{Amount, Count, Rate, Seconds, Signed};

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
        /// Simulated binary crossover, for real numbers
        Sbx = "sbx",
        /// BLX-alpha, for real numbers
        Blend = "blend",
        /// Order crossover, for tours
        Order = "order",
        /// Partially mapped crossover, for tours
        Pmx = "pmx",
        /// Edge assembly crossover, for tours whose distances differ by direction
        EdgeAssembly = "edge-assembly" | "eax",
    }
}

choice! {
    MutationName {
        /// For real numbers
        Polynomial = "polynomial",
        /// For real numbers
        Gaussian = "gaussian",
        /// For real numbers
        Multiscale = "multiscale",
        /// For real numbers
        Redraw = "redraw",
        /// For tours
        Swap = "swap",
        /// For tours
        Insertion = "insertion",
        /// For tours
        Inversion = "inversion",
    }
}

choice! {
    SurvivalName {
        Elitism = "elitism",
        Fittest = "fittest",
        /// For several objectives
        Nsga2 = "nsga2",
        /// For more than three objectives
        Nsga3 = "nsga3",
    }
}

impl SurvivalName {
    /// Whether it is for several objectives.
    pub fn keeps_front(self) -> bool {
        matches!(self, Self::Nsga2 | Self::Nsga3)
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
            /// Fills in the defaults. A key without one has no effect on the algorithm, and is dropped with a warning.
            pub fn complete(&mut self, defaults: Self, algorithm: &str, context: &mut Context) {
                $(
                    if defaults.$key.is_none() && self.$key.take().is_some() {
                        context.warn_unused(concat!($table, ".", stringify!($key)), format!("on {algorithm}"));
                    }
                    self.$key = self.$key.or(defaults.$key);
                )+
            }
        }
    };
}
pub(crate) use table_with_defaults;

table_with_defaults!(SearchSettings, "search", {
    /// For simulations and built-in problems: the search [default: auto; ga if any of the GA's keys is set]
    algorithm: SearchAlgorithm,
    /// For simulations: how many points may await their results [default: about three for each worker]
    window: Count<1, { limits::INSTANCES }>,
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
    /// The higher, the nearer SBX's children stay to their parents [default: 15]
    sbx_index: Amount,
    /// How far blended children may lie beyond their parents, as a share of the distance between them [default: 0.5]
    blend_alpha: Amount,
    /// How real numbers or tours are changed.
    mutation: MutationName,
    /// The chance of a mutation for each gene; for a tour, and in the schedulers but PEGA, for each individual.
    mutation_rate: Rate,
    /// The higher, the smaller polynomial mutation's steps [default: 20]
    polynomial_index: Amount,
    /// The standard deviation of Gaussian mutation, as a share of a gene's range [default: 0.05]
    gaussian_scale: Amount,
    /// `elitism`: offspring replace all but the elite. `fittest`: the best of parents and offspring stay.
    survival: SurvivalName,
    /// The elite's share of the population; at least one individual unless it is 0.
    elitism: Rate,
    /// The most evaluations spent on improving one child; 0 turns it off.
    local_search: Count<0>,
    /// Cuts the population into this many parts that breed apart [default: 1]
    islands: Count<1, { limits::POPULATION }>,
    /// The generations between migrations [default: 20]
    migration_interval: Count<1>,
    /// How many of an island's best replace the next one's worst [default: 1]
    migrants: Count<0, { limits::POPULATION }>,
    /// Draws a new population after this many generations without improvement; 0 never does [default: 0]
    restart_after: Count<0>,
});

table_with_defaults!(StopSettings, "stop", {
    /// Stop after this many generations beyond the first population.
    generations: Count<0>,
    /// Stop at exactly this many evaluations.
    evaluations: Count<1>,
    /// Stop when another generation would pass this time, such as 90 or "5 min".
    time_limit: Seconds,
    /// Stop once the best is at most this.
    target: Signed,
    /// Stop after this many generations without improvement.
    stall: Count<1>,
});

impl SearchSettings {
    /// The defaults that most algorithms start from.
    pub fn ga_defaults(population: u64, crossover_rate: f64, mutation_rate: f64) -> Self {
        Self {
            population: Some(Count(population)),
            selection: Some(SelectionName::Tournament),
            tournament_size: Some(Count(2)),
            crossover_rate: Some(Rate(crossover_rate)),
            mutation_rate: Some(Rate(mutation_rate)),
            survival: Some(SurvivalName::Elitism),
            elitism: Some(Rate(0.1)),
            islands: Some(Count(1)),
            migration_interval: Some(Count(20)),
            migrants: Some(Count(1)),
            restart_after: Some(Count(0)),
            ..Self::default()
        }
    }

    /// The engine's selection that these settings name.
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

    /// The crossover that these settings name. It refuses one that is only for real numbers or for tours.
    pub fn crossover(&self) -> Result<Crossover, InputError> {
        match self.crossover {
            Some(CrossoverName::OnePoint) => Ok(Crossover::OnePoint),
            Some(CrossoverName::TwoPoint) => Ok(Crossover::TwoPoint),
            Some(CrossoverName::Uniform) | None => Ok(Crossover::Uniform),
            Some(other) => Err(unsuitable_operator("crossover", other, "one-point, two-point or uniform")),
        }
    }

    /// The plain GA, with the mutation that `mutation` makes of the rate.
    pub fn ga<M>(&self, mutation: impl Fn(f64) -> M) -> Result<Ga<Crossover, M>, InputError> {
        let mutation_rate = self.rates().1;
        Ok(self.ga_with(self.crossover()?, mutation(mutation_rate)))
    }

    /// The plain GA with these operators, and with the settings' selection, crossover rate and local search.
    pub fn ga_with<C, M>(&self, crossover: C, mutation: M) -> Ga<C, M> {
        Ga::new(crossover, mutation)
            .selection(self.selection())
            .crossover_rate(self.rates().0)
            .local_search(self.local_search.map_or(0, |allowance| allowance.0))
    }
}

/// The error for an operator that is made for another kind of problem.
pub fn unsuitable_operator(key: &str, name: impl std::fmt::Display, fitting: &str) -> InputError {
    InputError::new(format!("search.{key} = \"{name}\" does not fit this problem"), format!("choose {fitting}"))
}

/// Whether a value is its type's default. Saved files leave such tables out.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
