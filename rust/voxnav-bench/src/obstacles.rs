//! The table of what it takes to move an obstacle, beside building the view from nothing.

use glam::{DAffine3, DVec3};
use voxnav_bench::maps::Map;
use voxnav_bench::subject::{Subject, default_search};
use voxnav_core::bake::{Collider, Shape};
use voxnav_core::map::{Effect, Obstacle, Owner};
use voxnav_core::request::Settings;
use voxnav_core::view::Layout;

use crate::measure::{duration, mean, quantile, seconds};

/// At the default of 0.25 m a voxel: a box of 2 m, and the default agent.
const HALF_SIDE: f64 = 4.0;
const AGENT_RADIUS: f32 = 2.0;
/// The default `move_threshold`, by which an obstacle is larger while it is under way.
const MARGIN: f64 = 0.4;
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
    let place = |centre: DVec3, margin: f64| {
        let half_extents = DVec3::splat(HALF_SIDE);
        let cuboid = Collider::new(
            Shape::Box { half_extents },
            DAffine3::from_translation(centre),
        );
        let obstacle = Obstacle {
            margin,
            colliders: vec![cuboid],
            effect: Effect::plain(1.0),
        };
        // This can't fail: the obstacle is far below the size limit.
        let _ = subject.nav_map().place(Owner(0), Some(obstacle));
        subject.prepare(&settings);
    };
    let (mut moves, mut stops) = (Vec::new(), Vec::new());
    for scenario in map.scenarios.iter().take(count) {
        let [from, to] = [scenario.start, scenario.goal].map(|at| at.centre().0.as_dvec3());
        let along = |index: u32| from + (to - from).normalize_or(DVec3::X) * f64::from(index);
        place(from, MARGIN);
        moves.extend((1..=MOVES).map(|index| seconds(|| place(along(index), MARGIN))));
        stops.push(seconds(|| place(along(MOVES), 0.0)));
    }
    format!(
        "| {} | {} | {} | {} | {} |",
        map.name,
        duration(mean(&moves)),
        duration(quantile(&moves, 0.99)),
        duration(mean(&stops)),
        duration(rebuild)
    )
}

pub fn print_table(rows: &[String]) {
    println!(
        "\nMoving a solid box of 8 voxels a side by one voxel, and mending the view for a radius of 2 voxels.\n\n\
         | Map | A move: mean | 99th | Coming to rest | Building the view |\n|---|--:|--:|--:|--:|\n{}",
        rows.join("\n")
    );
}
