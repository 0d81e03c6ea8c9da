//! The names that people give to the columns of a table of tasks.

pub const ID: &[&str] = &["id", "task_id", "job_id", "task", "job", "node", "name", "task_name"];
pub const KIND: &[&str] = &["kind", "type", "category", "program", "rule", "process"];
pub const RUNTIME: &[&str] =
    &["runtime", "duration", "execution_time", "time", "seconds", "cost", "weight", "work", "minutes", "hours"];
