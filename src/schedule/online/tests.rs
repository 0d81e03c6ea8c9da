use serde_json::{Value, json};

use super::Planner;
use crate::engine::Random;

/// A job: its true seconds, its cores, its parents, and the bytes of the temporary file that its children read.
type Job = (f64, f64, Vec<usize>, f64);

/// Runs the jobs as an engine would. Returns their starts, the end, and the peak of the temporary files.
fn run(jobs: &[Job], cores: f64, is_recorded: bool, disk_limit: Option<f64>) -> (Vec<f64>, f64, f64) {
    let children = |job: usize| Vec::from_iter((0..jobs.len()).filter(|&other| jobs[other].2.contains(&job)));
    let stated = |(number, (seconds, cores, parents, _)): (usize, &Job)| {
        let recorded = is_recorded.then_some(seconds);
        json!({ "rule": number, "recorded": recorded, "needs": [cores], "parents": parents, "priority": 0 })
    };
    let file = |job: usize| json!({ "kind": job, "recorded": jobs[job].3, "writer": job, "readers": children(job) });
    let files: Vec<Value> = (0..jobs.len()).map(file).collect();
    let all: Vec<Value> = jobs.iter().enumerate().map(stated).collect();
    let pipeline = json!({ "capacity": [cores], "jobs": all, "files": files, "disk_limit": disk_limit });
    let mut planner = Planner::new(&pipeline.to_string()).unwrap();

    let (mut starts, mut is_done) = (vec![f64::INFINITY; jobs.len()], vec![false; jobs.len()]);
    let (mut now, mut peak) = (0.0, 0.0f64);
    while is_done.contains(&false) {
        let running =
            |starts: &[f64]| Vec::from_iter((0..jobs.len()).filter(|&job| starts[job] <= now && !is_done[job]));
        let free = |starts: &[f64]| cores - running(starts).iter().map(|&job| jobs[job].1).sum::<f64>();
        let is_ready = |job: &usize| starts[*job] > now && jobs[*job].2.iter().all(|&parent| is_done[parent]);
        let ready = (0..jobs.len()).filter(is_ready).collect();
        for job in planner.select(ready, &[free(&starts)], usize::MAX, now).unwrap() {
            starts[job] = now;
        }
        assert!(free(&starts) >= 0.0);
        let exists =
            |&job: &usize| starts[job] <= now && children(job).into_iter().chain([job]).any(|own| !is_done[own]);
        peak = peak.max((0..jobs.len()).filter(exists).map(|job| jobs[job].3).sum());
        let end = |job: usize| starts[job] + jobs[job].0;
        let next = running(&starts).into_iter().min_by(|&a, &b| end(a).total_cmp(&end(b))).expect("it is stuck");
        now = end(next);
        is_done[next] = true;
        planner.finish(next, Some(jobs[next].0)).unwrap();
    }
    (starts, now, peak)
}

#[test]
fn a_core_is_left_idle_for_a_wide_job_on_the_longest_path() {
    let jobs = [(1.0, 1.0, vec![], 0.0), (1.0, 2.0, vec![0], 0.0), (9.0, 1.0, vec![1], 0.0), (8.0, 1.0, vec![], 0.0)];
    let (starts, end, _) = run(&jobs, 2.0, true, None);
    assert_eq!((starts[3], end), (2.0, 11.0));
    // Without a record there is no reason to wait.
    assert_eq!(run(&jobs, 2.0, false, None).1, 18.0);
}

#[test]
fn samples_run_side_by_side_within_the_disk_limit() {
    for seed in 0..20 {
        let (random, mut jobs) = (&mut Random::new(seed), Vec::<Job>::new());
        for _ in 0..12 {
            let first = jobs.len();
            for (parents, bytes) in [(vec![], 10.0), (vec![first], 30.0), (vec![first, first + 1], 0.0)] {
                jobs.push((random.between(1.0, 5.0), 1.0, parents, (bytes * random.between(0.5, 1.0)).round()));
            }
        }
        let (_, end, peak) = run(&jobs, 8.0, seed % 2 == 0, Some(120.0));
        assert!(peak <= 120.0 && run(&jobs, 8.0, false, None).2 > 120.0, "seed {seed}: {peak}");
        assert!(end < 0.6 * jobs.iter().map(|job| job.0).sum::<f64>(), "seed {seed}: {end}");
        // A limit that nothing can meet still ends, with about one sample's files.
        assert!(run(&jobs, 8.0, false, Some(1.0)).2 <= 40.0, "seed {seed}");
    }
}

#[test]
fn a_higher_priority_goes_before_a_longer_path() {
    let job = |seconds: f64, priority: i64| json!({ "rule": 0, "recorded": seconds, "needs": [1], "parents": [], "priority": priority });
    let pipeline = json!({ "capacity": [1], "jobs": [job(9.0, 0), job(1.0, 5)], "files": [] });
    assert_eq!(Planner::new(&pipeline.to_string()).unwrap().select(vec![0, 1], &[1.0], 9, 0.0).unwrap(), [1]);
}
