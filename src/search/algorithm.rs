//! `search.algorithm`: whether the GA searches, or an [`Optimizer`], and with which method.

use super::{Search, SearchSettings, StopSettings, SurvivalName, unsuitable_operator};
use crate::choice::{Choice, choice};
use crate::engine::{MOST_MODELLED_PARAMETERS, Method, Optimizer, OptimizerSettings, Space};
use crate::files::InputError;
use crate::units::Count;

choice! {
    SearchAlgorithm {
        /// Chosen from the parameters, the budget and the workers
        Auto = "auto",
        /// The genetic algorithm, generation by generation
        Ga = "ga",
        /// For many cheap evaluations of numbers
        CmaEs = "cma-es" | "cmaes",
        /// CMA-ES in which a model ranks most samples, for costly evaluations
        SurrogateCmaEs = "surrogate-cma-es",
        /// Success-history differential evolution
        Shade = "shade" | "de",
        /// A Gaussian process, for few evaluations and for choices
        Bayesian = "bayesian",
        /// For two or three objectives
        Nsga2 = "nsga2" | "nsga-ii",
        /// For more objectives
        Nsga3 = "nsga3" | "nsga-iii",
    }
}

impl SearchAlgorithm {
    fn method(self) -> Option<Method> {
        match self {
            Self::Auto | Self::Ga => None,
            Self::CmaEs => Some(Method::CmaEs),
            Self::SurrogateCmaEs => Some(Method::SurrogateCmaEs),
            Self::Shade => Some(Method::Shade),
            Self::Bayesian => Some(Method::Bayesian),
            Self::Nsga2 => Some(Method::Nsga2),
            Self::Nsga3 => Some(Method::Nsga3),
        }
    }

    /// The number by which a checkpoint knows it: the first eight letters of its name.
    fn code(self) -> u64 {
        self.names()[0].bytes().take(8).fold(0, |code, letter| code << 8 | u64::from(letter))
    }

    fn of(method: Method) -> Self {
        Self::ALL.iter().copied().find(|own| own.method() == Some(method)).unwrap_or(Self::Auto)
    }
}

/// How many points may await their results. Three for each worker keep them all busy while one point takes long. A small
/// budget would be spent before the search has learnt anything, so it gets fewer.
pub fn default_window(workers: u64, budget: u64) -> u64 {
    (3 * workers - 2).min(workers.max(budget / 5))
}

/// The method that `auto` stands for.
pub fn suitable_method(settings: &OptimizerSettings, space: &Space, has_constraints: bool) -> Method {
    match settings.suitable_method(space) {
        // Only a model steps onto the limit of a constraint.
        Method::CmaEs if has_constraints && space.len() <= MOST_MODELLED_PARAMETERS => Method::SurrogateCmaEs,
        method => method,
    }
}

impl Search<'_> {
    /// Whether the settings ask for the GA: by its name, or by its keys without any name.
    pub fn wants_ga(&self) -> bool {
        let has_its_keys = || SearchSettings { window: None, ..self.settings.clone() } != SearchSettings::default();
        self.settings.algorithm.map_or_else(has_its_keys, |algorithm| algorithm == SearchAlgorithm::Ga)
    }

    /// For a problem that only the GA can search: refuses any other algorithm.
    pub fn only_ga(&mut self) -> Result<SearchAlgorithm, InputError> {
        match self.settings.algorithm.take() {
            None | Some(SearchAlgorithm::Auto | SearchAlgorithm::Ga) => Ok(SearchAlgorithm::Ga),
            Some(other) => Err(unsuitable_operator("algorithm", other, "ga; the others search numbers and choices")),
        }
    }

    /// Refuses an algorithm or a survival that is for several objectives.
    pub fn expect_one_objective(&self) -> Result<(), InputError> {
        match (self.settings.survival.filter(|survival| survival.keeps_front()), self.settings.algorithm) {
            (Some(survival), _) => {
                Err(unsuitable_operator("survival", survival, "elitism or fittest; it has one objective"))
            }
            (_, Some(own @ (SearchAlgorithm::Nsga2 | SearchAlgorithm::Nsga3))) => {
                Err(unsuitable_operator("algorithm", own, "auto; it has one objective"))
            }
            _ => Ok(()),
        }
    }

    /// The survival for several objectives. It refuses an algorithm or a survival that is for one.
    pub fn front_survival(&self, objectives: usize) -> Result<SurvivalName, InputError> {
        let method = match self.settings.algorithm {
            None | Some(SearchAlgorithm::Auto) => Method::for_front(objectives),
            Some(SearchAlgorithm::Ga | SearchAlgorithm::Nsga2) => Method::Nsga2,
            Some(SearchAlgorithm::Nsga3) => Method::Nsga3,
            Some(other) => {
                return Err(unsuitable_operator("algorithm", other, "nsga2 or nsga3; it has several objectives"));
            }
        };
        match self.settings.survival {
            Some(other) if !other.keeps_front() => {
                Err(unsuitable_operator("survival", other, "nsga2 or nsga3; it has several objectives"))
            }
            stated => {
                Ok(stated.unwrap_or(if method == Method::Nsga3 { SurvivalName::Nsga3 } else { SurvivalName::Nsga2 }))
            }
        }
    }

    /// Starts the optimizer that the settings name, or else the `suitable` one, and writes its choices into them. A
    /// resumed run keeps its first choices, though its budget or its workers may be others now.
    pub fn start_optimizer(
        &mut self,
        space: Space,
        settings: OptimizerSettings,
        suitable: Method,
    ) -> Result<Optimizer, InputError> {
        let method = self.settings.algorithm.and_then(SearchAlgorithm::method).unwrap_or(suitable);
        let decided = self.context.checkpoints.decided("algorithm", SearchAlgorithm::of(method).code());
        let method = SearchAlgorithm::ALL
            .iter()
            .find(|own| own.code() == decided)
            .and_then(|own| own.method())
            .unwrap_or(method);
        let start = |population: Option<u64>| {
            let settings = settings.clone().seed(self.seed).method(method);
            let settings = population.into_iter().fold(settings, |settings, size| settings.population(size as usize));
            Optimizer::new(space.clone(), settings)
                .map_err(|error| InputError::new(error.to_string(), "change that, or `search.algorithm`"))
        };
        let population = start(self.settings.population.map(|size| size.0))?.population();
        let population = population.map(|size| self.context.checkpoints.decided("population", size as u64));
        let optimizer = start(population)?;

        let algorithm = SearchAlgorithm::of(method);
        self.settings.algorithm = Some(algorithm);
        let window = self.settings.window;
        let defaults = SearchSettings {
            algorithm: Some(algorithm),
            window,
            population: population.map(Count),
            ..SearchSettings::default()
        };
        self.settings.complete(defaults, &algorithm.to_string(), self.context);
        Ok(optimizer)
    }

    /// Sets this budget, unless the user has set one. A target alone is none, since it may never be reached.
    pub fn default_budget(&mut self, budget: StopSettings) {
        if (StopSettings { target: None, ..self.stop.clone() }) == StopSettings::default() {
            *self.stop = StopSettings { target: self.stop.target, ..budget };
        }
    }
}
