//! CSV: a task table or a cost matrix, with its edges in a column of parents or successors, or in a second file.

mod edges;
mod lists;
mod machines;
mod matrix;

use std::str::FromStr;

use csv::StringRecord;
use rustc_hash::FxHashSet;

use lists::{PARENTS, SUCCESSORS};
pub use machines::machine_columns;

use super::names::{self, ID, KIND, has_runtime};
use super::time::Time;
use super::{Reading, requests};
use crate::files::columns::{Measure, is_table, warn_of_others};
use crate::files::{Column, InputError, Source, TableReader, explain};
use crate::units::Seconds;
use crate::workflow::formats::draft::{Draft, DraftEdge, Item, UNSTATED};
use crate::workflow::{Resources, Task, Work, Workflow};

/// What the columns of a task table hold.
struct Columns {
    id: Option<Column>,
    kind: Option<Column>,
    machines: Option<Column>,
    divisible: Option<Column>,
    requests: [Option<Measure>; 4],
    parents: Vec<Column>,
    successors: Vec<Column>,
    /// The bytes and the times of the edges from the parents.
    costs: [Option<Measure>; 2],
    runtime: Option<Measure>,
    /// The columns of times, one for each machine. `timed_on` has the machines' names if the header gives them.
    times: Vec<Measure>,
    timed_on: Vec<String>,
}

impl Columns {
    fn find(table: &TableReader) -> Result<Self, InputError> {
        let id = table.column(ID).or(Some(Column(0)));
        let [kind, machines, divisible] = [KIND, &["machines"], &["divisible"]].map(|names| table.column(names));
        let filled = table.filled_header();
        let (parents, successors) = (lists::columns(&filled, PARENTS)?, lists::columns(&filled, SUCCESSORS)?);
        let costs = [&["parent_bytes"], &["parent_times"]]
            .map(|names| Measure::find(&table.header, names).filter(|_| !parents.is_empty()));
        let (timed_on, mut times) = machines::named(table)?;

        let mut taken: FxHashSet<_> = costs.iter().flatten().chain(&times).map(|measure| measure.column).collect();
        taken.extend(id.iter().chain(&parents).chain(&successors));
        let others = |header: &StringRecord| -> StringRecord {
            header.iter().enumerate().map(|(at, name)| if taken.contains(&Column(at)) { "" } else { name }).collect()
        };
        // Beside a time on each machine, a `cost` is no runtime.
        let runtime = match times.is_empty() {
            true => names::runtime(&others(&table.header), &others(&filled))?,
            false => Measure::only(&others(&filled), &names::RUNTIME[..2], "the runtime")?,
        };
        if times.is_empty() && !has_runtime(&others(&table.header)) {
            times = machines::numbered(&table.header, &taken);
        }
        if !times.is_empty() && id == Some(Column(0)) {
            let unit = matrix::corner_unit(table)?;
            times.iter_mut().filter(|time| time.unit.is_empty()).for_each(|time| time.unit = unit.to_owned());
        }
        let requests = requests::columns(&others(&table.header));
        Ok(Self { id, kind, machines, divisible, requests, parents, successors, costs, runtime, times, timed_on })
    }

    fn numeric(&self) -> impl Iterator<Item = Column> {
        self.runtime.iter().chain(&self.times).chain(self.costs.iter().flatten()).map(|measure| measure.column)
    }

    fn all(&self) -> Vec<Column> {
        let single = [self.id, self.kind, self.machines, self.divisible].into_iter().flatten();
        let single = single.chain(self.requests.iter().flatten().map(|measure| measure.column));
        single.chain(self.parents.iter().chain(&self.successors).copied()).chain(self.numeric()).collect()
    }
}

pub fn read(source: &Source, reading: &mut Reading) -> Result<Workflow, InputError> {
    let mut table = task_table(source)?;
    let columns = Columns::find(&table).map_err(|error| table.at_header(error))?;
    let amounts = columns.requests[..3].iter().flatten().map(|measure| measure.column);
    table.expect_numbers_in(columns.numeric().chain(amounts));
    let known = "id, runtime, `time on NAME`, kind, cores, memory, gpus, resources, machines, divisible, parents, \
        successors, parent_bytes and parent_times";
    warn_of_others(source, &table, &columns.all(), known, reading.warnings);
    let Columns { id, kind, machines, divisible, requests, parents, successors, costs, runtime, times, timed_on } =
        columns;

    let mut draft = Draft::default();
    for row in &table.rows {
        let name = table.name(row, id).ok_or_else(|| table.empty_cell(row, id))?;
        let allowed = table.name(row, machines).unwrap_or_default().split([';', ',', '|']).map(str::trim);
        let task = Task {
            kind: table.name(row, kind).map(str::to_owned),
            machines: allowed.filter(|name| !name.is_empty()).map(str::to_owned).collect(),
            is_divisible: table.flag(row, divisible)?.unwrap_or(false),
            ..Task::new(name, work(&table, row, runtime.as_ref(), &times)?)
        };
        draft.add_asking(task, request(&table, row, &requests));
    }
    let ids: FxHashSet<&str> = table.rows.iter().filter_map(|row| table.name(row, id)).collect();
    let embedded = reading.options.embedded_edges.as_deref();
    let second = reading.options.edges.as_deref().map(|path| Source::read_unless(path, embedded)).transpose()?;
    let mut places = Vec::new();
    for (row, task) in table.rows.iter().zip(&draft.tasks) {
        let stated = edges::from_parents(&table, row, lists::ids_in(&table, row, &parents, &ids)?, &costs, &task.id)?;
        places.extend(stated.iter().map(|_| (source, table.offset(row))));
        draft.edges.extend(stated);
    }
    if let Some(second) = &second {
        for (edge, offset) in edges::from_file(second, &ids, reading)? {
            draft.edges.push(edge);
            places.push((second, offset));
        }
    } else if draft.edges.is_empty() && successors.is_empty() && !lists_edges(&table.header) {
        reading.warn(source, "took the tasks as independent; add a `parents` column, or give `reading.edges` FILE");
    }
    if !successors.is_empty() {
        // Most tables that list successors list the same edges as parents too.
        let mut stated: FxHashSet<_> = draft.edges.iter().map(|edge| (edge.from.clone(), edge.to.clone())).collect();
        for (row, task) in table.rows.iter().zip(&draft.tasks) {
            for child in lists::ids_in(&table, row, &successors, &ids)? {
                if stated.insert((task.id.clone().into(), child.into())) {
                    draft.edges.push(DraftEdge::free(task.id.clone(), child));
                    places.push((source, table.offset(row)));
                }
            }
        }
    }
    if let (Some(row), Some(task)) = (table.rows.last(), draft.tasks.last())
        && ["total", "totals", "sum", "grand total"].contains(&task.id.to_lowercase().trim_end_matches(':'))
        && !draft.edges.iter().any(|edge| edge.from == task.id || edge.to == task.id)
    {
        let problem = format!("the last row, `{}`, looks like a total and not like a task", task.id);
        return Err(table.error(row, problem, "remove the row, or give the task another id"));
    }
    let locate = |item| match item {
        Item::Task(index) => (source, table.offset(&table.rows[index])),
        Item::Edge(index) => places[index],
    };
    Ok(Workflow { timed_on, ..draft.finish(source, locate, reading)? })
}

fn request(table: &TableReader, row: &StringRecord, columns: &[Option<Measure>; 4]) -> Result<Resources, InputError> {
    fn cell<T: FromStr<Err = String>>(
        table: &TableReader,
        row: &StringRecord,
        measure: &Option<Measure>,
    ) -> Result<Option<T>, InputError> {
        measure.as_ref().map_or(Ok(None), |measure| measure.read(table, row))
    }
    let [cores, memory, gpus, named] = columns;
    let named = table.text(row, named.as_ref().map(|named| named.column)).map(str::parse).transpose();
    let named = named.map_err(|message: String| {
        let (problem, cure) = explain(&message);
        table.error(row, problem, cure)
    })?;
    Ok(requests::request(cell(table, row, cores)?, cell(table, row, memory)?, cell(table, row, gpus)?, named))
}

fn lists_edges(header: &StringRecord) -> bool {
    is_table(header, &[PARENTS]) || is_table(header, &[SUCCESSORS])
}

fn task_table(source: &Source) -> Result<TableReader<'_>, InputError> {
    let is_full = |row: &_| is_table(row, &[ID]) && (has_runtime(row) || lists_edges(row) || is_table(row, &[KIND]));
    let is_matrix = |row: &_| machines::is_header(row);
    if let Some(table) = TableReader::from_header(source, is_full)? {
        return Ok(table);
    }
    if TableReader::from_header(source, edges::is_header)?.is_some() {
        return Err(source
            .error("this is a table of edges", "give the table of tasks first, and this one with `reading.edges`"));
    }
    // The ids of a table with runtimes and edges may be in a first column of any name.
    let has_ids_first = |row: &StringRecord| {
        let rest = row.iter().skip(1).collect();
        has_runtime(&rest) && lists_edges(&rest)
    };
    if let Some(table) = TableReader::from_header(source, |row| Column::named(row, ID).is_some() || has_ids_first(row))?
    {
        return Ok(table);
    }
    // This comes last, since a row of ids such as `t1;t2;t3` looks like a matrix's header too.
    TableReader::from_header(source, is_matrix)?.ok_or_else(|| {
        let cure =
            "give JSON, TOML, Pegasus, WfFormat, DOT, STG, PSPLIB, FJSPLIB, or CSV with a header such as `id,runtime` or `id,m0,m1`";
        source.error("this is in no known workflow format", cure)
    })
}

fn work(
    table: &TableReader,
    row: &StringRecord,
    runtime: Option<&Measure>,
    times: &[Measure],
) -> Result<Work, InputError> {
    let runtime = runtime.map(|runtime| runtime.read::<Seconds>(table, row)).transpose()?.flatten();
    if times.iter().all(|time| table.text(row, Some(time.column)).is_none()) {
        return Ok(runtime.map_or(UNSTATED, |runtime| Work::Runtime(runtime.0)));
    }
    let time = |time: &Measure| match time.read(table, row)? {
        Some(Time(seconds)) => Ok(seconds),
        None => {
            Err(table.error(row, "a machine's time is missing", "fill it in, or write `inf` if it cannot run there"))
        }
    };
    let times = times.iter().map(time).collect::<Result<Vec<_>, _>>()?;
    match runtime {
        Some(_) => Err(table.error(row, "this task has both a runtime and times", "keep one of them")),
        None if times.iter().all(|time| time.is_infinite()) => {
            Err(table.error(row, "this task has no time on any machine", "give it one"))
        }
        None => Ok(Work::Times(times)),
    }
}

#[cfg(test)]
mod tests {
    use crate::workflow::Work;
    use crate::workflow::formats::samples::{edges, read, refusal, runtimes};

    #[test]
    fn units_come_from_cells_or_else_from_the_header() {
        for name in ["Runtime (min)", "duration [min]", "runtime_minutes", "Minutes", "time in min"] {
            assert_eq!(runtimes(&read(&format!("Plan\n\nTask;{name}\na;1,5\nb;2 h")).0), [90.0, 7200.0]);
        }
        assert_eq!(runtimes(&read("Task,Duration,Predecessor\na,1:30:00,\nb,0:00:02.5,a").0), [5400.0, 2.5]);
        assert!(refusal("id,runtime\na,1:30").contains("hours or minutes"));
        assert!(refusal("id,runtime (years)\na,1").contains("no known unit"));
    }

    #[test]
    fn a_list_of_parents_is_not_taken_for_a_decimal_comma() {
        let (workflow, warnings) = read("id,runtime,parents,memroy\n1,1.500,,4\n2,2,1,\n3,3,\"1,2\",");
        assert_eq!(runtimes(&workflow), [1.5, 2.0, 3.0]);
        assert_eq!(edges(&workflow), ["1>2 0 0", "1>3 0 0", "2>3 0 0"]);
        assert!(warnings.contains("skipped 1 column: `memroy`"));
    }

    #[test]
    fn a_runtime_with_a_unit_comes_before_a_cost() {
        assert_eq!(runtimes(&read("id,cost,runtime (min)\na,7,2").0), [120.0]);
    }

    #[test]
    fn only_columns_named_like_machines_make_a_matrix() {
        assert_eq!(read("TP,P_1,P_0\na,inf,3").0.tasks[0].work, Work::Times(vec![3.0, f64::INFINITY]));
        assert_eq!(read("id,runtime,parents\nt5,1,t1;t2;t3;t4\nt1,1\nt2,1\nt3,1\nt4,1").0.edges.len(), 4);
        assert!(refusal("id,runtme,memory\na,3,4").contains("has no runtime"));
        assert!(refusal("14,16,9\n13,19,18").contains("no known workflow format"));
    }
}
