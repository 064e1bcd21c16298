//! VoxNav's project commands, run as `cargo xtask COMMAND`.

mod addon;
mod godot;
mod process;
mod test;
mod workspace;

use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

/// Builds, tests and installs VoxNav.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Run the Rust tests and the engine tests
    Test(test::Options),
}

fn main() -> ExitCode {
    run(Task::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn run(task: Task) -> Result<ExitCode> {
    match task {
        Task::Test(options) => test::run(&options),
    }
}
