//! `cargo xtask bench-frames`: measures the frame budget in Godot.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::addon::{self, Profile};
use crate::godot::{Godot, Physics};
use crate::{process, workspace};

pub fn run(map: &Path) -> Result<()> {
    for file in [map.to_owned(), map.with_extension("3dscen")] {
        ensure!(
            file.is_file(),
            "there is no {}: give a .3dmap file that has a .3dscen beside it",
            file.display()
        );
    }
    let (godot, project) = (Godot::find()?, workspace::root().join("tests"));
    addon::install(&project, Profile::Release)?;
    let mut command = godot.command(&project, Physics::default().into());
    command.args([
        "--headless",
        "--script",
        "res://bench/frame_budget.gd",
        "--",
    ]);
    process::run(command.arg(std::path::absolute(map)?))
}
