//! Placements on a real Flink, which `.ci/flink` starts.

use std::process::Command;

use serde_json::Value;

use crate::stream::EUREXPRESS;
use crate::support::{Desk, interrupt, number};

const CLUSTER: &str = "http://127.0.0.1:18081";

fn asked(path: &str) -> Value {
    let output = Command::new("curl").args(["--silent", "--noproxy", "*", &format!("{CLUSTER}{path}")]).output();
    serde_json::from_slice(&output.unwrap().stdout).unwrap()
}

fn states() -> Vec<Value> {
    asked("/jobs").get("jobs").unwrap().as_array().unwrap().iter().map(|job| job["status"].clone()).collect()
}

/// One test, because the parts count the cluster's jobs.
#[test]
#[ignore = "needs Flink"]
fn operators_run_on_their_nodes_and_no_job_is_left_behind() {
    let (desk, flags) = (Desk::new(), format!("--deploy flink --cluster {CLUSTER}"));
    let jobs = states().len();
    desk.write("p.toml", "machine = [{ name = 'na' }, { name = 'nd' }]");
    desk.refuses(&format!("stream @datasets/eurexpress-ii.toml --platform p.toml {flags}"), &["`nd`"]);
    assert_eq!(states().len(), jobs);

    for algorithm in ["round-robin --work wait", "i-pdwa --cores 2"] {
        let line = format!("{EUREXPRESS} {flags} --algorithm {algorithm} --items 20 --scale 0.2 --out run --force");
        let result = desk.json(&line);
        let (deployment, placement) = (&result["deployment"], result["placement"].as_array().unwrap());
        let job = format!("/jobs/{}", deployment["job"].as_str().unwrap());
        let details = asked(&job);
        for (place, planned) in placement.iter().enumerate() {
            let name = format!("operator {place} {}", planned["id"].as_str().unwrap());
            let vertex = details["vertices"].as_array().unwrap().iter().find(|vertex| vertex["name"] == name).unwrap();
            let subtask = &asked(&format!("{job}/vertices/{}", vertex["id"].as_str().unwrap()))["subtasks"][0];
            assert_eq!(subtask["taskmanager-id"], planned["node"]);
            assert_eq!(deployment["operators"][place]["items"], 20);
        }
        // No operator can be quicker than its work.
        assert!(number(&deployment["seconds"]) >= 20.0 * 0.2 * number(&result["period"]) * 0.99);
    }
    let library = format!("{}/lib/*", std::env::var("FLINK_HOME").unwrap());
    assert!(
        Command::new("javac")
            .args(["-proc:none", "-cp", &library])
            .arg(desk.path("run/Placement.java"))
            .status()
            .unwrap()
            .success()
    );

    let cancelled = || states().iter().filter(|&state| state == "CANCELED").count();
    let (before, mut child) =
        (cancelled(), desk.started(&format!("{EUREXPRESS} {flags} --algorithm pdwa --items 1e5")));
    desk.wait_for(|| states().contains(&"RUNNING".into()));
    interrupt(&child);
    assert_eq!(child.wait().unwrap().code(), Some(130));
    desk.wait_for(|| cancelled() == before + 1);
    assert_eq!(asked("/jars")["files"], Value::Array(Vec::new()));
}
