//! CSV: a task table or a cost matrix, with its edges in a `parents` column or in a second file.

mod edges;
mod machines;

use csv::StringRecord;
use rustc_hash::FxHashSet;

use super::Reading;
use super::names::{ID, KIND, RUNTIME};
use super::time::Time;
use crate::files::columns::{Measure, is_table, warn_of_others};
use crate::files::{Column, InputError, Source, TableReader};
use crate::units::Seconds;
use crate::workflow::draft::{Draft, Item, UNSTATED};
use crate::workflow::{Task, Work, Workflow};

const PARENTS: &[&str] = &[
    "parents",
    "parent",
    "depends_on",
    "dependencies",
    "dependency",
    "predecessors",
    "predecessor",
    "prerequisites",
    "prerequisite",
    "after",
];

pub fn read(source: &Source, reading: &mut Reading) -> Result<Workflow, InputError> {
    let mut table = task_table(source)?;
    let header = table.header.clone();
    let id = table.column(ID).or(Some(Column(0)));
    let [kind, machines, divisible, parents] =
        [KIND, &["machines"], &["divisible"], PARENTS].map(|names| table.column(names));
    let runtime = Measure::find(&header, RUNTIME);
    let costs =
        [&["parent_bytes"], &["parent_times"]].map(|names| Measure::find(&header, names).filter(|_| parents.is_some()));
    let (timed_on, mut times) = machines::named(&table)?;
    if times.is_empty() && runtime.is_none() {
        times = machines::numbered(&header, id);
    }
    let numbers: Vec<_> = runtime.iter().chain(&times).map(|measure| measure.column).collect();
    table.expect_numbers_in(numbers.iter().copied().chain(costs.iter().flatten().map(|cost| cost.column)));
    let lists = costs.iter().flatten().map(|cost| cost.column);
    let used: Vec<_> =
        [id, kind, machines, divisible, parents].into_iter().flatten().chain(numbers).chain(lists).collect();
    let known = "id, runtime, `time on NAME`, kind, machines, divisible, parents, parent_bytes and parent_times";
    warn_of_others(source, &table, &used, known, reading.warnings);

    let mut draft = Draft::default();
    for row in &table.rows {
        let name = table.name(row, id).ok_or_else(|| table.empty_cell(row, id))?;
        let allowed = table.name(row, machines).unwrap_or_default().split([';', ',', '|']).map(str::trim);
        draft.tasks.push(Task {
            kind: table.name(row, kind).map(str::to_owned),
            machines: allowed.filter(|name| !name.is_empty()).map(str::to_owned).collect(),
            is_divisible: table.flag(row, divisible)?.unwrap_or(false),
            ..Task::new(name, work(&table, row, runtime.as_ref(), &times)?)
        });
    }
    let ids: FxHashSet<&str> = table.rows.iter().filter_map(|row| table.name(row, id)).collect();
    let second = reading.options.edges.as_deref().map(Source::read).transpose()?;
    let mut places = Vec::new();
    for (row, task) in table.rows.iter().zip(&draft.tasks) {
        let stated = edges::from_parents(&table, row, parents, &costs, &task.id, &ids)?;
        places.extend(stated.iter().map(|_| (source, table.offset(row))));
        draft.edges.extend(stated);
    }
    if let Some(second) = &second {
        for (edge, offset) in edges::from_file(second, &ids, reading)? {
            draft.edges.push(edge);
            places.push((second, offset));
        }
    } else if parents.is_none() {
        reading.warn(source, "took the tasks as independent; add a `parents` column, or give --edges FILE");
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

fn task_table(source: &Source) -> Result<TableReader<'_>, InputError> {
    let is_full = |row: &_| [RUNTIME, PARENTS, KIND].iter().any(|other| is_table(row, &[ID, other]));
    let is_matrix = |row: &_| machines::is_header(row);
    if let Some(table) = TableReader::from_header(source, is_full)? {
        return Ok(table);
    }
    if TableReader::from_header(source, edges::is_header)?.is_some() {
        return Err(
            source.error("this is a table of edges", "give the table of tasks first, and this one with --edges")
        );
    }
    if let Some(table) = TableReader::from_header(source, |row| Column::named(row, ID).is_some())? {
        return Ok(table);
    }
    // This comes last, since a row of ids such as `t1;t2;t3` looks like a matrix's header too.
    TableReader::from_header(source, is_matrix)?.ok_or_else(|| {
        let cure = "give JSON, TOML, DAX, WfFormat, DOT, STG, or CSV with a header such as `id,runtime` or `id,m0,m1`";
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
