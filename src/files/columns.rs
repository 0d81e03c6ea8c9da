//! Columns of numbers, with the units that people put in headers.

use std::str::FromStr;

use csv::StringRecord;

use super::{Column, InputError, Source, TableReader, Warnings};
use crate::units::{Bytes, Seconds, counted};

/// A column of numbers, with the unit that its header gives to bare ones.
pub struct Measure {
    pub column: Column,
    pub unit: String,
}

impl Measure {
    /// Finds the first of `names` that is there, as `runtime`, `runtime (min)`, `runtime [min]`, `runtime_min` or `runtime in min`.
    pub fn find(header: &StringRecord, names: &[&str]) -> Option<Self> {
        let stems = header.iter().map(|cell| split_unit(cell).0).collect();
        names.iter().find_map(|&name| {
            let unit = if ["minutes", "hours"].contains(&name) { name } else { "" };
            let plain = Column::named(header, &[name]).map(|column| Self { column, unit: unit.into() });
            plain.or_else(|| Column::named(&stems, &[name]).map(|column| Self::at(header, column)))
        })
    }

    pub fn at(header: &StringRecord, column: Column) -> Self {
        Self { column, unit: split_unit(header.get(column.0).unwrap_or_default()).1.to_owned() }
    }

    pub fn read<T: FromStr<Err = String>>(
        &self,
        table: &TableReader,
        row: &StringRecord,
    ) -> Result<Option<T>, InputError> {
        table.text(row, Some(self.column)).map(|cell| table.parse(row, self.column, cell, &self.unit)).transpose()
    }
}

/// A header's name and its unit. Whatever is in brackets counts as one, so that an unknown unit is refused.
pub fn split_unit(cell: &str) -> (&str, &str) {
    if let Some((name, unit)) = cell.strip_suffix([')', ']']).and_then(|rest| rest.rsplit_once(['(', '['])) {
        return (name.trim(), unit.trim().trim_start_matches("in "));
    }
    let is_unit = |&(_, unit): &(&str, &str)| {
        let one = format!("1 {unit}");
        unit.starts_with(char::is_alphabetic) && (one.parse::<Seconds>().is_ok() || one.parse::<Bytes>().is_ok())
    };
    let parts = cell.rsplit_once(['_', ' ', '/', '-']).filter(is_unit);
    parts.map_or((cell, ""), |(name, unit)| (name.trim().trim_end_matches(" in").trim_end_matches("_in"), unit))
}

/// Whether `row` names a column from each list.
pub fn is_table(row: &StringRecord, required: &[&[&str]]) -> bool {
    required.iter().all(|names| Measure::find(row, names).is_some())
}

/// Warns of the columns that hold something and were not `used`, so that a misspelt one does not vanish in silence.
pub fn warn_of_others(source: &Source, table: &TableReader, used: &[Column], known: &str, warnings: &mut Warnings) {
    let is_filled = |column| table.rows.iter().any(|row| table.text(row, Some(column)).is_some());
    let others =
        table.header.iter().enumerate().filter(|&(at, _)| !used.contains(&Column(at)) && is_filled(Column(at)));
    let names: Vec<_> = others.map(|(_, name)| format!("`{name}`")).collect();
    if !names.is_empty() {
        let (count, shown) = (counted(names.len(), "column"), names[..names.len().min(10)].join(", "));
        warnings.add(format!("{}: skipped {count}: {shown}. The columns here are {known}", source.name));
    }
}
