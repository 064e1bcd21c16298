//! `cargo xtask test`: runs every kind of test, and closes with one count of them all.

mod engine;
mod tally;
mod transcript;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::Args;

use crate::godot::{Godot, Physics};
use tally::Tally;

#[derive(Args)]
pub struct Options {
    /// Run only the tests whose name contains this, such as `addon_test::test_the`
    filter: Option<String>,
    /// Run only the engine tests in tests/cases
    #[arg(long)]
    engine: bool,
    /// Use one physics engine, not both
    #[arg(long, value_name = "ENGINE")]
    physics: Option<Physics>,
    /// Fail an engine test that takes longer than this
    #[arg(long, value_name = "SECONDS", default_value_t = 180)]
    timeout: u64,
}

pub fn run(options: &Options) -> Result<ExitCode> {
    let filter = options.filter.as_deref().unwrap_or_default();
    let engines = match options.physics {
        Some(physics) => vec![physics],
        None => vec![Physics::Godot, Physics::Jolt],
    };
    let timeout = Duration::from_secs(options.timeout);
    let mut tally = Tally::default();
    engine::run(&Godot::find()?, &engines, filter, timeout, &mut tally)?;
    Ok(tally.close())
}
