//! The operators that `[search]` names, for bits, real vectors and tours.

use super::{
    CrossoverName, MutationName, Search, SearchAlgorithm, SearchSettings, StopSettings, SurvivalName,
    unsuitable_operator,
};
use crate::engine::{
    Blend, Encoding, Error, Ga, Gaussian, Insertion, Inversion, Multiscale, Mutate, OrderCrossover, Permutations, Pmx,
    Polynomial, Random, Reals, Recombine, Redraw, Sbx, Swap,
};
use crate::files::InputError;
use crate::units::{Amount, Count};

/// An operator that was chosen by its name.
pub struct Chosen<T: ?Sized>(Box<T>);

type Breeding<E> = Ga<Chosen<dyn Recombine<E>>, Chosen<dyn Mutate<E>>>;

impl<E: Encoding> Recombine<E> for Chosen<dyn Recombine<E>> {
    fn recombine(&self, encoding: &E, first: &mut E::Genome, second: &mut E::Genome, random: &mut Random) {
        self.0.recombine(encoding, first, second, random);
    }
}

impl<E: Encoding> Mutate<E> for Chosen<dyn Mutate<E>> {
    fn mutate(&self, encoding: &E, genome: &mut E::Genome, random: &mut Random) -> bool {
        self.0.mutate(encoding, genome, random)
    }

    fn validate(&self) -> Result<(), Error> {
        self.0.validate()
    }
}

/// A stopping rule of `count` generations.
pub fn generations(count: u64) -> StopSettings {
    StopSettings { generations: Some(Count(count)), ..StopSettings::default() }
}

/// Fills in the defaults for a bitstream of so many genes.
pub fn complete_for_bits(size: usize, crossover: CrossoverName, search: &mut Search) -> Result<(), InputError> {
    let defaults = SearchSettings::ga_defaults(200, 0.9, (1.0 / size as f64).min(0.5));
    let defaults = SearchSettings { algorithm: Some(search.only_ga()?), crossover: Some(crossover), ..defaults };
    search.complete(defaults, generations(1000), "a search over bits");
    search.check_memory(size / 8)
}

/// Fills in the defaults for real vectors, and returns the GA that the settings describe.
pub fn of_reals(size: usize, survival: SurvivalName, search: &mut Search) -> Result<Breeding<Reals>, InputError> {
    let crossover = search.settings.crossover.unwrap_or(CrossoverName::Sbx);
    let mutation = search.settings.mutation.unwrap_or(MutationName::Polynomial);
    let has_front = survival.keeps_front();
    // With many objectives, parents lie far apart, so their children must stay near them (Deb and Jain 2014).
    let (sbx_index, crossover_rate) = if survival == SurvivalName::Nsga3 { (30.0, 1.0) } else { (15.0, 0.9) };
    let defaults = SearchSettings {
        algorithm: Some(SearchAlgorithm::Ga),
        crossover: Some(crossover),
        sbx_index: (crossover == CrossoverName::Sbx).then_some(Amount(sbx_index)),
        blend_alpha: (crossover == CrossoverName::Blend).then_some(Amount(0.5)),
        mutation: Some(mutation),
        polynomial_index: (mutation == MutationName::Polynomial).then_some(Amount(20.0)),
        gaussian_scale: (mutation == MutationName::Gaussian).then_some(Amount(0.05)),
        survival: Some(survival),
        restart_after: (!has_front).then_some(Count(0)),
        ..SearchSettings::ga_defaults(100, crossover_rate, (1.0 / size as f64).min(0.5))
    };
    let described = format!("this search with {crossover} crossover and {mutation} mutation");
    search.complete(defaults, generations(if has_front { 250 } else { 1000 }), &described);
    search.check_memory(8 * size)?;

    let (settings, stated) = (&*search.settings, |amount: Option<Amount>| amount.unwrap_or_default().0);
    let unfit = |_| unsuitable_operator("crossover", crossover, "sbx, blend, one-point, two-point or uniform");
    let crossover: Box<dyn Recombine<Reals>> = match crossover {
        CrossoverName::Sbx => Box::new(Sbx::new(stated(settings.sbx_index))),
        CrossoverName::Blend => Box::new(Blend::new(stated(settings.blend_alpha))),
        _ => Box::new(settings.crossover().map_err(unfit)?),
    };
    let rate = settings.rates().1;
    let mutation: Box<dyn Mutate<Reals>> = match mutation {
        MutationName::Polynomial => Box::new(Polynomial::new(rate, stated(settings.polynomial_index))),
        MutationName::Gaussian => Box::new(Gaussian::new(rate, stated(settings.gaussian_scale))),
        MutationName::Multiscale => Box::new(Multiscale::new(rate)),
        MutationName::Redraw => Box::new(Redraw::new(rate)),
        other => return Err(unsuitable_operator("mutation", other, "polynomial, gaussian, multiscale or redraw")),
    };
    Ok(settings.ga_with(Chosen(crossover), Chosen(mutation)))
}

/// Fills in the defaults for tours, and returns the GA that the settings describe.
pub fn of_tours(
    cities: usize,
    has_local_search: bool,
    search: &mut Search,
) -> Result<Breeding<Permutations>, InputError> {
    // Without local search a generation is cheap and gains little; where direction counts, reversing ruins a stretch.
    let (population, mutation, budget) =
        if has_local_search { (30, MutationName::Inversion, 300) } else { (100, MutationName::Insertion, 3000) };
    let defaults = SearchSettings {
        algorithm: Some(search.only_ga()?),
        crossover: Some(CrossoverName::Order),
        mutation: Some(mutation),
        survival: Some(SurvivalName::Fittest),
        local_search: has_local_search.then_some(Count(100 * cities as u64)),
        ..SearchSettings::ga_defaults(population, 0.9, 0.3)
    };
    search.complete(defaults, generations(budget), "this tour's search");
    search.check_memory(8 * cities)?;

    let (settings, rate) = (&*search.settings, search.settings.rates().1);
    let crossover: Box<dyn Recombine<Permutations>> = match settings.crossover.unwrap_or(CrossoverName::Order) {
        CrossoverName::Order => Box::new(OrderCrossover),
        CrossoverName::Pmx => Box::new(Pmx),
        other => return Err(unsuitable_operator("crossover", other, "order or pmx")),
    };
    let mutation: Box<dyn Mutate<Permutations>> = match settings.mutation.unwrap_or(mutation) {
        MutationName::Swap => Box::new(Swap::new(rate)),
        MutationName::Insertion => Box::new(Insertion::new(rate)),
        MutationName::Inversion => Box::new(Inversion::new(rate)),
        other => return Err(unsuitable_operator("mutation", other, "swap, insertion or inversion")),
    };
    Ok(settings.ga_with(Chosen(crossover), Chosen(mutation)))
}
