//! The binary, driven as a user drives it.

mod bad_input;
mod experiments;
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
mod starting;
mod storage;
mod studies;
mod support;
mod thesis;
mod tuning;
