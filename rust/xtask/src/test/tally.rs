//! Counts the tests' outcomes, and prints the closing summary.

use std::process::ExitCode;

#[derive(Debug, PartialEq)]
pub enum Outcome {
    Passed,
    Skipped(String),
    Failed(Vec<String>),
}

impl Outcome {
    /// Of a test that lists what it finds wrong.
    pub fn of(problems: Vec<String>) -> Self {
        if problems.is_empty() {
            Self::Passed
        } else {
            Self::Failed(problems)
        }
    }

    /// The same, of a test that may also break off.
    pub fn of_search(problems: anyhow::Result<Vec<String>>) -> Self {
        Self::of(problems.unwrap_or_else(|error| vec![format!("{error:#}")]))
    }
}

impl From<anyhow::Result<()>> for Outcome {
    fn from(result: anyhow::Result<()>) -> Self {
        result.map_or_else(
            |error| Self::Failed(vec![format!("{error:#}")]),
            |()| Self::Passed,
        )
    }
}

/// Of a test that needs a virtual screen, and gives `None` without one.
impl From<Option<anyhow::Result<()>>> for Outcome {
    fn from(result: Option<anyhow::Result<()>>) -> Self {
        result.map_or_else(
            || Self::Skipped("it needs xvfb-run and xdotool".into()),
            Self::from,
        )
    }
}

#[derive(Default)]
pub struct Tally {
    pub passed: usize,
    /// A line for each skipped test.
    pub skipped: Vec<String>,
    /// A line for each failed test.
    pub failed: Vec<String>,
}

impl Tally {
    /// Counts an outcome and prints it.
    pub fn record(&mut self, name: &str, outcome: Outcome) {
        const MOST_PROBLEMS_SHOWN: usize = 20;
        // Another thread's lines must not come between those of one outcome.
        let _whole = std::io::stdout().lock();
        match outcome {
            Outcome::Passed => {
                println!("ok      {name}");
                self.passed += 1;
            }
            Outcome::Skipped(reason) => {
                println!("SKIPPED {name}: {reason}");
                self.skipped.push(format!("{name}: {reason}"));
            }
            Outcome::Failed(problems) => {
                println!("FAILED  {name}");
                for problem in problems.iter().take(MOST_PROBLEMS_SHOWN) {
                    println!("        {problem}");
                }
                if problems.len() > MOST_PROBLEMS_SHOWN {
                    println!("        and {} more", problems.len() - MOST_PROBLEMS_SHOWN);
                }
                self.failed.push(name.to_owned());
            }
        }
    }

    pub fn fail(&mut self, name: &str, problem: String) {
        self.record(name, Outcome::Failed(vec![problem]));
    }

    /// Counts outcomes that another tally has already printed.
    pub fn add(&mut self, other: Self) {
        self.passed += other.passed;
        self.skipped.extend(other.skipped);
        self.failed.extend(other.failed);
    }

    pub fn total(&self) -> usize {
        self.passed + self.skipped.len() + self.failed.len()
    }

    /// Prints the summary. A run in which nothing ran has failed.
    pub fn close(mut self) -> ExitCode {
        if self.total() == 0 {
            let problem = "no test's name contains the filter".to_owned();
            self.fail("finding tests", problem);
        }
        println!();
        for (heading, lines) in [("Skipped", &self.skipped), ("Failed", &self.failed)] {
            if !lines.is_empty() {
                println!("{heading}:\n  {}\n", lines.join("\n  "));
            }
        }
        print!("{} passed, {} failed", self.passed, self.failed.len());
        match self.skipped.len() {
            0 => println!(),
            skipped => println!(", {skipped} skipped"),
        }
        if self.failed.is_empty() {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        }
    }
}
