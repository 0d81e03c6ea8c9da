use super::*;
use crate::files::Source;
use crate::schedule::samples::{optimum, random_sample};
use crate::workflow::{Platform, formats};

fn bound_of(runtimes: &[f64], edges: &[(usize, usize, f64)], machines: usize) -> f64 {
    let tasks = runtimes.iter().enumerate().map(|(id, runtime)| format!("[[task]]\nid = {id}\nruntime = {runtime}\n"));
    let edges = edges.iter().map(|(from, to, time)| format!("[[edge]]\nfrom = {from}\nto = {to}\ntime = {time}\n"));
    let source = Source::new("w", tasks.chain(edges).collect::<String>());
    let workflow = formats::read(&source, &Default::default(), &mut Default::default()).unwrap();
    lower_bound(&Instance::new(&workflow, &Platform::plain(machines)).unwrap())
}

#[test]
fn the_bound_is_never_above_the_optimum_and_often_meets_it() {
    let mut met = 0;
    for seed in 0..600 {
        let instance = random_sample(seed, 6, 1 + seed as usize % 3).instance;
        let (bound, optimum) = (lower_bound(&instance), optimum(&instance));
        assert!(bound <= optimal_up_to(optimum), "seed {seed}: {bound} above {optimum}");
        met += usize::from(optimum <= optimal_up_to(bound));
    }
    assert!(met > 300, "{met}");
}

#[test]
fn each_argument_beats_the_critical_path_and_the_total_work() {
    let fork_join: Vec<_> = (1..=4).flat_map(|task| [(0, task, 0.0), (task, 5, 0.0)]).collect();
    // The middle's work between a head and a tail.
    assert_eq!(bound_of(&[10.5, 4.0, 4.0, 5.0, 3.0, 10.0], &fork_join, 2), 28.5);
    // Two of three long tasks share a machine.
    assert_eq!(bound_of(&[7.5, 7.5, 7.5], &[], 2), 15.0);
    // A join waits for a transfer, or for both parents in turn.
    assert_eq!(bound_of(&[5.0, 5.0, 1.5], &[(0, 2, 3.0), (1, 2, 3.0)], 4), 9.5);
    assert_eq!(bound_of(&[5.0, 5.0, 1.5], &[(0, 2, 30.0), (1, 2, 30.0)], 4), 11.5);
    // Whole times give a whole makespan.
    assert_eq!(bound_of(&[2.0, 2.0, 1.0, 1.0, 1.0], &[], 2), 4.0);
}

#[test]
fn tasks_that_only_one_machine_can_run_wait_for_each_other() {
    // Two jobs begin on machines of their own, and then both need the third.
    let task = |id: usize, time: f64, machine: usize| {
        let mut times = [(); 4].map(|()| "null".to_string());
        times[machine] = time.to_string();
        format!(r#"{{"id": {id}, "times": [{}]}}"#, times.join(", "))
    };
    let tasks = [task(0, 2.5, 0), task(1, 3.0, 1), task(2, 5.0, 2), task(3, 6.0, 2)].join(", ");
    let text = format!(r#"{{"tasks": [{tasks}], "edges": [{{"from": 0, "to": 2}}, {{"from": 1, "to": 3}}]}}"#);
    let workflow = formats::read(&Source::new("w.json", text), &Default::default(), &mut Default::default()).unwrap();
    assert_eq!(lower_bound(&Instance::new(&workflow, &Platform::plain(4)).unwrap()), 13.5);
}
