//! The same on a real Slurm, which `.ci/slurm` starts. `SLURM_DIR` and `SLURM_CONF` say where it is.

use std::process::Command;
use std::sync::{RwLock, RwLockReadGuard};

use crate::execution::{self, FORK};
use crate::faults;
use crate::simulations::desk_with;
use crate::support::{Desk, repository, rows};

const SLURM: &str = "--backend slurm";

/// The test that kills a node has the cluster to itself.
static CLUSTER: RwLock<()> = RwLock::new(());

fn shared() -> RwLockReadGuard<'static, ()> {
    CLUSTER.read().unwrap_or_else(std::sync::PoisonError::into_inner)
}

fn cluster(arguments: &[&str]) {
    assert!(Command::new(repository(".ci/slurm")).args(arguments).status().unwrap().success());
}

#[test]
#[ignore = "needs Slurm"]
fn the_five_scenarios_complete() {
    let (_cluster, desk) = (shared(), Desk::new());
    execution::the_five_scenarios_complete(&desk, SLURM);
    let status = desk.json("status out/timeout-escalate");
    let solves = status["attempts"].as_array().unwrap().iter().filter(|attempt| attempt["task"] == "solve");
    assert_eq!(solves.map(|attempt| attempt["node"] == "n3").take(2).collect::<Vec<_>>(), [false, true]);
}

#[test]
#[ignore = "needs Slurm"]
fn odd_values_arrive_unchanged() {
    let _cluster = shared();
    execution::odd_values_arrive_unchanged(&Desk::new(), SLURM);
}

#[test]
#[ignore = "needs Slurm"]
fn no_process_outlives_a_timeout_or_ctrl_c() {
    let (_cluster, desk) = (shared(), Desk::new());
    faults::no_process_outlives_a_timeout(&Desk::new(), SLURM);
    faults::interrupted_family(&desk, SLURM);
    desk.wait_for(|| faults::survivors(&desk) == 0);
}

#[test]
#[ignore = "needs Slurm"]
fn a_resumed_execution_adopts_its_jobs() {
    let _cluster = shared();
    faults::a_resumed_execution_adopts_what_still_runs(&Desk::new(), SLURM);
}

#[test]
#[ignore = "needs Slurm"]
fn a_request_that_no_node_meets_is_refused_or_left_to_a_rule() {
    let (_cluster, desk) = (shared(), Desk::new());
    let flow = "task = [{ id = 'a', command = 'true', resources = { cpus = 4 } }]";
    desk.write("flow.toml", flow).refuses("exec flow.toml --backend slurm", &["no node can meet", "n3 with 8 cpus"]);
    desk.refuses("study @configs/study-schedulers.toml --backend slurm --partition none", &["no node can meet"]);
    let rule = "rule = [{ name = 'up', fault = 'resources', do = 'escalate', resources = { partition = 'big' } }]";
    desk.write("flow.toml", format!("{flow}\n{rule}")).run("exec flow.toml --backend slurm --out out");
    assert_eq!(execution::attempts(&desk), ["a resources up", "a done"]);
}

#[test]
#[ignore = "needs Slurm"]
fn a_schedule_pins_each_task_to_its_node() {
    let (_cluster, desk) = (shared(), Desk::new());
    desk.write("flow.toml", FORK).run("exec flow.toml --out first");
    desk.run("schedule first/trace.json --machines 2 --algorithm heft --out plan");
    desk.run("exec flow.toml --backend slurm --schedule plan/result.json --nodes n3,n1 --out out");
    let (planned, ran) = (desk.read("plan/schedule.csv"), desk.read("out/attempts.csv"));
    let node = |row: &std::collections::HashMap<&str, &str>| if row["machine"].ends_with('0') { "n3" } else { "n1" };
    let planned = std::collections::BTreeMap::from_iter(rows(&planned).iter().map(|row| (row["id"], node(row))));
    assert_ne!(planned["left"], planned["right"]);
    assert_eq!(planned, rows(&ran).iter().map(|row| (row["task"], row["node"])).collect());
}

#[test]
#[ignore = "needs Slurm"]
fn a_search_and_a_tuning_equal_the_local_ones() {
    let (_cluster, desk) = (shared(), desk_with(""));
    for line in [
        "run fit.toml --generations 1 --force",
        "tune @configs/tune-hga.toml --set budget=100 --evaluations 300 --force",
    ] {
        assert_eq!(desk.json(&format!("{line} {SLURM} --partition big")), desk.json(line));
    }
}

#[test]
#[ignore = "needs Slurm"]
fn a_study_survives_a_killed_node_and_a_killed_controller() {
    let (_cluster, desk) = (CLUSTER.write(), Desk::new());
    let study = "[schedule]\nalgorithm = 'pega'\nmachines = 4\n[stop]\nevaluations = 20000
        [study]\nseeds = 25\ninstances = { generate = 'random', tasks = 200, count = 4 }\ngrid = { population = [20, 50] }";
    desk.write("study.toml", study).run("study study.toml --out local");
    let mut controller = desk.started("study study.toml --backend slurm --out out");
    let done = || std::fs::read_to_string(desk.path("out/journal.jsonl")).map_or(0, |text| text.lines().count());
    desk.wait_for(|| done() >= 10);
    cluster(&["kill", "n2"]);
    controller.kill().and_then(|()| controller.wait()).unwrap();
    assert!(done() < 200);
    let resumed = desk.command("resume out").output().unwrap();
    cluster(&["revive", "n2"]);
    assert!(resumed.status.success(), "{}", String::from_utf8_lossy(&resumed.stderr));

    let runs = |folder: &str| {
        let table = desk.read(&format!("{folder}/runs.csv"));
        let cells = |row: std::collections::HashMap<&str, &str>| {
            std::collections::BTreeMap::from_iter(
                row.into_iter().filter(|cell| cell.0 != "seconds").map(|(key, cell)| (key.to_owned(), cell.to_owned())),
            )
        };
        rows(&table).into_iter().map(cells).collect::<Vec<_>>()
    };
    assert_eq!((done(), runs("out")), (200, runs("local")));
    assert_eq!(desk.read("out/result.json"), desk.read("local/result.json"));
}

#[test]
#[ignore = "needs Slurm"]
fn jobs_are_offered_again_after_an_outage() {
    let (_cluster, desk, path) = (shared(), Desk::new(), std::env::var("PATH").unwrap());
    let sbatch = r#"#!/bin/sh
        test $1 != --version && mkdir "$0.failed" 2>/dev/null && echo "Unable to contact slurm controller" >&2 && exit 1
        PATH=${PATH#*:} exec sbatch "$@""#;
    desk.write("bin/sbatch", sbatch).write("flow.toml", "task = [{ id = 'a', command = 'true' }]");
    std::fs::set_permissions(desk.path("bin/sbatch"), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let mut command = desk.command("exec flow.toml --backend slurm --out out");
    let output = command.env("PATH", format!("{}:{path}", desk.path("bin").display())).output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("asked again"));
    assert_eq!(execution::attempts(&desk), ["a done"]);
}
