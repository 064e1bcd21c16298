//! VoxNav's project commands, run as `cargo xtask COMMAND`.

mod addon;
mod bench;
mod cache;
mod cross;
mod demo;
mod files;
mod godot;
mod lint;
mod package;
mod platform;
mod process;
mod reference;
mod soak;
mod test;
mod workspace;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use addon::Profile;
use anyhow::Result;
use clap::Parser;
use package::Package;

/// Builds, tests and installs VoxNav.
#[derive(Parser)]
#[command(
    bin_name = "cargo xtask",
    after_help = "\
Commands that need Godot (4.4 or newer) take $GODOT, else `godot` or `godot4` on the PATH.
Failing those, they install one into the user's cache folder."
)]
enum Task {
    /// Build the addon and open the demo
    Demo(demo::Options),
    /// Run the Rust tests, the engine tests, and those of the demo, editor, manual and package
    Test(test::Options),
    /// Test the zip for all systems: inspect each library, and run what Wine and QEMU can
    TestPlatforms(test::platforms::Options),
    /// Put an optimised build of the addon into a Godot project
    Install {
        /// The folder that holds project.godot
        dir: PathBuf,
        /// Build for the editor that $GODOT names, which was compiled with precision=double
        #[arg(long)]
        double: bool,
    },
    /// Write the addon's zip to target/dist
    Package {
        /// Build for Linux, Windows and macOS, on x86-64 and arm64, and not only for this system
        #[arg(long)]
        all: bool,
    },
    /// Write docs/reference from the editor's help
    Reference,
    /// Run the benchmarks of search, bake and memory; `bench --help` lists its arguments
    #[command(disable_help_flag = true)]
    Bench {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
    /// Measure in Godot how frames fare under 1,000 exact searches
    BenchFrames {
        /// A .3dmap file, with its .3dscen beside it
        map: PathBuf,
    },
    /// Measure what crowds cost: NavCrowd3D beside DetourCrowd, and navigators beside NavigationAgent3D
    BenchCrowd {
        /// `crowds`, `chase`, `flyers`, or words that pick rows of walkers; `voxnav` or `godot` picks one side
        filter: Vec<String>,
    },
    /// Compare walkers with Godot's navigation mesh
    BenchWalkers {
        /// A folder of levels as .obj files
        folder: PathBuf,
    },
    /// Measure areas, queries with many targets, places and rays
    BenchTactics {
        /// A folder of levels as .obj files
        folder: PathBuf,
    },
    /// Compare the height grid with Godot's AStarGrid2D
    BenchTerrain,
    /// Measure joined rooms, a long journey over streamed land, and digging
    BenchWorlds {
        /// How far the journey goes
        #[arg(long, default_value_t = 20)]
        kilometres: u32,
    },
    /// Compare paths that have a turn radius with plain ones
    BenchAircraft,
    /// Shake 500 agents and their level at random for a long time, and check that all holds
    Soak(soak::Options),
    /// Check the format, lints, imports and static types of the Rust and GDScript code, and the workflow
    Lint,
}

fn main() -> ExitCode {
    run(Task::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn run(task: Task) -> Result<ExitCode> {
    match task {
        Task::Test(options) => return Ok(test::run(&options)),
        Task::TestPlatforms(options) => return test::platforms::run(&options),
        Task::Demo(options) => demo::run(&options)?,
        Task::Install { dir, double } => {
            if double {
                addon::install_double(&dir)?;
            } else {
                addon::install(&dir, Profile::Release)?;
            }
            package::notices::write(&dir.join(addon::FOLDER))?;
            println!("Installed VoxNav in {}.", dir.join(addon::FOLDER).display());
            println!("If the project is open in Godot, choose Project > Reload Current Project.");
        }
        Task::Package { all } => {
            let package = if all {
                Package::for_all()?
            } else {
                Package::for_host(Profile::Release)?
            };
            package.write()?;
        }
        Task::Reference => reference::run()?,
        Task::Bench { args } => bench::all(&args)?,
        Task::BenchFrames { map } => bench::frames(&map)?,
        Task::BenchCrowd { filter } => bench::crowd(&filter)?,
        Task::BenchWalkers { folder } => bench::walkers(&folder)?,
        Task::BenchTactics { folder } => bench::tactics(&folder)?,
        Task::BenchTerrain => bench::terrain()?,
        Task::BenchWorlds { kilometres } => bench::worlds(kilometres)?,
        Task::BenchAircraft => bench::all(&["--aircraft".into()])?,
        Task::Soak(options) => soak::run(&options)?,
        Task::Lint => lint::run()?,
    }
    Ok(ExitCode::SUCCESS)
}
