//! Numbers pass to and from NumPy as bytes, so the binding depends on no version of it.

use darwinflow::binding::{Measured, Points};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;

/// How many points there are, their 64-bit integers, and their 64-bit reals.
pub type Packed<'py> = (usize, Bound<'py, PyByteArray>, Bound<'py, PyByteArray>);

pub fn packed<'py>(py: Python<'py>, points: &Points) -> Packed<'py> {
    let wholes = PyByteArray::new(py, bytemuck::cast_slice(&points.wholes));
    (points.count, wholes, PyByteArray::new(py, bytemuck::cast_slice(&points.reals)))
}

pub fn measured(numbers: &[u8], tolerances: Vec<Option<f64>>) -> Measured {
    Measured { numbers: numbers.as_chunks().0.iter().map(|&bytes| f64::from_ne_bytes(bytes)).collect(), tolerances }
}
