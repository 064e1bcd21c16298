//! Has the project in `tests/editor` drive the real editor, on a virtual screen.

use anyhow::Result;

use super::tally::Outcome;
use crate::addon::{self, Profile};
use crate::godot::diagnostic::Diagnostic;
use crate::godot::{self, Godot, supervise};
use crate::{files, workspace};

pub fn drive(godot: &Godot) -> Result<Outcome> {
    let source = workspace::root().join("tests/editor");
    if !source.is_dir() {
        return Ok(Outcome::Skipped("there is no folder tests/editor".into()));
    }
    let scratch = tempfile::tempdir()?;
    let project = scratch.path().join("project");
    files::copy_folder(&source, &project, &[])?;
    addon::install(&project, Profile::Dev)?;
    let run = godot.on_virtual_screen(&project).map(|mut command| {
        godot::keep_settings_in(scratch.path(), command.arg("--editor"));
        supervise(command, "Success: ", |kind| kind != Diagnostic::Warning)
    });
    Ok(run.into())
}
