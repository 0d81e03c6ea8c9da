//! We replace or delete only what we wrote, and never an input.

use std::collections::BTreeMap;
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::Command;

use darwinflow::engine::Random;

use crate::support::{Desk, interrupt, repository};

const WORKFLOW: &str = "id,runtime,parents\na,5,\nb,3,a\nc,4,a\n";
const FLOW: &str =
    "task = [{ id = 'a', command = 'echo 1 > one', outputs = 'one' }, { id = 'b', command = 'true', inputs = 'one' }]";
const SIMULATION: &str =
    "[simulation]\ncommand = ['sh', '-c', 'echo $DF_x']\nparameters.x = [1, 2, 3]\n[search]\npopulation = 3\n";
const STUDY: &str = "[schedule]\nmachines = 2\nalgorithm = 'hga'\nworkflow = 'w.csv'\n[stop]\nevaluations = 40\n";

/// Each command that has a results folder, and flags that it must refuse.
const RUNS: [(&str, &str); 19] = [
    ("schedule w.csv --machines 2 --generations 1", "--algorithm hga --set survival=nsga2"),
    ("schedule schedule.csv --machines 2 --algorithm all --generations 1", "--edges absent.csv"),
    ("storage eurexpress.toml --generations 1 --sweep uses", "--pin absent"),
    ("storage eurexpress.toml --peak --generations 1", "--cap 1GB"),
    ("route eurexpress.toml --generations 1", "--want absent --objective cost"),
    ("regress pendulum.csv --target period --evaluations 200", "--inputs absent"),
    ("cloud w.csv --catalog catalog.toml --deadline 1h --generations 1", "--set crossover=sbx --set survival=nsga2"),
    ("stream w.csv --machines 2 --generations 1 --simulate", "--platform absent.toml"),
    ("dispatch --workflows 20 --generations 0 --population 2 --repeats 1 --epochs 1", "--log absent.csv"),
    ("run tour.toml --generations 1", "--set crossover=sbx"),
    ("run experiment.toml --generations 1", "--set command=['absent-program']"),
    ("run experiment.toml --generations 0", "--set minimize=absent --set command=['true']"),
    ("exec workflow.toml", "--schedule absent.json"),
    ("exec typo.toml --set program=true", "--set program=absent-program"),
    ("study study.toml --seeds 1", "--set measure=makspan"),
    ("study simulations.toml --seeds 1 --generations 0", "--set command=['absent-program']"),
    ("tune tune.toml --budget 20", "--set survival=nsga2"),
    ("reproduce adfms-table4 --generations 1", "--time-limit 1s"),
    ("reproduce rrrsd", "--set workflow=absent.json"),
];
/// Those that write single files. `{}` is the file.
const TOOLS: [&str; 6] = [
    "generate fft --tasks 15 --out {}",
    "convert w.csv {} --to dot",
    "inspect w.csv --out {}",
    "plot history.csv --out {}",
    "init storage --out {}",
    "init exec --out {}",
];
/// Names that we use, or once did.
const STRANGERS: [&str; 26] = [
    "result.json",
    "report.html",
    "checkpoint.bin",
    "journal.jsonl",
    "convergence.csv",
    "convergence.png",
    "gantt.svg",
    "trace.json",
    "plan.csv",
    "runs.csv",
    "best.toml",
    "experiment.saved.toml",
    ".files",
    ".lock",
    ".good.json",
    ".partial-download",
    "evaluations/log.jsonl",
    "evaluations/march/notes.txt",
    "attempts/1/notes.txt",
    "attempts/notes.txt",
    "store/1/one",
    "store/1/notes.txt",
    ".running/notes.txt",
    "figure.png",
    "figure.svg",
    "g.json",
];

fn desk_with_inputs() -> Desk {
    let desk = Desk::new();
    for (name, source) in [
        ("eurexpress.toml", "datasets/eurexpress.toml"),
        ("pendulum.csv", "datasets/pendulum.csv"),
        ("catalog.toml", "datasets/platforms/cloud.toml"),
    ] {
        desk.write(name, std::fs::read(repository(source)).unwrap());
    }
    desk.write("w.csv", WORKFLOW).write("history.csv", "generation,best\n0,3\n1,2\n");
    desk.write("tour.toml", "[problem]\nkind = 'tsp'\nsize = 5").write("experiment.toml", SIMULATION);
    desk.write("workflow.toml", FLOW)
        .write("typo.toml", "parameters.program = ''\ntask = [{ id = 'a', command = ['{program}'] }]");
    desk.write("study.toml", format!("{STUDY}[study]\ngrid.population = [4, 6]"));
    desk.write("simulations.toml", format!("{SIMULATION}[study]"));
    desk.write("tune.toml", format!("{STUDY}[tune]\nheld_out_seeds = 1\nparameters.population = [4, 6]"));
    desk
}

fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(
            |path| if path.is_dir() { contents(&path) } else { [(path.clone(), std::fs::read(path).unwrap())].into() },
        )
        .collect()
}

#[test]
fn no_command_changes_a_foreign_byte_and_a_refused_one_leaves_the_old_run_resumable() {
    let (mut resumed, mut replaced) = (0, 0);
    for seed in 0..RUNS.len() {
        let (desk, mut random) = (desk_with_inputs(), Random::new(seed as u64));
        if seed == 1 {
            desk.write("schedule.csv", WORKFLOW);
        }
        let mut foreign = contents(&desk.path(""));
        let mut held: Option<String> = None;
        for step in 0..9 {
            // The first steps leave room for a run, and the later ones crowd it.
            let name = STRANGERS[random.below(STRANGERS.len())];
            let is_new = step > 3 && !desk.path(name).exists();
            if is_new {
                desk.write(name, "thesis.tex\nw.csv\nreport.html\n");
                foreign.insert(desk.path(name), desk.read(name).into());
            }
            let (good, bad) = RUNS[if step < 3 { seed } else { random.below(RUNS.len()) }];
            let is_bad = step == 1 || step > 2 && random.below(3) == 0;
            let force = if step < 3 || random.below(3) > 0 { "--force" } else { "" };
            let line = format!("{good} --out . --json {force} {}", if is_bad { bad } else { "" });
            let output = desk.command(&line).output().unwrap();
            assert!(
                matches!((output.status.code(), is_bad), (Some(0), false) | (Some(1 | 2), _)),
                "{line}: {output:?}"
            );
            assert!(output.status.success() || step > 0 || seed == 1, "{line}: {output:?}");
            if output.status.success() {
                replaced += usize::from(held.is_some());
                held = Some(desk.read("result.json"))
                    .filter(|_| desk.path("checkpoint.bin").exists() && !good.contains("rrrsd"));
            } else if let Some(result) = &held {
                // Whatever is in the way was found before the work.
                assert!(output.stdout.is_empty(), "{line}: {output:?}");
                assert_eq!(&desk.read("result.json"), result, "{line}");
                let again = desk.command("resume . --json").output().unwrap();
                let timeless =
                    |json: &str| json.lines().filter(|line| !line.contains("\"seconds\"")).collect::<String>();
                match again.status.success() {
                    true => assert_eq!(timeless(&String::from_utf8_lossy(&again.stdout)), timeless(result), "{line}"),
                    false => {
                        assert!(String::from_utf8_lossy(&again.stderr).contains("in the way"), "{line}: {again:?}")
                    }
                }
                resumed += usize::from(again.status.success());
                held = Some(desk.read("result.json"));
            }
            let targets: Vec<&PathBuf> = foreign.keys().collect();
            let target = targets[random.below(targets.len())].strip_prefix(desk.path("")).unwrap().to_str().unwrap();
            let tool = TOOLS[random.below(TOOLS.len())].replace("{}", target);
            desk.exits_with(2, &format!("{tool} {force}"));
            for (path, bytes) in &foreign {
                assert!(
                    std::fs::read(path).ok().as_ref() == Some(bytes),
                    "{line}, or {tool}, changed {}",
                    path.display()
                );
            }
        }
    }
    assert!(resumed > 30 && replaced > 30, "{resumed} {replaced}");
}

#[test]
fn a_file_in_the_way_of_any_result_is_found_before_the_work() {
    let papers =
        ["reproduce pdwa --generations 0", "reproduce hann-table1 --generations 0 --population 2 --set epochs=1"];
    let fronts = [
        "cloud w.csv --catalog catalog.toml --front --generations 1",
        "stream w.csv --machines 2 --front --generations 1",
    ];
    for line in RUNS.iter().map(|run| run.0).chain(papers).chain(fronts) {
        let desk = desk_with_inputs();
        desk.write("schedule.csv", WORKFLOW).run(&format!("{line} --out first"));
        let paths = std::fs::read_dir(desk.path("first")).unwrap().map(|entry| entry.unwrap().path());
        let is_settings =
            |name: &str| ["experiment", "study", "tune", "workflow"].contains(&name.trim_end_matches(".toml"));
        for name in
            paths.filter(|path| path.is_file()).map(|path| path.file_name().unwrap().to_str().unwrap().to_owned())
        {
            if !name.starts_with('.') && !is_settings(&name) {
                desk.write(&format!("in-{name}/{name}"), "mine")
                    .refuses(&format!("{line} --out in-{name} --force"), &[&name]);
            }
        }
    }
}

#[test]
fn settings_under_the_usual_name_stay_and_ours_go_beside_them() {
    let desk = desk_with_inputs();
    let result = desk.json("study study.toml --seeds 2 --out .");
    assert!(desk.read("study.toml").ends_with("[4, 6]"));
    assert_eq!(desk.json("study study.saved.toml --out again"), result);
}

#[test]
fn an_earlier_result_can_be_an_input_and_an_edited_one_is_kept() {
    let desk = desk_with_inputs();
    desk.run("exec workflow.toml --out out");
    let trace = desk.read("out/trace.json");
    desk.refuses("schedule out/trace.json --machines 2 --out out --force", &["trace.json", "an input"]);
    desk.write("flow.toml", "task = [{ id = 'c', command = 'true', inputs = 'out/store/1/one' }]");
    desk.refuses("exec flow.toml --out out --force", &["store/1/one", "part of the run"]);
    desk.write("out/store/1/notes.txt", "mine").write("out/attempts/1/work/plot.txt", "mine");
    desk.write("out/instances.md", "my remarks").run("storage out/trace.json --out out --force");
    assert_eq!(desk.read("out/trace.json"), trace);
    let kept = ["store/1/notes.txt", "attempts/1/work/plot.txt", "instances.md"];
    assert!(kept.iter().all(|name| desk.path("out").join(name).exists()));
    assert!(
        ["store/1/one", "attempts/2", "journal.jsonl", "instances.csv"]
            .iter()
            .all(|name| !desk.path("out").join(name).exists())
    );
}

#[test]
fn a_tool_replaces_its_own_file_until_that_is_edited() {
    let desk = Desk::new();
    desk.write("g.json", "").run("generate fft --tasks 15 --out g.json");
    std::fs::set_permissions(desk.path("g.json"), std::fs::Permissions::from_mode(0o600)).unwrap();
    desk.run("generate fft --tasks 39 --out g.json");
    assert_eq!(
        (
            desk.json("inspect g.json")["tasks"].as_u64(),
            desk.path("g.json").metadata().unwrap().permissions().mode() & 0o777
        ),
        (Some(39), 0o600)
    );
    desk.refuses("convert g.json new/../g.json --force", &["an input"]);
    desk.write("g.json", desk.read("g.json") + "\n")
        .refuses("generate fft --out g.json --force", &["did not write it"]);
    desk.run("schedule g.json --machines 2 --generations 1 --out run");
    desk.refuses("generate fft --out run/trace.json", &["belongs to a run", "--force"]);
    desk.run("plot run --x evaluations");
    desk.run("schedule g.json --machines 3 --generations 1 --out run --force");
}

#[test]
fn pipes_devices_and_links_are_written_through() {
    let desk = Desk::new();
    let expected = desk.run("generate fft --tasks 15");
    assert!(Command::new("mkfifo").arg(desk.path("pipe")).status().unwrap().success());
    let mut child = desk.started("generate fft --tasks 15 --out pipe");
    assert!(desk.read("pipe") == expected && child.wait().unwrap().success());
    assert!(desk.path("pipe").metadata().unwrap().file_type().is_fifo());

    symlink("far/away.json", desk.path("link.json")).unwrap();
    desk.run("generate fft --tasks 15 --out link.json");
    assert!(desk.path("link.json").is_symlink() && desk.read("far/away.json") == expected);
    desk.write("far/away.json", "mine").refuses("generate fft --out link.json", &["away.json"]);

    let log = std::fs::File::options().append(true).open(desk.write("log", "earlier\n").path("log")).unwrap();
    assert!(desk.command("generate fft --tasks 15 --out /dev/stdout").stdout(log).status().unwrap().success());
    assert_eq!(desk.read("log"), format!("earlier\n{expected}"));
}

#[test]
fn a_forced_run_keeps_the_old_one_until_it_has_a_result_and_resume_never_answers_with_that() {
    let desk = Desk::new();
    let simulation =
        |code: &str| format!("[simulation]\ncommand = '{code}'\nparameters.x = [1, 2]\n[stop]\ngenerations = 0");
    desk.write("s.toml", simulation("echo $DF_x")).run("run s.toml --out r");
    let old = contents(&desk.path("r/evaluations"));
    let message = desk.write("s.toml", simulation("ehco $DF_x")).exits_with(1, "run s.toml --out r --force").stderr;
    assert!(
        String::from_utf8(message).unwrap().contains("keeps its earlier run")
            && contents(&desk.path("r/evaluations")) == old
    );

    let waits = "cd \"$DF_directory\"; touch began; until test -e go; do sleep 0.02; done; echo 100$DF_x";
    for is_killed in [true, false] {
        let _ = std::fs::remove_file(desk.path("began"));
        let mut child = desk.write("s.toml", simulation(waits)).started("run s.toml --out r --force");
        desk.wait_for(|| desk.path("began").exists());
        if is_killed {
            child.kill().unwrap()
        } else {
            interrupt(&child)
        }
        child.wait().unwrap();
        assert_eq!(desk.json("status r")["state"], "stopped");
        let kept = contents(&desk.path("r"));
        assert!(old.values().all(|bytes| kept.values().any(|other| other == bytes)));
    }
    assert_eq!(desk.write("go", "").json("resume r")["best"]["values"]["value"], 1001);
    assert!(!desk.path("r/.darwinflow-replaced").exists() && desk.read("r/evaluations/log.jsonl").lines().count() == 3);
}

#[test]
fn a_report_that_was_renamed_after_the_journal_ended_is_replaced_too() {
    let desk = Desk::new();
    desk.write("w.toml", "[[task]]\nid = 'a'\ncommand = 'true'").run("exec w.toml --out r");
    let attempts = std::fs::read_dir(desk.path("r/attempts")).unwrap().map(|entry| entry.unwrap().path());
    let report = attempts.map(|attempt| attempt.join("report.json")).find(|report| report.exists()).unwrap();
    std::thread::sleep(std::time::Duration::from_millis(30));
    std::fs::rename(&report, desk.path("aside")).and_then(|()| std::fs::rename(desk.path("aside"), &report)).unwrap();
    desk.run("exec w.toml --out r --force");
    assert!(!report.exists());
}

#[test]
fn no_path_that_overlaps_a_kept_one_is_deletable() {
    let desk = Desk::new();
    std::fs::create_dir(desk.path("real")).and_then(|()| symlink("real", desk.path("alias"))).unwrap();
    symlink("real/target", desk.write("real/target", "x").path("link")).unwrap();
    let net = |kept: &str, other: &str| {
        format!(
            "place = [{{ id = 'raw', size_gb = 1, path = '{kept}' }}, {{ id = 'big', size_gb = 500, path = '{other}' }},
                {{ id = 'free', size_gb = 500, path = 'data-2' }}]
            transition = [{{ id = 't', hours = 0.1, inputs = ['raw'], outputs = ['big', 'free'] }}]"
        )
    };
    let absolute = desk.path("data/a").to_str().unwrap().to_owned();
    for (kept, other) in [
        ("data/a", "data/a"),
        ("data/a", "data"),
        ("data/", "./data/x/../a"),
        ("data/a", &absolute),
        ("real/a", "alias/a"),
        ("link", "real/target"),
        ("/elsewhere", "n.toml"),
    ] {
        let result = desk.write("n.toml", net(kept, other)).json("storage n.toml --out r --force");
        assert_eq!(
            (desk.read("r/deletable.txt").as_str(), &result["freed_gb"]),
            ("data-2\n", &500.0.into()),
            "{other}"
        );
    }
}

#[test]
fn an_edit_of_the_same_size_and_an_old_file_that_was_moved_in_outlast_force() {
    let desk = Desk::new();
    desk.write("f.toml", "[[task]]\nid = 'a'\ncommand = 'echo 1 > p; mkdir d; echo 2 > d/q'\noutputs = ['p', 'd']");
    desk.write("older", "mine").run("exec f.toml --out out");
    desk.shell("sleep 0.05; mv older out/store/1/d; echo 7 > out/store/1/p");
    desk.command("exec f.toml --out out --force").output().unwrap();
    assert_eq!([desk.read("out/store/1/d/older"), desk.read("out/store/1/p")], ["mine", "7\n"]);
}
