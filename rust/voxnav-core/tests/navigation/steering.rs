//! A body with inertia, flown by a pilot.

use fastrand::Rng;
use glam::{Quat, Vec3};
use proptest::prelude::*;
use voxnav_core::agent::steering::{Attitude, Motion, Steering, Strategy, Turning};
use voxnav_core::agent::{Agent, Surroundings};
use voxnav_core::query::{NavMap, Outcome, Settings};
use voxnav_core::voxel::{BitGrid, MapPoint, WorldPoint};

use crate::support::*;

const STRATEGIES: [Strategy; 3] = [Strategy::Waypoints, Strategy::LookAhead, Strategy::Smoothed];

struct Flight {
    nav_map: NavMap,
    settings: Settings,
    pilot: Steering,
    pursuit: Agent,
    motion: Motion,
    searches: usize,
    trail: Vec<Motion>,
}

impl Flight {
    /// The defaults, for voxels of a metre instead of a quarter.
    fn new(solid: &BitGrid, strategy: Strategy, from: Vec3, to: Vec3) -> Self {
        let mut pursuit = Agent::default();
        pursuit.set_target(to);
        let pilot = Steering {
            strategy,
            speed: 20.0,
            acceleration: 60.0,
            wall_distance: 1.2,
        };
        Self {
            nav_map: nav_map(solid),
            settings: Settings {
                include_smoothed_path: true,
                obstacle_avoidance_distance: pilot.wall_distance,
                ..radius(1.0)
            },
            pilot,
            pursuit,
            motion: Motion {
                position: from,
                velocity: Vec3::ZERO,
                seconds: 1.0 / 60.0,
                is_kinematic: true,
            },
            searches: 0,
            trail: Vec::new(),
        }
    }

    /// Any pilot and tick rate, between two random points that a path joins. It gives the path's length.
    fn random(rng: &mut Rng, solid: &BitGrid) -> Option<(Self, f32)> {
        let to = random_point(rng, solid);
        let mut flight = Self::new(solid, STRATEGIES[rng.usize(0..3)], Vec3::ZERO, to);
        flight.settings.agent_radius = 0.5 + 2.0 * rng.f32();
        flight.settings.los_optimization = rng.u8(0..5) > 0;
        flight.pilot.speed = 5.0 + 75.0 * rng.f32();
        flight.pilot.acceleration = flight.pilot.speed * (0.5 + 8.0 * rng.f32());
        flight.pilot.wall_distance *= f32::from(rng.u8(0..3));
        flight.settings.obstacle_avoidance_distance = flight.pilot.wall_distance;
        flight.motion.seconds = [1.0 / 60.0, 0.1][rng.usize(0..2)];
        let from = WorldPoint(random_point(rng, solid));
        let from = flight.nav_map.closest_point(from, &flight.settings).ok()?.0;
        flight.motion.position = from;
        let to = flight
            .nav_map
            .closest_point(WorldPoint(to), &flight.settings)
            .ok()?
            .0;
        flight.pursuit.set_target(to);
        let answer = request(from, to, flight.settings).answer_now(&flight.nav_map);
        (answer.outcome == Outcome::Found).then_some((flight, answer.length))
    }

    fn tick(&mut self) {
        let around = Surroundings {
            height: None,
            nav_map: Some(&self.nav_map),
            radius: Some(self.settings.agent_radius),
        };
        let position = self.motion.position;
        self.pursuit.pass_time(self.motion.seconds);
        self.pursuit.watch_map(&around);
        self.pursuit.update(position, &around, &mut Vec::new());
        if let Some((from, to)) = self.pursuit.begin_search(position) {
            let answer = request(from, to, self.settings).answer_now(&self.nav_map);
            self.pursuit.take_answer(&answer, Some(position), &around);
            self.pursuit.update(position, &around, &mut Vec::new());
            self.searches += 1;
        }
        let desired = self
            .pilot
            .plan(&mut self.pursuit, &around, &self.motion, false);
        self.motion.velocity = self.pilot.drive(desired, &around, &self.motion);
        self.trail.push(self.motion);
        self.motion.position += self.motion.velocity * self.motion.seconds;
    }

    /// Flies until it rests at the target, and returns the seconds that took.
    fn land(&mut self, limit: f32) -> Option<f32> {
        let tick = self.motion.seconds;
        let ticks = (0..(limit / tick) as usize).position(|_| {
            self.tick();
            self.pursuit.is_target_reached() && self.motion.velocity == Vec3::ZERO
        });
        ticks.map(|ticks| ticks as f32 * tick)
    }

    fn keeps_off(&self, solid: &BitGrid, margin: f32) -> bool {
        self.trail.windows(2).all(|step| {
            let [from, to] = [step[0], step[1]].map(|at| MapPoint(at.position.into()));
            solid.is_clear(from, to, self.settings.agent_radius + margin)
        })
    }

    fn hardest_acceleration(&self) -> f32 {
        let changes = self
            .trail
            .windows(2)
            .map(|step| step[0].velocity.distance(step[1].velocity));
        changes.fold(0.0, f32::max) / self.motion.seconds
    }

    /// Far more than a flight takes, even if it stops at every voxel.
    fn patience(&self, length: f32) -> f32 {
        5.0 + length
            * (2.0 / self.pilot.speed + 3.0 / self.pilot.acceleration.sqrt() + self.motion.seconds)
    }
}

proptest! {
    #![proptest_config(cases(600))]

    #[test]
    fn any_pilot_arrives_within_its_limits_and_touches_nothing(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let solid = random_grid(rng);
        let Some((mut flight, length)) = Flight::random(rng, &solid) else { return Ok(()) };
        prop_assert!(flight.land(flight.patience(length)).is_some(), "{:?} {:?}", flight.pilot, flight.motion);
        prop_assert!(flight.keeps_off(&solid, 0.05));
        prop_assert!(flight.hardest_acceleration() < 1.01 * flight.pilot.acceleration);
        prop_assert!(flight.trail.iter().all(|at| at.velocity.length() < 1.001 * flight.pilot.speed));
    }

    #[test]
    fn a_pilot_that_is_knocked_about_arrives_and_passes_through_nothing(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let solid = random_grid(rng);
        let Some((mut flight, length)) = Flight::random(rng, &solid) else { return Ok(()) };
        for _ in 0..3 {
            flight.land(rng.f32());
            flight.motion.velocity += (Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5) * flight.pilot.speed;
        }
        let has_landed = flight.land(flight.patience(length + 100.0)).is_some();
        // It may have been knocked out of the map, or through a gap too tight for a path.
        prop_assert!(has_landed || !solid.dimensions().contains(flight.motion.position.floor().as_ivec3()) || !flight.pursuit.is_target_reachable(&Surroundings { nav_map: Some(&flight.nav_map), radius: Some(flight.settings.agent_radius), height: None }) || flight.pursuit.is_finished(), "{:?} {:?}", flight.pilot, flight.motion);
        prop_assert!(flight.keeps_off(&solid, 0.0));
    }
}

/// An open hall with a block in one corner, which the flight goes round.
fn round_a_corner(strategy: Strategy) -> (BitGrid, Flight) {
    let solid = grid([80, 10, 80], |at| at.x < 60 && at.z < 60);
    let flight = Flight::new(
        &solid,
        strategy,
        Vec3::new(5.0, 5.0, 64.0),
        Vec3::new(64.0, 5.0, 5.0),
    );
    (solid, flight)
}

#[test]
fn every_strategy_slows_for_a_corner_without_stopping_and_waypoints_slows_most() {
    let [waypoints, look_ahead, smoothed] = STRATEGIES.map(|strategy| {
        let (solid, mut flight) = round_a_corner(strategy);
        let seconds = flight.land(20.0).unwrap();
        // 115 m at 20 m/s take 5.75 s.
        assert!(seconds < 7.0, "{strategy:?} took {seconds} s");
        assert!(flight.keeps_off(&solid, 0.08));
        assert_eq!(flight.searches, 1);
        let in_corner = flight.trail.iter().filter(|at| {
            at.position.min_element() > 0.0 && at.position.x.min(at.position.z) > 40.0
        });
        in_corner
            .map(|at| at.velocity.length())
            .fold(f32::MAX, f32::min)
    });

    assert!(3.0 < waypoints && waypoints < look_ahead.min(smoothed));
    assert!(look_ahead.max(smoothed) < 19.0);
}

#[test]
fn a_pilot_stops_short_of_a_door_that_shuts_in_its_face() {
    let solid = grid([80, 8, 8], |_| false);
    let mut flight = Flight::new(
        &solid,
        Strategy::LookAhead,
        Vec3::splat(4.0),
        Vec3::new(76.0, 4.0, 4.0),
    );
    flight.pursuit.rules.repath_interval = 100.0;
    while flight.motion.position.x < 38.0 {
        flight.tick();
    }
    edit(&flight.nav_map, [40, 0, 0], [40, 7, 7], Some(1.0));
    assert_eq!(flight.land(3.0), None);
    assert!(flight.trail.iter().all(|at| at.position.x < 39.0));
}

#[test]
fn a_body_turns_no_faster_than_it_may_leans_into_the_bend_and_ends_level() {
    let (_, mut flight) = round_a_corner(Strategy::LookAhead);
    flight.land(20.0).unwrap();
    (0..60).for_each(|_| flight.tick());
    let turning = Turning {
        speed: 2.0,
        most_bank: 0.5,
        most_pitch: 0.5,
    };
    let (mut attitude, mut rotation) = (Attitude::default(), Quat::IDENTITY);
    let mut leftmost: f32 = 0.0;
    for step in flight.trail.windows(2) {
        let turned = attitude.turn(
            rotation,
            (&flight.pilot, &turning),
            &step[0],
            step[1].velocity,
        );
        assert!((turned * Vec3::Z).distance(rotation * Vec3::Z) < 2.01 / 60.0);
        rotation = turned;
        // The bend is to the left, so the right wing rises.
        leftmost = leftmost.max((rotation * Vec3::X).y);
        if (25.0..45.0).contains(&step[0].position.x) {
            assert!((rotation * Vec3::NEG_Z).distance(Vec3::X) < 0.1);
        }
    }
    assert!((0.2..=0.5_f32.sin()).contains(&leftmost), "{leftmost}");
    assert!((rotation * Vec3::NEG_Z).distance(Vec3::NEG_Z) < 0.1);
    assert!((rotation * Vec3::Y).distance(Vec3::Y) < 0.01);
}
