//! A crawler's distance from its surface, and its up. Lengths are metres.

use std::f32::consts::TAU;

use glam::{DAffine3, DVec3, Vec3, vec3};
use voxnav_core::agent::steering::{DriverParams, Steering, Strategy, Turning};
use voxnav_core::bake::{Collider, Shape};
use voxnav_core::request::{GridType, Settings};

use crate::opening_shapes::{cuboid, room_among};
use crate::support::*;
use crate::yards::sim_of;

const RADIUS: f32 = 0.4;

/// The direction in which the distance from the colliders grows.
fn normal(colliders: &[Collider], at: Vec3) -> Vec3 {
    let slope = |axis: Vec3| {
        room_among(colliders, at + axis * 0.01) - room_among(colliders, at - axis * 0.01)
    };
    Vec3::from(Vec3::AXES.map(slope)).normalize()
}

/// Checks a whole trip. Returns the share of its ticks in which the body lay within 15° of flat.
fn crawl(colliders: &[Collider], from: Vec3, to: Vec3, strategy: Strategy) -> f32 {
    let mut sim = sim_of(colliders, [24.0; 3], false);
    let settings = Settings {
        grid_type: GridType::Surface,
        ..radius(RADIUS)
    };
    let key = sim.add(from, to, settings);
    let params = DriverParams {
        steering: Steering {
            strategy,
            ..Steering::default()
        },
        turning: Some(Turning {
            speed: TAU,
            most_bank: 0.5,
            most_pitch: 0.5,
        }),
        alignment: Some(TAU),
        ..DriverParams::default()
    };
    sim.agent(key).set_driver(params, true);
    let (mut flat, mut ticks) = (0, 0);
    while !sim.state(key).is_target_reached() {
        let before = sim[key].rotation;
        sim.step();
        let (at, rotation) = (sim[key].position, sim[key].rotation);
        let gap = room_among(colliders, at) - RADIUS;
        assert!(
            sim.time < 20.0 && gap > 0.0,
            "{strategy:?}: {gap} m from the surface at {at}"
        );
        assert!(rotation.angle_between(before) < 1.01 * TAU * sim.tick);
        if sim.time > 0.6 {
            let lag = (rotation * Vec3::Y).angle_between(normal(colliders, at));
            assert!(
                gap < 0.22 && lag < 1.3,
                "{strategy:?}: {gap} m off and {lag} rad aslant at {at}"
            );
            (flat, ticks) = (flat + u32::from(lag < 0.26), ticks + 1);
        }
    }
    sim.run(1.0);
    assert!((sim[key].rotation * Vec3::Y).dot(normal(colliders, sim[key].position)) > 0.99);
    flat as f32 / ticks as f32
}

#[test]
fn a_crawler_goes_over_inner_and_outer_corners_and_along_a_ceiling() {
    let colliders = [
        cuboid([-30.0, -1.0, -30.0], [30.0, 0.0, 30.0]),
        cuboid([-4.0, 0.0, -30.0], [0.0, 3.0, 30.0]),
        cuboid([6.0, 0.0, -30.0], [7.0, 8.0, 30.0]),
        cuboid([-30.0, 8.0, -30.0], [30.0, 9.0, 30.0]),
    ];
    for strategy in [Strategy::LookAhead, Strategy::Waypoints, Strategy::Smoothed] {
        let flat = crawl(
            &colliders,
            vec3(-9.0, 0.6, -3.0),
            vec3(-3.0, 7.5, 4.0),
            strategy,
        );
        assert!(flat > 0.65, "{strategy:?}: {flat}");
    }
}

#[test]
fn a_crawler_lies_flat_on_a_planet() {
    let planet = [Collider::new(
        Shape::Sphere { radius: 8.0 },
        DAffine3::from_translation(DVec3::Y * 11.0),
    )];
    let flat = crawl(
        &planet,
        vec3(0.0, 19.7, 0.0),
        vec3(3.0, 3.2, 1.0),
        Strategy::LookAhead,
    );
    assert_eq!(flat, 1.0);
}
