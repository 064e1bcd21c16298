//! Runs a Godot whose script judges itself, and reads the verdict.

use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail, ensure};

use super::diagnostic::Diagnostic;
use crate::process::Watched;

/// The scripts bound the simulated time. This only stops a Godot that hangs.
pub const HANG_LIMIT: Duration = Duration::from_secs(300);

/// Shows a script's output. It has succeeded if it printed a line that begins with `success`,
/// printed nothing fatal, and exited cleanly.
pub fn supervise(command: Command, success: &str, is_fatal: fn(Diagnostic) -> bool) -> Result<()> {
    supervise_for(HANG_LIMIT, command, success, is_fatal)
}

/// The same, for a script that may take as long as `limit`.
pub fn supervise_for(
    limit: Duration,
    command: Command,
    success: &str,
    is_fatal: fn(Diagnostic) -> bool,
) -> Result<()> {
    let mut process = Watched::spawn(command, Some(limit))?;
    let mut complaint = None;
    let mut succeeded = false;
    while let Some(line) = process.next_line() {
        println!("{line}");
        succeeded |= line.starts_with(success);
        if Diagnostic::of(&line).is_some_and(is_fatal) {
            complaint.get_or_insert(line);
        }
        // A script that broke never gets as far as quitting.
        if complaint
            .as_ref()
            .is_some_and(|first| first.starts_with("SCRIPT ERROR:"))
        {
            process.shorten_limit(Duration::from_secs(1));
        }
    }
    let ending = process.finish()?;
    if let Some(problem) = complaint.or(ending.problem()) {
        bail!("the run failed: {problem}");
    }
    ensure!(succeeded, "the run failed: Godot quit before it was over");
    Ok(())
}
