#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;
use std::time::{Duration, UNIX_EPOCH};

use base64::Engine;
use serde_json::json;

use super::*;
use crate::dataflow::export;

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str, time: u64) -> PathBuf {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
        fs::File::open(self.path(name)).unwrap().set_modified(UNIX_EPOCH + Duration::from_secs(time)).unwrap();
        self.path(name)
    }

    /// A Snakemake job of 36 seconds.
    fn job(&self, rule: &str, input: &str, outputs: &[&str], end: u64) {
        for output in outputs {
            self.write(output, "12345", end);
            let record = json!({"rule": rule, "input": [input], "starttime": end - 36, "endtime": end, "job_hash": 7});
            let mut name = base64::engine::general_purpose::URL_SAFE.encode(output);
            if name.len() > 254 {
                name = format!("@{}/{}", &name[..254], &name[254..]);
            }
            self.write(&format!(".snakemake/metadata/{name}"), &record.to_string(), end);
        }
    }

    /// raw -> a, b; a -> c; c -> d.
    fn snakemake() -> Self {
        let folder = Self::new();
        folder.write("raw", "1", 10);
        folder.job("split", "raw", &["a", "b"], 100);
        folder.job("map", "a", &["c"], 200);
        folder.job("end", "c", &["d"], 300);
        folder
    }

    fn load(&self, name: &str, options: &Options) -> Result<Pipeline, String> {
        // These folders have no Snakefile, and the tests must not depend on what is installed.
        let options = &Options { engine: Some("false".into()), ..options.clone() };
        load(&self.path(name), None, options, &mut Warnings::default()).map_err(|error| error.to_string())
    }

    #[track_caller]
    fn assert_pins(&self, name: &str, options: &Options, pinned: &str, reason: &str) {
        let places = self.load(name, options).unwrap().net.places;
        let (ids, reasons): (Vec<_>, String) =
            places.iter().filter_map(|place| Some((&*place.id, place.pin.as_deref()?))).unzip();
        assert!(ids.join(" ") == pinned && reasons.contains(reason), "{ids:?} {reasons}");
    }
}

fn wiring(net: &Net) -> Vec<String> {
    let ids = |places: &[usize]| places.iter().map(|&place| &*net.places[place].id).collect::<Vec<_>>().join(",");
    net.transitions.iter().map(|step| format!("{}>{}", ids(&step.inputs), ids(&step.outputs))).collect()
}

#[test]
fn snakemake_records_become_jobs_in_the_order_of_their_start() {
    let (folder, long) = (Folder::snakemake(), format!("-{}", "x".repeat(240)));
    folder.job("long", "b", &[&long], 150);
    fs::remove_file(folder.path("c")).unwrap();
    let Pipeline { net, on_disk, .. } = folder.load(".snakemake", &Options::default()).unwrap();
    assert_eq!(wiring(&net), ["raw>a,b", &format!("b>{long}"), "a>c", "c>d"]);
    assert_eq!((net.transitions[0].hours, net.places[1].size_gb, net.places[4].is_absent), (0.01, 5e-9, true));
    assert_eq!(on_disk.unwrap().stored[3].path, Some(format!("./{long}")));
    assert!(net.places.iter().all(|place| place.pin.is_none()));
}

#[test]
fn what_cannot_be_made_again_or_frees_nothing_is_pinned() {
    let check = |change: fn(&Folder), pinned, reason| {
        let folder = Folder::snakemake();
        change(&folder);
        folder.assert_pins("", &Options::default(), pinned, reason);
    };
    check(|folder| fs::remove_file(folder.path("raw")).unwrap(), "a b c d", "`raw` is gone");
    check(|folder| _ = folder.write("raw", "2", 80), "a b c d", "`raw` has changed");
    check(|folder| _ = folder.write("b", "edit", 400), "a b", "`b` was edited");
    check(|folder| symlink("c", folder.path("latest")).unwrap(), "c", "symlink `latest`");
    check(|folder| fs::hard_link(folder.path("c"), folder.path("copy")).unwrap(), "c", "hard links");
    check(|folder| _ = folder.write(".snakemake/incomplete/Yw==", "{}", 1), "c d", "did not finish");
    check(|folder| folder.job("up", "s3://x/y", &["e"], 400), "e", "cannot be checked");
    let nested = |folder: &Folder| {
        folder.job("inner", "raw", &["e/f"], 400);
        fs::File::open(folder.path("e")).unwrap().set_modified(UNIX_EPOCH + Duration::from_secs(400)).unwrap();
        folder.job("list", "e", &["g"], 500);
    };
    check(nested, "e/f", "inside `e`");
}

#[test]
fn a_table_overrides_from_rule_to_dataset_and_lifts_no_safety_pin() {
    let folder = Folder::snakemake();
    symlink("c", folder.path("latest")).unwrap();
    let table = |text| Options { table: Some(folder.write("t.csv", text, 1)), ..Options::default() };
    let options = table("id,size_gb,hours,pinned\na,2,,no\nsplit,1,3,yes\nc,,,no\n");
    let net = folder.load("", &options).unwrap().net;
    assert_eq!((net.places[1].size_gb, net.places[2].size_gb, net.transitions[0].hours), (2.0, 1.0, 3.0));
    folder.assert_pins("", &options, "b c", "symlink");
    assert!(folder.load("", &table("rule,pinned\nspilt,yes\n")).err().unwrap().contains("did you mean `split`"));
}

#[test]
fn a_runtime_is_measured_or_missing() {
    let folder = Folder::snakemake();
    let record = json!({"rule": "late", "input": ["d"], "starttime": 401, "endtime": 400, "job_hash": 1});
    folder.write("e", "1", 400);
    folder.write(".snakemake/metadata/ZQ==", &record.to_string(), 400);
    // A run ended between the start and the end of `map`, so that start is an earlier run's.
    folder.write(".snakemake/log/1", "Provided cores: 1", 170);
    let steps = folder.load("", &Options::default()).unwrap().net.transitions;
    assert_eq!(steps.iter().map(|step| step.lacks_runtime).collect::<Vec<_>>(), [false, true, false, true]);
}

#[test]
fn the_outputs_of_a_run_with_touch_are_pinned() {
    let folder = Folder::snakemake();
    folder.write(".snakemake/log/1", "Provided cores: 1", 101);
    folder.write(".snakemake/log/2", "  Command: snakemake -c1 --touch\nProvided cores: 1", 201);
    folder.assert_pins("", &Options::default(), "c", "touched");
}

#[test]
fn each_writer_of_one_name_has_a_place_and_pnml_keeps_the_net() {
    let folder = Folder::new();
    let job = |id, link| format!("<job id='{id}' name='n' runtime='1'><uses file='f' link='{link}' size='8'/></job>");
    let jobs = [job("a", "output"), job("b", "output"), job("c", "input")].concat();
    folder.write("w", &format!("<adag>{jobs}<child ref='c'><parent ref='b'/></child></adag>"), 1);
    let net = folder.load("w", &Options::default()).unwrap().net;
    assert_eq!(wiring(&net), [">f@a", ">f@b", "f@b>"]);
    folder.write("p", &export::pnml(&net, &[true, false]), 1);
    let again = folder.load("p", &Options::default()).unwrap();
    assert!(again.is_imported && format!("{:?}", again.net) == format!("{net:?}"));
}

#[test]
fn nextflow_tasks_pair_by_tag_unless_gathered() {
    let folder = Folder::new();
    let rows = "name,hash,status,realtime,wchar\nA (x),0a/1,CACHED,1h,1 KB\nA (y),0a/2,FAILED,-,-\n\
        A (y),0a/3,COMPLETED,36000,0\nB (x),0a/4,COMPLETED,1s,0\nC (x),0a/5,COMPLETED,1s,0\n";
    folder.write("trace", &rows.replace(',', "\t"), 1);
    assert!(folder.load("trace", &Options::default()).err().unwrap().contains("`reading.dag`"));
    let dag = "digraph {a [label=A] b [label=B] c [label=C] m [xlabel=map] g [xlabel=collect] a->m->b a->g->c}";
    let options = Options { dag: Some(folder.write("dag", dag, 1)), ..Options::default() };
    let net = folder.load("trace", &options).unwrap().net;
    assert_eq!(wiring(&net), [">A (x)", ">A (y)", "A (x)>B (x)", "A (x),A (y)>C (x)"]);
    assert_eq!((net.places[0].size_gb, net.transitions[1].hours), (1024e-9, 0.01));
}

#[test]
fn nextflows_html_graph_and_a_script_of_many_lines_are_read() {
    let folder = Folder::new();
    let script = "\n    echo \"a\tb\n1\t2\tc\n    ";
    let rows = [("1", "W:A (x)", "400%"), ("2", "W:A (y)", "-"), ("3", "W:S:B (x)", "30%"), ("4", "C (x)", "-")];
    let rows = rows.map(|(id, name, load)| format!("{id}.0\t0a/{id}\t{name}\t{script}\t36s\tA=1\nB=2\t1 KB\t{load}\n"));
    folder.write(
        "trace",
        &format!("A run\ntask_id\thash\tName\tScript\trealtime\tenv\twchar\t%cpu\n{}", rows.concat()),
        1,
    );
    let chart = "<html><body>\n<pre class=\"mermaid\">\n%%{\n init: {}\n}%%\nflowchart TB\n    subgraph \" \"\n    \
        v0[\"Channel.of\"]\n    end\n    subgraph W\n    v1([A])\n    subgraph \"W:S [S]\"\n    v2([\"B\"])\n    end\n    \
        v3(( ))\n    end\n    v4([C])\n    v0 --> v1\n    v1 -->|bam| v2\n    v1 --> v3\n    v3 --> v4\n</pre></body></html>";
    let options = Options { dag: Some(folder.write("dag.html", chart, 1)), ..Options::default() };
    let net = folder.load("trace", &options).unwrap().net;
    assert_eq!(wiring(&net), [">W:A (x)", ">W:A (y)", "W:A (x)>W:S:B (x)", "W:A (x),W:A (y)>C (x)"]);
    assert_eq!(net.transitions.iter().map(|step| step.core_hours()).collect::<Vec<_>>(), [0.04, 0.01, 0.01, 0.01]);
}

#[test]
fn a_dvc_lock_has_no_runtimes_and_its_checksums_are_compared() {
    let folder = Folder::new();
    let entry = |path| format!("\n    - path: {path}\n      md5: c4ca4238a0b923820dcc509a6f75849b\n      size: 1");
    let stage = |name, from, to| format!("\n  {name}:\n    cmd: run\n    deps:{}\n    outs:{}", entry(from), entry(to));
    folder.write(
        "dvc.lock",
        &format!("schema: '2.0'\nstages:{}{}", stage("z", "raw", "a"), stage("m", "../a", "b")),
        5,
    );
    folder.write("dvc.yaml", "stages:\n  z: {cmd: run}\n  m: {cmd: run, wdir: sub}", 1);
    ["raw", "a", "sub/b"].iter().for_each(|name| _ = folder.write(name, "1", 1));
    assert!(folder.load("", &Options::default()).unwrap().net.transitions.iter().all(|step| step.lacks_runtime));
    let options = Options { default_runtime: Some(Seconds(1.0)), ..Options::default() };
    assert_eq!(wiring(&folder.load("", &options).unwrap().net), ["raw>a", "a>sub/b"]);
    folder.assert_pins("", &options, "", "");
    folder.write("raw", "2", 1);
    folder.assert_pins("", &options, "a sub/b", "`raw` has changed");
}
