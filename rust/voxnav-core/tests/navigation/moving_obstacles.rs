//! Driven walkers among obstacles that keep moving. Lengths are metres.

use std::sync::Arc;

use fastrand::Rng;
use glam::{DAffine3, DVec3, Vec3};
use voxnav_core::agent::steering::DriverParams;
use voxnav_core::map::Owner;
use voxnav_core::world::ObstacleShapes;

use crate::opening_shapes::cuboid;
use crate::sim::Sim;
use crate::yards::{ground, person, sim_of};

/// About twice the time that the way takes with no obstacles.
const MOST_SECONDS: f32 = 25.0;

fn open_ground() -> Sim {
    sim_of(&[ground()], [60.0, 10.0, 60.0], false)
}

/// Sends walkers across a carousel of so many posts that the floor takes many ticks to build again.
fn cross_a_carousel(mut sim: Sim) {
    let rng = &mut Rng::with_seed(1);
    let post = Arc::new(ObstacleShapes::new(vec![cuboid(
        [-0.3, 0.0, -0.3],
        [0.3, 2.0, 0.3],
    )]));
    let posts = Vec::from_iter((1000..1200).map(|owner| {
        let at = DVec3::new(rng.f64() - 0.5, 0.0, rng.f64() - 0.5) * 40.0;
        (
            sim.world.obstacles().add(Owner(owner)),
            DAffine3::from_translation(at),
        )
    }));
    let mut walking = Vec::from_iter((-15..15).map(|z| {
        let from = Vec3::new(-28.0, 0.0, z as f32);
        let key = sim.add(from, -from, person());
        sim.agent(key).set_driver(DriverParams::default(), true);
        key
    }));
    while let Some(key) = walking.first() {
        assert!(
            sim.time < MOST_SECONDS,
            "a walker is at {}",
            sim[*key].position
        );
        let turn = DAffine3::from_rotation_y(f64::from(sim.time) / 15.0);
        for (key, pose) in &posts {
            sim.pose_obstacle(*key, &post, turn * *pose);
        }
        sim.step();
        walking.retain(|key| !sim.state(*key).is_target_reached());
    }
}

#[test]
fn walkers_cross_a_carousel_though_their_floor_lags() {
    let mut sim = open_ground();
    sim.turn_budget_on();
    cross_a_carousel(sim);
}

/// Their paths are then for the newest floor. On an older floor, they would stop at posts that have gone.
#[test]
fn walkers_cross_a_carousel_with_the_budget_off() {
    cross_a_carousel(open_ground());
}
