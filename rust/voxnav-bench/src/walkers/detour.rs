//! Recast and Detour as a peer: a small C++ program that is linked with the system's libraries.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use glam::Vec3;
use voxnav_bench::levels::{Level, VOXEL_SIZE};
use voxnav_core::bake::Climb;
use voxnav_core::request::Settings;

use crate::measure::PASSES;

const SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/walkers/detour.cpp");

pub struct Detour(PathBuf);

pub struct Run {
    pub bake_seconds: f64,
    pub trips: Vec<Trip>,
}

pub struct Trip {
    pub ends: [Vec3; 2],
    pub seconds: f64,
    /// As seen from above. `None` if the path falls short.
    pub length: Option<f64>,
}

impl Detour {
    /// `None` if there is no C++ compiler, or it doesn't find Recast.
    pub fn build() -> Result<Option<Self>> {
        let program = std::env::current_exe()?.with_file_name("detour-peer");
        let built = Command::new("c++")
            .args(["-O2", "-I/usr/include/recastnavigation", SOURCE, "-o"])
            .arg(&program)
            .args(["-lRecast", "-lDetour"])
            .output();
        Ok(built
            .is_ok_and(|it| it.status.success())
            .then_some(Self(program)))
    }

    /// Bakes a level with cells as wide as the voxels, and searches between random points of the mesh.
    pub fn run(&self, level: &Level, walker: &Settings, pairs: usize) -> Result<Run> {
        let (radius, height) = (walker.agent_radius, walker.agent_height);
        let (step, slope) = (Climb::DEFAULT_STEP, Climb::DEFAULT_SLOPE);
        let mut input = format!("{VOXEL_SIZE} {radius} {height} {step} {slope} {pairs} {PASSES}\n");
        // Recast's front faces wind the other way.
        for Vec3 { x, y, z } in level.triangles.iter().flat_map(|&[a, b, c]| [a, c, b]) {
            writeln!(input, "{x} {y} {z}")?;
        }
        let mut child = Command::new(&self.0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        child
            .stdin
            .take()
            .context("no pipe to Detour")?
            .write_all(input.as_bytes())?;
        let output = child.wait_with_output()?;
        ensure!(output.status.success(), "Detour failed on {}", level.name);
        let text = String::from_utf8(output.stdout)?;
        let numbers: Vec<f64> = text
            .split_whitespace()
            .map(str::parse)
            .collect::<Result<_, _>>()?;
        let (bake_seconds, rows) = numbers.split_first().context("Detour printed nothing")?;
        let trip = |&[a, b, c, d, e, f, seconds, length]: &[f64; 8]| Trip {
            ends: [[a, b, c], [d, e, f]].map(|end| glam::DVec3::from(end).as_vec3()),
            seconds,
            length: (length >= 0.0).then_some(length),
        };
        Ok(Run {
            bake_seconds: *bake_seconds,
            trips: rows.as_chunks().0.iter().map(trip).collect(),
        })
    }
}
