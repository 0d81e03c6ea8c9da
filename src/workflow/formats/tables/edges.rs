//! Edges in CSV: a column of parents, an edge table, or a communication matrix.

use csv::StringRecord;
use rustc_hash::FxHashSet;

use crate::files::columns::{Measure, is_table, split_unit, warn_of_others};
use crate::files::{Column, InputError, Source, TableReader};
use crate::units::{Bytes, Seconds, counted};
use crate::workflow::draft::DraftEdge;
use crate::workflow::formats::Reading;

const FROM: &[&str] = &["from", "source", "src", "parent", "predecessor", "from_task"];
const TO: &[&str] = &["to", "target", "dst", "destination", "child", "successor", "to_task"];
const BYTES: &[&str] = &["bytes", "size", "data", "data_size"];
const TIME: &[&str] = &["time", "transfer_time", "communication", "delay", "cost", "weight"];

/// Edges, each with the byte at which it is stated.
type Placed = Vec<(DraftEdge<'static>, usize)>;

pub fn is_header(row: &StringRecord) -> bool {
    is_table(row, &[FROM, TO])
}

/// The edges into the task of `row`. `costs` are the columns that list bytes and times in the parents' order.
pub fn from_parents<'a>(
    table: &TableReader,
    row: &'a StringRecord,
    column: Option<Column>,
    costs: &[Option<Measure>; 2],
    task: &str,
    ids: &FxHashSet<&str>,
) -> Result<Vec<DraftEdge<'a>>, InputError> {
    // A sign that may be part of an id separates only where the text around it is no id.
    let mut parents: Vec<&str> = table.name(row, column).into_iter().collect();
    for separator in [';', '|', ',', ' '] {
        let split = |part: &'a str| part.splitn(if ids.contains(part) { 1 } else { usize::MAX }, separator);
        parents = parents.into_iter().flat_map(split).map(str::trim).filter(|part| !part.is_empty()).collect();
    }
    parents.retain(|&parent| ids.contains(parent) || parent != "-");
    let mut edges: Vec<_> = parents.into_iter().map(|parent| DraftEdge::free(parent, task.to_owned())).collect();
    for (is_bytes, measure) in [true, false].into_iter().zip(costs) {
        let Some(Measure { column, unit }) = measure else { continue };
        let parts: Vec<_> = table.text(row, Some(*column)).into_iter().flat_map(|cell| cell.split(';')).collect();
        if parts.len() != edges.len() {
            let problem =
                format!("this row has {} but {}", counted(edges.len(), "parent"), counted(parts.len(), "cost"));
            return Err(table.error(row, problem, "give one for each parent, with `;` between them"));
        }
        for (edge, part) in edges.iter_mut().zip(parts) {
            if is_bytes {
                edge.bytes = table.parse::<Bytes>(row, *column, part.trim(), unit)?.0;
            } else {
                edge.time = table.parse::<Seconds>(row, *column, part.trim(), unit)?.0;
            }
        }
    }
    Ok(edges)
}

pub fn from_file(source: &Source, ids: &FxHashSet<&str>, reading: &mut Reading) -> Result<Placed, InputError> {
    if let Some(table) = TableReader::from_header(source, is_header)? {
        return from_table(source, table, reading);
    }
    let names_tasks = |row: &StringRecord| row.iter().skip(1).filter(|cell| ids.contains(cell)).count() * 2 > ids.len();
    let table = TableReader::from_header(source, names_tasks)?.ok_or_else(|| {
        let cure = "start it with `from,to,bytes`, or for a matrix with a corner cell and every task's id";
        source.error("this is neither an edge table nor a communication matrix", cure)
    })?;
    from_matrix(source, table, ids)
}

fn from_table(source: &Source, mut table: TableReader, reading: &mut Reading) -> Result<Placed, InputError> {
    let ends = [FROM, TO].map(|names| table.column(names));
    let [bytes, time] = [BYTES, TIME].map(|names| Measure::find(&table.header, names));
    let numbers: Vec<_> = bytes.iter().chain(&time).map(|measure| measure.column).collect();
    table.expect_numbers_in(numbers.iter().copied());
    let used: Vec<_> = ends.iter().flatten().chain(&numbers).copied().collect();
    warn_of_others(source, &table, &used, "from, to, bytes and time", reading.warnings);
    let (mut edges, mut blank) = (Vec::new(), 0);
    for row in &table.rows {
        let [from, to] = ends.map(|end| table.name(row, end).ok_or_else(|| table.empty_cell(row, end)));
        let bytes = bytes.as_ref().map(|bytes| bytes.read::<Bytes>(&table, row)).transpose()?.flatten();
        let time = time.as_ref().map(|time| time.read::<Seconds>(&table, row)).transpose()?.flatten();
        blank += usize::from(bytes.is_none() && time.is_none() && !numbers.is_empty());
        let (bytes, time) = (bytes.unwrap_or_default().0, time.unwrap_or_default().0);
        edges.push((DraftEdge { bytes, time, ..DraftEdge::free(from?.to_owned(), to?.to_owned()) }, table.offset(row)));
    }
    if edges.is_empty() {
        reading.warn(source, "the table has no edges");
    }
    reading.took_as_zero(source, blank, "empty edge cost");
    Ok(edges)
}

/// Rows are parents and columns children. A cell is a time, unless it or the corner has a unit of size.
fn from_matrix(source: &Source, mut table: TableReader, ids: &FxHashSet<&str>) -> Result<Placed, InputError> {
    table.expect_numbers_in((1..table.header.len()).map(Column));
    let unit = split_unit(table.header.get(0).unwrap_or_default()).1;
    let is_size = |text: &str| text.parse::<Seconds>().is_err() && text.parse::<Bytes>().is_ok();
    let children: Vec<_> = (1..table.header.len()).map(|at| table.name(&table.header, Some(Column(at)))).collect();
    let parents: Vec<_> = table.rows.iter().map(|row| table.name(row, Some(Column(0)))).collect();
    for (names, line) in [(&children, "column"), (&parents, "row")] {
        let named: FxHashSet<_> = names.iter().flatten().collect();
        if let Some(id) = ids.iter().filter(|id| !named.contains(id)).min() {
            return Err(source.error(format!("the matrix has no {line} for task `{id}`"), "add one, even if all 0"));
        }
    }
    let mut edges = Vec::new();
    for (row, parent) in table.rows.iter().zip(parents) {
        for (column, child) in (1..).map(Column).zip(&children) {
            let Some(cell) = table.text(row, Some(column)).filter(|&cell| cell != "-") else { continue };
            let (Some(parent), Some(child)) = (parent, *child) else {
                return Err(table.error(
                    row,
                    format!("`{cell}` is in a row or column without a name"),
                    "add the task's id",
                ));
            };
            let own_unit = cell.trim_start_matches(|letter: char| !letter.is_alphabetic());
            let (bytes, time) = if is_size(&format!("1 {unit}")) || is_size(&format!("1 {own_unit}")) {
                (table.parse::<Bytes>(row, column, cell, unit)?.0, 0.0)
            } else {
                (0.0, table.parse::<Seconds>(row, column, cell, unit)?.0)
            };
            if bytes + time > 0.0 {
                let edge = DraftEdge { bytes, time, ..DraftEdge::free(parent.to_owned(), child.to_owned()) };
                edges.push((edge, table.offset(row)));
            }
        }
    }
    Ok(edges)
}
