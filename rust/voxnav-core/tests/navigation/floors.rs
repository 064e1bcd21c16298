//! Floor look-ups and sweeps against slow and obvious twins, on levels with stairs and storeys.

use std::sync::Arc;

use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3, IVec3, Vec2, Vec3Swizzles};
use voxnav_core::bake::{self, Climb, Collider, Progress, Shape, Volume};
use voxnav_core::floor::{Floors, SpanRef, WalkerSize};
use voxnav_core::map::Snapshot;
use voxnav_core::voxel::{Dimensions, MapPoint, Voxel, box_coords};

const SIZE: IVec3 = IVec3::new(76, 32, 44);
const LEVELS: u64 = 40;
const CASES_PER_LEVEL: usize = 1000;
/// A distance this close to its limit, in voxels, may be judged either way.
const TOLERANCE: f32 = 1e-3;

/// Ground, storeys, staircases, ramps and pillars. Half of the parts are turned off the grid.
fn random_floors(rng: &mut Rng) -> Floors {
    let cuboid = |pose: DAffine3, low: DVec3, size: DVec3| {
        let centre = DAffine3::from_translation(low + size / 2.0);
        Collider::new(
            Shape::Box {
                half_extents: size / 2.0,
            },
            pose * centre,
        )
    };
    let ground = 1.0 + 7.0 * rng.f64();
    let mut colliders = vec![cuboid(
        DAffine3::IDENTITY,
        DVec3::ZERO,
        SIZE.as_dvec3().with_y(ground),
    )];
    for _ in 0..rng.usize(4..20) {
        let place = DVec3::new(rng.f64(), 0.0, rng.f64()) * SIZE.as_dvec3();
        let turn = DQuat::from_rotation_y(7.0 * rng.f64() * f64::from(rng.bool()));
        let pose = DAffine3::from_rotation_translation(turn, place.with_y(ground));
        let (width, depth) = (4.0 + 24.0 * rng.f64(), 4.0 + 16.0 * rng.f64());
        match rng.u8(0..5) {
            // A storey, which may be too low to walk under.
            0 => colliders.push(cuboid(
                pose,
                DVec3::Y * (2.0 + 12.0 * rng.f64()),
                DVec3::new(width, 0.6, depth),
            )),
            // A step or a ledge.
            1 => colliders.push(cuboid(
                pose,
                DVec3::ZERO,
                DVec3::new(width, 3.0 * rng.f64(), depth),
            )),
            // Open stairs, with room to walk under the upper ones.
            2 => {
                let (run, rise) = (1.0 + 2.0 * rng.f64(), 0.4 + rng.f64());
                colliders.extend((0..10).map(|stair| {
                    cuboid(
                        pose,
                        DVec3::new(run, rise, 0.0) * f64::from(stair),
                        DVec3::new(run, rise, depth),
                    )
                }));
            }
            // A ramp.
            3 => colliders.push(cuboid(
                pose * DAffine3::from_rotation_z(rng.f64()),
                DVec3::NEG_Y,
                DVec3::new(width, 1.0, depth),
            )),
            // A pillar.
            _ => colliders.push(cuboid(pose, DVec3::ZERO, DVec3::new(0.8, 20.0, 0.8))),
        }
    }
    let volume = Volume::of_map(Dimensions::new(SIZE).unwrap(), DAffine3::IDENTITY, 1.0)
        .with_climb(Climb::new(1.6, 45.0, 1.0, 1.0));
    let map = bake::rasterise(&colliders, &volume, &Progress::default()).unwrap();
    let size = WalkerSize::new([0.0, 0.3, 1.2, 2.5][rng.usize(0..4)], 2.0 + 3.0 * rng.f32());
    Floors::new(Snapshot::new(Arc::new(map)), size)
}

fn all_spans(floors: &Floors) -> Vec<SpanRef<'_>> {
    box_coords(IVec3::ZERO, (SIZE - 1) / 8)
        .flat_map(|brick| floors.spans_in(brick))
        .collect()
}

fn in_unit_square(rng: &mut Rng) -> Vec2 {
    Vec2::new(rng.f32(), rng.f32()) * 0.99
}

/// A line from a span's column. Some have no length, follow an axis or pass through corners.
fn random_line(rng: &mut Rng, start: SpanRef) -> (Vec2, Vec2) {
    if rng.u8(0..4) == 0 {
        let direction = Vec2::new(rng.i8(-1..=1).into(), rng.i8(-1..=1).into());
        return (
            start.middle(),
            start.middle() + direction * f32::from(rng.u8(1..30)),
        );
    }
    let from = start.at.xz().as_vec2() + in_unit_square(rng);
    (
        from,
        from + Vec2::from_angle(7.0 * rng.f32()) * 50.0 * rng.f32().powi(2),
    )
}

/// The spans under a line, unless the floor ends. It sorts the line's crossings of the grid, x first
/// at a corner, and takes one step for each.
fn spans_along<'a>(
    floors: &'a Floors,
    start: SpanRef<'a>,
    from: Vec2,
    to: Vec2,
) -> Option<Vec<SpanRef<'a>>> {
    let mut crossings = Vec::new();
    for axis in 0..2 {
        let first = start.at.xz()[axis];
        let last = (to[axis] as i32).clamp(0, SIZE.xz()[axis] - 1);
        for grid_line in first.min(last) + 1..=first.max(last) {
            let share = (grid_line as f32 - from[axis]) / (to[axis] - from[axis]);
            crossings.push((share, 2 * axis + usize::from(last > first)));
        }
    }
    crossings.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut spans = vec![start];
    for (_, side) in crossings {
        spans.push(floors.step(spans[spans.len() - 1], side)?);
    }
    Some(spans)
}

fn point_to_column(point: Vec2, low: Vec2) -> f32 {
    point.distance(point.clamp(low, low + 1.0))
}

/// By ternary search: the distance to a convex shape is convex along a line.
fn line_to_column(from: Vec2, to: Vec2, low: Vec2) -> f32 {
    let distance = |share| point_to_column(from.lerp(to, share), low);
    let (mut first, mut last) = (0.0, 1.0);
    for _ in 0..40 {
        let third = (last - first) / 3.0;
        match distance(first + third) < distance(last - third) {
            true => last -= third,
            false => first += third,
        }
    }
    distance(first)
}

/// Compares `sweep` with a twin that tests every hazard of every span on the way. `required` gives the
/// distance to keep from a hazard's column, from the sweep and that column's lowest corner.
fn assert_sweep_agrees(
    sweep: impl Fn(&Sweep) -> Option<IVec3>,
    required: impl Fn(&Sweep, Vec2) -> f32,
) {
    let (mut level, mut climbed, mut hit_hazard, mut left_floor) = (0, 0, 0, 0);
    for seed in 0..LEVELS {
        let rng = &mut Rng::with_seed(seed);
        let floors = &random_floors(rng);
        let spans = all_spans(floors);
        for _ in 0..CASES_PER_LEVEL {
            let start = spans[rng.usize(..spans.len())];
            let (from, to) = random_line(rng, start);
            let clearance = floors.clearance() * [1.0, 1.0, rng.f32(), 0.0][rng.usize(0..4)];
            let case = Sweep {
                floors,
                start,
                from,
                to,
                clearance,
            };
            let label = format!(
                "seed {seed}: {} {from} to {to}, clearance {clearance}",
                start.at
            );
            let Some(way) = spans_along(floors, start, from, to) else {
                assert_eq!(sweep(&case), None, "{label}");
                left_floor += 1;
                continue;
            };
            let spare = way
                .iter()
                .flat_map(|span| floors.hazard_corners(*span))
                .filter(|low| required(&case, *low) > 0.0)
                .map(|low| line_to_column(from, to, low) - required(&case, low))
                .fold(f32::INFINITY, f32::min);
            let end = way[way.len() - 1].at;
            if spare < -TOLERANCE {
                assert_eq!(sweep(&case), None, "{label}");
                hit_hazard += 1;
            } else if spare > TOLERANCE {
                assert_eq!(sweep(&case), Some(end), "{label}");
                *(if end.y == start.at.y {
                    &mut level
                } else {
                    &mut climbed
                }) += 1;
            }
        }
    }
    let counts = [level, climbed, hit_hazard, left_floor];
    assert!(
        counts.iter().all(|count| *count > 300),
        "an outcome was too rare to be tested: {counts:?}"
    );
}

struct Sweep<'a> {
    floors: &'a Floors,
    start: SpanRef<'a>,
    from: Vec2,
    to: Vec2,
    clearance: f32,
}

#[test]
fn a_sweep_ends_where_the_floor_leads_unless_it_passes_too_near_a_hazard() {
    assert_sweep_agrees(
        |it| {
            Some(
                it.floors
                    .sweep(it.start, (it.from, it.to), it.clearance)?
                    .at,
            )
        },
        |it, _| it.clearance,
    );
}

#[test]
fn a_sweep_away_may_stay_as_near_to_nearby_hazards_as_it_starts() {
    assert_sweep_agrees(
        |it| {
            Some(
                it.floors
                    .sweep_away(it.start, (it.from, it.to), it.clearance)?
                    .at,
            )
        },
        |it, hazard| {
            if point_to_column(it.from, hazard) >= it.clearance.max(1.0) + 1.0 {
                return it.clearance;
            }
            let nearest = it
                .floors
                .hazard_corners(it.start)
                .map(|low| point_to_column(it.from, low) - 0.002);
            nearest.fold(it.clearance, f32::min)
        },
    );
}

#[test]
fn a_walk_that_skips_open_floor_ends_where_the_floor_leads() {
    let mut climbed = 0;
    for seed in 0..LEVELS {
        let rng = &mut Rng::with_seed(seed);
        let floors = &random_floors(rng);
        let spans = all_spans(floors);
        for _ in 0..CASES_PER_LEVEL {
            let start = spans[rng.usize(..spans.len())];
            let (from, to) = random_line(rng, start);
            let way = spans_along(floors, start, from, to);
            let end = way.as_ref().map(|way| way[way.len() - 1].at);
            let walked = floors.walk_while(start, (from, to), |_| true);
            assert_eq!(walked.map(|span| span.at), end, "seed {seed}");

            let is_level = |span: SpanRef| span.span().top == start.span().top;
            let stays_level = way.is_some_and(|way| way.into_iter().all(is_level));
            let walked = floors.walk_while(start, (from, to), is_level);
            assert_eq!(walked.is_some(), stays_level, "seed {seed}");
            climbed += usize::from(end.is_some() && !stays_level);
        }
    }
    assert!(climbed > 300, "{climbed}");
}

#[test]
fn a_point_is_on_the_open_span_under_it_or_else_on_one_just_above() {
    let (mut above, mut sunk, mut off_floor) = (0, 0, 0);
    for seed in 0..LEVELS {
        let rng = &mut Rng::with_seed(seed);
        let floors = random_floors(rng);
        let spans = all_spans(&floors);
        for _ in 0..CASES_PER_LEVEL {
            let near = spans[rng.usize(..spans.len())];
            let offset = [0.0, 16.0 * rng.f32() - 6.0, 16.0 * rng.f32() - 6.0][rng.usize(0..3)];
            let y = (near.span().top + offset).clamp(0.0, SIZE.y as f32 - 0.5);
            let place = near.at.xz().as_vec2() + in_unit_square(rng);
            let point = MapPoint::new(place.x, y, place.y);

            let column = || spans.iter().filter(|span| span.at.xz() == near.at.xz());
            let lowest = (y - (floors.height() + floors.rise())) as i32;
            let is_open = |span: &&SpanRef| {
                (span.at.y..=y as i32).all(|y| !floors.map().solid().get(Voxel(span.at.with_y(y))))
            };
            let under = column()
                .filter(|span| span.span().top <= y && span.at.y >= lowest)
                .max_by_key(|span| span.at.y)
                .filter(is_open);
            let over = column()
                .filter(|span| span.span().top > y && span.span().top - y <= floors.rise())
                .min_by_key(|span| span.at.y);

            assert_eq!(
                floors.span_at(point).map(|span| span.at),
                under.or(over).map(|span| span.at),
                "seed {seed}: {point:?}"
            );
            match (under, over) {
                (Some(_), _) => above += 1,
                (None, Some(_)) => sunk += 1,
                (None, None) => off_floor += 1,
            }
        }
    }
    let counts = [above, sunk, off_floor];
    assert!(
        counts.iter().all(|count| *count > 300),
        "an outcome was too rare to be tested: {counts:?}"
    );
}
