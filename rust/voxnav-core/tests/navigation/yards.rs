//! Levels of real size, and many agents that cross them at once. Lengths are metres.

use std::sync::Arc;

use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3, Vec3, vec3};
use voxnav_core::agent::Surroundings;
use voxnav_core::agent::steering::DriverParams;
use voxnav_core::bake::{self, Climb, Collider, LinkRules, Progress, Resolution, Volume};
use voxnav_core::crowd::{Crowd, CrowdParams};
use voxnav_core::links;
use voxnav_core::map::Placement;
use voxnav_core::navmap::PlacedBake;
use voxnav_core::request::{BodySize, Settings};
use voxnav_core::view::Layout;
use voxnav_core::world::{AgentKey, CrowdKey};

use crate::buildings::walker;
use crate::opening_shapes::{cuboid, room_among};
use crate::sim::{SCENE, Sim};
use crate::support::*;

pub const RADIUS: f32 = 0.4;
const FAR: f64 = 60.0;

pub fn person() -> Settings {
    walker(RADIUS, 1.8)
}

pub fn drone() -> Settings {
    radius(RADIUS)
}

pub fn ground() -> Collider {
    cuboid([-FAR, -1.0, -FAR], [FAR, 0.0, FAR])
}

/// The ground, and a wall across x = 0 with an opening about z = 0.
pub fn wall_with_gap(width: f64, height: f64, depth: f64) -> Vec<Collider> {
    let part =
        |y: (f64, f64), z: (f64, f64)| cuboid([-depth / 2.0, y.0, z.0], [depth / 2.0, y.1, z.1]);
    vec![
        ground(),
        part((0.0, FAR), (-FAR, -width / 2.0)),
        part((0.0, FAR), (width / 2.0, FAR)),
        part((height, FAR), (-FAR, FAR)),
    ]
}

pub fn baked(colliders: &[Collider], size: DVec3, has_links: bool) -> PlacedBake {
    let resolution = Resolution {
        voxel_size: 0.25,
        probe_size: 0.0,
    };
    let place = DAffine3::from_translation(DVec3::Y * (size.y / 2.0 - 0.6));
    let volume = Volume::new(place, size, resolution).unwrap();
    let volume = volume.with_climb(Climb::default_for(0.25));
    let mut map = bake::rasterise(colliders, &volume, &Progress::default()).unwrap();
    if has_links {
        let rules = LinkRules {
            drop_height: 0.0,
            jump_distance: 12.0,
            jump_height: 0.0,
            radius: 4.0 * RADIUS,
            height: 7.2,
        };
        map = links::generate(map, rules, &Progress::default()).unwrap();
    }
    PlacedBake {
        baked: Arc::new(map),
        layout: Layout::default(),
        placement: Placement::new(volume.world_from_map()),
    }
}

pub fn sim_of(colliders: &[Collider], size: [f64; 3], has_links: bool) -> Sim {
    let sim = Sim::new(&grid([1; 3], |_| false));
    sim.nav_map
        .update(Ok(baked(colliders, size.into(), has_links)));
    sim
}

impl Sim {
    pub fn add_crowd(&mut self, settings: Settings, positions: &[Vec3]) -> CrowdKey {
        let key = self.world.add_crowd();
        let slot = self.world.crowd(key).unwrap();
        (slot.scene, slot.is_running) = (Some(SCENE), true);
        slot.crowd.set_params(CrowdParams {
            settings,
            ..CrowdParams::default()
        });
        slot.crowd.add(positions.iter().copied()).unwrap();
        key
    }

    pub fn crowd(&mut self, key: CrowdKey) -> &mut Crowd {
        &mut self.world.crowd(key).unwrap().crowd
    }

    pub fn positions(&mut self, key: CrowdKey) -> Vec<Vec3> {
        self.crowd(key).positions().collect()
    }
}

/// What moves the agents.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mover {
    Follower,
    Script,
    Crowd,
}

pub const MOVERS: [Mover; 3] = [Mover::Follower, Mover::Script, Mover::Crowd];

/// A level, and where each agent starts and ends.
#[derive(Clone)]
pub struct Yard {
    pub colliders: Vec<Collider>,
    pub trips: Vec<[Vec3; 2]>,
    pub settings: Settings,
    pub has_links: bool,
}

/// Ranks of agents that start at `x` and beyond, and go to their mirror images.
pub fn ranks(count: usize, x: f32, y: f32) -> impl Iterator<Item = [Vec3; 2]> {
    let abreast = count.min(8);
    (0..count).map(move |index| {
        let (rank, file) = ((index / abreast) as f32, (index % abreast) as f32);
        let from = vec3(
            x + 1.5 * rank * x.signum(),
            y,
            1.5 * (file - (abreast - 1) as f32 / 2.0),
        );
        [from, from.with_x(-from.x)]
    })
}

impl Yard {
    pub fn new(
        colliders: Vec<Collider>,
        trips: impl Iterator<Item = [Vec3; 2]>,
        settings: Settings,
    ) -> Self {
        Self {
            colliders,
            trips: trips.collect(),
            settings,
            has_links: false,
        }
    }

    /// Turned off the grid, with the agents a little out of line.
    pub fn shaken(mut self, seed: u64) -> Self {
        let rng = &mut Rng::with_seed(seed);
        let pose = DAffine3::from_rotation_translation(
            DQuat::from_rotation_y(rng.f64() * 6.3),
            DVec3::X * rng.f64(),
        );
        for collider in &mut self.colliders {
            collider.world_from_shape = pose * collider.world_from_shape;
        }
        for end in self.trips.as_flattened_mut() {
            let moved = *end + vec3(rng.f32() - 0.5, 0.0, rng.f32() - 0.5) * 0.1;
            *end = pose.transform_point3(moved.as_dvec3()).as_vec3();
        }
        self
    }

    pub fn begin(&self, mover: Mover) -> Traffic {
        let reach = self
            .trips
            .as_flattened()
            .iter()
            .map(|it| it.length())
            .fold(0.0, f32::max);
        let side = 2.0 * f64::from(reach + 4.0).ceil();
        let mut sim = sim_of(&self.colliders, [side, 7.0, side], self.has_links);
        let (mut keys, mut crowd) = (Vec::new(), None);
        if mover == Mover::Crowd {
            let starts: Vec<_> = self.trips.iter().map(|trip| trip[0]).collect();
            let key = *crowd.insert(sim.add_crowd(self.settings, &starts));
            for (id, trip) in (1..).zip(&self.trips) {
                sim.crowd(key).set_agent_target(id, Some(trip[1])).unwrap();
            }
        } else {
            keys.extend(
                self.trips
                    .iter()
                    .map(|[from, to]| sim.add_avoiding(*from, *to, self.settings)),
            );
        }
        for key in keys.iter().filter(|_| mover == Mover::Follower) {
            sim[*key].speed = None;
            sim.agent(*key).set_driver(DriverParams::default(), true);
        }
        Traffic {
            sim,
            keys,
            crowd,
            yard: self.clone(),
        }
    }
}

pub struct Traffic {
    pub sim: Sim,
    pub keys: Vec<AgentKey>,
    crowd: Option<CrowdKey>,
    yard: Yard,
}

impl Traffic {
    pub fn positions(&mut self) -> Vec<Vec3> {
        match self.crowd {
            Some(crowd) => self.sim.positions(crowd),
            None => self
                .keys
                .iter()
                .map(|key| self.sim[*key].position)
                .collect(),
        }
    }

    /// One tick, in which nobody may touch the level or another agent.
    pub fn step(&mut self) -> Result<Vec<Vec3>, String> {
        self.sim.step();
        // A script's walker has gravity.
        let (size, map) = (BodySize::of(&self.yard.settings), self.sim.nav_map.clone());
        let around = Surroundings::new(Some(&map), size, &Default::default());
        for key in &self.keys {
            if self.sim[*key].speed.is_some() && self.sim.state(*key).link().is_none() {
                self.sim[*key].position = around.settled(self.sim[*key].position);
            }
        }
        let positions = self.positions();
        check_contacts(&self.yard.colliders, &self.yard.settings, &positions)
            .map_err(|fault| format!("{fault} after {:.2} s", self.sim.time))?;
        Ok(positions)
    }

    /// Runs until all are at their targets at once, and returns the time.
    pub fn finish(&mut self, limit: f32) -> Result<f32, String> {
        loop {
            let positions = self.step()?;
            let late = positions
                .iter()
                .zip(&self.yard.trips)
                .filter(|(at, trip)| at.distance(trip[1]) > 1.1);
            let late: Vec<_> = late.map(|(at, trip)| (*at, trip[1])).collect();
            if late.is_empty() {
                return Ok(self.sim.time);
            } else if self.sim.time > limit {
                return Err(format!("{} are late, such as {:.1?}", late.len(), late[0]));
            }
        }
    }
}

/// Fails if a body enters a collider, or another body by more than a twentieth of its radius.
pub fn check_contacts(
    colliders: &[Collider],
    settings: &Settings,
    positions: &[Vec3],
) -> Result<(), String> {
    let size = BodySize::of(settings);
    for (index, at) in positions.iter().enumerate() {
        let room = room_among(colliders, *at + 1.5 * size.centre_offset());
        if room < size.radius {
            return Err(format!("{at} is {room} from a solid"));
        }
        let is_inside = |other: &&Vec3| {
            ((*other - at) * size.freedom()).length() < 1.95 * size.radius
                && (other.y - at.y).abs() < size.height - 0.5 * size.radius
        };
        if let Some(other) = positions[..index].iter().find(is_inside) {
            return Err(format!("{at} overlaps {other}"));
        }
    }
    Ok(())
}
