//! The benchmark's command line.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use lexopt::prelude::*;

const HELP: &str = "\
Usage: cargo xtask bench [FOLDER] [OPTIONS]

Runs a flyer and a point on levels, beside the `pathfinding` crate's A*. Then runs a point on voxel
maps, beside that A* and a flat-array one, then harder requests, each speed option, a moving
obstacle and a town. Last come the peers in Godot.
FOLDER holds NAME.3dmap and NAME.3dscen files. Without it, the public maps beside the repository
are used if they are there, and otherwise some are generated. The levels are the NAME.obj files of
the folder `levels` beside FOLDER.

  --maps A,B          only these levels and maps
  --count N           time the first N scenarios of each level and map [300]
  --peer-seconds S    the most time that a peer gets on one map; 0 leaves it out [10]
  --only-levels       only the table of levels
  --only-search       only the first table of the voxel maps
  --no-engine         leave out the benchmarks that run in Godot
  --chart FILE        also draw the first table of the voxel maps, as SVG
  --verify            instead, check the exact search against every listed length";

pub struct Options {
    pub folder: Option<PathBuf>,
    pub maps: Vec<String>,
    pub count: usize,
    pub peer_time: Duration,
    pub verify: bool,
    pub only_levels: bool,
    pub only_search: bool,
    pub chart: Option<PathBuf>,
    /// The levels for `cargo xtask bench-walkers`.
    pub walkers: Option<PathBuf>,
    /// The levels for `cargo xtask bench-tactics`.
    pub tactics: Option<PathBuf>,
    /// For `cargo xtask bench-crowd`.
    pub crowds: bool,
    /// For `cargo xtask bench-aircraft`.
    pub aircraft: bool,
}

impl Options {
    pub fn parse() -> Result<Self> {
        Self::from_arguments().context("wrong arguments (see `cargo xtask bench --help`)")
    }

    fn from_arguments() -> Result<Self> {
        let mut options = Self {
            folder: None,
            maps: Vec::new(),
            count: 300,
            peer_time: Duration::from_secs(10),
            verify: false,
            only_levels: false,
            only_search: false,
            chart: None,
            walkers: None,
            tactics: None,
            crowds: false,
            aircraft: false,
        };
        let mut parser = lexopt::Parser::from_env();
        while let Some(argument) = parser.next()? {
            match argument {
                Value(folder) if options.folder.is_none() => options.folder = Some(folder.into()),
                Long("maps") => {
                    options.maps = parser
                        .value()?
                        .string()?
                        .split(',')
                        .map(Into::into)
                        .collect()
                }
                Long("count") => {
                    options.count = parser.value()?.parse::<std::num::NonZeroUsize>()?.get()
                }
                Long("peer-seconds") => {
                    let seconds = parser.value()?.string()?.parse().ok();
                    options.peer_time = seconds
                        .filter(|seconds| *seconds < 1e9)
                        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
                        .context("--peer-seconds needs a number of seconds, from 0 up")?;
                }
                Long("only-levels") => options.only_levels = true,
                Long("only-search") => options.only_search = true,
                // `cargo xtask bench` handles this option.
                Long("no-engine") => {}
                Long("chart") => options.chart = Some(parser.value()?.into()),
                Long("walkers") => options.walkers = Some(parser.value()?.into()),
                Long("tactics") => options.tactics = Some(parser.value()?.into()),
                Long("crowds") => options.crowds = true,
                Long("aircraft") => options.aircraft = true,
                Long("verify") => options.verify = true,
                Short('h') | Long("help") => {
                    println!("{HELP}");
                    std::process::exit(0);
                }
                other => return Err(other.unexpected().into()),
            }
        }
        ensure!(
            !(options.only_levels && (options.only_search || options.verify)),
            "--only-levels can't go with --only-search or --verify"
        );
        Ok(options)
    }
}
