//! Small C++ programs that time Detour. They are linked with the system's libraries.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use glam::Vec3;
use voxnav_bench::levels::{Level, VOXEL_SIZE};
use voxnav_core::bake::Climb;
use voxnav_core::request::Settings;

pub struct Program(PathBuf);

impl Program {
    /// Builds `src/NAME.cpp`. `None` if there is no C++ compiler, or it doesn't find Recast.
    pub fn build(name: &str) -> Result<Option<Self>> {
        let program = std::env::current_exe()?.with_file_name(name.replace('/', "-"));
        let built = Command::new("c++")
            .args(["-O2", "-I/usr/include/recastnavigation"])
            .arg(format!("{}/src/{name}.cpp", env!("CARGO_MANIFEST_DIR")))
            .arg("-o")
            .arg(&program)
            .args(["-lRecast", "-lDetourCrowd", "-lDetour"])
            .output();
        Ok(built
            .is_ok_and(|it| it.status.success())
            .then_some(Self(program)))
    }

    /// Gives it the walker, its own `numbers` and the level's triangles, and returns the numbers that it prints.
    pub fn run(&self, level: &Level, walker: &Settings, numbers: &str) -> Result<Vec<f64>> {
        let (radius, height) = (walker.agent_radius, walker.agent_height);
        let (step, slope) = (Climb::DEFAULT_STEP, Climb::DEFAULT_SLOPE);
        let mut input = format!("{VOXEL_SIZE} {radius} {height} {step} {slope} {numbers}\n");
        // Recast's front faces wind the other way.
        for Vec3 { x, y, z } in level.triangles.iter().flat_map(|&[a, b, c]| [a, c, b]) {
            writeln!(input, "{x} {y} {z}")?;
        }
        let mut child = Command::new(&self.0)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let pipe = child.stdin.take();
        pipe.context("no pipe to Detour")?
            .write_all(input.as_bytes())?;
        let output = child.wait_with_output()?;
        ensure!(output.status.success(), "Detour failed on {}", level.name);
        let text = String::from_utf8(output.stdout)?;
        Ok(text
            .split_whitespace()
            .map(str::parse)
            .collect::<Result<_, _>>()?)
    }
}
