//! A schedule as a trace for Perfetto.

use serde_json::{Value, json};

use crate::files::version;
use crate::schedule::Input;
use crate::workflow::Schedule;

/// The Trace Event format that ui.perfetto.dev and chrome://tracing open: a track for each task that a machine runs
/// at once, a slice for each task, and an arrow for each transfer. Its times are in microseconds.
pub fn trace(input: &Input, schedule: &Schedule) -> Vec<u8> {
    let placements = &schedule.placements;
    // Times are whole microseconds, as a sum that rounds up would nest one task inside the next.
    let microseconds = |seconds: f64| (seconds * 1e6).round();
    let lanes = schedule.lanes(&schedule.start_order(&input.workflow.order), 1e-9 * schedule.makespan());
    let track = |task: usize| lanes[task] * input.instance.machines + placements[task].machine + 1;
    let mut tracks: Vec<(usize, usize)> = (0..input.instance.machines).map(|machine| (machine, 0)).collect();
    tracks.extend(placements.iter().zip(&lanes).map(|(placed, &lane)| (placed.machine, lane)));
    tracks.sort_unstable();
    tracks.dedup();
    let names = tracks.iter().enumerate().flat_map(|(index, &(machine, lane))| {
        let name = &input.platform.machines[machine].name;
        let name = if lane == 0 { name.clone() } else { format!("{name} ({})", lane + 1) };
        let track = lane * input.instance.machines + machine + 1;
        [("thread_name", json!({"name": name})), ("thread_sort_index", json!({"sort_index": index}))]
            .map(|(name, args)| json!({"ph": "M", "name": name, "pid": 1, "tid": track, "args": args}))
    });
    let mut text = format!("{{\"format_version\": {}, \"traceEvents\": [\n", version::Trace::default());
    text += &json!({"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "machines"}}).to_string();
    text.extend(names.map(|event| format!(",\n{event}")));
    // Building a JSON object for each task and transfer would take longer than scheduling them.
    text.extend(input.workflow.tasks.iter().zip(placements).enumerate().map(|(number, (task, at))| {
        let (name, kind) = (json!(task.id), json!(task.kind.as_deref().unwrap_or("task")));
        let (tid, [start, finish]) = (track(number), [at.start, at.finish].map(microseconds));
        let [ts, dur] = [start, finish - start].map(Value::from);
        format!(",\n{{\"ph\":\"X\",\"name\":{name},\"cat\":{kind},\"pid\":1,\"tid\":{tid},\"ts\":{ts},\"dur\":{dur}}}")
    }));
    let crossing =
        input.workflow.edges.iter().filter(|edge| placements[edge.from].machine != placements[edge.to].machine);
    text.extend(crossing.enumerate().flat_map(|(id, edge)| {
        // An arrow's end binds to the slice around it, so each lies in the middle of its task.
        [("s", edge.from), ("f", edge.to)].map(|(phase, task)| {
            let (at, tid, kind) = (placements[task], track(task), r#""name":"transfer","cat":"transfer""#);
            let ts = Value::from(microseconds((at.start + at.finish) / 2.0));
            format!(",\n{{\"ph\":\"{phase}\",\"bp\":\"e\",\"id\":{id},{kind},\"pid\":1,\"tid\":{tid},\"ts\":{ts}}}")
        })
    }));
    (text + "\n]}\n").into()
}
