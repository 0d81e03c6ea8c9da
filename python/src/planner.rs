//! The planner behind the Snakemake plugin.

use darwinflow::binding;
use pyo3::prelude::*;

use crate::raised;

#[pyclass(module = "darwinflow._core")]
pub struct Planner(binding::Planner);

#[pymethods]
impl Planner {
    #[new]
    fn new(pipeline: &str) -> PyResult<Self> {
        binding::Planner::new(pipeline).map(Self).map_err(raised)
    }

    fn offer(&mut self, job: usize, needs: Vec<f64>, companions: Vec<usize>) -> PyResult<()> {
        self.0.offer(job, &needs, companions).map_err(raised)
    }

    fn start(&mut self, job: usize, time: f64) -> PyResult<()> {
        self.0.start(job, time).map_err(raised)
    }

    fn finish(&mut self, job: usize, seconds: Option<f64>) -> PyResult<()> {
        self.0.finish(job, seconds).map_err(raised)
    }

    fn measure(&mut self, file: usize, size: f64) {
        self.0.measure(file, size);
    }

    fn unavoidable_bytes(&self) -> Option<f64> {
        self.0.unavoidable_bytes()
    }

    fn select(
        &mut self,
        py: Python<'_>,
        ready: Vec<usize>,
        free: Vec<f64>,
        most: usize,
        now: f64,
    ) -> PyResult<Vec<usize>> {
        py.detach(|| self.0.select(ready, &free, most, now)).map_err(raised)
    }
}
