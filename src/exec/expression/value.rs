//! What a parameter holds, a task prints or an expression gives.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(untagged, expecting = "this is not a value; write a number, text in quotes, true or false")]
pub enum Value {
    Truth(bool),
    Whole(i64),
    Number(f64),
    Text(String),
}

impl Value {
    /// What a program printed. JSON cannot hold a number that is not finite, so that stays text.
    pub fn read(text: &str) -> Self {
        let number = text.parse().ok().filter(|number: &f64| number.is_finite()).map(Self::Number);
        text.parse()
            .ok()
            .map(Self::Whole)
            .or(number)
            .or(text.parse().ok().map(Self::Truth))
            .unwrap_or(Self::Text(text.into()))
    }

    /// One that prints as `text` again.
    pub fn verbatim(text: &str) -> Self {
        Some(Self::read(text)).filter(|value| value.to_string() == text).unwrap_or_else(|| Self::Text(text.into()))
    }

    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Whole(whole) => Some(whole as f64),
            Self::Number(number) => Some(number),
            Self::Text(ref text) => text.parse().ok().filter(|number: &f64| number.is_finite()),
            Self::Truth(_) => None,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Truth(truth) => truth.fmt(formatter),
            Self::Whole(whole) => whole.fmt(formatter),
            Self::Number(number) if *number != 0.0 && !(1e-5..1e15).contains(&number.abs()) => {
                write!(formatter, "{number:e}")
            }
            Self::Number(number) => number.fmt(formatter),
            Self::Text(text) => text.fmt(formatter),
        }
    }
}
