//! A storage plan as JSON, a summary, tables and figures.

use serde::Serialize;

use super::reasons::{Decision, broken_limit, decisions};
use super::solve::{Method, Solution};
use super::sweep::Swept;
use super::{Case, StorageSettings};
use crate::dataflow::storage::{DELETED, Goal, Level, Model, STANDARD, Verdict};
use crate::dataflow::{Net, Prices, export};
use crate::experiment::convergence::{self, Axis, KEEP_ALL};
use crate::experiment::outcome::{compared, labelled};
use crate::experiment::search::Effort;
use crate::experiment::{Error, Outcome, Scored, Session};
use crate::report::{Chart, Line, Panel, Stroke, Table};
use crate::units::{counted, significant};

/// A summary lists all datasets of a net up to this size, and else as many of the largest deletions.
const LISTED_PLACES: usize = 30;

#[derive(Serialize)]
struct StorageResult<'a> {
    method: Method,
    cost_per_month: f64,
    keep_all: f64,
    regenerate_all: f64,
    saving_per_month: f64,
    feasible: bool,
    /// True only where the exact method proved it.
    optimal: bool,
    stored_gb: f64,
    freed_gb: f64,
    /// What making every deleted dataset again would take, each step once.
    recompute_hours: f64,
    prices: Prices,
    #[serde(flatten)]
    effort: Option<Effort>,
    assumptions: &'a [String],
    keep: Vec<&'a str>,
    delete: Vec<&'a str>,
    deletable: Vec<&'a str>,
    datasets: &'a [Decision<'a>],
    #[serde(skip_serializing_if = "Option::is_none")]
    sweep: Option<&'a Swept>,
}

pub fn outcome(
    case: &Case,
    searched: &Model,
    settings: &StorageSettings,
    solution: Solution,
    sweep: Option<Swept>,
    session: &mut Session,
) -> Result<Outcome, Error> {
    let (net, Solution { method, mut plan, search, verdict }) = (&case.net, solution);
    let is_chosen = !matches!(method, Method::KeepAll | Method::RegenerateAll);
    if settings.free.is_some() && is_chosen {
        spare_needless_deletions(searched, &mut plan);
    }
    let priced = Model::new(net, Goal::Cheapest { cap_gb: f64::INFINITY });
    let (datasets, regenerate_all) =
        rayon::join(|| decisions(searched, &priced, &plan, is_chosen), || priced.regenerate_all_cost());
    let (totals, keep_all) = (priced.totals(&plan), priced.totals(&priced.uniform(STANDARD)).cost);
    let infeasible = broken_limit(searched, &plan, &datasets, settings.free.is_some());
    let with = |decision: &'static str| {
        (0..plan.len()).filter({
            let datasets = &datasets;
            move |&place| datasets[place].decision == decision
        })
    };
    let result = StorageResult {
        method,
        cost_per_month: totals.cost,
        keep_all,
        regenerate_all,
        saving_per_month: keep_all - totals.cost,
        feasible: infeasible.is_none(),
        optimal: verdict == Some(Verdict::Optimal),
        stored_gb: totals.stored_gb,
        freed_gb: with("delete").map(|place| net.places[place].size_gb).sum::<f64>() + 0.0,
        recompute_hours: net.hours_to_remake(&kept(&plan), with("delete")),
        prices: net.prices,
        effort: search.as_ref().map(|(effort, _)| *effort),
        assumptions: &case.assumptions,
        keep: with("keep").map(|place| datasets[place].id).collect(),
        delete: with("delete").map(|place| datasets[place].id).collect(),
        deletable: with("delete").filter_map(|place| net.places[place].path.as_deref()).collect(),
        datasets: &datasets,
        sweep: sweep.as_ref(),
    };
    let horizon = horizon_table(&result, settings.months.map_or(12, |months| months.size()));
    let mut text = listing(&datasets) + &summary(case, settings, &result, verdict, session);
    text.extend(settings.months.map(|_| format!("\n{}", horizon.to_terminal(6))));
    text.extend(sweep.as_ref().map(Swept::describe));
    let minimized = match settings.free {
        Some(_) => ("regeneration_per_month", searched.totals(&plan).cost),
        None => ("cost_per_month", totals.cost),
    };
    let scored = Scored::new(&[minimized, ("stored_gb", totals.stored_gb)], search.as_ref().map(|found| &found.1));
    let mut outcome = Outcome::new(&result, text, scored)?;
    outcome.infeasible = infeasible;
    if !session.wants_files {
        return Ok(outcome);
    }

    let mut history = search.map(|(_, history)| history).unwrap_or_default();
    if result.effort.is_none() {
        history.record(0, 1, totals.cost, totals.cost);
    }
    let (history, title) = match settings.free {
        Some(_) => (history, format!("{}: cost of regeneration per month", case.name)),
        None => (history.against(&KEEP_ALL, keep_all), format!("{}: cost per month", case.name)),
    };
    outcome.files = vec![
        ("plan.csv", plan_table(datasets.iter()).to_csv()),
        ("costs.csv", horizon.to_csv()),
        ("costs.md", horizon.to_markdown(6).into()),
        ("costs.tex", horizon.to_latex(6).into()),
        ("convergence.csv", history.to_csv()),
        ("net.pnml", export::pnml(net, &kept(&plan)).into()),
        ("net.dot", export::dot(net, &kept(&plan)).into()),
    ];
    if net.places.iter().any(|place| place.path.is_some()) {
        outcome.files.push(("deletable.txt", path_list(&result.deletable, session).into()));
    }
    outcome.figures.push(("convergence", Box::new(convergence::chart(&title, &[("", &history)], Axis::Generations))));
    outcome.figures.push((
        "costs",
        Box::new(horizon_chart(&case.name, &result, settings.months.map_or(12.0, |months| months.0 as f64))),
    ));
    outcome
        .figures
        .push(("net", Box::new(export::drawing(&format!("{}: what to keep", case.name), net, &kept(&plan)))));
    if let Some(sweep) = &sweep {
        outcome.files.push(("sweep.csv", sweep.table(usize::MAX).to_csv()));
        outcome.figures.push(("sweep", Box::new(sweep.chart(&case.name))));
    }
    Ok(outcome)
}

fn kept(plan: &[Level]) -> Vec<bool> {
    plan.iter().map(|&level| level != DELETED).collect()
}

/// Without rent, deleting a dataset that nobody uses is free, and the search may do so though the space is not asked for.
fn spare_needless_deletions(model: &Model, plan: &mut [Level]) {
    let mut stored = model.totals(plan).stored_gb;
    for (place, level) in
        plan.iter_mut().enumerate().filter(|(place, level)| **level == DELETED && model.allows(*place, STANDARD))
    {
        if model.over_cap(stored + model.net.places[place].size_gb) == 0.0 {
            (*level, stored) = (STANDARD, stored + model.net.places[place].size_gb);
        }
    }
}

/// One path a line, fit to hand to `xargs`.
fn path_list(paths: &[&str], session: &mut Session) -> String {
    let (plain, broken): (Vec<&str>, Vec<&str>) = paths.iter().partition(|path| !path.contains(['\n', '\r']));
    if !broken.is_empty() {
        session.monitor.warn(&format!(
            "deletable.txt leaves out {} with a line break; see result.json",
            counted(broken.len(), "path")
        ));
    }
    plain.iter().map(|path| format!("{}{path}\n", if path.starts_with('-') { "./" } else { "" })).collect()
}

fn plan_table<'a>(datasets: impl Iterator<Item = &'a Decision<'a>>) -> Table {
    let row = |dataset: &Decision| {
        let texts = [dataset.id, dataset.decision, dataset.tier.unwrap_or_default()].map(Into::into);
        let numbers = [dataset.size_gb, dataset.cost_per_month, dataset.wait_hours].map(Into::into);
        texts.into_iter().chain(numbers).chain([dataset.reason.as_str().into()]).collect()
    };
    Table::new(&["dataset", "decision", "tier", "size_gb", "cost_per_month", "wait_hours", "reason"], datasets.map(row))
}

fn listing(datasets: &[Decision]) -> String {
    if datasets.len() <= LISTED_PLACES {
        return plan_table(datasets.iter()).to_terminal(4) + "\n";
    }
    let mut deleted: Vec<_> = datasets.iter().filter(|dataset| dataset.decision == "delete").collect();
    deleted.sort_by(|a, b| b.size_gb.total_cmp(&a.size_gb));
    let table = plan_table(deleted.iter().copied().take(LISTED_PLACES / 3)).to_terminal(4);
    if deleted.is_empty() {
        String::new()
    } else {
        format!("The largest deletions; --out or --json lists every dataset:\n{table}\n")
    }
}

fn summary(
    case: &Case,
    settings: &StorageSettings,
    result: &StorageResult,
    verdict: Option<Verdict>,
    session: &Session,
) -> String {
    let Net { places, transitions, .. } = &case.net;
    let against =
        |cost: f64| format!("{} (the plan is {} it)", significant(cost, 7), compared(result.cost_per_month, cost));
    let how = match verdict {
        Some(Verdict::Optimal) => ": proved optimal".to_owned(),
        Some(Verdict::Infeasible) => ": proved that no plan meets the limits".to_owned(),
        Some(Verdict::Open(why)) => format!(": not proved optimal, as {why}"),
        None => result.effort.map(|effort| format!(": {}", effort.describe(session))).unwrap_or_default(),
    };
    let amount = |count: usize, gigabytes| format!("{}, {} GB", counted(count, "dataset"), significant(gigabytes, 5));
    let mut lines = vec![
        (
            "data flow",
            format!("{}: {}, {}", case.name, counted(places.len(), "dataset"), counted(transitions.len(), "step")),
        ),
        ("prices", result.prices.to_string()),
        ("method", format!("{}{how}", result.method)),
        ("keep", amount(result.keep.len(), result.stored_gb)),
        (
            "delete",
            format!(
                "{}; making all again takes {} h",
                amount(result.delete.len(), result.freed_gb),
                significant(result.recompute_hours, 4)
            ),
        ),
        ("cost per month", significant(result.cost_per_month, 7)),
        ("keep all", against(result.keep_all)),
        ("regenerate all", against(result.regenerate_all)),
        ("saving", format!("{} a month over keeping all", significant(result.saving_per_month, 5))),
    ];
    // Echoed in full, since a bare number is in bytes or seconds.
    let limits = [
        settings.cap.map(|cap| format!("store at most {} GB", significant(cap.0 / 1e9, 6))),
        settings.free.map(|free| format!("free {} GB", significant(free.0 / 1e9, 6))),
        settings.max_wait.map(|wait| format!("wait at most {} h", significant(wait.0 / 3600.0, 4))),
    ];
    lines.splice(2..2, limits.into_iter().flatten().map(|limit| ("limit", limit)));
    lines.extend(case.assumptions.iter().map(|assumption| ("assumed", assumption.clone())));
    labelled(&lines)
}

fn horizon_table(result: &StorageResult, months: usize) -> Table {
    let monthly = [1.0, result.keep_all, result.regenerate_all, result.cost_per_month, result.saving_per_month];
    let rows = (1..=months).map(|month| monthly.map(|cost| (cost * month as f64).into()).to_vec());
    Table::new(&["months", "keep_all", "regenerate_all", "plan", "saving"], rows)
}

fn horizon_chart(name: &str, result: &StorageResult, months: f64) -> Chart {
    let costs = [
        ("keep all", 1, result.keep_all),
        ("regenerate all", 3, result.regenerate_all),
        ("the plan", 0, result.cost_per_month),
    ];
    // Regenerating all can cost a thousand times the rest, which would leave nothing to see of the saving.
    let shown = costs.into_iter().filter(|&(_, _, cost)| cost <= 10.0 * result.keep_all.max(result.cost_per_month));
    let line = |(name, colour, cost): (&str, usize, f64)| {
        let stroke = if colour == 0 { Stroke::Dashed } else { Stroke::Bold };
        Line { name: name.into(), colour: Some(colour), stroke, points: vec![(0.0, 0.0), (months, months * cost)] }
    };
    let panels = vec![Panel { y_label: "summed cost".into(), lines: shown.map(line).collect() }];
    Chart { is_logarithmic: false, title: format!("{name}: cost over time"), x_label: "months".into(), panels }
}
