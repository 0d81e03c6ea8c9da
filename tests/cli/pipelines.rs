//! Petri nets and real pipelines. The ignored tests need `shared`, and the programs that `.ci/run` installs.

use std::process::Command;

use serde_json::Value;

use crate::support::{Desk, installed, repository, rows};

const COUNTS: [&str; 5] = ["places", "transitions", "arcs", "tokens", "arc_weight_sum"];

const SNAKEFILE: &str = r#"
rule all:
    input: "final.txt", "count.txt"
rule count:
    input: "tail.txt"
    output: "count.txt"
    shell: "wc -c < {input} > {output}"
rule split:
    input: "raw.txt"
    output: "head.txt", "tail.txt"
    shell: "head -n 1 {input} > {output[0]}; tail -n 1 {input} > {output[1]}"
rule shout:
    input: "head.txt"
    output: temp("loud.txt")
    shell: "tr a-z A-Z < {input} > {output}"
rule gather:
    input: "loud.txt"
    output: directory("parts")
    shell: "mkdir {output}; cp {input} {output}/one"
rule copy:
    input: "{name}.in"
    output: "{name}.copy"
    shell: "cat {input} > {output}"
rule link:
    input: "soft.copy"
    output: "soft.link"
    shell: "ln -s {input} {output}"
rule finish:
    input: "tail.txt", "soft.link", "hard.copy", "lost.copy", parts="parts"
    output: "final.txt"
    shell: "cat {input[0]} {input[1]} {input[2]} {input[3]} {input.parts}/one > {output}"
"#;

/// A finished run, after which one output got a hard link and one raw input was lost.
fn snakemake_run() -> Desk {
    let desk = Desk::new();
    desk.write("Snakefile", SNAKEFILE).write("raw.txt", "first\nlast\n");
    desk.write("soft.in", "soft\n").write("hard.in", "hard\n").write("lost.in", "lost\n");
    installed(&desk, "snakemake", &["--cores", "1"]);
    std::fs::hard_link(desk.path("hard.copy"), desk.path("backup")).unwrap();
    std::fs::remove_file(desk.path("lost.in")).unwrap();
    desk
}

#[test]
fn a_data_flow_comes_back_from_pnml_unchanged() {
    let desk = Desk::new();
    desk.run("convert @datasets/eurexpress.toml net.pnml");
    assert_eq!(desk.run("convert net.pnml"), desk.run("convert @datasets/eurexpress.toml"));
    let report = desk.json("inspect net.pnml --out net.svg");
    assert!(report["places"] == 11 && report["transitions"] == 8 && report["sound"] == false, "{report}");
    desk.refuses("convert net.pnml net.csv", &["pnml, dot or json"]);
}

#[test]
fn a_cyclic_net_in_latin_1_is_inspected_but_is_no_data_flow() {
    let desk = Desk::new();
    let net = b"<?xml version='1.0' encoding='ISO-8859-1'?><pnml><net><place id='caf\xe9'/><transition id='t'/>\
        <arc source='caf\xe9' target='t'/><arc source='t' target='caf\xe9'/></net></pnml>";
    assert_eq!(desk.write("n", net).json("inspect n")["arcs"], 2);
    desk.refuses("convert n --to json", &["cycle through the places café -> café"]);
}

#[test]
#[ignore = "needs the shared folder"]
fn shared_nets_have_the_expected_counts_and_verdicts() {
    let (desk, expected) =
        (Desk::new(), std::fs::read_to_string(repository("../shared/data/pnml/expected.csv")).unwrap());
    for row in rows(&expected) {
        let report = desk.json(&format!("inspect @../shared/data/pnml/{}", row["file"]));
        for key in COUNTS.into_iter().chain(["sound"]) {
            assert_eq!(report[key].to_string().replace("null", ""), row[key], "{key} of {}", row["file"]);
        }
    }
}

#[test]
#[ignore = "needs the shared folder and pm4py"]
fn pm4py_reads_our_pnml_with_the_same_counts() {
    let (desk, expected) =
        (Desk::new(), std::fs::read_to_string(repository("../shared/data/pnml/expected.csv")).unwrap());
    let shared = rows(&expected).into_iter().map(|row| format!("@../shared/data/pnml/{}", row["file"]));
    let mut counts = Vec::new();
    for (number, input) in shared.chain(["@datasets/eurexpress.toml".into()]).enumerate() {
        desk.run(&format!("convert {input} {number:02}.pnml"));
        let report = desk.json(&format!("inspect {input}"));
        counts.push(COUNTS.map(|key| report[key].to_string()).join(" "));
    }
    let script = "import glob, pm4py\nfor path in sorted(glob.glob('*.pnml')):\n    \
        net, marking, _ = pm4py.read_pnml(path, auto_guess_final_marking=True)\n    \
        print('=', len(net.places), len(net.transitions), len(net.arcs), sum(marking.values()), sum(a.weight for a in net.arcs))";
    let printed = installed(&desk, "python", &["-c", script]);
    assert_eq!(printed.lines().filter_map(|line| line.strip_prefix("= ")).collect::<Vec<_>>(), counts);
}

#[test]
#[ignore = "needs Snakemake"]
fn a_real_snakemake_run_is_imported_with_its_unsafe_files_pinned() {
    let flow: Value = serde_json::from_str(&snakemake_run().run("convert .")).unwrap();
    let pinned = flow["place"].as_array().unwrap().iter().filter(|place| place["pinned"] == true);
    let mut pinned: Vec<_> = pinned.map(|place| place["id"].as_str().unwrap()).collect();
    pinned.sort_unstable();
    assert_eq!(pinned, ["count.txt", "final.txt", "hard.copy", "lost.copy", "soft.copy", "soft.link"]);
    assert_eq!(flow["transition"].as_array().unwrap().len(), 9);
}

#[test]
#[ignore = "needs Snakemake"]
fn snakemake_makes_the_deletable_paths_again_as_they_were() {
    let desk = snakemake_run();
    let plan = desk.json("storage . --set storage_per_gb_month=1e9");
    let mut paths: Vec<_> = plan["deletable"].as_array().unwrap().iter().map(|path| path.as_str().unwrap()).collect();
    paths.sort_unstable();
    assert_eq!(paths, ["head.txt", "parts", "tail.txt"]);
    let contents = || ["head.txt", "parts/one", "tail.txt", "final.txt"].map(|name| desk.read(name));
    let before = contents();
    assert!(Command::new("rm").arg("-r").args(&paths).current_dir(desk.path("")).status().unwrap().success());
    installed(&desk, "snakemake", &[&paths[..], &["--cores", "1"]].concat());
    assert_eq!(contents(), before);
}
