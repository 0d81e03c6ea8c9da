//! JSON and TOML documents of one shape, and other tools' YAML.

use std::collections::HashMap;

use serde::{Deserialize, de};
use serde_json::value::RawValue;
use toml::de::{DeTable, DeValue};

use super::{InputError, Source, nearest};

/// One step of the way to a value in a document.
#[derive(Clone, Copy, Debug)]
pub enum Step<'a> {
    /// A key. Its singular counts too, as `[[task]]` does for `tasks`.
    Key(&'a str),
    Index(usize),
}

impl Source {
    /// Whether the file is JSON, judging by its first character or its name.
    pub fn is_json(&self) -> bool {
        self.text.trim_start().starts_with('{') || self.ending() == "json"
    }

    /// Whether this JSON has `key` at its top level. In malformed JSON the key counts at any depth, so that the right
    /// reader reports the error.
    pub fn has_key(&self, key: &str) -> bool {
        // The search for the word spares most files a parse.
        let quoted = format!("\"{key}\"");
        self.text.contains(&quoted)
            && self.text.split(&quoted).skip(1).any(|rest| rest.trim_start().starts_with(':'))
            && serde_json::from_str(&self.text)
                .map_or(true, |top: HashMap<String, de::IgnoredAny>| top.contains_key(key))
    }

    /// Parses the text as YAML, with errors that point at their line.
    pub fn parse_yaml<T: de::DeserializeOwned>(&self) -> Result<T, InputError> {
        // The usual budget refuses a file of a few thousand entries. Aliases keep their own limits.
        let budget =
            serde_saphyr::budget! { max_nodes: usize::MAX, max_events: usize::MAX, max_total_scalar_bytes: usize::MAX };
        let options = serde_saphyr::options! { budget: budget, with_snippet: false };
        serde_saphyr::from_str_with_options(&self.text, options).map_err(|error| {
            let offset = self.start_of_line(error.location().map_or(0, |location| location.line() as usize));
            let message = error.to_string();
            let problem = message.rsplit_once(" at line ").map_or(&*message, |(problem, _)| problem);
            self.error_at(offset, problem, "correct the YAML here, or restore the file from version control")
        })
    }

    /// Reads the text as JSON if it is an object, and else as TOML.
    pub fn parse<'a, T: Deserialize<'a>>(&'a self) -> Result<T, InputError> {
        if self.is_json() {
            return serde_json::from_str(&self.text).map_err(|error| self.json_error(&error));
        }
        toml::from_str(&self.text).map_err(|error| {
            let (problem, cure) = explain(error.message());
            match error.span() {
                Some(span) => self.error_at(span.start, problem, cure),
                None => self.error(problem, cure),
            }
        })
    }

    /// The byte at which the value at `path` starts, or else its nearest enclosing value. This parses the text again,
    /// so use it only to report errors.
    pub fn locate(&self, path: &[Step]) -> usize {
        if self.is_json() { self.locate_in_json(path) } else { self.locate_in_toml(path) }
    }

    fn json_error(&self, error: &serde_json::Error) -> InputError {
        if error.is_eof() {
            return self.truncated();
        }
        let message = error.to_string();
        let (problem, cure) = explain(message.rsplit_once(" at line ").map_or(&message, |(message, _)| message));
        self.error_at(self.start_of_line(error.line()) + error.column().saturating_sub(1), problem, cure)
    }

    /// The error for a file that ends in the middle of something.
    pub fn truncated(&self) -> InputError {
        let cure = "it may be truncated: copy or export it again";
        self.error_at(self.text.trim_end().len(), "the file ends too early", cure)
    }

    fn locate_in_json(&self, path: &[Step]) -> usize {
        let mut here = self.text.trim_start();
        for step in path {
            let inner = match *step {
                Step::Key(key) => serde_json::from_str::<HashMap<String, &RawValue>>(here)
                    .ok()
                    .and_then(|object| object.get(key).or(object.get(key.trim_end_matches('s'))).copied()),
                Step::Index(index) => {
                    serde_json::from_str::<Vec<&RawValue>>(here).ok().and_then(|array| array.get(index).copied())
                }
            };
            let Some(inner) = inner else { break };
            here = inner.get();
        }
        self.offset_of(here)
    }

    fn locate_in_toml(&self, path: &[Step]) -> usize {
        let Ok(table) = DeTable::parse(&self.text) else { return 0 };
        let root = DeValue::Table(table.into_inner());
        let (mut here, mut offset) = (&root, 0);
        for step in path {
            let inner = match *step {
                Step::Key(key) => here.get(key).or(here.get(key.trim_end_matches('s'))),
                Step::Index(index) => here.get(index),
            };
            let Some(inner) = inner else { break };
            (here, offset) = (inner.get_ref(), inner.span().start);
        }
        offset
    }
}

/// The problem and the cure for a key or a value that is not among the `known` ones.
pub(super) fn unknown(thing: &str, typed: &str, known: &[&str]) -> (String, String) {
    let guess = nearest(typed, known.iter().copied()).map(|name| format!("did you mean `{name}`? "));
    (
        format!("unknown {thing} `{typed}`"),
        format!("{}The {thing}s here are {}", guess.unwrap_or_default(), known.join(", ")),
    )
}

/// Rewords a parser's message as a problem and a cure. This crate's own messages have the form `problem; cure`.
pub fn explain(message: &str) -> (String, String) {
    for (prefix, thing) in [("unknown field `", "key"), ("unknown variant `", "value")] {
        if let Some((typed, known)) = message.strip_prefix(prefix).and_then(|rest| rest.rsplit_once("`, expected")) {
            let known: Vec<&str> = known.split('`').skip(1).step_by(2).collect();
            return unknown(thing, typed, &known);
        }
    }
    if let Some(key) = message.strip_prefix("missing field ") {
        return (format!("the key {key} is missing"), format!("add {key}"));
    }
    match (message.rsplit_once("; "), message.rsplit_once(", expected ")) {
        (Some((problem, cure)), _) => (problem.to_owned(), cure.to_owned()),
        (_, Some((problem, expected))) => (problem.to_owned(), format!("write {expected}")),
        _ => (message.to_owned(), "correct the syntax here; text needs quotes, and brackets must close".to_owned()),
    }
}

/// Reads TOML that a program has written, whose lines would mean nothing to its user.
pub fn parse_generated<T: serde::de::DeserializeOwned>(text: &str) -> Result<T, InputError> {
    toml::from_str(text).map_err(|error| {
        let (problem, cure) = explain(error.message());
        InputError::new(problem, cure)
    })
}
