//! The table of paths that obey a turn radius and a climb angle, beside plain ones.

use std::sync::Arc;

use anyhow::Result;
use fastrand::Rng;
use glam::{IVec3, Quat, Vec2, Vec3, Vec3Swizzles};
use voxnav_bench::subject::Subject;
use voxnav_core::map::Placement;
use voxnav_core::navmap::NavMap;
use voxnav_core::request::{FlightSettings, Outcome, Request, Settings};
use voxnav_core::terrain::{CostGrid, Heights, Lattice, Terrain, Weights};
use voxnav_core::view::Layout;
use voxnav_core::voxel::{BitGrid, Dimensions, Voxel, WorldPoint, box_coords};

use crate::measure::{duration, mean, quantile, times};

const TRIPS: usize = 300;
const CLIMB: f32 = 25.0;
const HEADER: &str = "\
| Country | Turn radius | Plain path | With limits | Slowest | Found | Length |
|---|--:|--:|--:|--:|--:|--:|";

/// A square of ground. Lengths are metres.
struct Country {
    name: &'static str,
    side: f32,
    ground: fn(Vec2) -> f32,
    /// The lowest and the highest that a trip's end is over the ground.
    heights: (f32, f32),
    turn_radius: f32,
}

fn hills(at: Vec2) -> f32 {
    16.0 + 10.0 * (at.x / 45.0).sin() * (at.y / 60.0).cos()
        + 4.0 * (at.x / 17.0 + at.y / 23.0).sin()
}

fn mountains(at: Vec2) -> f32 {
    10.0 * hills(at / 8.0)
}

/// Blocks of 16 m, from 10 to 70 m high, between streets of 24 m.
fn city(at: Vec2) -> f32 {
    let block = (at / 40.0).floor();
    match (at - 40.0 * block).max_element() < 16.0 {
        true => 10.0 + 60.0 * Rng::with_seed((block.x + 100.0 * block.y) as u64).f32(),
        false => 1.0,
    }
}

pub fn print_table() -> Result<()> {
    println!(
        "{TRIPS} trips with random level headings, for a body of 1 m radius that climbs at {CLIMB}° at most. Ratios are to \
         the plain path: of the mean times, and in brackets of the medians.\n\n{HEADER}"
    );
    let country = |name, side, ground, heights, turn_radius| Country {
        name,
        side,
        ground,
        heights,
        turn_radius,
    };
    for country in [
        country("Hills, in voxels", 512.0, hills, (8.0, 30.0), 12.0),
        country("City, in voxels", 512.0, city, (8.0, 20.0), 8.0),
    ] {
        print_row(&country, in_voxels(&country)?.nav_map());
    }
    let land = country(
        "Mountains, as a height grid",
        4000.0,
        mountains,
        (50.0, 120.0),
        60.0,
    );
    print_row(&land, &as_height_grid(&land)?);
    Ok(())
}

fn in_voxels(country: &Country) -> Result<Subject> {
    let size = IVec3::new(country.side as i32, 96, country.side as i32);
    let columns = box_coords(IVec3::ZERO, (size - 1).with_y(0));
    let solid = columns.flat_map(|at| {
        (0..(country.ground)(at.xz().as_vec2()) as i32).map(move |y| Voxel(at.with_y(y)))
    });
    Ok(Subject::new(
        &BitGrid::from_voxels(Dimensions::new(size)?, solid),
        Layout::default(),
    ))
}

fn as_height_grid(country: &Country) -> Result<NavMap> {
    const CELLS: i32 = 256;
    let lattice = Lattice::new(Vec2::splat(country.side), CELLS.into())?;
    let height = |index| (country.ground)(lattice.centre([index % CELLS, index / CELLS].into()));
    let weights = Weights {
        altitude: 1.0,
        climb: 1.0,
        descent: 0.0,
    };
    let costs = CostGrid::new(
        Heights::new(lattice, (0..CELLS * CELLS).map(height).collect()),
        weights,
    );
    let (nav_map, terrain) = (
        NavMap::for_terrain(None),
        Terrain::new(Arc::new(costs.with_landmarks()), None, 10.0),
    );
    nav_map.update_terrain(Ok((Arc::new(terrain), Placement::IDENTITY)));
    Ok(nav_map)
}

fn print_row(country: &Country, nav_map: &NavMap) {
    let rng = &mut Rng::with_seed(1);
    let point = |rng: &mut Rng| {
        let at = (Vec2::new(rng.f32(), rng.f32()) * 0.8 + 0.1) * country.side;
        let (lowest, highest) = country.heights;
        WorldPoint(
            at.extend((country.ground)(at) + lowest + (highest - lowest) * rng.f32())
                .xzy(),
        )
    };
    let settings = Settings {
        agent_radius: 1.0,
        ..Settings::default()
    };
    let plain: Vec<_> = (0..TRIPS)
        .map(|_| Request {
            from: point(rng),
            to: point(rng),
            settings,
        })
        .collect();
    let mut limited = plain.clone();
    for request in &mut limited {
        request.settings.flight = FlightSettings {
            min_turn_radius: country.turn_radius,
            max_climb_angle: CLIMB,
            heading: Quat::from_rotation_y(std::f32::consts::TAU * rng.f32()) * Vec3::X,
            ..FlightSettings::default()
        };
    }
    let answers = plain
        .iter()
        .zip(&limited)
        .map(|(a, b)| [a, b].map(|it| it.answer_now(nav_map)));
    let found = answers.filter(|[_, it]| it.outcome == Outcome::Found);
    let lengths: Vec<_> = found.map(|[a, b]| f64::from(b.length / a.length)).collect();
    let [plain, limited] = [plain, limited].map(|trips| times(&trips, |it| it.answer_now(nav_map)));
    println!(
        "| {} | {} m | {} | {:.1}× ({:.1}×) | {} | {} | {:.2}× |",
        country.name,
        country.turn_radius,
        duration(mean(&plain)),
        mean(&limited) / mean(&plain),
        quantile(&limited, 0.5) / quantile(&plain, 0.5),
        duration(quantile(&limited, 1.0)),
        lengths.len(),
        quantile(&lengths, 0.5),
    );
}
