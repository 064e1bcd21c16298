//! `cargo xtask test`: runs every kind of test, and closes with one count of them all.

mod editor;
mod engine;
mod help;
pub mod platforms;
mod rust;
mod shipping;
mod tally;
mod transcript;

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::{Args, ValueEnum};
use tally::{Outcome, Tally};

use crate::addon::{self, Profile};
use crate::demo::{self, Demo};
use crate::godot::{Godot, Physics};

type Test = fn(&Godot) -> Result<Outcome>;

/// The tests that each set up a project of their own.
const WHOLE_PRODUCT: [(&str, Test); 4] = [
    (
        "editor::the_plugin_bakes_undoes_saves_and_reopens",
        editor::drive,
    ),
    (
        "package::the_zip_runs_the_first_five_minutes",
        shipping::unpack_and_play,
    ),
    (
        "package::an_exported_demo_uses_its_saved_bake",
        shipping::export_and_play,
    ),
    ("package::a_clone_has_every_file_that_install_needs", |_| {
        shipping::compare_with_clone()
    }),
];

#[derive(Args)]
pub struct Options {
    /// Run only the tests whose name contains this
    filter: Option<String>,
    /// Run only the Rust tests, which need no Godot
    #[arg(long, conflicts_with_all = ["engine", "physics"])]
    rust: bool,
    /// Run only the engine tests in tests/engine/cases
    #[arg(long)]
    engine: bool,
    /// Use one physics engine, not both
    #[arg(long, value_name = "ENGINE")]
    physics: Option<Physics>,
    /// Fail an engine test that takes longer than this
    #[arg(long, value_name = "SECONDS", default_value_t = 180)]
    timeout: u64,
}

impl Options {
    fn filter(&self) -> &str {
        self.filter.as_deref().unwrap_or_default()
    }
}

pub fn run(options: &Options) -> ExitCode {
    let mut tally = Tally::default();
    if !options.engine
        && let Err(error) = rust::run(options.filter(), &mut tally)
    {
        tally.fail("starting the Rust tests", format!("{error:#}"));
    }
    if !options.rust
        && let Err(error) = run_in_godot(options, &mut tally)
    {
        tally.fail("starting the tests in Godot", format!("{error:#}"));
    }
    tally.close()
}

fn run_in_godot(options: &Options, tally: &mut Tally) -> Result<()> {
    let godot = Godot::find()?;
    let engines = match options.physics {
        Some(physics) => vec![physics],
        None => vec![Physics::Godot, Physics::Jolt],
    };
    let timeout = Duration::from_secs(options.timeout);
    engine::run(&godot, &engines, options.filter(), timeout, tally)?;
    if options.engine {
        return Ok(());
    }
    run_demos(&godot, &engines, options, tally)?;
    help::run(&godot, options.filter(), tally);
    for (name, test) in WHOLE_PRODUCT {
        if name.contains(options.filter()) {
            let outcome = test(&godot).unwrap_or_else(|error| Outcome::from(Err(error)));
            tally.record(name, outcome);
        }
    }
    Ok(())
}

fn run_demos(
    godot: &Godot,
    engines: &[Physics],
    options: &Options,
    tally: &mut Tally,
) -> Result<()> {
    let mut demos = Demo::value_variants().to_vec();
    demos.retain(|demo| demo.test_name().contains(options.filter()));
    const CLICKS: &str = "demo::real_clicks_move_the_party";
    let wants_clicks = CLICKS.contains(options.filter());
    if demos.is_empty() && !wants_clicks {
        return Ok(());
    }
    addon::install(&demo::project(), Profile::Dev)?;
    engine::side_by_side(engines, tally, |physics| {
        let (setup, mut own) = (physics.into(), Tally::default());
        for demo in &demos {
            let outcome = demo::fly_headless(godot, *demo, setup).into();
            own.record(&format!("{} [{setup}]", demo.test_name()), outcome);
        }
        Ok(own)
    })?;
    if wants_clicks {
        tally.record(CLICKS, demo::click_through_house(godot).into());
    }
    Ok(())
}
