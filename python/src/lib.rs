//! `darwinflow._core`: the native part of the Python package. `python/darwinflow/_core.pyi` describes it.

mod arrays;
mod optimizer;
mod outcome;
mod planner;
mod work;

use std::ffi::OsString;
use std::path::PathBuf;

use darwinflow::{Error, engine};
use pyo3::exceptions::{PyOSError, PyRuntimeError, PyValueError};
use pyo3::prelude::*;

/// The Python exception for one of our errors.
fn raised(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    match error {
        Error::Input(_) | Error::Engine(engine::Error::Setting { .. }) => PyValueError::new_err(error.to_string()),
        Error::Output(_) => PyOSError::new_err(error.to_string()),
        _ => PyRuntimeError::new_err(error.to_string()),
    }
}

#[pyfunction]
fn command_line(py: Python<'_>, words: Vec<OsString>, program: Option<PathBuf>) -> u8 {
    py.detach(|| darwinflow::binding::run_command_line_as(words, program))
}

#[pyfunction]
fn parameter_names(problem: &str) -> PyResult<Vec<(String, bool)>> {
    Ok(darwinflow::binding::Problem::parse(problem).map_err(raised)?.names())
}

#[pyfunction]
fn parse_bytes(text: &str) -> PyResult<f64> {
    darwinflow::binding::parse_bytes(text).map_err(PyValueError::new_err)
}

#[pymodule]
mod _core {
    #[pymodule_export]
    use super::work::{Reply, Work};
    #[pymodule_export]
    use super::{command_line, optimizer::Optimizer, outcome::Outcome, parameter_names, parse_bytes, planner::Planner};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
