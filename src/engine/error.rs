//! What can end an evolution early.

/// Why a fitness function gave no score. Any error converts to it with `?`, and so does a string with `into()`.
pub type Failure = Box<dyn std::error::Error + Send + Sync>;

/// An evolution that could not go on. Its [`State`](super::State) still holds the best individual so far.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is out of its range.
    #[error("{name} is {value}, but must be {expected}")]
    #[non_exhaustive]
    Setting {
        /// The setting.
        name: String,
        /// What it was.
        value: String,
        /// What it may be.
        expected: &'static str,
    },
    /// The fitness function returned an error, or panicked.
    #[error("the fitness function failed in generation {generation}: {source}")]
    #[non_exhaustive]
    Fitness {
        /// The generation being made; the first population is 0.
        generation: u64,
        /// What the function reported.
        source: Failure,
    },
}

impl Error {
    /// An [`Error::Setting`], for the `validate` methods of operators and encodings.
    pub fn setting(name: impl Into<String>, value: impl ToString, expected: &'static str) -> Self {
        Self::Setting { name: name.into(), value: value.to_string(), expected }
    }
}

pub(crate) fn check_rate(name: &str, rate: f64) -> Result<(), Error> {
    if (0.0..=1.0).contains(&rate) { Ok(()) } else { Err(Error::setting(name, rate, "between 0 and 1")) }
}

pub(crate) fn check_size(name: &str, size: f64) -> Result<(), Error> {
    if (0.0..f64::INFINITY).contains(&size) { Ok(()) } else { Err(Error::setting(name, size, "finite, and 0 or more")) }
}
