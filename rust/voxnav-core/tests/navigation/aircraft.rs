//! Flyers with a turn radius, a steepest climb, a least speed or a preferred height: their paths, and the
//! tracks that followers fly. Lengths are metres.

use std::f32::consts::TAU;
use std::sync::Arc;

use fastrand::Rng;
use glam::{IVec3, Quat, Vec2, Vec3, Vec3Swizzles, vec3};
use voxnav_core::agent::steering::{DriverParams, Steering, Turning};
use voxnav_core::map::Placement;
use voxnav_core::navmap::NavMap;
use voxnav_core::request::{Code, FlightSettings, Outcome, Settings};
use voxnav_core::terrain::{CostGrid, Heights, Lattice, Terrain, Weights};
use voxnav_core::voxel::{BitGrid, Voxel, box_coords};
use voxnav_core::world::AgentKey;

use crate::sim::Sim;
use crate::support::*;

const RADIUS: f32 = 1.0;
const PLANES: usize = 16;

fn aircraft(min_turn_radius: f32, max_climb_angle: f32) -> Settings {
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
fn check_limits(track: &[Vec3], settings: &Settings, name: &str) {
    let ((radius, climb), flight) = (extremes(track), settings.flight);
    assert!(
        radius >= 0.99 * flight.min_turn_radius && climb <= flight.max_climb_angle + 0.05,
        "{name}: {radius} m, {climb}°"
    );
}

fn touches(solid: &BitGrid, at: Vec3) -> bool {
    let near = box_coords(
        (at - RADIUS).floor().as_ivec3(),
        (at + RADIUS).floor().as_ivec3(),
    );
    near.filter(|it| solid.dimensions().contains(*it) && solid.get(Voxel(*it)))
        .any(|it| at.distance(at.clamp(it.as_vec3(), it.as_vec3() + 1.0)) < RADIUS)
}

/// The ground, with towers and walls.
fn city(rng: &mut Rng) -> BitGrid {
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
fn in_the_open(rng: &mut Rng, solid: &BitGrid, room: f32) -> Vec3 {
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

fn level_heading(rng: &mut Rng) -> Vec3 {
    Quat::from_rotation_y(TAU * rng.f32()) * Vec3::X
}

fn hills(at: Vec2) -> f32 {
    60.0 * (at.x / 70.0).sin() * (at.y / 90.0).cos() + 15.0 * (at.x / 23.0 + at.y / 31.0).sin()
}

fn terrain() -> NavMap {
    terrain_of(200, 5.0)
}

fn terrain_of(cells: usize, flight_height: f32) -> NavMap {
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

fn over_hills(rng: &mut Rng) -> Vec3 {
    let at = Vec2::new(rng.f32(), rng.f32()) * 700.0 + 150.0;
    at.extend(hills(at) + 45.0 + 30.0 * rng.f32()).xzy()
}

fn pilot(
    sim: &mut Sim,
    [from, to]: [Vec3; 2],
    heading: Vec3,
    settings: Settings,
    [speed, min_speed]: [f32; 2],
) -> AgentKey {
    let key = sim.add(from, to, settings);
    sim[key].rotation = Quat::from_rotation_y((-heading.x).atan2(-heading.z));
    let params = DriverParams {
        steering: Steering {
            speed,
            min_speed,
            ..Steering::default()
        },
        turning: Some(Turning {
            speed: TAU,
            most_bank: 0.5,
            most_pitch: 0.5,
        }),
        ..DriverParams::default()
    };
    sim.agent(key).set_driver(params, true);
    key
}

/// Runs a simulation, and checks each follower's track against its limits and the solids.
#[track_caller]
fn fly(
    sim: &mut Sim,
    seconds: f32,
    min_speed: f32,
    is_hit: impl Fn(Vec3) -> bool,
) -> Vec<Vec<Vec3>> {
    let keys = sim.keys();
    let mut tracks = vec![Vec::<Vec3>::new(); keys.len()];
    for _ in 0..(seconds / sim.tick) as u32 {
        sim.step();
        for (index, (key, track)) in keys.iter().zip(&mut tracks).enumerate() {
            let (at, speed) = (sim[*key].position, sim[*key].velocity.length());
            assert!(
                !is_hit(at) && speed >= 0.999 * min_speed,
                "{index}: {speed} m/s at {at} after {} s",
                sim.time
            );
            // Points that are nearer than this would measure rounding.
            track.extend(
                track
                    .last()
                    .is_none_or(|it| it.distance(at) > 0.6)
                    .then_some(at),
            );
        }
    }
    for (index, (key, track)) in keys.iter().zip(&tracks).enumerate() {
        check_limits(track, &sim[*key].settings, &format!("track {index}"));
    }
    tracks
}

#[test]
fn a_path_in_open_air_obeys_its_limits_and_heading_wherever_the_target_is() {
    let (nav_map, rng) = (
        nav_map(&grid([160, 120, 160], |_| false)),
        &mut Rng::with_seed(1),
    );
    for case in 0..300 {
        let (from, heading) = (vec3(80.0, 60.0, 80.0), level_heading(rng));
        let to = from + (vec3(rng.f32(), rng.f32(), rng.f32()) - 0.5) * [8.0, 30.0, 90.0][case % 3];
        let settings =
            aircraft(2.0 + 10.0 * rng.f32(), [10.0, 25.0, 45.0, 90.0][case % 4]).heading(heading);
        let answer = request(from, to, settings).answer_now(&nav_map);
        let path = points(&answer);
        assert_eq!(
            (&answer.outcome, path[0], path[path.len() - 1]),
            (&Outcome::Found, from, to),
            "case {case}"
        );
        check_limits(&path, &settings, &format!("case {case}"));
        assert!((path[1] - from).angle_between(heading) < 0.07);
        let least = from
            .distance(to)
            .max((to.y - from.y).abs() / settings.flight.max_climb_angle.to_radians().sin());
        assert!(
            answer.length < 1.3 * least + 2.5 * TAU * settings.flight.min_turn_radius,
            "case {case}: {} for {least}",
            answer.length
        );
    }
}

#[test]
fn a_path_among_towers_obeys_its_limits_and_touches_nothing() {
    let rng = &mut Rng::with_seed(2);
    for _ in 0..4 {
        let solid = city(rng);
        let nav_map = nav_map(&solid);
        for case in 0..40 {
            let settings = aircraft(4.0 + 6.0 * rng.f32(), 15.0 + 30.0 * rng.f32())
                .heading(level_heading(rng));
            let [from, to] = [21.0, 4.0].map(|room| in_the_open(rng, &solid, room));
            let path = points(&found(request(from, to, settings), &nav_map));
            check_limits(&path, &settings, &format!("case {case}"));
            assert!(
                samples(&path)
                    .step_by(5)
                    .all(|(at, _)| !touches(&solid, at))
            );
        }
    }
}

#[test]
fn a_path_over_terrain_obeys_its_limits_and_keeps_the_flight_height() {
    let (nav_map, rng) = (terrain(), &mut Rng::with_seed(3));
    for case in 0..60 {
        let settings =
            aircraft(10.0 + 20.0 * rng.f32(), 12.0 + 20.0 * rng.f32()).heading(level_heading(rng));
        let path = points(&found(
            request(over_hills(rng), over_hills(rng), settings),
            &nav_map,
        ));
        check_limits(&path, &settings, &format!("case {case}"));
        assert!(
            samples(&path)
                .step_by(20)
                .all(|(at, _)| at.y > hills(at.xz()) + 4.8)
        );
    }
}

#[test]
fn where_only_the_turns_do_not_fit_the_result_says_so() {
    // A corridor 6 m wide and high, with a right-angled bend.
    let solid = grid([60, 8, 60], |at| {
        !((1..7).contains(&at.y) && ((1..7).contains(&at.x) || (1..7).contains(&at.z)))
    });
    let (nav_map, from, to) = (nav_map(&solid), vec3(55.0, 4.0, 4.0), vec3(4.0, 4.0, 55.0));
    let path = points(&found(
        request(from, to, aircraft(8.0, 30.0).heading(Vec3::NEG_X)),
        &nav_map,
    ));
    assert!(samples(&path).all(|(at, _)| !touches(&solid, at)));
    for (settings, code) in [
        (aircraft(20.0, 30.0), Code::Incomplete),
        (aircraft(4.0, 30.0).heading(Vec3::X), Code::Incomplete),
        (
            Settings {
                accept_incomplete_path: false,
                ..aircraft(20.0, 30.0)
            },
            Code::Unreachable,
        ),
    ] {
        let answer = request(from, to, settings).answer_now(&nav_map);
        assert!(
            matches!(answer.outcome, Outcome::NoRoomToTurn { .. }),
            "{:?}",
            answer.outcome
        );
        assert!(answer.outcome.code() == code || answer.path.is_empty());
        check_limits(&points(&answer), &settings, "an incomplete path");
        assert_eq!(
            request(from, to, settings).is_reachable(&nav_map),
            Ok(false)
        );
    }
}

#[test]
fn a_flyer_that_can_hardly_climb_gets_an_answer_in_few_steps() {
    let (nav_map, from) = (
        nav_map(&grid([100, 60, 100], |_| false)),
        vec3(30.0, 10.0, 50.0),
    );
    for (climb, rise, code) in [
        (0.0, 0.0, Code::Found),
        (0.0, 2.0, Code::Incomplete),
        (0.5, 40.0, Code::Incomplete),
    ] {
        let settings = aircraft(5.0, climb).heading(Vec3::NEG_X);
        let answer = request(from, vec3(80.0, 10.0 + rise, 50.0), settings).answer_now(&nav_map);
        assert!(
            answer.outcome.code() == code && answer.steps < 1_500_000,
            "{climb}: {:?}, {} steps",
            answer.outcome,
            answer.steps
        );
        check_limits(&points(&answer), &settings, "a flat path");
        assert!(climb > 0.0 || points(&answer).last() == Some(&vec3(80.0, 10.0, 50.0)));
    }
}

#[test]
fn a_follower_that_may_stop_flies_within_its_limits_and_arrives() {
    let rng = &mut Rng::with_seed(4);
    let solid = city(rng);
    let mut sim = Sim::new(&solid);
    for _ in 0..30 {
        let ends = [3.0, 3.0].map(|room| in_the_open(rng, &solid, room));
        let settings = aircraft(3.0 + 6.0 * rng.f32(), 20.0 + 25.0 * rng.f32());
        pilot(&mut sim, ends, level_heading(rng), settings, [12.0, 0.0]);
    }
    fly(&mut sim, 35.0, 0.0, |at| touches(&solid, at));
    for (index, key) in sim.keys().into_iter().enumerate() {
        assert!(
            sim.state(key).is_target_reached() && sim[key].velocity == Vec3::ZERO,
            "{index} at {}",
            sim[key].position
        );
    }
}

#[test]
fn an_aircraft_flies_through_its_target_and_comes_round_again_among_towers() {
    let rng = &mut Rng::with_seed(5);
    for latency in [1, 5] {
        let solid = city(rng);
        let mut sim = Sim::new(&solid);
        sim.latency = latency;
        for _ in 0..15 {
            let ends = [14.0, 5.0].map(|room| in_the_open(rng, &solid, room));
            let settings = aircraft(5.0 + 5.0 * rng.f32(), 20.0 + 25.0 * rng.f32());
            pilot(&mut sim, ends, level_heading(rng), settings, [20.0, 14.0]);
        }
        fly(&mut sim, 40.0, 14.0, |at| touches(&solid, at));
        let passes: Vec<_> = sim
            .keys()
            .into_iter()
            .map(|key| sim[key].arrivals)
            .collect();
        assert!(passes.iter().all(|it| *it >= 3), "{passes:?}");
    }
}

#[test]
fn an_aircraft_crosses_mountains_and_keeps_after_a_target_that_moves() {
    let (mut sim, rng) = (Sim::on(terrain()), &mut Rng::with_seed(6));
    for _ in 0..10 {
        let (ends, settings) = (
            [over_hills(rng), over_hills(rng)],
            aircraft(15.0 + 10.0 * rng.f32(), 25.0),
        );
        pilot(&mut sim, ends, level_heading(rng), settings, [40.0, 25.0]);
    }
    let is_hit = |at: Vec3| at.y < hills(at.xz()) + RADIUS;
    fly(&mut sim, 45.0, 25.0, is_hit);
    assert!(sim.keys().into_iter().all(|key| sim[key].arrivals >= 2));
    for _ in 0..100 {
        for key in sim.keys() {
            let at = sim[key].target.xz()
                + (Vec2::splat(500.0) - sim[key].target.xz())
                    .perp()
                    .normalize()
                    * 3.0;
            sim[key].target = at.extend(hills(at) + 2.0).xzy();
        }
        fly(&mut sim, 0.25, 25.0, is_hit);
    }
    assert!(
        sim.keys()
            .into_iter()
            .all(|key| sim[key].position.distance(sim[key].target) < 250.0)
    );
}

#[test]
fn an_aircraft_passes_again_and_again_just_over_a_target_on_the_ground() {
    let solid = grid([200, 50, 200], |at| at.y == 0);
    let (mut sim, target) = (Sim::new(&solid), vec3(100.0, 1.0, 100.0));
    pilot(
        &mut sim,
        [vec3(40.0, 30.0, 60.0), target],
        Vec3::X,
        aircraft(12.0, 30.0),
        [20.0, 15.0],
    );
    let tracks = fly(&mut sim, 30.0, 15.0, |at| touches(&solid, at));
    let is_over = |at: &Vec3| at.distance(target) < 4.0;
    let passes = tracks[0]
        .windows(2)
        .filter(|it| !is_over(&it[0]) && is_over(&it[1]))
        .count();
    assert!(passes >= 3, "{passes}");
}

#[test]
fn an_aircraft_never_stops_at_the_steps_of_a_coarse_grid_near_a_target_on_the_ground() {
    for (flight_height, turn_radius, speeds) in [
        (1.0, 8.0, [14.0, 10.0]),
        (2.0, 40.0, [40.0, 30.0]),
        (5.0, 15.0, [25.0, 20.0]),
    ] {
        let (mut sim, rng) = (
            Sim::on(terrain_of(64, flight_height)),
            &mut Rng::with_seed(7),
        );
        for _ in 0..PLANES {
            let to = over_hills(rng).xz();
            let from = (to + level_heading(rng).xz() * 120.0).extend(130.0).xzy();
            pilot(
                &mut sim,
                [from, to.extend(hills(to) + 1.0).xzy()],
                level_heading(rng),
                aircraft(turn_radius, 30.0),
                speeds,
            );
        }
        fly(&mut sim, 45.0, speeds[1], |at| at.y < hills(at.xz()));
    }
}

#[test]
fn an_aircraft_passes_a_target_by_a_canyons_wall_along_that_wall() {
    let is_pillar = |at: IVec3| at.xz().as_vec2().distance(Vec2::new(60.0, 35.0)) < 4.0;
    let solid = grid([160, 42, 60], |at| {
        at.y == 0
            || !(5..55).contains(&at.z)
            || is_pillar(at)
            || (91..99).contains(&at.x) && at.z < 26
    });
    let (mut sim, rng) = (Sim::new(&solid), &mut Rng::with_seed(8));
    for index in 0..PLANES {
        let ends = [
            vec3(30.0, 12.0, 30.0),
            vec3(50.0 + 30.0 * rng.f32(), 10.0, [53.0, 50.0][index % 2]),
        ];
        pilot(&mut sim, ends, Vec3::X, aircraft(8.0, 30.0), [14.0, 10.0]);
    }
    fly(&mut sim, 60.0, 10.0, |at| touches(&solid, at));
    let passes: Vec<_> = sim
        .keys()
        .into_iter()
        .map(|key| (sim[key].arrivals, sim[key].jams))
        .collect();
    assert!(passes.iter().all(|it| it.0 >= 3 && it.1 == 0), "{passes:?}");
}

#[test]
fn an_aircraft_with_no_target_circles_where_it_is() {
    let solid = grid([100, 30, 100], |at| at.y == 0 || at.x == 62);
    let mut sim = Sim::new(&solid);
    let from = vec3(50.0, 10.0, 50.0);
    let key = pilot(
        &mut sim,
        [from; 2],
        Vec3::X,
        aircraft(8.0, 30.0),
        [20.0, 10.0],
    );
    sim.agent(key).stop();
    let tracks = fly(&mut sim, 30.0, 10.0, |at| touches(&solid, at));
    assert!(tracks[0].iter().all(|at| at.distance(from) < 40.0));
}

#[test]
fn aircraft_that_avoid_keep_their_speed_and_limits_and_miss_each_other() {
    let (solid, middle) = (
        grid([240, 80, 240], |at| at.y == 0),
        vec3(120.0, 40.0, 120.0),
    );
    for (count, is_shared) in [(2, false), (8, false), (6, true)] {
        let mut sim = Sim::new(&solid);
        for index in 0..count {
            let out = Quat::from_rotation_y(TAU * index as f32 / count as f32) * Vec3::X;
            let ends = [
                middle + out * 70.0,
                middle - out * if is_shared { 0.0 } else { 70.0 },
            ];
            let key = pilot(&mut sim, ends, -out, aircraft(10.0, 30.0), [18.0, 14.0]);
            sim.configure(key, |params| {
                params.avoidance = Some(voxnav_core::agent::AvoidanceParams {
                    max_speed: 18.0,
                    ..Default::default()
                })
            });
        }
        let (keys, mut tracks) = (sim.keys(), vec![Vec::new(); count]);
        for tick in 0..2400 {
            sim.step();
            for (index, key) in keys.iter().enumerate() {
                let at = sim[*key].position;
                let nearest = keys[..index]
                    .iter()
                    .map(|it| sim[*it].position.distance(at))
                    .fold(f32::INFINITY, f32::min);
                assert!(
                    nearest > 2.0 * RADIUS && sim[*key].velocity.length() > 13.99,
                    "{count}: {nearest} m apart after {} s",
                    sim.time
                );
                tracks[index].extend((tick % 3 == 0).then_some(at));
            }
        }
        for (key, track) in keys.iter().zip(&tracks) {
            check_limits(track, &sim[*key].settings, "a track among others");
            assert!(sim[*key].arrivals >= 1, "{count}");
        }
    }
}

#[test]
fn a_path_keeps_its_preferred_height_where_it_can() {
    let at_height = |preferred_height, mut settings: Settings| {
        settings.flight.preferred_height = preferred_height;
        settings
    };
    // A plateau 10 m high from x = 80 to 140, and a roof at 20 m from x = 190.
    let ground = |x: f32| {
        if (80.0..140.0).contains(&x) {
            11.0
        } else {
            1.0
        }
    };
    let solid = grid([300, 60, 20], |at| {
        (at.y as f32) < ground(at.x as f32) || at.y == 20 && at.x >= 190
    });
    let voxels = nav_map(&solid);
    for settings in [radius(RADIUS), aircraft(5.0, 50.0)] {
        for (height, expected) in [(3.0, [4.0, 14.0, 4.0]), (25.0, [26.0, 36.0, 16.0])] {
            let request = request(
                [5.0, 15.0, 10.0],
                [295.0, 15.0, 10.0],
                at_height(height, settings),
            );
            let path = points(&found(request, &voxels));
            assert!(samples(&path).all(|(at, _)| !touches(&solid, at)));
            for (x, y) in [45.0, 110.0, 240.0].into_iter().zip(expected) {
                let (at, _) = samples(&path).find(|(at, _)| at.x >= x).unwrap();
                assert!((at.y - y).abs() < 0.5 + 0.12 * height, "{height}: {at}");
            }
        }
    }
    let (land, ends) = (
        terrain(),
        [vec3(100.0, 120.0, 100.0), vec3(900.0, 120.0, 850.0)],
    );
    for height in [15.0, 150.0] {
        let path = points(&found(
            request(ends[0], ends[1], at_height(height, radius(RADIUS))),
            &land,
        ));
        let middle = samples(&path)
            .filter(|(at, _)| ends.iter().all(|end| end.xz().distance(at.xz()) > 200.0));
        let errors: Vec<_> = middle
            .map(|(at, _)| (at.y - hills(at.xz()) - height).abs())
            .collect();
        let mean = errors.iter().sum::<f32>() / errors.len() as f32;
        assert!(mean < 4.0 + 0.05 * height, "{height}: {mean}");
    }
}
