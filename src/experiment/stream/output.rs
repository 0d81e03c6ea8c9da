//! A placement as JSON, a summary, tables and figures.

use serde::Serialize;

use super::deploy::{self, Deployment};
use super::place::{Found, Partitioning, yardstick};
use super::simulation::{self, Simulated};
use super::{Case, StreamAlgorithm, StreamSettings, figures};
use crate::experiment::convergence::{self, Axis};
use crate::experiment::outcome::{compared, labelled};
use crate::experiment::search::Effort;
use crate::experiment::{Error, Outcome, Scored, Session};
use crate::report::{Cell, Table};
use crate::stream::export::Export;
use crate::stream::flink::Cluster;
use crate::stream::search::Goal;
use crate::stream::{Feed, Operator, Pipeline, Placement, Resource, Timing, simulate};
use crate::units::{counted, rounded_down, rounded_up, significant};

#[derive(Serialize)]
struct StreamResult<'a> {
    algorithm: StreamAlgorithm,
    latency: f64,
    throughput: f64,
    period: f64,
    feasible: bool,
    bottleneck: String,
    bottleneck_kind: &'static str,
    latency_lower_bound: f64,
    throughput_upper_bound: f64,
    #[serde(flatten)]
    effort: Option<Effort>,
    #[serde(flatten)]
    partitioning: Option<&'a Partitioning>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    baselines: Vec<serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    uncovered: Option<f64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    front: Vec<serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    simulation: Option<Simulated>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deployment: Option<Deployment>,
    loads: Vec<serde_json::Value>,
    placement: Vec<Placed<'a>>,
}

#[derive(Serialize)]
struct Placed<'a> {
    id: &'a str,
    node: &'a str,
    cores: usize,
    is_copy: bool,
    /// Of an item that has the pipeline to itself.
    start: f64,
    finish: f64,
}

const PLACED: [&str; 6] = ["id", "node", "cores", "copy", "start", "finish"];

impl Placed<'_> {
    fn row(&self) -> Vec<Cell> {
        let copy = if self.is_copy { "yes" } else { "no" };
        vec![self.id.into(), self.node.into(), self.cores.into(), copy.into(), self.start.into(), self.finish.into()]
    }
}

/// A placement whose measures the simulator and the pipeline's own loads have confirmed.
struct Audited<'a> {
    pipeline: Pipeline,
    placed: Vec<Placed<'a>>,
    loads: Vec<(Resource, f64)>,
    bottleneck: Resource,
    measures: [f64; 2],
}

fn audited<'a>(case: &'a Case, placement: &Placement) -> Result<Audited<'a>, Error> {
    let timing = Timing::of(&case.model, placement);
    let pipeline = Pipeline::new(&case.model, placement, &timing);
    let flow = simulate(&pipeline, Feed { items: 1, queue: 1, interval: 0.0, supply: 1, is_traced: true });
    let loads: Vec<_> = pipeline.loads().into_iter().collect();
    let busiest = loads.iter().rev().max_by(|a, b| a.1.total_cmp(&b.1)).copied();
    let (measures, is_near) = ([timing.latency, timing.period], |a: f64, b: f64| (a - b).abs() <= 1e-9 * b);
    let (Some((bottleneck, period)), Some(&latency)) = (busiest, flow.exits.first()) else {
        return Err(Error::Internal("no item passes the placement".into()));
    };
    if !is_near(latency, measures[0]) || !is_near(period, measures[1]) {
        return Err(Error::Internal(format!("the simulator finds {:?}, and not {measures:?}", [latency, period])));
    }
    let place = |&Operator { task, node, parts, is_copy, .. }: &Operator| {
        let (id, node) = (&case.workflow.tasks[task].id, &case.platform.machines[node].name);
        Placed { id, node, cores: parts as usize, is_copy, start: 0.0, finish: 0.0 }
    };
    let mut placed: Vec<Placed> = pipeline.operators.iter().map(place).collect();
    for spell in flow.trace.iter().filter(|spell| matches!(spell.resource, Resource::Node(_))) {
        (placed[spell.operator].start, placed[spell.operator].finish) = (spell.start, spell.end);
    }
    Ok(Audited { pipeline, placed, loads, bottleneck, measures })
}

pub fn outcome(
    case: &Case,
    settings: &StreamSettings,
    found: &Found,
    cluster: Option<Cluster>,
    session: &mut Session,
) -> Result<Outcome, Error> {
    let Audited { pipeline, placed, loads, bottleneck, measures } = audited(case, &found.placement)?;
    let ([latency, period], bounds, refusal) =
        (measures, case.model.bounds(), refusal(case, settings, found, measures));
    let in_brief = |label: Cell, [latency, period]: [f64; 2]| vec![label, latency.into(), (1.0 / period).into()];
    let points = (1usize..).zip(&found.front).map(|(number, member)| in_brief(number.into(), member.1));
    let points = Table::new(&["placement", "latency", "throughput"], points);
    let rivals = found.rivals.iter().map(|rival| in_brief(rival.0.to_string().as_str().into(), rival.1));
    let load = |&(resource, load): &(Resource, f64)| {
        vec![resource.name(&case.platform).as_str().into(), resource.kind().into(), load.into(), (load / period).into()]
    };
    let loads = Table::new(&["name", "kind", "seconds_an_item", "utilization"], loads.iter().map(load));
    let simulated =
        (settings.simulate == Some(true)).then(|| simulation::run(case, settings, &pipeline, period, session));
    let deployed = cluster.filter(|_| refusal.is_none());
    let result = StreamResult {
        algorithm: found.algorithm,
        latency,
        throughput: 1.0 / period,
        period,
        feasible: refusal.is_none(),
        bottleneck: bottleneck.name(&case.platform),
        bottleneck_kind: bottleneck.kind(),
        latency_lower_bound: bounds[0].min(latency),
        throughput_upper_bound: 1.0 / bounds[1].min(period),
        effort: found.search.as_ref().map(|search| search.0),
        partitioning: found.partitioning.as_ref(),
        baselines: Table::new(&["algorithm", "latency", "throughput"], rivals).to_objects(),
        uncovered: found.uncovered,
        front: points.to_objects(),
        simulation: simulated.transpose()?,
        deployment: deployed.map(|own| deploy::run(&own, case, settings, &pipeline, measures, session)).transpose()?,
        // With many nodes the links are too many to list.
        loads: if case.model.nodes() <= 16 { loads.to_objects() } else { Vec::new() },
        placement: placed,
    };
    let scores = match (found.uncovered, found.goal) {
        (Some(uncovered), _) => vec![("uncovered", uncovered)],
        (_, Goal::MostThroughput { .. }) => vec![("period", period), ("latency", latency)],
        _ => vec![("latency", latency), ("period", period)],
    };
    let history = found.search.as_ref().map(|search| &search.1);
    let above = if found.front.is_empty() { String::new() } else { points.to_terminal(6) + "\n" };
    let summary = above + &summary(case, found, &result, pipeline.nodes().len(), session);
    let mut outcome = Outcome { infeasible: refusal, ..Outcome::new(&result, summary, Scored::new(&scores, history))? };
    if !session.wants_files {
        return Ok(outcome);
    }

    let export = Export { workflow: &case.workflow, platform: &case.platform, pipeline: &pipeline };
    outcome.files = vec![
        ("placement.csv", Table::new(&PLACED, result.placement.iter().map(Placed::row)).to_csv()),
        ("loads.csv", loads.to_csv()),
        ("Placement.java", export.flink().into()),
        ("storm.yaml", export.storm().into()),
    ];
    if !found.front.is_empty() {
        let mut rows = Vec::new();
        for (number, member) in (1usize..).zip(&found.front) {
            rows.extend(audited(case, &member.0)?.placed.iter().map(|own| [vec![number.into()], own.row()].concat()));
        }
        let all = Table::new(&[&["placement"], &PLACED[..]].concat(), rows);
        outcome.files.extend([("front.csv", points.to_csv()), ("front-placements.csv", all.to_csv())]);
        outcome.figures.push(("front", Box::new(figures::front(case, found, measures))));
    }
    let title = format!("{}, {}", case.name, found.algorithm);
    outcome.figures.push(("graph", Box::new(figures::graph(&title, case, &pipeline))));
    outcome.figures.push(("timeline", Box::new(figures::timeline(&title, case, &pipeline, period))));
    if let Some(history) = history {
        outcome.files.push(("convergence.csv", history.to_csv()));
        let chart = convergence::chart(&case.name, &[("", history)], Axis::Generations).measuring(scores[0].0);
        outcome.figures.push(("convergence", Box::new(chart)));
    }
    Ok(outcome)
}

fn refusal(case: &Case, settings: &StreamSettings, found: &Found, [latency, period]: [f64; 2]) -> Option<String> {
    let (bounds, shown) = (case.model.bounds(), |value| significant(value, 6));
    let who = |bound: f64, limit: f64| match Goal::breaks(bound, limit) {
        true => "there is no placement".to_owned(),
        false => format!("{} found no placement", found.algorithm),
    };
    let floor = settings.min_throughput.map(|floor| floor.0);
    if let Some(floor) = floor.filter(|floor| Goal::breaks(period, 1.0 / floor)) {
        let (who, nearest) = (who(bounds[1], 1.0 / floor), rounded_down(1.0 / period, 6));
        return Some(format!("{who} for {} items a second\n  help: the nearest reaches {nearest}", shown(floor)));
    }
    let cap = settings.max_latency.map(|cap| cap.0).filter(|&cap| Goal::breaks(latency, cap))?;
    let (who, also) = (who(bounds[0], cap), if floor.is_some() { " at that throughput" } else { "" });
    Some(format!(
        "{who} with a latency of {} s{also}\n  help: the nearest has {} s",
        shown(cap),
        rounded_up(latency, 6)
    ))
}

fn summary(case: &Case, found: &Found, result: &StreamResult, nodes: usize, session: &Session) -> String {
    let shown = |value| significant(value, 6);
    let effort = result.effort.map(|effort| format!(": {}", effort.describe(session))).unwrap_or_default();
    let count = |is: fn(&&Placed) -> bool| result.placement.iter().filter(is).count();
    let [tasks, edges] = [(case.workflow.tasks.len(), "task"), (case.workflow.edges.len(), "edge")]
        .map(|(count, noun)| counted(count, noun));
    let mut lines = vec![
        ("workflow", format!("{}: {tasks}, {edges}", case.name)),
        ("algorithm", format!("{}{effort}", found.algorithm)),
        ("latency", format!("{} s; none is below {} s", shown(result.latency), shown(result.latency_lower_bound))),
        (
            "throughput",
            format!(
                "{} items a second; none is above {}",
                shown(result.throughput),
                shown(result.throughput_upper_bound)
            ),
        ),
        (
            "bottleneck",
            format!("{} {}, with {} s an item", result.bottleneck_kind, result.bottleneck, shown(result.period)),
        ),
        (
            "placement",
            format!(
                "on {nodes} of {}; {} split, {} copied",
                counted(case.model.nodes(), "node"),
                counted(count(|own| own.cores > 1), "operator"),
                count(|own| own.is_copy)
            ),
        ),
    ];
    if !found.front.is_empty() {
        let placements = counted(found.front.len(), "placement");
        lines.insert(2, ("front", format!("{placements}; the one with the least latency over throughput:")));
    }
    lines.extend(result.partitioning.map(|own| {
        let (heavy, threshold) = (counted(own.heavy_edges_left, "edge"), shown(own.threshold));
        ("partitions", format!("{}; between them {heavy} above the threshold of {threshold} s", own.partitions.len()))
    }));
    lines.extend(found.rivals.iter().find(|rival| rival.0 == yardstick(&case.model)).map(
        |&(name, [latency, period])| {
            let [latency, throughput] = [compared(result.latency, latency), compared(result.throughput, 1.0 / period)];
            ("beside", format!("{name}: the latency is {latency} its, and the throughput {throughput}"))
        },
    ));
    lines.extend(result.simulation.iter().flat_map(Simulated::lines));
    lines.extend(result.deployment.iter().flat_map(Deployment::lines));
    labelled(&lines)
}
