//! Has Godot compile the addon's and the demo's scripts, with untyped code as an error.
//!
//! This happens in a scratch project, so that the demo stays lenient for people who tinker.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::addon::{self, Profile};
use crate::godot::diagnostic::Diagnostic;
use crate::godot::{Godot, Setup};
use crate::process::Watched;
use crate::{demo, files};

/// Godot exempts addons from warnings: by `exclude_addons` up to 4.5, then by `directory_rules`.
const STRICT_PROJECT: &str = "\
config_version=5

[debug]

file_logging/enable_file_logging.pc=false
gdscript/warnings/untyped_declaration=2
gdscript/warnings/exclude_addons=false
gdscript/warnings/directory_rules={}
";

pub fn check() -> Result<()> {
    let godot = Godot::find()?;
    let scratch = tempfile::tempdir()?;
    let project = scratch.path();
    files::copy_folder(&demo::project(), project, &["addons"])?;
    files::replace(&project.join("project.godot"), STRICT_PROJECT.as_bytes())?;
    addon::install(project, Profile::Dev)?;

    let mut rejected = Vec::new();
    for script in super::scripts(project, &[])? {
        if let Some(output) = objection(&godot, project, &script)? {
            eprintln!("{output}");
            rejected.push(script.display().to_string());
        }
    }
    ensure!(rejected.is_empty(), "Godot rejects {}", rejected.join(", "));

    // Godot ignores a setting that it doesn't know, and this check would then pass anything.
    let sample = Path::new(addon::FOLDER).join("untyped_sample.gd");
    files::replace(&project.join(&sample), b"extends Node\nvar untyped = 1\n")?;
    ensure!(
        objection(&godot, project, &sample)?.is_some_and(|output| output.contains("static type")),
        "this Godot accepts an untyped script; update the warning settings in {}",
        file!()
    );
    Ok(())
}

/// What Godot printed about a script, if it found fault with it.
fn objection(godot: &Godot, project: &Path, script: &Path) -> Result<Option<String>> {
    let mut command = godot.headless(project, Setup::default());
    command.args(["--check-only", "--script", &files::with_slashes(script)]);
    let mut process = Watched::spawn(command, Some(Duration::from_secs(60)))?;
    let mut lines: Vec<String> = std::iter::from_fn(|| process.next_line()).collect();
    let problem = process.finish()?.problem();
    let objects = problem.is_some() || lines.iter().any(|line| Diagnostic::of(line).is_some());
    lines.extend(problem);
    Ok(objects.then(|| lines.join("\n")))
}
