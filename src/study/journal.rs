//! `journal.jsonl`: a line for each finished run, only ever appended to.
//!
//! A line that a kill or a full disk has torn is passed over, and its run is done again. Histories stay on the disk.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom, Write};
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::experiment::Error;
use crate::experiment::convergence::Improvement;
use crate::files::{FormatVersion, OutputError};

/// How a run ended.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Record {
    /// The first is what the search minimized. `None` stands for a value that is not finite.
    pub measures: Vec<(String, Option<f64>)>,
    pub evaluations: u64,
    pub seconds: f64,
    /// Why it failed, if it has no measures, or else which limit its result breaks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fault: Option<String>,
    /// Where its line starts.
    #[serde(skip)]
    pub offset: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Line {
    pub format_version: FormatVersion,
    /// A hash of the run's settings and seed.
    pub key: String,
    pub record: Record,
    pub improvements: Vec<Improvement>,
}

pub struct Journal {
    path: PathBuf,
    file: File,
    length: u64,
    records: HashMap<String, Arc<Record>>,
}

impl Record {
    pub fn status(&self) -> &'static str {
        match &self.fault {
            None => "ok",
            Some(_) if self.measures.is_empty() => "failed",
            Some(_) => "infeasible",
        }
    }

    /// A measure by its name, or without one the first. `None` unless the run succeeded.
    pub fn value(&self, measure: Option<&str>) -> Option<f64> {
        match measure {
            _ if self.fault.is_some() => None,
            Some("evaluations") => Some(self.evaluations as f64),
            Some("seconds") => Some(self.seconds),
            _ => self.measures.iter().find(|(name, _)| measure.is_none_or(|wanted| wanted == name))?.1,
        }
    }
}

impl Journal {
    pub fn open(path: PathBuf) -> Result<Self, Error> {
        let open = || {
            let mut file = File::options().create(true).read(true).append(true).open(&path)?;
            let (mut reader, mut text) = (BufReader::new(&file), Vec::new());
            let (mut records, mut length, mut is_torn) = (HashMap::new(), 0, false);
            while reader.read_until(b'\n', &mut text)? > 0 {
                if let Ok(Line { key, record, .. }) = serde_json::from_slice(&text) {
                    records.entry(key).or_insert(Arc::new(Record { offset: length, ..record }));
                }
                (length, is_torn) = (length + text.len() as u64, !text.ends_with(b"\n"));
                text.clear();
            }
            if is_torn {
                file.write_all(b"\n")?;
            }
            Ok(Self { path: path.clone(), file, length: length + u64::from(is_torn), records })
        };
        open().map_err(|cause| OutputError { path: path.clone(), cause }.into())
    }

    pub fn find(&self, key: &str) -> Option<Arc<Record>> {
        self.records.get(key).cloned()
    }

    /// One write, with no buffer, so that the line outlives a kill.
    pub fn append(&mut self, line: Line) -> Result<Arc<Record>, OutputError> {
        let mut text = serde_json::to_vec(&line).map_err(|error| self.failed(error.into()))?;
        text.push(b'\n');
        self.file.write_all(&text).map_err(|cause| self.failed(cause))?;
        let record = Arc::new(Record { offset: self.length, ..line.record });
        self.length += text.len() as u64;
        Ok(self.records.entry(line.key).or_insert(record).clone())
    }

    /// Makes the lines outlive a loss of power too.
    pub fn sync(&self) -> Result<(), OutputError> {
        self.file.sync_data().map_err(|cause| self.failed(cause))
    }

    pub fn improvements(&self, record: &Record) -> Result<Vec<Improvement>, OutputError> {
        let read = || {
            let (mut reader, mut text) = (BufReader::with_capacity(2048, &self.file), Vec::new());
            reader.seek(SeekFrom::Start(record.offset))?;
            reader.read_until(b'\n', &mut text)?;
            Ok(serde_json::from_slice::<Line>(&text)?.improvements)
        };
        read().map_err(|cause| self.failed(cause))
    }

    fn failed(&self, cause: io::Error) -> OutputError {
        OutputError { path: self.path.clone(), cause }
    }
}
