//! An agent that flies as the simplest script does: at a constant speed toward its next position.

use fastrand::Rng;
use glam::{DAffine3, DVec3, Vec3};
use proptest::prelude::*;
use voxnav_core::agent::{Agent, Event, Surroundings};
use voxnav_core::map::Placement;
use voxnav_core::query::{Answer, NavMap, PlacedBake};
use voxnav_core::view::Layout;
use voxnav_core::voxel::{BitGrid, WorldPoint};

use crate::support::*;
use crate::twins;

const TICK: f32 = 1.0 / 60.0;

struct Drone {
    nav_map: NavMap,
    radius: f32,
    stride: f32,
    position: Vec3,
    pursuit: Agent,
    /// The ticks that an answer takes, and those since one was asked for.
    latency: usize,
    waited: usize,
    pending: Option<Answer>,
    searches: usize,
    events: Vec<Event>,
    trail: Vec<Vec3>,
}

impl Drone {
    fn new(solid: &BitGrid, position: impl Into<Vec3>, target: impl Into<Vec3>) -> Self {
        let mut pursuit = Agent::default();
        pursuit.set_target(target.into());
        Self {
            nav_map: nav_map(solid),
            radius: 1.0,
            stride: 0.4,
            position: position.into(),
            pursuit,
            latency: 1,
            waited: 0,
            pending: None,
            searches: 0,
            events: Vec::new(),
            trail: Vec::new(),
        }
    }

    fn tick(&mut self) {
        let around = Surroundings {
            height: None,
            nav_map: Some(&self.nav_map),
            radius: Some(self.radius),
        };
        self.pursuit.pass_time(TICK);
        self.pursuit.watch_map(&around);
        self.waited += 1;
        if let Some(answer) = self.pending.take_if(|_| self.waited >= self.latency) {
            self.pursuit
                .take_answer(&answer, Some(self.position), &around);
        }
        self.pursuit
            .update(self.position, &around, &mut self.events);
        if let Some((from, to)) = self.pursuit.begin_search(self.position) {
            self.pending = Some(request(from, to, radius(self.radius)).answer_now(&self.nav_map));
            (self.searches, self.waited) = (self.searches + 1, 0);
        }
        if let Some(route) = self.pursuit.route().filter(|_| !self.pursuit.is_finished()) {
            self.position += (route.aim() - self.position).normalize_or_zero() * self.stride;
        }
        self.trail.push(self.position);
    }

    fn fly(&mut self, ticks: usize) {
        (0..ticks).for_each(|_| self.tick());
    }

    fn can_reach_target(&self) -> bool {
        self.pursuit.is_target_reachable(&Surroundings {
            height: None,
            nav_map: Some(&self.nav_map),
            radius: Some(self.radius),
        })
    }

    fn count(&self, event: Event) -> usize {
        self.events.iter().filter(|other| **other == event).count()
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
        let mut drone = Drone::new(&solid, Vec3::ZERO, random_point(rng, &solid));
        (drone.radius, drone.stride) = (0.5 + 2.0 * rng.f32(), 0.05 + 0.35 * rng.f32());
        let Ok(start) = drone.nav_map.closest_point(WorldPoint(random_point(rng, &solid)), &radius(drone.radius)) else {
            return Ok(());
        };
        drone.position = start.0;
        let answer = request(start.0, drone.pursuit.target(), radius(drone.radius)).answer_now(&drone.nav_map);
        drone.fly(10 + (1.1 * answer.length / drone.stride) as usize);
        prop_assert!(drone.pursuit.is_finished());
        prop_assert_eq!((drone.searches, drone.count(Event::Finished)), (1, 1));
        let closest = drone.trail.iter().map(|at| twins::clearance(&solid, *at, *at, 4.0)).fold(f32::MAX, f32::min);
        prop_assert!(closest >= drone.radius, "{closest} for radius {}", drone.radius);
    }
}

proptest! {
    #![proptest_config(cases(150))]

    #[test]
    fn a_drone_whose_paths_come_late_joins_them_without_touching_anything(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let solid = random_grid(rng);
        let mut drone = Drone::new(&solid, Vec3::ZERO, random_point(rng, &solid));
        (drone.radius, drone.stride, drone.latency) = (0.5 + 2.0 * rng.f32(), 0.05 + 0.3 * rng.f32(), rng.usize(1..90));
        let Ok(start) = drone.nav_map.closest_point(WorldPoint(random_point(rng, &solid)), &radius(drone.radius)) else {
            return Ok(());
        };
        drone.position = start.0;
        for _ in 0..8 {
            drone.pursuit.set_target(random_point(rng, &solid));
            drone.fly(rng.usize(20..150));
        }
        drone.fly(9000);
        prop_assert!(drone.pursuit.is_finished());
        drone.trail.dedup();
        let closest = drone.trail.iter().map(|at| twins::clearance(&solid, *at, *at, 4.0)).fold(f32::MAX, f32::min);
        prop_assert!(closest >= drone.radius, "{closest} for radius {}", drone.radius);
    }
}

#[test]
fn a_target_outside_the_map_is_not_reached_at_the_border() {
    let mut drone = Drone::new(&two_ways(0..0), EAST, [60.0, 5.0, 20.0]);
    drone.fly(100);
    assert!(drone.pursuit.is_finished() && drone.position.x >= 39.0);
    assert!(!drone.pursuit.is_target_reached() && !drone.can_reach_target());
}

#[test]
fn a_fast_drone_overshoots_its_waypoints_without_turning_back() {
    let mut drone = Drone::new(&two_ways(0..0), WEST, EAST);
    drone.stride = 1.9;
    drone.fly(40);
    assert!(drone.pursuit.is_target_reached());
    assert!(drone.trail.windows(2).all(|leg| leg[1].x >= leg[0].x));
}

#[test]
fn a_target_that_moves_every_tick_is_searched_for_once_an_interval() {
    let mut drone = Drone::new(&two_ways(0..0), WEST, EAST);
    drone.stride = 0.0;
    for tick in 0..120 {
        drone
            .pursuit
            .set_target(Vec3::from(EAST) + Vec3::Z * 0.3 * tick as f32);
        drone.tick();
    }
    assert!((7..=8).contains(&drone.searches), "{}", drone.searches);
}

#[test]
fn it_starts_again_when_the_target_leaves_even_by_less_than_the_repath_distance() {
    let mut drone = Drone::new(&two_ways(0..0), WEST, EAST);
    (drone.pursuit.rules.target_desired_distance, drone.stride) = (0.2, 0.1);
    drone.fly(600);
    assert_eq!(drone.count(Event::TargetReached), 1);
    drone.pursuit.set_target(Vec3::from(EAST) + Vec3::Y * 0.7);
    drone.tick();
    assert!(!drone.pursuit.is_finished());
    drone.fly(60);
    assert_eq!(
        (
            drone.count(Event::TargetReached),
            drone.count(Event::Finished)
        ),
        (2, 2)
    );
}

#[test]
fn a_target_just_behind_a_wall_is_not_reached_through_it() {
    let mut drone = Drone::new(&two_ways(0..0), [18.5, 5.0, 20.0], [22.5, 5.0, 20.0]);
    drone.pursuit.rules.target_desired_distance = 5.0;
    drone.fly(200);
    assert!(
        drone.pursuit.is_target_reached() && drone.position.x > 20.0,
        "{}",
        drone.position
    );
}

#[test]
fn only_a_change_across_the_path_brings_a_new_search() {
    let mut drone = Drone::new(&two_ways(0..0), WEST, EAST);
    drone.fly(20);
    drone
        .nav_map
        .update(Ok(placed_bake(&two_ways(54..60), Layout::default())));
    drone.fly(20);
    assert_eq!(drone.searches, 1);
    drone
        .nav_map
        .update(Ok(placed_bake(&two_ways(0..6), Layout::default())));
    drone.fly(400);
    assert!(drone.pursuit.is_target_reached() && drone.searches == 2);
}

#[test]
fn after_stopping_short_it_tries_again_when_the_map_changes() {
    let mut drone = Drone::new(&two_ways(0..60), WEST, EAST);
    drone.fly(200);
    assert!(
        drone.pursuit.is_finished()
            && !drone.pursuit.is_target_reached()
            && !drone.can_reach_target()
    );
    drone
        .nav_map
        .update(Ok(placed_bake(&two_ways(0..0), Layout::default())));
    drone.fly(200);
    assert!(drone.pursuit.is_target_reached() && drone.searches == 2);
}

#[test]
fn a_drone_that_is_pushed_behind_a_wall_searches_again() {
    let mut drone = Drone::new(&two_ways(0..0), WEST, [18.0, 5.0, 50.0]);
    drone.pursuit.rules.path_max_distance = 100.0;
    drone.fly(30);
    (drone.position.x, drone.stride) = (23.0, 0.0);
    drone.fly(30);
    assert_eq!(drone.searches, 2);
}

#[test]
fn the_path_and_the_target_move_with_the_level() {
    let solid = two_ways(0..0);
    let mut drone = Drone::new(&solid, WEST, EAST);
    let map = placed_bake(&solid, Layout::default());
    let baked = map.baked.clone();
    drone.nav_map.update(Ok(map));
    drone.fly(20);
    let shift = DVec3::new(-5000.0, 0.0, 300.0);
    let placement = Placement::new(DAffine3::from_translation(shift));
    drone.nav_map.update(Ok(PlacedBake {
        baked,
        placement,
        layout: Layout::default(),
    }));
    drone.position += shift.as_vec3();
    drone.fly(200);
    assert!(drone.position.distance(Vec3::from(EAST) + shift.as_vec3()) <= 1.0);
    assert_eq!(drone.searches, 1);
}
