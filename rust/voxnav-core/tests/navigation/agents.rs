//! An agent that flies as the simplest script does: at a constant speed toward its next position.

use fastrand::Rng;
use glam::{DAffine3, DVec3, Vec3};
use proptest::prelude::*;
use voxnav_core::agent::{Agent, FollowParams};
use voxnav_core::map::Placement;
use voxnav_core::navmap::PlacedBake;
use voxnav_core::request::Answer;
use voxnav_core::view::Layout;
use voxnav_core::voxel::{BitGrid, WorldPoint};
use voxnav_core::world::AgentKey;

use crate::sim::{Body, Sim};
use crate::support::*;
use crate::twins;

/// The only agent of a world, and the places that it has been at.
struct Drone {
    sim: Sim,
    key: AgentKey,
    trail: Vec<Vec3>,
}

impl std::ops::Deref for Drone {
    type Target = Body;

    fn deref(&self) -> &Body {
        &self.sim[self.key]
    }
}

impl std::ops::DerefMut for Drone {
    fn deref_mut(&mut self) -> &mut Body {
        &mut self.sim[self.key]
    }
}

impl Drone {
    fn new(solid: &BitGrid, position: impl Into<Vec3>, target: impl Into<Vec3>) -> Self {
        let mut sim = Sim::new(solid);
        let mut drone = Self {
            key: sim.add(position, target, radius(1.0)),
            sim,
            trail: Vec::new(),
        };
        drone.set_stride(0.4);
        drone
    }

    /// Of any size and speed, at a random place where it fits. `None` if the map has no such place.
    fn random(rng: &mut Rng, solid: &BitGrid) -> Option<Self> {
        let mut drone = Self::new(solid, Vec3::ZERO, random_point(rng, solid));
        drone.settings = radius(0.5 + 2.0 * rng.f32());
        drone.set_stride(0.05 + 0.3 * rng.f32());
        drone.position = drone
            .sim
            .nav_map
            .closest_point(WorldPoint(random_point(rng, solid)), &drone.settings)
            .ok()?
            .0;
        Some(drone)
    }

    fn set_stride(&mut self, metres: f32) {
        self.speed = Some(metres / self.sim.tick);
    }

    fn configure(&mut self, change: impl FnOnce(&mut FollowParams)) {
        self.sim
            .configure(self.key, |params| change(&mut params.following));
    }

    fn state(&self) -> &Agent {
        self.sim.state(self.key)
    }

    fn tick(&mut self) {
        self.sim.step();
        self.trail.push(self.position);
    }

    fn fly(&mut self, ticks: usize) {
        (0..ticks).for_each(|_| self.tick());
    }

    fn can_reach_target(&mut self) -> bool {
        self.sim.agent(self.key).prospect().is_reachable
    }

    fn best_path(&self) -> Answer {
        request(self.position, self.target, self.settings).answer_now(&self.sim.nav_map)
    }

    /// Whether it has finished at its target, or else as near to that as `best` leads.
    fn is_done(&self, best: &Answer) -> bool {
        let slack = self.params.following.target_desired_distance;
        let gap = best.points().last().unwrap().0.distance(self.target);
        let may_give_up = gap > slack && self.position.distance(self.target) <= gap + slack + 0.1;
        self.state().is_target_reached() || self.state().is_finished() && may_give_up
    }

    fn least_clearance(&mut self, solid: &BitGrid) -> f32 {
        self.trail.dedup();
        self.trail
            .iter()
            .map(|at| twins::clearance(solid, *at, *at, 4.0))
            .fold(f32::MAX, f32::min)
    }
}

/// A wall at x = 20 with a gap at each end of z, unless `shut` covers it.
fn two_ways(shut: std::ops::Range<i32>) -> BitGrid {
    grid([40, 10, 60], |at| {
        at.x == 20 && ((6..54).contains(&at.z) || shut.contains(&at.z))
    })
}

const WEST: [f32; 3] = [5.0, 5.0, 20.0];
const EAST: [f32; 3] = [35.0, 5.0, 20.0];

proptest! {
    #![proptest_config(cases(150))]

    #[test]
    fn a_drone_arrives_with_one_search_and_touches_nothing(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let solid = random_grid(rng);
        let mut drone = assume(Drone::random(rng, &solid))?;
        let best = drone.best_path();
        drone.fly(10 + (1.1 * best.length / drone.speed.unwrap() / drone.sim.tick) as usize);
        prop_assert!(drone.is_done(&best), "at {} for {}", drone.position, drone.target);
        prop_assert_eq!((drone.searches, drone.finishes), (1, 1));
        prop_assert!(drone.least_clearance(&solid) >= drone.settings.agent_radius);
    }

    #[test]
    fn a_drone_whose_paths_come_late_joins_them_without_touching_anything(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let solid = random_grid(rng);
        let mut drone = assume(Drone::random(rng, &solid))?;
        drone.sim.latency = rng.u64(1..90);
        for _ in 0..8 {
            drone.target = random_point(rng, &solid);
            drone.fly(rng.usize(20..150));
        }
        let best = drone.best_path();
        drone.fly(9000);
        prop_assert!(drone.is_done(&best), "at {} for {}", drone.position, drone.target);
        prop_assert!(drone.least_clearance(&solid) >= drone.settings.agent_radius);
    }
}

#[test]
fn a_target_outside_the_map_is_not_reached_at_the_border() {
    let mut drone = Drone::new(&two_ways(0..0), EAST, [60.0, 5.0, 20.0]);
    drone.fly(100);
    assert!(drone.state().is_finished() && drone.position.x >= 39.0);
    assert!(!drone.state().is_target_reached() && !drone.can_reach_target());
}

#[test]
fn a_fast_drone_overshoots_its_waypoints_without_turning_back() {
    let mut drone = Drone::new(&two_ways(0..0), WEST, EAST);
    drone.set_stride(1.9);
    drone.fly(40);
    assert!(drone.state().is_target_reached());
    assert!(drone.trail.windows(2).all(|leg| leg[1].x >= leg[0].x));
}

#[test]
fn a_target_that_moves_every_tick_is_searched_for_once_an_interval() {
    let mut drone = Drone::new(&two_ways(0..0), WEST, EAST);
    drone.set_stride(0.0);
    for tick in 0..120 {
        drone.target = Vec3::from(EAST) + Vec3::Z * 0.3 * tick as f32;
        drone.tick();
    }
    assert!((7..=8).contains(&drone.searches), "{}", drone.searches);
}

#[test]
fn it_starts_again_when_the_target_leaves_even_by_less_than_the_repath_distance() {
    let mut drone = Drone::new(&two_ways(0..0), WEST, EAST);
    drone.configure(|params| params.target_desired_distance = 0.2);
    drone.set_stride(0.1);
    drone.fly(600);
    assert_eq!(drone.arrivals, 1);
    drone.target = Vec3::from(EAST) + Vec3::Y * 0.7;
    drone.tick();
    assert!(!drone.state().is_finished());
    drone.fly(60);
    assert_eq!((drone.arrivals, drone.finishes), (2, 2));
}

#[test]
fn a_target_just_behind_a_wall_is_not_reached_through_it() {
    let mut drone = Drone::new(&two_ways(0..0), [18.5, 5.0, 20.0], [22.5, 5.0, 20.0]);
    drone.configure(|params| params.target_desired_distance = 5.0);
    drone.fly(200);
    assert!(
        drone.state().is_target_reached() && drone.position.x > 20.0,
        "{}",
        drone.position
    );
}

#[test]
fn only_a_change_across_the_path_brings_a_new_search() {
    let mut drone = Drone::new(&two_ways(0..0), WEST, EAST);
    drone.fly(20);
    drone
        .sim
        .nav_map
        .update(Ok(placed_bake(&two_ways(54..60), Layout::default())));
    drone.fly(20);
    assert_eq!(drone.searches, 1);
    drone
        .sim
        .nav_map
        .update(Ok(placed_bake(&two_ways(0..6), Layout::default())));
    drone.fly(400);
    assert!(drone.state().is_target_reached() && drone.searches == 2);
}

#[test]
fn after_stopping_short_it_tries_again_when_the_map_changes() {
    let mut drone = Drone::new(&two_ways(0..60), WEST, EAST);
    drone.fly(200);
    assert!(
        drone.state().is_finished()
            && !drone.state().is_target_reached()
            && !drone.can_reach_target()
    );
    drone
        .sim
        .nav_map
        .update(Ok(placed_bake(&two_ways(0..0), Layout::default())));
    drone.fly(200);
    assert!(drone.state().is_target_reached() && drone.searches == 2);
}

#[test]
fn a_drone_that_is_pushed_behind_a_wall_searches_again() {
    let mut drone = Drone::new(&two_ways(0..0), WEST, [18.0, 5.0, 50.0]);
    drone.configure(|params| params.path_max_distance = 100.0);
    drone.fly(30);
    drone.position.x = 23.0;
    drone.set_stride(0.0);
    drone.fly(30);
    assert_eq!(drone.searches, 2);
}

#[test]
fn the_path_and_the_target_move_with_the_level() {
    let solid = two_ways(0..0);
    let mut drone = Drone::new(&solid, WEST, EAST);
    drone.sim.agent(drone.key).stop();
    drone.sim.agent(drone.key).set_target(EAST.into());
    let map = placed_bake(&solid, Layout::default());
    let baked = map.baked.clone();
    drone.sim.nav_map.update(Ok(map));
    drone.fly(20);
    let shift = DVec3::new(-5000.0, 0.0, 300.0);
    let placement = Placement::new(DAffine3::from_translation(shift));
    drone.sim.nav_map.update(Ok(PlacedBake {
        baked,
        placement,
        layout: Layout::default(),
    }));
    drone.position += shift.as_vec3();
    drone.fly(200);
    assert!(drone.position.distance(Vec3::from(EAST) + shift.as_vec3()) <= 1.0);
    assert_eq!(drone.searches, 1);
}
