use fearless_simd::Level;

use super::anneal::Stage;
use super::cooling::{Rounds, Turn};
use super::excerpt::improve_stretches;
use super::lengths::{Exponential, Lengths, Longest};
use super::moves::Moves;
use super::sequences::Sequences;
use super::sweep::{Sweep, SweepMemory};
use super::tabu::TabuSearch;
use super::*;
use crate::engine::{Evolution, Selection, State, Stop};
use crate::schedule::directed::Directed;
use crate::schedule::heuristics::{heft, round_robin};
use crate::schedule::optimal_up_to;
use crate::schedule::samples::{optimum, random_sample, textbook};

fn search(problem: &Memetic, stop: Stop) -> State<Chromosome, Annealed> {
    let settings = Settings {
        children: 2,
        selection: Selection::Tournament(2),
        crossover_rate: 0.7,
        mutation_rate: 0.3,
        annealing: true,
        tabu_search: true,
        smoothing: true,
        critical_focus: true,
        target: stop.target.unwrap_or(0.0),
    };
    let breeding = MemeticBreeding::new(problem.plans.instance, settings);
    let mut evolution = Evolution::new(problem, breeding).survival(breeding).population(6);
    evolution.run(&stop).unwrap();
    evolution.state().clone()
}

#[test]
fn the_optimum_of_small_instances_is_found() {
    let samples = (0..150)
        .map(|seed| random_sample(seed, 6, 1 + seed as usize % 3))
        .map(|sample| (optimum(&sample.instance), sample));
    for (index, (optimum, sample)) in
        samples.chain([(73.0, textbook("heft-2002")), (113.0, textbook("peft-2014"))]).enumerate()
    {
        let problem = Memetic::new(&sample.instance, &heft(&sample.instance), false, [2, 4]);
        let state = search(&problem, Stop::new().generations(40).target(optimal_up_to(optimum)));
        assert!((state.best().unwrap().score.makespan - optimum).abs() <= 1e-9 * optimum, "case {index}");
    }
}

#[test]
fn every_member_is_a_valid_schedule_with_its_true_score() {
    for seed in 0..40 {
        let sample = random_sample(seed, 80, 2 + seed as usize % 6);
        let heft = heft(&sample.instance);
        let problem = Memetic::new(&sample.instance, &heft, true, [2, 4]);
        let state = search(&problem, Stop::new().generations(2 + seed % 6));
        assert!(state.best().unwrap().score.makespan <= heft.makespan());
        for member in state.population() {
            let schedule = problem.decode(&member.genome);
            sample.assert_valid(&schedule, seed);
            assert!(
                problem.encoding().contains(&member.genome) && schedule.makespan() == member.score.makespan,
                "seed {seed}"
            );
        }
    }
}

/// The measure of all paths, from the plan alone.
fn all_paths<L: Lengths>(graph: Directed, lengths: L, plan: &[(u32, u32)]) -> f64 {
    let (mut free, mut finishes) = (vec![L::ORIGIN; graph.instance.machines], vec![(0.0, 0); plan.len()]);
    for (task, machine) in plan.iter().map(|&(task, machine)| (task as usize, machine as usize)) {
        let remote = graph.parents[task]
            .iter()
            .map(|parent| (parent, finishes[parent.task()]))
            .filter(|(_, at)| at.1 != machine);
        let start = remote.fold(free[machine], |start, (parent, (finish, source))| {
            lengths.or(start, lengths.then(finish, graph.delay(parent, source, machine)))
        });
        free[machine] = lengths.then(start, graph.instance.time(task, machine));
        finishes[task] = (free[machine], machine);
    }
    free.into_iter().fold(L::NONE, |all, end| lengths.or(all, end))
}

/// With no tolerance, a move is taken only if it does not lengthen the paths, and refused only if it does not shorten them.
fn assert_judged_as_in_full<L: Lengths>(graph: Directed, lengths: L, mut plan: Plan, seed: u64) -> usize {
    let (memory, mut moves, random) = (&mut SweepMemory::default(), Moves::default(), &mut Random::new(seed));
    moves.prepare(plan.len(), graph.instance.machines);
    let (mut sweep, mut taken) = (Sweep::new(graph, lengths, &mut plan, graph.instance.tasks(), memory), 0);
    while sweep.cut < sweep.plan.len() {
        sweep.settle();
        for _ in 0..10 {
            if moves.propose(&sweep, random) {
                let mut changed = sweep.plan.to_vec();
                changed[sweep.cut..][..moves.window.len()].copy_from_slice(&moves.window);
                let (before, after) = (all_paths(graph, lengths, sweep.plan), all_paths(graph, lengths, &changed));
                let is_taken = sweep.try_window(&moves.window, lengths.of(0.0));
                assert!(
                    if is_taken { after <= before * (1.0 + 1e-9) } else { after >= before * (1.0 - 1e-9) },
                    "seed {seed}"
                );
                taken += usize::from(is_taken && after < before);
            }
        }
        sweep.advance();
    }
    taken
}

#[test]
fn a_sweep_judges_each_move_as_a_full_evaluation_does() {
    let mut improvements = 0;
    for seed in 0..120 {
        let instance = random_sample(seed, 50, 2 + seed as usize % 5).instance;
        let (start, is_backward) = (round_robin(&instance), seed % 2 == 1);
        let mut plan = PlanEncoding::new(&instance).plan_of(&start);
        if is_backward {
            plan.reverse();
        }
        improvements += assert_judged_as_in_full(Directed::new(&instance, is_backward), Longest, plan.clone(), seed);
        if instance.has_uniform_links() && start.makespan() > 0.0 {
            let lengths = Exponential { softness: start.makespan() / 20.0 };
            let measured = instance.converted(|time| lengths.of(time));
            improvements += assert_judged_as_in_full(Directed::new(&measured, is_backward), lengths, plan, seed);
        }
    }
    assert!(improvements > 1000);
}

#[test]
fn rounds_follow_each_other_without_a_gap_and_the_default_run_ends_with_one() {
    for tabu in [0.0, 4.0] {
        let instance = random_sample(3, 200, 4).instance;
        let rounds = Rounds::new(&instance, instance.tasks(), tabu);
        let elapsed = |generation| if let Turn::Anneal(slice) = rounds.turn(generation) { slice.elapsed } else { 0 };
        let goes_on = |generation| matches!(rounds.turn(generation), Turn::Anneal(slice) if !slice.is_last());
        for generation in 1..3000 {
            assert_eq!(elapsed(generation + 1), if goes_on(generation) { elapsed(generation) + 1 } else { 0 });
        }
        assert!(!goes_on(rounds.default_generations()));
        assert_eq!((1..100).any(|generation| matches!(rounds.turn(generation), Turn::Tabu { .. })), tabu > 0.0);
    }
}

fn poor_plan(instance: &Instance) -> Plan {
    PlanEncoding::new(instance).plan_of(&round_robin(instance))
}

#[test]
fn a_tabu_search_keeps_its_schedule_valid_and_its_makespan_true() {
    let mut improved = 0;
    for seed in 0..100 {
        let sample = random_sample(seed, 40, 2 + seed as usize % 5);
        let (instance, start) = (&sample.instance, poor_plan(&sample.instance));
        let mut search = TabuSearch::new(Sequences::new(instance, &start));
        search.run(300, u64::MAX, 0.0, &mut Random::new(seed));
        let schedule = PlanEncoding::new(instance).schedule_of(&search.best.0);
        sample.assert_valid(&schedule, seed);
        assert!((schedule.makespan() - search.best.1).abs() <= 1e-9 * search.best.1, "seed {seed}");
        improved += usize::from(search.best.1 < instance.makespan(&start));
    }
    assert!(improved > 80, "{improved}");
}

#[test]
fn stretches_that_are_annealed_alone_give_a_valid_and_shorter_whole() {
    let (mut before, mut after) = (0.0, 0.0);
    for seed in 0..40 {
        let sample = random_sample(seed, 300, 2 + seed as usize % 9);
        let (instance, annealer) = (&sample.instance, &mut Annealer::default());
        let mut plan = poor_plan(instance);
        let start = instance.makespan(&plan).max(1e-9);
        improve_stretches(instance, &mut plan, 0..instance.tasks(), 40, &mut Random::new(seed), |excerpt, random| {
            annealer.start(&excerpt.instance, excerpt.plan, excerpt.fixed);
            annealer.allowance = u64::MAX;
            annealer.run(
                &excerpt.instance,
                Stage { temperature: 0.0, softness: 0.0, sweeps: 6, tries: [8, 16] },
                0.0,
                random,
            );
            annealer.best.0.clone()
        });
        sample.assert_valid(&PlanEncoding::new(instance).schedule_of(&plan), seed);
        (before, after) = (before + 1.0, after + instance.makespan(&plan) / start);
    }
    assert!(after < 0.9 * before, "{after} of {before}");
}

#[test]
fn an_annealing_is_the_same_at_any_vector_width() {
    for seed in 0..30 {
        let instance = random_sample(seed, 60, 2 + seed as usize % 19).instance;
        let stage = Stage { temperature: 1.0, softness: (seed % 3) as f64 * 5.0, sweeps: 10, tries: [3, 16] };
        let [narrow, wide] = [Level::baseline(), Level::new()].map(|level| {
            let mut annealer = Annealer::default();
            (annealer.allowance, annealer.level) = (u64::MAX, Some(level));
            annealer.start(&instance, poor_plan(&instance), [0, 0]);
            annealer.run(&instance, stage, 0.0, &mut Random::new(seed));
            annealer.plan().clone()
        });
        assert_eq!(narrow, wide, "seed {seed}");
    }
}
