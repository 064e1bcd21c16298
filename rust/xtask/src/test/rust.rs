//! Runs the workspace's Rust tests, and adds up what they report.
//!
//! Rust's harness can't skip a test once it runs. A test that lacks its data writes one line
//! that begins with `SKIPPED` straight to stderr, past the capture, and returns.

use std::process::Command;

use anyhow::Result;

use super::tally::Tally;
use crate::process::Watched;
use crate::workspace;

/// The tests with one of these in their name run again on a core that is built without threads.
/// That feature changes only where work runs, so the other tests would show nothing new.
const WITHOUT_THREADS: [&str; 4] = ["exec::", "jobs::", "scheduling::", "thread"];

pub fn run(filter: &str, tally: &mut Tally) -> Result<()> {
    let mut cargo = workspace::cargo("test");
    cargo.args(["--workspace", "--no-fail-fast", "--", filter]);
    run_cargo(cargo, "", tally)?;
    if filter.is_empty() {
        run_without_threads(&WITHOUT_THREADS, tally)?;
    } else if WITHOUT_THREADS.iter().any(|word| filter.contains(word)) {
        run_without_threads(&[filter], tally)?;
    }
    Ok(())
}

fn run_without_threads(filters: &[&str], tally: &mut Tally) -> Result<()> {
    let mut cargo = workspace::cargo("test");
    cargo
        .args(workspace::CORE_WITHOUT_THREADS)
        // Unoptimised, the tests lose more time than the build saves.
        .args(["--config", "profile.dev.package.voxnav-core.opt-level=1"])
        .args(["--tests", "--no-fail-fast", "--"])
        .args(filters)
        .env("PROPTEST_CASES", "4");
    run_cargo(cargo, " [without threads]", tally)
}

/// `suffix` follows the name of each test that fails.
pub fn run_cargo(cargo: Command, suffix: &str, tally: &mut Tally) -> Result<()> {
    let mut process = Watched::spawn(cargo, None)?;
    let mut counts = Counts::default();
    while let Some(line) = process.next_line() {
        println!("{line}");
        counts.read(&line);
    }
    // A compile error or an abort names no failed test.
    if let Some(problem) = process.finish()?.problem()
        && counts.failed.is_empty()
    {
        tally.fail(&format!("cargo test{suffix}"), problem);
    }
    counts.failed.iter_mut().for_each(|name| *name += suffix);
    counts.add_to(tally);
    Ok(())
}

#[derive(Default)]
struct Counts {
    /// Includes the tests that skipped themselves.
    passed: usize,
    skipped: Vec<String>,
    ignored: Vec<String>,
    failed: Vec<String>,
    /// The names under the latest `failures:` heading.
    listed: Option<Vec<String>>,
}

impl Counts {
    fn read(&mut self, line: &str) {
        if let Some(summary) = line.strip_prefix("test result: ") {
            self.passed += passed_in(summary).unwrap_or(0);
            self.failed.extend(self.listed.take().unwrap_or_default());
        } else if line == "failures:" {
            self.listed = Some(Vec::new());
        } else if let Some(listed) = &mut self.listed {
            listed.extend(line.strip_prefix("    ").map(str::to_owned));
        } else if let Some((before, reason)) = line.split_once("SKIPPED")
            // The harness may be part-way through a line of its own.
            && (before.is_empty() || before.starts_with("test "))
        {
            self.skipped
                .push(reason.trim_start_matches([':', ' ']).to_owned());
        } else if let Some(test) = line.strip_prefix("test ")
            && test.contains(" ... ignored")
        {
            self.ignored.push(test.replacen(" ...", ":", 1));
        }
    }

    fn add_to(self, tally: &mut Tally) {
        tally.passed += self.passed.saturating_sub(self.skipped.len());
        tally.skipped.extend(self.skipped);
        tally.skipped.extend(self.ignored);
        tally.failed.extend(self.failed);
    }
}

fn passed_in(summary: &str) -> Option<usize> {
    let (before, _) = summary.split_once(" passed;")?;
    before.rsplit(' ').next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_binary_counts_and_a_skipped_test_has_not_passed() {
        let output = "\
SKIPPED maps: no data
test levels ... SKIPPED levels: no data
ok
test slow ... ignored, takes an hour
test result: ok. 5 passed; 0 failed; 1 ignored; 0 measured
test broken ... FAILED
failures:
---- broken stdout ----
    indented output
failures:
    broken

test result: FAILED. 2 passed; 1 failed; 0 ignored; 0 measured";
        let mut counts = Counts::default();
        output.lines().for_each(|line| counts.read(line));
        let mut tally = Tally::default();
        counts.add_to(&mut tally);
        assert_eq!(tally.passed, 5);
        assert_eq!(tally.failed, ["broken"]);
        let skipped = [
            "maps: no data",
            "levels: no data",
            "slow: ignored, takes an hour",
        ];
        assert_eq!(tally.skipped, skipped);
    }
}
