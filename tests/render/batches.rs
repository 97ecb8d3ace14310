//! Runs the tests in several processes, one after another.
//!
//! A software driver keeps the memory of all that it has compiled, which for every test is over 20 GB.

use std::process::{Command, ExitCode};

/// Tells a process which batch is its own.
const BATCH: &str = "MATERIAL_FX_BATCH";

/// `None` in the process that starts the others.
pub fn own() -> Option<usize> {
    std::env::var(BATCH).ok().map(|batch| batch.parse().unwrap())
}

/// Each gets this process's arguments.
pub fn run(batches: impl Iterator<Item = usize>) -> ExitCode {
    let failed = batches.filter(|batch| {
        let mut itself = Command::new(std::env::current_exe().unwrap());
        let status = itself
            .args(std::env::args_os().skip(1))
            .env(BATCH, batch.to_string())
            .status()
            .unwrap();
        if !status.success() {
            eprintln!("batch {batch} of the render tests failed: {status}");
        }
        !status.success()
    });
    ExitCode::from(u8::from(failed.count() > 0))
}
