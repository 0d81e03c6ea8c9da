//! Ask and tell.

use darwinflow::binding::{AskTell, Problem};
use pyo3::prelude::*;

use crate::arrays::{Packed, measured, packed};
use crate::raised;

#[pyclass(module = "darwinflow._core")]
pub struct Optimizer(AskTell);

#[pymethods]
impl Optimizer {
    #[staticmethod]
    fn start(problem: &str, assignments: Vec<String>) -> PyResult<Self> {
        AskTell::new(Problem::parse(problem).map_err(raised)?, &assignments).map(Self).map_err(raised)
    }

    #[staticmethod]
    fn restore(problem: &str, state: &[u8]) -> PyResult<Self> {
        AskTell::restore(Problem::parse(problem).map_err(raised)?, state).map(Self).map_err(raised)
    }

    fn state(&self) -> PyResult<Vec<u8>> {
        self.0.state().map_err(raised)
    }

    fn ask<'py>(&mut self, py: Python<'py>) -> Option<(u64, Packed<'py>)> {
        py.detach(|| self.0.ask()).map(|(id, points)| (id, packed(py, &points)))
    }

    fn tell(&mut self, py: Python<'_>, id: u64, numbers: &[u8], tolerances: Vec<Option<f64>>) -> PyResult<()> {
        let measured = measured(numbers, tolerances);
        py.detach(|| self.0.tell(id, &measured)).map_err(raised)
    }

    fn best(&self) -> String {
        self.0.best()
    }
}
