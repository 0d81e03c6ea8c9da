//! The largest inputs that are accepted. `docs/inputs.md` states them for users.

use super::InputError;

pub const FILE_BYTES: u64 = 2 << 30;
/// Tasks of a workflow; also datasets, and steps, of a data flow.
pub const TASKS: u64 = 5_000_000;
pub const EDGES: u64 = 50_000_000;
pub const MACHINES: u64 = 4096;
pub const CORES: u64 = 4096;
/// Of a stream placement, which keeps a load for each pair of them.
pub const STREAM_NODES: u64 = 1024;
/// Of a stream that is simulated or run; and those times the pipeline's tasks and edges.
pub const ITEMS: u64 = 10_000_000;
pub const SIMULATED_STEPS: u64 = 2_000_000_000;
pub const FLINK_OPERATORS: u64 = 500;
pub const FLINK_RECORD_BYTES: u64 = 32 << 20;
/// Of a dispatcher's grid: its nodes, its types or a type's stages; and what arrives, runs at once, and is learnt from.
pub const GRID_SIDE: u64 = 100;
pub const WORKFLOWS: u64 = 20_000_000;
pub const STAGES: u64 = 50_000_000;
pub const IN_FLIGHT: u64 = 1000;
pub const RECORDS: u64 = 1_000_000;
/// Types of machine in a catalogue.
pub const OFFERS: u64 = 1000;
/// Entries in a table of task times.
pub const TASK_TIMES: u64 = 500_000_000;
pub const POPULATION: u64 = 1_000_000;
/// The population times the size of a genome.
pub const POPULATION_BYTES: u64 = 2 << 30;
/// Of a built-in problem.
pub const GENES: u64 = 1_000_000;
pub const CITIES: u64 = 20_000;
/// The inputs of a regression.
pub const COLUMNS: u64 = 10_000;
/// Of a workflow of commands; and its tasks in all of them.
pub const INSTANCES: u64 = 100_000;
pub const COMMANDS: u64 = 1_000_000;
pub const THREADS: u64 = 1024;
/// Of a study or a tuning.
pub const RUNS: u64 = 1_000_000;
pub const CONFIGURATIONS: u64 = 10_000;

/// Refuses `count` of `things` where that is above `limit`.
pub fn check(count: usize, limit: u64, things: &str, cure: &str) -> Result<(), InputError> {
    if count as u64 > limit {
        return Err(InputError::new(format!("{count} {things} are more than the limit of {limit}"), cure));
    }
    Ok(())
}
