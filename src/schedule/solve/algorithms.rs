//! Running each scheduling algorithm, with its defaults.

use std::time::{Duration, Instant};

use super::{Answer, Case};
use crate::engine::{Crossover, Evolution, Ga, RedrawFields};
use crate::files::{InputError, Warning, limits};
use crate::schedule::algorithm::{Algorithm, HgaSettings, MemeticSettings};
use crate::schedule::baselines::Orders;
use crate::schedule::hga::{Kernel, Mapping, TaskOrder, TwoFold};
use crate::schedule::memetic::{self, Memetic, MemeticBreeding};
use crate::schedule::packing::Amounts;
use crate::schedule::packing::search::{Epochs, Packing, PackingBreeding};
use crate::schedule::{ScheduleSettings, optimal_up_to, validate};

use crate::search::{Error, Evolved, Found, Search, SearchSettings, SelectionName, StopSettings};
use crate::units::{Count, Rate};
use crate::workflow::Schedule;

/// The bytes that a genome takes for each task: a machine and a priority.
const PLAN_BYTES: usize = 10;

/// Runs any algorithm but `all`, and gives the time that it took too.
pub fn solve(
    algorithm: Algorithm,
    case: &Case,
    settings: &mut ScheduleSettings,
    search: &mut Search,
) -> Result<(Found<Answer>, Duration), Error> {
    let (started, name) = (Instant::now(), algorithm.to_string());
    let amounts = case.input.instance.amounts.as_ref();
    if amounts.is_some() && !algorithm.knows_cores() {
        let problem =
            format!("{algorithm} cannot schedule on machines with `cores`: it runs one task at a time on each");
        return Err(InputError::new(problem, "choose memetic, heft, fifo or hga").into());
    }
    if algorithm != Algorithm::Hga {
        settings.hga.complete(HgaSettings::default(), &name, search.context);
    }
    if algorithm != Algorithm::Memetic {
        settings.memetic.complete(MemeticSettings::default(), &name, search.context);
    }
    let found = if let Some(heuristic) = algorithm.heuristic() {
        search.unused(&name);
        search.context.stop_if_dry_run()?;
        let is_known = algorithm == Algorithm::Heft && settings.algorithm != Some(Algorithm::All);
        Found::without_search(if is_known { case.heft.clone() } else { heuristic(&case.input.instance) })
    } else {
        Found::from(match algorithm {
            Algorithm::Memetic if let Some(amounts) = amounts => packed(case, amounts, &mut settings.memetic, search)?,
            Algorithm::Memetic => memetic(case, &mut settings.memetic, search)?,
            Algorithm::Hga => hga(case, settings, search)?,
            Algorithm::Pega => pega(case, settings, search)?,
            _ => order_search(algorithm, case, search)?,
        })
    };
    let (time, schedule) = (started.elapsed(), &found.answer);
    // Every schedule must pass a check that shares no code with the algorithms.
    if let Some(fault) =
        validate(&case.input.workflow, &case.input.platform, schedule, 1e-12 * schedule.makespan()).first()
    {
        return Err(Error::Internal(format!("{algorithm} made an invalid schedule: {fault}")));
    }
    Ok((found.try_map(|schedule| case.answer(Some(algorithm), schedule))?, time))
}

fn generations(count: u64) -> StopSettings {
    StopSettings { generations: Some(Count(count)), ..StopSettings::default() }
}

fn memetic(case: &Case, own: &mut MemeticSettings, search: &mut Search) -> Result<Evolved<Schedule>, Error> {
    let (instance, tasks) = (&case.input.instance, case.input.instance.tasks());
    let kept = if tasks > 20_000 { 2 } else { 8 };
    let defaults = SearchSettings::ga_defaults(kept, 0.4, 0.1);
    let defaults = SearchSettings { tournament_size: Some(Count(3)), survival: None, elitism: None, ..defaults };
    let defaults = SearchSettings { islands: None, restart_after: None, ..defaults };
    search.complete(defaults, StopSettings::default(), "memetic");
    // A budget of work must give one result at any thread count. A time limit promises no such thing, and is best
    // spent on one child for each thread.
    let default_children = if search.stop.time_limit.is_some() { rayon::current_num_threads().max(2) } else { 4 };
    let default_children = search.context.checkpoints.decided("children", default_children as u64);
    let children = own.children.get_or_insert(Count(default_children)).size();
    let size = children + search.settings.population.map_or(0, Count::size);
    limits::check(size * tasks * PLAN_BYTES, limits::POPULATION_BYTES, "bytes of genomes", "lower the population")?;

    let (crossover_rate, mutation_rate) = search.settings.rates();
    let target = optimal_up_to(case.lower_bound).max(search.stop.target.map_or(0.0, |target| target.0));
    let settings = memetic::Settings {
        children,
        selection: search.settings.selection(),
        crossover_rate,
        mutation_rate,
        annealing: *own.annealing.get_or_insert(true),
        tabu_search: *own.tabu_search.get_or_insert(true),
        smoothing: *own.smoothing.get_or_insert(true),
        critical_focus: *own.critical_focus.get_or_insert(true),
        target,
    };
    let heuristic_seeds = *own.heuristic_seeds.get_or_insert(true);
    let problem = Memetic::new(instance, &case.heft, heuristic_seeds, [children, size - children]);
    let breeding = MemeticBreeding::new(instance, settings);
    search.default_budget(generations(breeding.rounds.default_generations()));
    let evolution = Evolution::new(&problem, breeding).survival(breeding).population(size);
    Ok(search.drive(evolution, Some(target))?.map(|genome| problem.decode(&genome)))
}

/// The memetic search on machines with cores.
fn packed(
    case: &Case,
    amounts: &Amounts,
    own: &mut MemeticSettings,
    search: &mut Search,
) -> Result<Evolved<Schedule>, Error> {
    let (instance, name) = (&case.input.instance, "memetic on machines with cores");
    own.complete(MemeticSettings { heuristic_seeds: Some(true), ..MemeticSettings::default() }, name, search.context);
    let epochs = Epochs::new(instance);
    let defaults = SearchSettings {
        population: Some(Count(epochs.first_population() as u64)),
        crossover_rate: Some(Rate(1.0)),
        mutation_rate: Some(Rate(0.9)),
        ..SearchSettings::default()
    };
    let budget = StopSettings { evaluations: Some(Count(epochs.default_evaluations())), ..StopSettings::default() };
    search.complete(defaults, budget, name);
    let population = search.settings.population.map_or(2, Count::size);
    search.check_memory(instance.tasks() * PLAN_BYTES)?;

    let target = optimal_up_to(case.lower_bound).max(search.stop.target.map_or(0.0, |target| target.0));
    let mut seeds: Vec<&Schedule> = std::iter::once(&case.heft).chain(&case.fifo).collect();
    seeds.truncate(if own.heuristic_seeds == Some(true) { 2 } else { 1 });
    let problem = Packing::new(instance, amounts, &seeds, population);
    let (crossover_rate, mutation_rate) = search.settings.rates();
    let breeding = PackingBreeding { epochs, crossover_rate, mutation_rate, target };
    let evolution = Evolution::new(&problem, breeding).survival(breeding).population(population);
    let found = search.drive(evolution, Some(target))?.map(|genome| problem.decode(&genome));
    // The decoder of a very large workflow overlooks old gaps, so it may not quite repeat a seed.
    let seed = seeds.into_iter().min_by(|a, b| a.makespan().total_cmp(&b.makespan()));
    Ok(found.map(|own| seed.filter(|seed| seed.makespan() < own.makespan()).map_or(own, Schedule::clone)))
}

fn mapping<'a>(
    case: &'a Case,
    order: TaskOrder,
    seeded: bool,
    settings: &mut ScheduleSettings,
    search: &Search,
) -> Result<Mapping<'a>, Error> {
    let (tasks, machines) = (case.input.instance.tasks(), case.input.instance.machines);
    search.check_memory(if machines > 256 { 2 * tasks } else { tasks })?;
    limits::check(tasks * machines, limits::TASK_TIMES, "task times (tasks times machines)", "use fewer machines")?;
    Ok(Mapping::new(&case.input.instance, &case.heft, order, seeded, *settings.kernel.get_or_insert(Kernel::Auto)))
}

fn hga(case: &Case, settings: &mut ScheduleSettings, search: &mut Search) -> Result<Evolved<Schedule>, Error> {
    search.complete(SearchSettings::ga_defaults(100, 0.8, 0.02), generations(100), "hga");
    let seeded = *settings.hga.heft_seed.get_or_insert(true);
    let balancing = *settings.hga.load_balancing.get_or_insert(true);
    let order = *settings.hga.order.get_or_insert(if seeded { TaskOrder::HeftStart } else { TaskOrder::UpwardRank });
    let mapping = mapping(case, order, seeded, settings, search)?;
    let (crossover_rate, mutation_rate) = search.settings.rates();
    let breeding = TwoFold::new(search.settings.selection(), crossover_rate, mutation_rate, balancing);
    let mut evolved = search.evolve(&mapping, breeding)?.map(|genome| mapping.decode(&genome));
    // Single precision can misjudge a near tie, and in the thesis's order the seed loses HEFT's filled gaps.
    if seeded && evolved.best.makespan() > case.heft.makespan() {
        if order == TaskOrder::UpwardRank {
            search.context.warn(Warning::Result(
                "in upward-rank order HGA did not reach its seed's makespan, so this is HEFT's schedule".into(),
            ));
        }
        evolved.best = case.heft.clone();
    }
    Ok(evolved)
}

fn pega(case: &Case, settings: &mut ScheduleSettings, search: &mut Search) -> Result<Evolved<Schedule>, Error> {
    search.complete(
        SearchSettings::ga_defaults(100, 0.8, 1.0 / case.input.instance.tasks() as f64),
        generations(100),
        "pega",
    );
    let mapping = mapping(case, TaskOrder::UpwardRank, false, settings, search)?;
    let (crossover_rate, mutation_rate) = search.settings.rates();
    let breeding = Ga::new(Crossover::OnePoint, RedrawFields::new(mutation_rate)).crossover_rate(crossover_rate);
    Ok(search.evolve(&mapping, breeding.selection(search.settings.selection()))?.map(|genome| mapping.decode(&genome)))
}

/// MPQGA or HSCGS.
fn order_search(algorithm: Algorithm, case: &Case, search: &mut Search) -> Result<Evolved<Schedule>, Error> {
    let mut defaults = SearchSettings::ga_defaults(100, 0.8, 0.2);
    let problem = if algorithm == Algorithm::Mpqga {
        defaults.selection = Some(SelectionName::Roulette);
        Orders::mpqga(&case.input.instance)
    } else {
        Orders::hscgs(&case.input.instance)
    };
    search.complete(defaults, generations(100), &algorithm.to_string());
    search.check_memory(case.input.instance.tasks() * PLAN_BYTES)?;
    let (crossover_rate, mutation_rate) = search.settings.rates();
    let breeding = problem.breeding(search.settings.selection(), crossover_rate, mutation_rate);
    Ok(search.evolve(&problem, breeding)?.map(|genome| problem.decode(&genome)))
}
