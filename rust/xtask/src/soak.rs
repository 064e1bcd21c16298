//! `cargo xtask soak`: a long, seeded storm in the engine.

use std::time::Duration;

use anyhow::Result;
use clap::Args;

use crate::addon::{self, Profile};
use crate::godot::diagnostic::Diagnostic;
use crate::godot::{Godot, HANG_LIMIT, Physics, supervise_for};
use crate::workspace;

#[derive(Args)]
pub struct Options {
    /// How long it runs
    #[arg(long, default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..))]
    minutes: u32,
    /// Chooses the scenes and what is done to them
    #[arg(long, default_value_t = 1)]
    seed: u32,
    /// The physics engine
    #[arg(long, value_name = "ENGINE", value_enum, default_value_t)]
    physics: Physics,
}

pub fn run(options: &Options) -> Result<()> {
    let (godot, project) = (Godot::find()?, workspace::root().join("tests/engine"));
    addon::install(&project, Profile::Release)?;
    let mut command = godot.headless(&project, options.physics.into());
    command.args(["--script", "res://soak/soak.gd", "--"]);
    command.args([options.minutes, options.seed].map(|number| number.to_string()));
    let limit = Duration::from_secs(60) * options.minutes + HANG_LIMIT;
    // The storm causes some errors on purpose, and fails by itself on the others.
    supervise_for(limit, command, "Success: ", |kind| {
        kind == Diagnostic::Fault
    })
}
