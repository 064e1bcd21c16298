//! The table of what it takes to move an obstacle, beside building the view from nothing.

use glam::{DAffine3, DVec3};
use voxnav_bench::maps::Map;
use voxnav_bench::subject::{Subject, default_search};
use voxnav_core::bake::{Collider, Shape};
use voxnav_core::map::{Effect, Obstacle, Owner};
use voxnav_core::request::Settings;
use voxnav_core::view::Layout;

use crate::measure::{mean, seconds};

/// At the default of 0.25 m a voxel: a box of 2 m, and the default agent.
const HALF_SIDE: f64 = 4.0;
const AGENT_RADIUS: f32 = 2.0;
/// Moves of one voxel along each scenario's straight line.
const MOVES: u32 = 20;

pub fn row(map: &Map, count: usize) -> String {
    let settings = Settings {
        agent_radius: AGENT_RADIUS,
        ..default_search()
    };
    let rebuilds = (0..3).map(|_| {
        let subject = Subject::new(&map.solid, Layout::default());
        seconds(|| subject.prepare(&settings))
    });
    let rebuild = rebuilds.fold(f64::INFINITY, f64::min);
    let subject = Subject::new(&map.solid, Layout::default());
    let place = |centre: DVec3| {
        let half_extents = DVec3::splat(HALF_SIDE);
        let cuboid = Collider::new(
            Shape::Box { half_extents },
            DAffine3::from_translation(centre),
        );
        let obstacle = Obstacle {
            margin: 0.0,
            colliders: vec![cuboid],
            effect: Effect::plain(1.0),
        };
        // This can't fail: the obstacle is far below the size limit.
        let _ = subject.nav_map().place(Owner(0), Some(obstacle));
        subject.prepare(&settings);
    };
    let mut times = Vec::new();
    for scenario in map.scenarios.iter().take(count) {
        let [from, to] = [scenario.start, scenario.goal].map(|at| at.centre().0.as_dvec3());
        let step = (to - from).normalize_or(DVec3::X);
        place(from);
        times.extend((1..=MOVES).map(|index| seconds(|| place(from + step * f64::from(index)))));
    }
    times.sort_by(f64::total_cmp);
    format!(
        "| {} | {:.0} µs | {:.0} µs | {:.1} ms | {:.0}× |",
        map.name,
        mean(&times) * 1e6,
        times[times.len() * 99 / 100] * 1e6,
        rebuild * 1e3,
        rebuild / mean(&times)
    )
}

pub fn print_table(rows: &[String]) {
    println!(
        "\nMoving a solid box of 8 voxels a side by one voxel, and mending the view for a radius of 2 voxels.\n\n\
         | Map | Mean | 99th percentile | Building the view | Times less |\n|---|--:|--:|--:|--:|\n{}",
        rows.join("\n")
    );
}
