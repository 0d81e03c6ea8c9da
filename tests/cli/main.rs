//! The binary, driven as a user drives it.

mod bad_input;
mod cloud;
#[cfg(unix)]
mod execution;
mod experiments;
#[cfg(unix)]
mod faults;
mod formats;
mod generated;
#[cfg(unix)]
mod own_scheduler;
mod pipelines;
mod problems;
mod reference;
mod regression;
mod resuming;
mod routes;
mod scheduling;
#[cfg(unix)]
mod simulations;
#[cfg(unix)]
mod slurm;
mod starting;
mod storage;
mod studies;
mod support;
mod thesis;
mod tuning;
