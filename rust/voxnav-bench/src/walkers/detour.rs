//! Recast and Detour as a peer: a small C++ program that is linked with the system's libraries.

use anyhow::{Context, Result};
use glam::Vec3;
use voxnav_bench::levels::Level;
use voxnav_core::request::Settings;

use crate::measure::PASSES;
use crate::recast::Program;

pub struct Detour(Program);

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
        Ok(Program::build("walkers/detour_paths")?.map(Self))
    }

    /// Bakes a level with cells as wide as the voxels, and searches between random points of the mesh.
    pub fn run(&self, level: &Level, walker: &Settings, pairs: usize) -> Result<Run> {
        let numbers = self.0.run(level, walker, &format!("{pairs} {PASSES}"))?;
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
