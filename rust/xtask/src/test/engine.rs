//! Runs the cases in `tests/engine` in a real Godot, once for each physics setup.

use std::panic::resume_unwind;
use std::path::Path;
use std::process::Command;
use std::thread;
use std::time::Duration;

use anyhow::Result;

use super::tally::{Outcome, Tally};
use super::transcript::{self, Transcript};
use crate::addon::{self, Profile};
use crate::godot::{Godot, Physics, Setup, keep_settings_in};
use crate::process::Watched;
use crate::workspace;

pub fn run(
    godot: &Godot,
    engines: &[Physics],
    filter: &str,
    timeout: Duration,
    tally: &mut Tally,
) -> Result<()> {
    let project = workspace::root().join("tests/engine");
    addon::install(&project, Profile::Dev)?;
    let before = tally.total();
    side_by_side(engines, tally, |physics| {
        run_under(godot, &project, physics, filter, timeout)
    })?;
    if filter.is_empty() && tally.total() == before {
        let problem = "tests/engine/cases holds no test".to_owned();
        tally.fail("finding engine tests", problem);
    }
    Ok(())
}

/// Runs some tests under all the physics engines at once, since each keeps little more than one core busy.
pub fn side_by_side(
    engines: &[Physics],
    tally: &mut Tally,
    run: impl Fn(Physics) -> Result<Tally> + Copy + Send,
) -> Result<()> {
    thread::scope(|scope| {
        let runs: Vec<_> = (engines.iter())
            .map(|&physics| scope.spawn(move || run(physics)))
            .collect();
        for run in runs {
            tally.add(run.join().unwrap_or_else(|panic| resume_unwind(panic))?);
        }
        Ok(())
    })
}

/// Runs the tests under one physics engine: on the main thread, and then on a thread of its own.
fn run_under(
    godot: &Godot,
    project: &Path,
    physics: Physics,
    filter: &str,
    timeout: Duration,
) -> Result<Tally> {
    let (user_folder, mut tally) = (tempfile::tempdir()?, Tally::default());
    for separate_thread in [false, true] {
        let setup = Setup {
            physics,
            separate_thread,
        };
        let runner = |first: usize| {
            let mut command = godot.headless(project, setup);
            // The other engine's tests write files of the same names to `user://`.
            keep_settings_in(user_folder.path(), &mut command);
            command.args(["--script", "res://runner.gd", "--"]);
            command.args([format!("--filter={filter}"), format!("--first={first}")]);
            command
        };
        run_all(runner, &setup.to_string(), timeout, &mut tally)?;
    }
    Ok(tally)
}

/// Runs every test. After one that crashes or hangs, a new process takes up the rest.
fn run_all(
    runner: impl Fn(usize) -> Command,
    label: &str,
    timeout: Duration,
    tally: &mut Tally,
) -> Result<()> {
    let mut begun = 0;
    loop {
        let process = Watched::spawn(runner(begun), Some(timeout))?;
        match follow(process, label, tally)? {
            Some(count) => begun += count,
            None => return Ok(()),
        }
    }
}

/// Follows one process to its end. If that came inside a test, returns how many it began.
fn follow(mut process: Watched, label: &str, tally: &mut Tally) -> Result<Option<usize>> {
    let mut outside = Transcript::default();
    let mut current: Option<(String, Transcript)> = None;
    let mut begun = 0;
    let mut done = false;
    while let Some(line) = process.next_line() {
        match transcript::event(&line) {
            Some(("begin", name)) => {
                current = Some((format!("{name} [{label}]"), Transcript::default()));
                begun += 1;
                process.restart_clock();
            }
            Some(("end", _)) => {
                if let Some((name, transcript)) = current.take() {
                    tally.record(&name, transcript.outcome());
                }
                process.restart_clock();
            }
            Some(("done", _)) => done = true,
            _ => {
                let transcript = current.as_mut().map_or(&mut outside, |(_, test)| test);
                if !transcript.read(&line) && !line.is_empty() {
                    println!("{line}");
                }
            }
        }
    }

    let problem = process.finish()?.problem();
    let problem = problem.or_else(|| (!done).then(|| "Godot quit early".to_owned()));
    let resume = current.is_some().then_some(begun);
    if let Some(problem) = problem {
        let transcript = current.as_mut().map_or(&mut outside, |(_, test)| test);
        transcript.fail(problem);
    }
    if let Some((name, transcript)) = current {
        tally.record(&name, transcript.outcome());
    }
    if let failed @ Outcome::Failed(_) = outside.outcome() {
        tally.record(&format!("loading and quitting [{label}]"), failed);
    }
    Ok(resume)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// Runs a shell script in Godot's place. It gets the first test's index as `$0`.
    fn failures(script: &str, timeout: Duration) -> (usize, Vec<String>) {
        let runner = |first: usize| {
            let mut command = Command::new("sh");
            let script = format!("say() {{ echo \"@@test $*\"; }}; {script}");
            command.args(["-c", &script, &first.to_string()]);
            command
        };
        let mut tally = Tally::default();
        run_all(runner, "sh", timeout, &mut tally).unwrap();
        (tally.passed, tally.failed)
    }

    #[test]
    fn a_test_that_crashes_quits_or_hangs_is_named_and_the_rest_still_run() {
        for (stop, seconds) in [("exit 3", 60), ("exit 0", 60), ("exec sleep 600", 2)] {
            let script = format!(
                "if [ $0 = 0 ]; then say begin a; say end; say begin b; {stop}; fi
                 [ $0 = 2 ] && say begin c && say end && say done"
            );
            let counted = failures(&script, Duration::from_secs(seconds));
            assert_eq!(counted, (2, vec!["b [sh]".to_owned()]), "{stop}");
        }
    }

    #[test]
    fn trouble_after_the_last_test_fails_the_run() {
        for ending in [
            "say done; exit 1",
            "say done; echo 'WARNING: ObjectDB instances leaked at exit'",
            "exit 0",
        ] {
            let script = format!("say begin a; say end; {ending}");
            let counted = failures(&script, Duration::from_secs(60));
            assert_eq!(counted, (1, vec!["loading and quitting [sh]".to_owned()]));
        }
    }
}
