//! Cities and hills for aircraft to fly in, and the check of a track's turns and climbs. Lengths are metres.

use std::f32::consts::TAU;
use std::sync::Arc;

use fastrand::Rng;
use glam::{IVec3, Quat, Vec2, Vec3, Vec3Swizzles, vec3};
use voxnav_core::map::Placement;
use voxnav_core::navmap::NavMap;
use voxnav_core::request::{FlightSettings, Settings};
use voxnav_core::terrain::{CostGrid, Heights, Lattice, Terrain, Weights};
use voxnav_core::voxel::{BitGrid, Voxel, box_coords};

use crate::support::*;

pub const RADIUS: f32 = 1.0;

pub fn aircraft(min_turn_radius: f32, max_climb_angle: f32) -> Settings {
    Settings {
        flight: FlightSettings {
            min_turn_radius,
            max_climb_angle,
            ..FlightSettings::default()
        },
        ..radius(RADIUS)
    }
}

/// The radius of the tightest turn, in space or seen from above, and the steepest climb in degrees.
fn extremes(track: &[Vec3]) -> (f32, f32) {
    let circle = |[a, b, c]: [Vec3; 3]| {
        let (first, second) = ((b - a).as_dvec3(), (c - b).as_dvec3());
        ((first.length() + second.length())
            / 2.0
            / first.cross(second).length().atan2(first.dot(second))) as f32
    };
    let slope = |way: Vec3| way.y.abs().atan2(way.xz().length()).to_degrees();
    let radii = track.windows(3).map(|it| {
        let points = [it[0], it[1], it[2]];
        let is_gentle = slope(it[1] - it[0]).max(slope(it[2] - it[1])) < 50.0;
        circle(points).min(if is_gentle {
            circle(points.map(|it| it.with_y(0.0)))
        } else {
            f32::INFINITY
        })
    });
    let slopes = track.windows(2).map(|leg| slope(leg[1] - leg[0]));
    (
        radii.fold(f32::INFINITY, f32::min),
        slopes.fold(0.0, f32::max),
    )
}

#[track_caller]
pub fn check_limits(track: &[Vec3], settings: &Settings, name: &str) {
    let ((radius, climb), flight) = (extremes(track), settings.flight);
    assert!(
        radius >= 0.99 * flight.min_turn_radius && climb <= flight.max_climb_angle + 0.05,
        "{name}: {radius} m, {climb}°"
    );
}

pub fn touches(solid: &BitGrid, at: Vec3) -> bool {
    let near = box_coords(
        (at - RADIUS).floor().as_ivec3(),
        (at + RADIUS).floor().as_ivec3(),
    );
    near.filter(|it| solid.dimensions().contains(*it) && solid.get(Voxel(*it)))
        .any(|it| at.distance(at.clamp(it.as_vec3(), it.as_vec3() + 1.0)) < RADIUS)
}

/// The ground, with towers and walls.
pub fn city(rng: &mut Rng) -> BitGrid {
    let blocks: Vec<_> = (0..14)
        .map(|_| {
            let low = below(rng, IVec3::new(200, 1, 200));
            (
                low,
                low + below(rng, IVec3::new(28, 60, 28)) + IVec3::new(2, 10, 2),
            )
        })
        .collect();
    let parts = blocks
        .into_iter()
        .chain([(IVec3::ZERO, IVec3::new(199, 0, 199))]);
    let dimensions = voxnav_core::voxel::Dimensions::new(IVec3::new(200, 64, 200)).unwrap();
    BitGrid::from_voxels(
        dimensions,
        parts
            .flat_map(|(low, high)| box_coords(low, high))
            .map(Voxel),
    )
}

/// A point that has room for a circle of some radius round it.
pub fn in_the_open(rng: &mut Rng, solid: &BitGrid, room: f32) -> Vec3 {
    let points = std::iter::repeat_with(|| {
        vec3(
            30.0 + 140.0 * rng.f32(),
            6.0 + 50.0 * rng.f32(),
            30.0 + 140.0 * rng.f32(),
        )
    });
    let offsets = || {
        (0..240).map(|it| {
            Quat::from_rotation_y(it as f32 * 2.4) * Vec3::X * room * (it as f32 / 240.0).sqrt()
        })
    };
    points
        .into_iter()
        .find(|at| offsets().all(|it| !touches(solid, *at + it)))
        .unwrap()
}

pub fn level_heading(rng: &mut Rng) -> Vec3 {
    Quat::from_rotation_y(TAU * rng.f32()) * Vec3::X
}

pub fn hills(at: Vec2) -> f32 {
    60.0 * (at.x / 70.0).sin() * (at.y / 90.0).cos() + 15.0 * (at.x / 23.0 + at.y / 31.0).sin()
}

pub fn terrain() -> NavMap {
    terrain_of(200, 5.0)
}

pub fn terrain_of(cells: usize, flight_height: f32) -> NavMap {
    let (lattice, side) = (
        Lattice::new(Vec2::splat(1000.0), cells as i64).unwrap(),
        1000.0 / cells as f32,
    );
    let highest = |index: usize| {
        let corner = Vec2::new((index % cells) as f32, (index / cells) as f32) * side;
        (0..9)
            .map(|it| hills(corner + Vec2::new((it % 3) as f32, (it / 3) as f32) * side / 2.0))
            .fold(f32::MIN, f32::max)
    };
    let weights = Weights {
        altitude: 0.0,
        climb: 1.0,
        descent: 0.0,
    };
    let costs = CostGrid::new(
        Heights::new(lattice, (0..cells * cells).map(highest).collect()),
        weights,
    );
    let nav_map = NavMap::for_terrain(None);
    nav_map.update_terrain(Ok((
        Arc::new(Terrain::new(Arc::new(costs), None, flight_height)),
        Placement::IDENTITY,
    )));
    nav_map
}

pub fn over_hills(rng: &mut Rng) -> Vec3 {
    let at = Vec2::new(rng.f32(), rng.f32()) * 700.0 + 150.0;
    at.extend(hills(at) + 45.0 + 30.0 * rng.f32()).xzy()
}
