//! Asks a program which Godot it is, and whether the addon can run on it.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use crate::process::Watched;

/// The API that the extension is built against.
const OLDEST: (u32, u32) = (4, 4);

/// Succeeds if `executable` is a Godot that can load the addon.
pub fn check(executable: &Path) -> Result<()> {
    let mut command = Command::new(executable);
    command.arg("--version");
    let mut process = Watched::spawn(command, Some(Duration::from_secs(60)))?;
    let lines: Vec<String> = std::iter::from_fn(|| process.next_line())
        .take(50)
        .collect();
    if lines.is_empty()
        && let Some(problem) = process.finish()?.problem()
    {
        bail!("`--version` printed nothing, and {problem}");
    }
    judge(&lines)
}

fn judge(lines: &[String]) -> Result<()> {
    let (major, minor) = lines.iter().find_map(|line| parse(line)).with_context(|| {
        let printed = lines.first().map_or("", String::as_str);
        format!("it doesn't answer as Godot does: `--version` printed \"{printed}\"")
    })?;
    ensure!(
        (major, minor) >= OLDEST,
        "it is Godot {major}.{minor}, and VoxNav needs {}.{} or newer",
        OLDEST.0,
        OLDEST.1
    );
    Ok(())
}

/// Reads a line such as `4.6.3.stable.official.1a2b3c`.
fn parse(line: &str) -> Option<(u32, u32)> {
    let mut parts = line.split('.');
    Some((parts.next()?.parse().ok()?, parts.next()?.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(output: &str) -> Result<(), String> {
        let lines: Vec<String> = output.lines().map(str::to_owned).collect();
        judge(&lines).map_err(|error| error.to_string())
    }

    #[test]
    fn versions_compare_as_numbers() {
        assert_eq!(verdict("4.4.stable.official.4c311cbee"), Ok(()));
        assert_eq!(verdict("a loader's notice\n4.10.1.rc1.mono"), Ok(()));
        assert!(verdict("4.3.stable").unwrap_err().contains("Godot 4.3"));
        assert!(verdict("3.6.stable").unwrap_err().contains("needs 4.4"));
    }

    #[test]
    fn another_program_is_not_taken_for_godot() {
        let error = verdict("GNU bash, version 5.2.15").unwrap_err();
        assert!(error.contains("GNU bash"));
        assert!(verdict("").is_err());
    }
}
