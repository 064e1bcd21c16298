//! Walkers in a town of 1,200 m, with and without its houses.

use std::sync::Arc;

use anyhow::{Result, ensure};
use fastrand::Rng;
use glam::{DAffine3, DVec3, Vec3};
use voxnav_bench::levels::VOXEL_SIZE;
use voxnav_bench::subject::Subject;
use voxnav_bench::town;
use voxnav_core::bake::{self, Collider, Progress, Resolution, Volume};
use voxnav_core::map::Placement;
use voxnav_core::request::Outcome;
use voxnav_core::view::Layout;

use super::{answer, floors, walker};
use crate::measure::{duration, mean, seconds, times};

const SIDE: f64 = 1200.0;
/// The height of the volume, in metres.
const HEIGHT: f64 = 16.0;

pub fn print_table() -> Result<()> {
    println!(
        "\nA town of {SIDE} m. The first path goes from corner to corner.\n\n\
         | Map | First path | Later paths | Memory after 100 paths | Of the whole floor |\n|---|--:|--:|--:|--:|"
    );
    let colliders = town::colliders(SIDE);
    println!("{}", row("Houses", &colliders)?);
    println!("{}", row("Bare ground", &colliders[colliders.len() - 1..])?);
    Ok(())
}

fn row(name: &str, colliders: &[Collider]) -> Result<String> {
    let resolution = Resolution {
        voxel_size: VOXEL_SIZE,
        probe_size: 0.0,
    };
    let middle = DAffine3::from_translation(DVec3::Y * (HEIGHT - town::HEIGHT) / 2.0);
    let volume = Volume::new(middle, DVec3::new(SIDE, HEIGHT, SIDE), resolution)?;
    let baked = bake::rasterise(colliders, &volume, &Progress::default())?;
    let subject = Subject::placed(
        Arc::new(baked),
        Placement::new(volume.world_from_map())?,
        Layout::default(),
    );
    let at = |x: f32, z: f32| {
        Vec3::new(
            x * SIDE as f32,
            1.0 - town::HEIGHT as f32 / 2.0,
            z * SIDE as f32,
        )
    };
    let across = [at(-0.499, -0.499), at(0.499, 0.49)];
    let first = seconds(|| answer(&subject, across, walker()));
    ensure!(
        answer(&subject, across, walker()).outcome == Outcome::Found,
        "no path leads across the town"
    );
    let mut rng = Rng::with_seed(1);
    let ends = std::iter::repeat_with(|| [(); 2].map(|()| at(rng.f32() - 0.5, rng.f32() - 0.5)));
    let is_found = |ends: &[Vec3; 2]| answer(&subject, *ends, walker()).outcome == Outcome::Found;
    let pairs: Vec<_> = ends.filter(is_found).take(100).collect();
    let later = mean(&times(&pairs, |ends| answer(&subject, *ends, walker())));
    let floors = floors(&subject)?;
    let used = floors.floor_map().memory_bytes();
    for cell in floors
        .floor_map()
        .tiles()
        .flat_map(|tile| floors.cells_of(tile))
    {
        floors.clearance(cell);
    }
    let [used, whole] = [used, floors.floor_map().memory_bytes()].map(|bytes| bytes as f64 / 1e6);
    Ok(format!(
        "| {name} | {} | {} | {used:.1} MB | {whole:.1} MB |",
        duration(first),
        duration(later)
    ))
}
