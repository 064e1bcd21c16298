//! The tracks that followers fly when they have a turn radius, a steepest climb or a least speed. Lengths are metres.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{IVec3, Quat, Vec2, Vec3, Vec3Swizzles, vec3};
use voxnav_core::agent::steering::{DriverParams, Steering, Turning};
use voxnav_core::request::Settings;
use voxnav_core::world::AgentKey;

use crate::sim::Sim;
use crate::skies::*;
use crate::support::*;

const PLANES: usize = 16;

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
