//! A grid's TOML file, and a log of arrivals.

use std::path::PathBuf;

use serde::Deserialize;

use super::grid::{Grid, Kind, Stage, is_same};
use super::scenario::{Arrivals, Setting};
use crate::files::{Column, FormatVersion, InputError, Name, Source, Step, TableReader, Warnings, limits, nearest};
use crate::units::{Amount, Count, Positive, Rate, Seconds};
use crate::workflow::formats::columns::{Measure, warn_of_others};

pub const PAPER: &str = include_str!("../../datasets/utility-grid.toml");
pub const TYPE: &[&str] = &["type", "workflow_type", "kind"];
const TIME: &[&str] = &["time", "arrival", "arrival_time", "timestamp", "seconds"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a grid with [[type]] tables")]
struct GridFile<'a> {
    #[serde(default, rename = "format_version")]
    _format_version: FormatVersion,
    in_flight: Option<Count<1, { limits::IN_FLIGHT }>>,
    noise: Option<Rate>,
    #[serde(borrow)]
    nodes: Option<Vec<Name<'a>>>,
    #[serde(default, borrow, rename = "type", alias = "types")]
    kinds: Vec<KindEntry<'a>>,
    #[serde(default)]
    arrivals: Stated,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a type with a name and stages")]
struct KindEntry<'a> {
    #[serde(borrow)]
    name: Name<'a>,
    share: Option<Amount>,
    #[serde(borrow, alias = "stage")]
    stages: Vec<StageEntry<'a>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a stage such as { node = \"disk\", time = 2.5 }")]
struct StageEntry<'a> {
    #[serde(borrow)]
    node: Name<'a>,
    time: Seconds,
}

/// What a file says of the arrivals.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `workflows`, a `rate` or a `log`")]
pub struct Stated {
    pub workflows: Option<Count<1, { limits::WORKFLOWS }>>,
    pub rate: Option<Positive>,
    pub log: Option<PathBuf>,
}

/// The setting is a batch of 1,000, until the stated arrivals are applied. A file without types has the paper's.
pub fn read_grid(source: &Source) -> Result<(Setting, Stated), InputError> {
    let paper = Source::new("the paper's grid", PAPER);
    let mut file: GridFile = source.parse()?;
    if file.kinds.is_empty() {
        file.kinds = paper.parse::<GridFile>()?.kinds;
    }
    let mut nodes: Vec<String> = file.nodes.iter().flatten().map(|name| name.0.to_string()).collect();
    let (mut kinds, most) = (Vec::<Kind>::new(), limits::GRID_SIDE as usize);
    for (index, entry) in file.kinds.iter().enumerate() {
        let name = entry.name.0.trim().to_owned();
        let refusal = |problem: &str, cure: &str| {
            source.error_at(
                source.locate(&[Step::Key("types"), Step::Index(index)]),
                format!("`{name}` {problem}"),
                cure,
            )
        };
        let mut stages = Vec::new();
        for StageEntry { node: Name(node), time } in entry.stages.iter().take(most + 1) {
            let place = nodes.iter().position(|known| is_same(known, node));
            if place.is_none() && file.nodes.is_some() {
                let near =
                    nearest(node, nodes.iter().map(String::as_str)).map(|near| format!("did you mean `{near}`?"));
                return Err(refusal(
                    &format!("visits `{node}`, which is not in `nodes`"),
                    near.as_deref().unwrap_or("add it"),
                ));
            }
            stages.push(Stage { node: place.unwrap_or(nodes.len()), time: time.0 });
            nodes.extend(place.is_none().then(|| node.to_string()));
        }
        if kinds.iter().any(|known| is_same(&known.name, &name)) {
            return Err(refusal("names two types", "rename one"));
        } else if stages.iter().all(|stage| stage.time < 1e-9) {
            return Err(refusal("takes no time", "give it `stages`, each with a node and a time"));
        } else if stages.len().max(nodes.len()).max(index + 1) > most {
            return Err(refusal(&format!("passes the limit of {most} types, nodes or stages"), "use fewer"));
        }
        kinds.push(Kind { name, stages });
    }
    let shares: Vec<f64> = file.kinds.iter().map(|kind| kind.share.map_or(1.0, |share| share.0)).collect();
    if shares.iter().all(|&share| share == 0.0) {
        return Err(source.error("every type has a share of 0", "give at least one a share above 0"));
    }
    let grid = Grid { in_flight: file.in_flight.map_or(4, Count::size), nodes, kinds };
    let (noise, arrivals) = (file.noise.map_or(0.1, |noise| noise.0), Arrivals::Drawn { shares, rate: None });
    Ok((Setting { grid, noise, workflows: 1000, arrivals }, file.arrivals))
}

/// The type that a cell names.
pub fn kind_in(
    grid: &Grid,
    table: &TableReader,
    row: &csv::StringRecord,
    column: Option<Column>,
) -> Result<usize, InputError> {
    let name = table.name(row, column).ok_or_else(|| table.empty_cell(row, column))?;
    grid.kind(name).ok_or_else(|| {
        let near = nearest(name, grid.kinds.iter().map(|kind| kind.name.as_str()));
        let cure =
            near.map_or_else(|| format!("its types are {}", grid.names()), |near| format!("did you mean `{near}`?"));
        table.error(row, format!("the grid has no type `{name}`"), cure)
    })
}

/// A table whose header names the type, with the column of one of `names`.
pub fn table_with<'a>(source: &'a Source, names: &[&str]) -> Result<(TableReader<'a>, Measure), InputError> {
    let has_any = |row: &_| Column::named(row, TYPE).is_some() || Measure::find(row, names).is_some();
    let is_full = |row: &_| Column::named(row, TYPE).is_some() && Measure::find(row, names).is_some();
    let missing = |name: &str| {
        source.error(format!("there is no column `{name}`"), format!("give it a header with `type` and `{}`", names[0]))
    };
    let table = match TableReader::from_header(source, is_full)? {
        Some(table) => table,
        None => TableReader::from_header(source, has_any)?.ok_or_else(|| missing(TYPE[0]))?,
    };
    table.column(TYPE).ok_or_else(|| missing(TYPE[0]))?;
    let measure = Measure::find(&table.header, names).ok_or_else(|| missing(names[0]))?;
    Ok((table, measure))
}

/// Seconds, a time of day, or a date with its time in the order of ISO 8601.
struct Moment(f64);

impl std::str::FromStr for Moment {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if !text.contains([':', '/']) {
            return text.parse().map(|Seconds(seconds)| Self(seconds));
        }
        let mut full = text.replace('/', "-").replace(',', ".").to_uppercase();
        if full.find(':').is_some_and(|colon| colon <= 2) {
            full = format!("1970-01-01 {}{full}", if full.find(':') == Some(1) { "0" } else { "" });
        }
        full += if full.matches(':').count() == 1 { ":00" } else { "" };
        let since =
            humantime::parse_rfc3339_weak(&full).ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
        let cure = "write seconds, 14:05:30 or 2026-03-01 14:05:30, without a time zone";
        since
            .map(|since| Self(since.as_secs_f64()))
            .ok_or_else(|| format!("`{text}` is no time that has one reading; {cure}"))
    }
}

/// In the order of their times, the first at 0.
pub fn read_log(source: &Source, grid: &Grid, warnings: &mut Warnings) -> Result<Vec<(f64, usize)>, InputError> {
    let (mut table, time) = table_with(source, TIME)?;
    table.expect_numbers_in([time.column]);
    let (kind, in_file) = (table.column(TYPE), |error: InputError| error.in_file(&source.name));
    warn_of_others(source, &table, &Vec::from_iter(kind.into_iter().chain([time.column])), "time and type", warnings);
    limits::check(table.rows.len(), limits::WORKFLOWS, "workflows", "use a part of the log").map_err(in_file)?;
    let entry = |row| {
        let Moment(seconds) = time.read(&table, row)?.ok_or_else(|| table.empty_cell(row, Some(time.column)))?;
        Ok((seconds, kind_in(grid, &table, row, kind)?))
    };
    let mut log = table.rows.iter().map(entry).collect::<Result<Vec<_>, InputError>>()?;
    if !log.is_sorted_by_key(|entry| entry.0) {
        warnings.add(format!("{}: sorted the rows by time; a log that passes midnight needs dates", source.name));
        log.sort_by(|a, b| a.0.total_cmp(&b.0));
    }
    let first = log.first().ok_or_else(|| source.error("the log has no rows", "add one for each workflow"))?.0;
    Ok(log.into_iter().map(|(time, kind)| (time - first, kind)).collect())
}

/// The first way in which a policy's grid differs from this one. The order of types and nodes does not count.
pub fn mismatch(trained: &Grid, grid: &Grid) -> Option<String> {
    let way = |grid: &Grid, kind: &Kind| {
        let stages = kind.stages.iter().map(|stage| format!("{} for {} s", grid.nodes[stage.node], stage.time));
        stages.collect::<Vec<_>>().join(", then ")
    };
    let of_kind = |kind: &Kind| {
        let Some(known) = trained.kind(&kind.name) else { return Some(format!("it knows no type `{}`", kind.name)) };
        let [there, here] = [way(trained, &trained.kinds[known]), way(grid, kind)];
        (!is_same(&there, &here)).then(|| format!("there `{}` visits {there}, and here {here}", kind.name))
    };
    let lacking = || trained.kinds.iter().find(|kind| grid.kind(&kind.name).is_none());
    let room = || format!("it has {} in flight, and this grid {}", trained.in_flight, grid.in_flight);
    grid.kinds
        .iter()
        .find_map(of_kind)
        .or_else(|| lacking().map(|kind| format!("this grid has no type `{}`", kind.name)))
        .or_else(|| (trained.in_flight != grid.in_flight).then(room))
}
