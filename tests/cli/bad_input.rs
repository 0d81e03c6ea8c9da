use crate::support::Desk;

const TASKS: &str = "{\"tasks\": [\n{\"id\": \"load\", \"runtime\": 1},\n{\"id\": \"sort\", \"runtime\": 2},\n{\"id\": \"save\", \"runtime\": 3}],\n";

#[test]
fn a_bad_workflow_is_refused_at_its_place_and_leaves_no_folder() {
    let edges = |edges: &[(&str, &str)]| {
        let edges: Vec<_> =
            edges.iter().map(|(from, to)| format!("\n{{\"from\": \"{from}\", \"to\": \"{to}\"}}")).collect();
        format!("{TASKS}\"edges\": [{}]}}", edges.join(","))
    };
    let dax = |rest: &str| format!("<adag>\n<job id='a' runtime='1'/>\n{rest}\n</adag>");
    let cases: [(String, &[&str]); 16] = [
        (edges(&[("load", "sort"), ("sort", "save"), ("save", "sort")]), &["w:8:1", "cycle: sort -> save -> sort"]),
        (edges(&[("laod", "sort")]), &["w:6:1", "unknown parent `laod`", "did you mean `load`?"]),
        (edges(&[]).replace("save", "load"), &["w:4:1", "duplicate task id `load`"]),
        (TASKS.into(), &["w:4:", "ends too early", "truncated"]),
        (r#"{"tasks": [], "edges": []}"#.into(), &["w: the workflow is empty"]),
        (String::new(), &["w: the file is empty"]),
        (edges(&[]).replace("\"runtime\": 2", "\"runtme\": 2"), &["w:3:", "did you mean `runtime`?"]),
        (edges(&[]).replace(": 2", ": -2"), &["w:3:", "-2 is out of range"]),
        (edges(&[]).replace(", \"runtime\": 2", ""), &["w:3:1", "`sort` has no runtime"]),
        (r#"{"tasks": [{"id": 1, "times": [1, 2, 3]}]}"#.into(), &["times for 3 machines", "--machines 3"]),
        (r#"{"format_version": 2, "tasks": []}"#.into(), &["format version 2", "upgrade"]),
        (dax("<child ref='a'><parent ref='b'/></child>"), &["w:3:16", "unknown parent `b`"]),
        (dax("<child ref='a'><parent ref='a'/></child>"), &["w:3:16", "cycle: a -> a"]),
        (dax("<child ref='a'><parnet ref='a'/></child>"), &["w:3:16", "did you mean <parent>?"]),
        (dax("<job id='a' runtime='1'/>"), &["w:3:1", "duplicate task id `a`"]),
        (dax("<job id='b' runtime='NaN'/>"), &["w:3:1", "`NaN`"]),
    ];
    for (text, parts) in cases {
        let desk = Desk::new();
        desk.write("w", text).refuses("schedule w --machines 2 --json --out deep/out", parts);
        assert!(!desk.path("deep").exists());
    }
}

#[test]
fn a_bad_platform_is_refused_at_its_place() {
    for (text, part) in [
        ("[[machine]]\nspeed = 0", "p.toml:2:9: 0 is out of range"),
        ("[[machine]]\nsped = 2", "did you mean `speed`?"),
        ("[[machine]]\ncount = 1e9", "p.toml:2:9"),
        ("bandwidth = '10 mb/s'", "bits or bytes"),
        ("bandwidth = 5", "no machines"),
    ] {
        Desk::new().write("p.toml", text).refuses("schedule @datasets/gaussian-119.json --platform p.toml", &[part]);
    }
}

#[test]
fn a_bad_experiment_is_refused_at_its_place() {
    for (rest, parts) in [
        ("[search]\nmutation_rate = 1.5", ["e.toml:4:17", "between 0 and 1"]),
        ("[search]\npopulaton = 10", ["e.toml:4:1", "did you mean `population`?"]),
        ("algorithm = 'hgaa'", ["e.toml:3:13", "did you mean `hga`?"]),
        ("machines = 2\nplatform = 'p.toml'", ["e.toml:3:12", "both"]),
        ("[storage]\ndataflow = 'n.toml'", ["e.toml", "exactly one problem"]),
        ("machines = 2", ["missing.json", "cannot read"]),
    ] {
        Desk::new()
            .write("e.toml", format!("[schedule]\nworkflow = 'missing.json'\n{rest}"))
            .refuses("run e.toml", &parts);
    }
    let desk = Desk::new();
    desk.refuses("run @configs/hga-gaussian.toml --set elitism=2", &["--set elitism=2", "between 0 and 1"]);
    desk.refuses("run @configs/hga-gaussian.toml --set search.populaton=5", &["did you mean `population`?"]);
    desk.refuses("run @configs/hga-gaussian.toml --set mutation=0.1", &["one of polynomial, gaussian"]);
    desk.refuses("run @configs/nsga2-zdt3.toml --set sise=5", &["did you mean `size`?"]);
    desk.refuses("run @configs/hga-gaussian.toml --set name=../outside", &["cannot name a folder"]);
}

#[test]
fn text_in_another_encoding_and_an_oversized_population_are_refused() {
    let desk = Desk::new();
    desk.write("w.toml", b"[[task]]\nid = 'caf\xe9'")
        .refuses("schedule w.toml", &["w.toml:2:10", "save the file as UTF-8"]);
    desk.run("generate random --tasks 5000 --out w.json");
    desk.refuses("schedule w.json --machines 2 --algorithm hga --population 1e6", &["lower the population"]);
}
