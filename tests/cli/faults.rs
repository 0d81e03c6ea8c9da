//! What `exec` does about faults: rules, suspects, orders, kills and stray processes.

use std::process::Command;

use crate::execution::attempts;
use crate::support::{Desk, interrupt};

/// Starts a child, a grandchild and one that leaves the process group, notes their ids, and waits.
const FAMILY: &str = r#"
    [[task]]
    id = "a"
    command = '''
        cd "$DF_directory"
        trap "" INT TERM
        sleep 600 & echo $! >> ids
        (sleep 600 & echo $! >> ids)
        if command -v setsid; then setsid sleep 600 & else sleep 600 & fi; echo $! >> ids
        echo $$ >> ids; touch ready; wait'''
"#;

pub fn no_process_outlives_a_timeout(desk: &Desk, flags: &str) {
    desk.write("flow.toml", format!("{FAMILY}timeout = '2 s'"))
        .exits_with(1, &format!("exec flow.toml --out out {flags}"));
    assert_eq!((attempts(desk), survivors(desk)), (vec!["a timeout".into()], 0));
}

pub fn interrupted_family(desk: &Desk, flags: &str) {
    let mut child = desk.write("flow.toml", FAMILY).started(&format!("exec flow.toml --out out {flags}"));
    desk.wait_for(|| desk.path("ready").exists());
    assert_eq!(survivors(desk), 4);
    interrupt(&child);
    assert_eq!(child.wait().unwrap().code(), Some(130));
}

pub fn survivors(desk: &Desk) -> usize {
    let (ids, lives) = (desk.read("ids"), |id: &&str| {
        Command::new("sh").args(["-c", "kill -0 $0", id]).output().unwrap().status.success()
    });
    assert_eq!(ids.lines().count(), 4);
    ids.lines().filter(lives).count()
}

/// The controller dies while `b` runs, which goes on until it is told to end.
pub fn a_resumed_execution_adopts_what_still_runs(desk: &Desk, flags: &str) {
    let flow = r#"task = [
        { id = "a", command = 'echo a >> "$DF_directory/ran"' },
        { id = "b", command = 'cd "$DF_directory"; echo b >> ran; timeout 100 sh -c "until test -e go; do sleep 0.02; done"', after = "a" },
        { id = "c", command = 'echo c >> "$DF_directory/ran"', after = "b" },
    ]"#;
    let mut child =
        desk.write("ran", "").write("flow.toml", flow).started(&format!("exec flow.toml --out out {flags}"));
    desk.wait_for(|| desk.read("ran") == "a\nb\n");
    desk.refuses("resume out", &["another"]);
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(
        (&desk.json("status out")["state"], attempts(desk)),
        (&"stopped".into(), vec!["a done".into(), "b running".into()])
    );
    let mut child = desk.started("resume out");
    desk.wait_for(|| desk.read("out/journal.jsonl").matches("began").count() == 2);
    desk.write("go", "");
    assert!(child.wait().unwrap().success());
    desk.run("resume out");
    assert_eq!(desk.read("ran"), "a\nb\nc\n");
}

/// The attempts and the messages of an execution that ends with `code`.
fn executed(desk: &Desk, code: i32, flow: &str) -> (Vec<String>, String) {
    let output = desk.write("flow.toml", flow).exits_with(code, "exec flow.toml --out out --force --workers 1");
    (attempts(desk), String::from_utf8(output.stderr).unwrap())
}

#[test]
fn no_process_outlives_a_timeout_here() {
    no_process_outlives_a_timeout(&Desk::new(), "");
}

#[test]
fn no_process_outlives_ctrl_c() {
    let desk = Desk::new();
    interrupted_family(&desk, "");
    assert_eq!(survivors(&desk), 0);
}

#[test]
fn a_resumed_execution_adopts_what_still_runs_here() {
    a_resumed_execution_adopts_what_still_runs(&Desk::new(), "");
}

#[test]
fn kills_at_random_moments_repeat_no_task_and_lose_none() {
    let flow = r#"
        instances.grid.x = { range = [1, 40], steps = 40 }
        task = [
            { id = "a", command = 'echo "a$DF_x" | tee a >> "$DF_directory/ran"', outputs = "a" },
            { id = "b", command = 'echo "b$(cat a)" >> "$DF_directory/ran"', inputs = "a" },
        ]"#;
    let (desk, mut random) = (Desk::new(), darwinflow::engine::Random::new(7));
    desk.write("ran", "").write("flow.toml", flow);
    for line in ["exec flow.toml --out out --workers 3"].into_iter().chain(["resume out"; 5]) {
        let (mut child, goal) = (desk.started(line), desk.read("ran").lines().count() + 1 + random.below(8));
        desk.wait_for(|| desk.read("ran").lines().count() >= goal.min(80));
        child.kill().and_then(|()| child.wait()).unwrap();
    }
    assert_eq!(desk.json("resume out")["completed"], 40);
    let ran = desk.read("ran");
    assert_eq!((ran.lines().count(), std::collections::BTreeSet::from_iter(ran.lines()).len()), (80, 80));
}

#[test]
fn each_kind_of_fault_is_told_apart_and_leaves_other_branches_running() {
    let flow = r#"task = [
        { id = "a", command = ["no-such-program"] },
        { id = "b", command = "exit 3" },
        { id = "c", command = "true", requires = "attempt > 1" },
        { id = "d", command = "true", outputs = "never" },
        { id = "e", command = "echo x = nan", values = "x", ensures = "x < 1" },
        { id = "f", command = "true", after = "b" },
        { id = "g", command = "true" },
    ]"#;
    let (mut attempts, _) = executed(&Desk::new(), 1, flow);
    attempts.sort();
    assert_eq!(attempts, ["a start", "b exit", "c input", "d output", "e condition", "g done"]);
}

#[test]
fn a_retry_changes_a_parameter_and_the_timeout_and_an_exception_overrules_it() {
    let flow = r#"
        parameters.step = 8
        task = [{ id = "a", command = 'test $DF_step -le 2 || exit $DF_step; sleep 0.4', timeout = "0.3 s" }]
        [[rule]]
        name = "halve"
        do = "retry"
        set = { step = "step / 2" }
        except = [{ name = "wait", fault = "timeout", do = "retry", timeout = "timeout * 100" }]"#;
    assert_eq!(executed(&Desk::new(), 0, flow).0, ["a exit halve", "a exit halve", "a timeout wait", "a done"]);
}

#[test]
fn a_restart_undoes_what_followed_the_earlier_task() {
    let flow = r#"
        parameters.size = 1
        task = [
            { id = "a", command = "true" },
            { id = "b", command = 'echo $DF_size > b', outputs = "b", after = "a" },
            { id = "c", command = "cp b c", inputs = "b", outputs = "c" },
            { id = "d", command = "grep 2 c", inputs = "c" },
        ]
        rule = [{ name = "back", do = "restart", from = "b", set = { size = "size + 1" } }]"#;
    let expected = ["a done", "b done", "c done", "d exit back", "b done", "c done", "d done"];
    assert_eq!(executed(&Desk::new(), 0, flow).0, expected);
}

#[test]
fn a_task_is_escalated_compensated_forced_or_skipped() {
    let flow = r#"
        task = [
            { id = "a", command = 'test $DF_cpus = 4' },
            { id = "b", command = "exit 7", outputs = "b", values = "x", after = "a" },
            { id = "c", command = 'grep 7 b && test $DF_x = 5', inputs = "b" },
            { id = "d", command = "false", after = "c" },
        ]
        rule = [
            { name = "more", task = "a", do = "escalate", resources = { cpus = 4 } },
            { name = "force", task = "b", do = "succeed", set = { x = 5 }, compensate = 'echo $DF_status > b' },
            { name = "drop", task = "d", do = "skip" },
        ]"#;
    let expected = ["a exit more", "a done", "b exit force", "b compensated", "c done", "d exit drop"];
    assert_eq!(executed(&Desk::new(), 0, flow).0, expected);
}

#[test]
fn rules_that_would_loop_for_ever_end_at_their_limit() {
    let flow = r#"
        task = [{ id = "a", command = "true" }, { id = "b", command = "false", after = "a" }]
        rule = [{ name = "again", do = "restart", from = "a" }]"#;
    let (attempts, message) = executed(&Desk::new(), 1, flow);
    assert!(attempts.len() == 8 && message.contains("`again` has fired 3 times"), "{message}");
}

#[test]
fn the_suspect_is_the_earliest_task_that_changed_or_breaks_a_condition() {
    let flow = |last: &str| {
        format!(
            "task = [
                {{ id = 'a', command = 'echo same > a', outputs = 'a' }},
                {{ id = 'b', command = 'cp given b', inputs = ['a', 'given'], outputs = 'b' }},
                {{ id = 'c', command = 'tee c < b', inputs = 'b', outputs = 'c', values = 'x' }},
                {{ id = 'd', inputs = 'c', {last} }},
            ]"
        )
    };
    let desk = Desk::new();
    executed(desk.write("given", "1"), 0, &flow("command = 'grep 1 c'"));
    assert!(executed(&desk, 1, &flow("command = 'true', requires = 'x > 1'")).1.contains("the suspect is `c`"));
    assert!(!executed(&desk, 1, &flow("command = 'false'")).1.contains("suspect"));
    assert!(executed(desk.write("given", "2"), 1, &flow("command = 'grep 1 c'")).1.contains("the suspect is `b`"));
}

#[test]
fn a_suspended_fault_is_treated_by_a_rule_that_is_added_while_it_runs() {
    let flow = r#"
        parameters.mode = "bad"
        task = [{ id = "a", command = 'test $DF_mode = good' }, { id = "b", command = "true", after = "a" }]
        rule = [{ name = "ask", do = "suspend" }]"#;
    let desk = Desk::new();
    let mut child = desk.write("flow.toml", flow).started("exec flow.toml --out out");
    desk.wait_for(|| {
        std::fs::read_to_string(desk.path("out/journal.jsonl")).is_ok_and(|text| text.contains("treated"))
    });
    desk.refuses("steer out suspend c", &["no task `c`"]);
    desk.run("steer out suspend b");
    desk.write("more.toml", "[[rule]]\nname = 'mend'\ndo = 'retry'\nset = { mode = \"'good'\" }")
        .run("steer out rules more.toml");
    desk.wait_for(|| attempts(&desk).contains(&"a done".into()));
    assert_eq!(attempts(&desk), ["a exit mend", "a done"]);
    desk.run("steer out continue");
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_failed_script_may_be_mended_but_not_one_that_has_run() {
    let flow = "task = [{ id = 'a', command = ['sh', 'a.sh'] }, { id = 'b', command = ['sh', 'b.sh'], after = 'a' }]";
    let desk = Desk::new();
    executed(desk.write("a.sh", "true").write("b.sh", "false"), 1, flow);
    desk.write("b.sh", "true").run("steer out retry");
    desk.write("a.sh", ":").refuses("resume out", &["a.sh", "has changed"]);
    desk.write("a.sh", "true").run("resume out");
    assert_eq!(attempts(&desk), ["a done", "b exit", "b done"]);
}

#[test]
fn a_failed_command_may_be_mended_in_the_folders_workflow() {
    let desk = Desk::new();
    executed(&desk, 1, "task = [{ id = 'a', command = 'echo one' }, { id = 'b', command = 'ehco', after = 'a' }]");
    let mended = desk.read("out/workflow.toml").replace("ehco", "echo");
    desk.write("out/workflow.toml", mended.replace("one", "two")).refuses("resume out", &["`a` has changed"]);
    desk.write("out/workflow.toml", mended).run("steer out retry");
    desk.run("resume out");
    assert_eq!(attempts(&desk), ["a done", "b exit", "b done"]);
}

#[test]
fn a_command_does_not_outlive_the_process_that_watches_it() {
    let command = r#"test $DF_attempt = 2 || { echo $$ > "$DF_directory/id"; sleep 0.2; kill -9 $PPID; sleep 600; }"#;
    let desk = Desk::new();
    assert_eq!(
        executed(&desk, 0, &format!("task = [{{ id = 'a', command = '{command}' }}]")).0,
        ["a lost lost", "a done"]
    );
    let state = || Command::new("ps").args(["-o", "stat=", "-p", desk.read("id").trim()]).output().unwrap().stdout;
    desk.wait_for(|| state().first().is_none_or(|&letter| letter == b'Z'));
}
