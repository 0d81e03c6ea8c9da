use crate::support::{Desk, number, repository};

const HGA: &str = "schedule @datasets/gaussian-119.json --machines 8 --algorithm hga --set mutation_rate=0.5";
const MEMETIC: &str = "schedule @datasets/gaussian-119.json --platform @datasets/platforms/mixed8.toml";

#[test]
fn a_run_that_is_killed_twice_ends_as_an_unbroken_one() {
    let lines = [
        format!("{HGA} --evaluations 200000"),
        format!("{MEMETIC} --generations 60"),
        "reproduce adfms-table4 --generations 1500".to_owned(),
        "reproduce adfms-route".to_owned(),
        "storage @datasets/eurexpress.toml --peak --generations 1500".to_owned(),
        "route @datasets/variant-calling.toml --generations 600".to_owned(),
    ];
    for (seed, line) in (1..).zip(lines) {
        let desk = Desk::new();
        desk.run(&format!("{line} --out whole --threads 1"));
        desk.killed_twice(&format!("{line} --out broken --threads 2"), "checkpoint.bin", seed);
        for name in ["result.json", "convergence.csv"] {
            assert_eq!(desk.read(&format!("whole/{name}")), desk.read(&format!("broken/{name}")), "{line}");
        }
    }
}

#[test]
fn an_extended_run_equals_one_that_had_the_larger_budget_from_the_start() {
    let cases = [
        (HGA, "--generations 20", "--generations 45"),
        (HGA, "--evaluations 1234", "--evaluations 4321"),
        (HGA, "--evaluations 50", "--generations 5"),
        (MEMETIC, "--evaluations 123456", "--evaluations 400000"),
        (MEMETIC, "--time-limit 100ms --set children=2", "--generations 150"),
        ("storage @datasets/eurexpress.toml", "--evaluations 5000", "--evaluations 9000"),
        ("reproduce adfms-table4 --population 4", "--generations 1", "--generations 30"),
    ];
    for (line, small, large) in cases {
        let desk = Desk::new();
        desk.run(&format!("{line} {small} --out extended"));
        let others = small.split_once(" --set").map_or(String::new(), |(_, keys)| format!("--set{keys}"));
        let whole = desk.run(&format!("{line} {large} {others} --json"));
        assert_eq!(desk.run(&format!("resume extended {large} --json")), whole, "{line} {small}");
        assert_eq!(desk.run("run extended/experiment.toml --out again --json"), whole, "{line} {small}");
    }
}

#[test]
fn a_resumed_run_does_not_repeat_its_work() {
    let desk = Desk::new();
    // Under a time limit, only a run that goes on from its state can have the generations of the first.
    desk.run(&format!("{HGA} --generations 2000 --out first"));
    assert!(number(&desk.json("resume first --time-limit 1ms")["generations"]) == 2000.0);
    desk.refuses("resume first --generations 10", &["already spent 2,000 generations"]);
    assert!(desk.warnings("resume first --generations 2001").contains("results are in"));
    assert!(desk.warnings("resume first").contains("finished"));
    desk.refuses("resume first --set population=10", &["only its [stop] keys"]);
}

#[test]
fn a_changed_input_and_a_damaged_checkpoint_are_refused_by_name() {
    let desk = Desk::new();
    let workflow = std::fs::read_to_string(repository("datasets/heft-2002.json")).unwrap();
    desk.write("project/graph.json", &workflow).run("schedule project/graph.json --algorithm hga --out project/out");
    std::fs::rename(desk.path("project"), desk.path("moved")).unwrap();
    desk.write("moved/graph.json", workflow.replace("14", "15"));
    desk.refuses("resume moved/out --generations 200", &["graph.json", "has changed"]);
    desk.write("moved/graph.json", &workflow).run("resume moved/out --generations 200");

    let mut bytes = std::fs::read(desk.path("moved/out/checkpoint.bin")).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    desk.write("moved/out/checkpoint.bin", bytes).refuses("resume moved/out", &["checkpoint.bin", "damaged"]);
    desk.refuses("resume nowhere", &["nowhere", "no checkpoint"]);
    desk.run("schedule moved/graph.json --out bare --checkpoint-every off");
    desk.refuses("resume bare", &["no checkpoint", "experiment.toml"]);
}

#[test]
fn bad_input_leaves_no_folder_and_spares_the_run_that_it_would_replace() {
    let desk = Desk::new();
    desk.write("bad.json", "{").exits_with(2, "schedule bad.json --out new");
    assert!(!desk.path("new").exists());
    desk.run(&format!("{HGA} --generations 3 --out old"));
    desk.exits_with(2, "schedule bad.json --out old --force");
    assert_eq!(desk.json("resume old --generations 4")["generations"], 4);
}

#[cfg(unix)]
#[test]
fn one_process_writes_a_folder_and_ctrl_c_saves_the_best_so_far() {
    let desk = Desk::new();
    let mut child = desk.started(&format!("{HGA} --generations 1e9 --out busy --checkpoint-every 0"));
    desk.wait_for(|| std::fs::metadata(desk.path("busy/checkpoint.bin")).is_ok_and(|file| file.len() > 10_000));
    desk.refuses("resume busy", &["another darwinflow"]);
    desk.refuses(&format!("{HGA} --out busy --force"), &["another darwinflow"]);
    crate::support::interrupt(&child);
    assert_eq!(child.wait().unwrap().code(), Some(130));
    let result: serde_json::Value = serde_json::from_str(&desk.read("busy/result.json")).unwrap();
    assert_eq!(result["stop_reason"], "interrupted");
    let budget = format!("--generations {} --json", number(&result["generations"]) + 10.0);
    assert_eq!(desk.run(&format!("resume busy {budget}")), desk.run(&format!("{HGA} {budget}")));
}

/// A limit on the size of files fails a write as a full disk does.
#[cfg(unix)]
#[test]
fn a_full_disk_loses_no_earlier_checkpoint() {
    let desk = Desk::new();
    desk.run(&format!("{HGA} --generations 5 --out run"));
    let before = std::fs::read(desk.path("run/checkpoint.bin")).unwrap();
    let script = "trap '' XFSZ; ulimit -f 4; exec \"$0\" resume run --generations 9 --checkpoint-every 0";
    let mut command = std::process::Command::new("sh");
    let output =
        command.args(["-c", script, env!("CARGO_BIN_EXE_darwinflow")]).current_dir(desk.path("")).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("the run goes on") && !output.stdout.is_empty());
    assert_eq!(std::fs::read(desk.path("run/checkpoint.bin")).unwrap(), before);
    assert_eq!(desk.run("resume run --generations 9 --json"), desk.run(&format!("{HGA} --generations 9 --json")));
}
