//! A body with inertia, moved by a driver.

use fastrand::Rng;
use glam::{Quat, Vec3};
use proptest::prelude::*;
use voxnav_core::agent::steering::{DriverParams, Steering, Strategy, Turning};
use voxnav_core::request::Outcome;
use voxnav_core::voxel::{BitGrid, MapPoint, WorldPoint};
use voxnav_core::world::AgentKey;

use crate::sim::{Body, Sim};
use crate::support::*;

const STRATEGIES: [Strategy; 3] = [Strategy::Waypoints, Strategy::LookAhead, Strategy::Smoothed];

/// A body's state after a tick.
#[derive(Clone, Copy, Debug)]
struct Sample {
    position: Vec3,
    velocity: Vec3,
    rotation: Quat,
}

struct Flight {
    sim: Sim,
    key: AgentKey,
    steering: Steering,
    trail: Vec<Sample>,
}

impl Flight {
    /// The defaults, for voxels of a metre instead of a quarter.
    fn new(solid: &BitGrid, strategy: Strategy, from: Vec3, to: Vec3) -> Self {
        let (mut sim, steering) = (
            Sim::new(solid),
            Steering {
                strategy,
                speed: 20.0,
                acceleration: 60.0,
                wall_distance: 1.2,
                min_speed: 0.0,
            },
        );
        Self {
            key: sim.add(from, to, radius(1.0)),
            sim,
            steering,
            trail: Vec::new(),
        }
    }

    fn body(&mut self) -> &mut Body {
        &mut self.sim[self.key]
    }

    fn is_target_reachable(&self) -> bool {
        let body = &self.sim[self.key];
        request(body.position, body.target, body.settings).is_reachable(&self.sim.nav_map)
            == Ok(true)
    }

    /// Any steering and tick rate, between two random points that a path joins. It gives the path's length.
    fn random(rng: &mut Rng, solid: &BitGrid) -> Option<(Self, f32)> {
        let mut flight = Self::new(solid, STRATEGIES[rng.usize(0..3)], Vec3::ZERO, Vec3::ZERO);
        let mut settings = radius(0.5 + 2.0 * rng.f32());
        settings.los_optimization = rng.u8(0..5) > 0;
        flight.steering.speed = 5.0 + 75.0 * rng.f32();
        flight.steering.acceleration = flight.steering.speed * (0.5 + 8.0 * rng.f32());
        flight.steering.wall_distance *= f32::from(rng.u8(0..3));
        flight.sim.tick = [1.0 / 60.0, 0.1][rng.usize(0..2)];
        let [from, to] = [(); 2].map(|()| {
            flight
                .sim
                .nav_map
                .closest_point(WorldPoint(random_point(rng, solid)), &settings)
                .ok()
        });
        let body = flight.body();
        (body.position, body.target, body.settings) = (from?.0, to?.0, settings);
        let answer = request(from?.0, to?.0, settings).answer_now(&flight.sim.nav_map);
        (answer.outcome == Outcome::Found).then_some((flight, answer.length))
    }

    fn tick(&mut self) {
        let turning = Some(Turning {
            speed: 2.0,
            most_bank: 0.5,
            most_pitch: 0.5,
        });
        self.sim.agent(self.key).set_driver(
            DriverParams {
                steering: self.steering,
                turning,
                ..DriverParams::default()
            },
            true,
        );
        self.sim.step();
        let Body {
            position,
            velocity,
            rotation,
            ..
        } = *self.body();
        self.trail.push(Sample {
            position,
            velocity,
            rotation,
        });
    }

    /// Flies until it rests at the target, and returns the seconds that took.
    fn land(&mut self, limit: f32) -> Option<f32> {
        let tick = self.sim.tick;
        let ticks = (0..(limit / tick) as usize).position(|_| {
            self.tick();
            self.sim.state(self.key).is_target_reached() && self.body().velocity == Vec3::ZERO
        });
        ticks.map(|ticks| ticks as f32 * tick)
    }

    fn keeps_off(&self, solid: &BitGrid, margin: f32) -> bool {
        self.trail.windows(2).all(|step| {
            let [from, to] = [step[0], step[1]].map(|at| MapPoint(at.position.into()));
            solid.is_clear(from, to, self.sim[self.key].settings.agent_radius + margin)
        })
    }

    fn hardest_acceleration(&self) -> f32 {
        let changes = self
            .trail
            .windows(2)
            .map(|step| step[0].velocity.distance(step[1].velocity));
        changes.fold(0.0, f32::max) / self.sim.tick
    }

    /// Far more than a flight takes, even if it stops at every voxel.
    fn patience(&self, length: f32) -> f32 {
        5.0 + length
            * (2.0 / self.steering.speed + 3.0 / self.steering.acceleration.sqrt() + self.sim.tick)
    }
}

proptest! {
    #![proptest_config(cases(600))]

    #[test]
    fn any_driver_arrives_within_its_limits_and_touches_nothing(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let solid = random_grid(rng);
        let (mut flight, length) = assume(Flight::random(rng, &solid))?;
        prop_assert!(flight.land(flight.patience(length)).is_some(), "{:?} {:?}", flight.steering, flight.trail.last());
        prop_assert!(flight.keeps_off(&solid, 0.05));
        prop_assert!(flight.hardest_acceleration() < 1.01 * flight.steering.acceleration);
        prop_assert!(flight.trail.iter().all(|at| at.velocity.length() < 1.001 * flight.steering.speed));
    }

    #[test]
    fn a_driver_that_is_knocked_about_arrives_and_passes_through_nothing(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let solid = random_grid(rng);
        let (mut flight, length) = assume(Flight::random(rng, &solid))?;
        for _ in 0..3 {
            flight.land(rng.f32());
            let knock = (Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5) * flight.steering.speed;
            flight.body().velocity += knock;
        }
        let has_landed = flight.land(flight.patience(length + 100.0)).is_some();
        // A knock may carry it out of the map, or through a gap too tight for a path.
        prop_assume!(has_landed || solid.dimensions().contains(flight.body().position.floor().as_ivec3()) && flight.is_target_reachable());
        prop_assert!(has_landed, "{:?} {:?}", flight.steering, flight.trail.last());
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
        assert_eq!(flight.body().searches, 1);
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
fn a_driver_stops_short_of_a_door_that_shuts_in_its_face() {
    let solid = grid([80, 8, 8], |_| false);
    let mut flight = Flight::new(
        &solid,
        Strategy::LookAhead,
        Vec3::splat(4.0),
        Vec3::new(76.0, 4.0, 4.0),
    );
    flight.sim.configure(flight.key, |params| {
        params.following.repath_interval = 100.0
    });
    while flight.body().position.x < 38.0 {
        flight.tick();
    }
    edit(&flight.sim.nav_map, [40, 0, 0], [40, 7, 7], Some(1.0));
    assert_eq!(flight.land(3.0), None);
    assert!(flight.trail.iter().all(|at| at.position.x < 39.0));
}

#[test]
fn a_walker_stops_short_of_a_wall_that_its_floor_does_not_have_yet() {
    let is_post = |at: glam::IVec3| at.x % 5 == 0 && at.z % 5 == 0 && (at.z - 512).abs() > 4;
    let solid = grid([64, 8, 1024], |at| at.y == 0 || is_post(at));
    let ends = [4.0, 60.0].map(|x| Vec3::new(x, 1.0, 512.0));
    let mut flight = Flight::new(&solid, Strategy::LookAhead, ends[0], ends[1]);
    let settings = crate::buildings::walker(1.0, 4.0);
    flight.sim.turn_budget_on();
    flight.body().settings = settings;
    // All of the floor is in use, so the wall is far more work than a tick may do.
    let floors = flight.sim.nav_map.floors(&settings).unwrap().unwrap();
    (floors.floor_map().tiles()).for_each(|tile| drop(floors.cells_of(tile)));
    while flight.body().position.x < 35.0 {
        flight.tick();
    }
    edit(&flight.sim.nav_map, [40, 1, 0], [40, 7, 1023], Some(1.0));
    assert_eq!(flight.land(3.0), None);
    assert!(flight.trail.iter().all(|at| at.position.x < 39.0));
}

#[test]
fn a_body_turns_no_faster_than_it_may_leans_into_the_bend_and_ends_level() {
    let (_, mut flight) = round_a_corner(Strategy::LookAhead);
    flight.land(20.0).unwrap();
    (0..60).for_each(|_| flight.tick());
    let mut rotation = Quat::IDENTITY;
    let mut leftmost: f32 = 0.0;
    for step in flight.trail.windows(2) {
        let turned = step[1].rotation;
        rotation = step[0].rotation;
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
