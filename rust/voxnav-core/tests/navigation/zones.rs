//! Yards with areas, and a slow and obvious account of where those are. Lengths are metres.

use std::sync::Arc;

use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3, Vec3, vec3};
use voxnav_core::area::{AreaName, AreaParams, AreaShape};
use voxnav_core::bake::{Collider, Shape};
use voxnav_core::navmap::{NavMap, WorldArea};
use voxnav_core::request::Settings;
use voxnav_core::world::{AgentKey, AreaKey};

use crate::sim::{SCENE, Sim};
use crate::yards::{ground, sim_of};

/// A box that is turned about the vertical.
#[derive(Clone, Debug)]
pub struct Zone {
    pub centre: Vec3,
    pub size: Vec3,
    pub turn: f32,
    pub params: AreaParams,
}

impl Zone {
    pub fn new(
        name: &str,
        centre: impl Into<Vec3>,
        size: impl Into<Vec3>,
        travel_cost: f32,
    ) -> Self {
        Self {
            centre: centre.into(),
            size: size.into(),
            turn: 0.0,
            params: AreaParams {
                name: AreaName::new(name),
                travel_cost,
                ..AreaParams::default()
            },
        }
    }

    pub fn turned(self, turn: f32) -> Self {
        Self { turn, ..self }
    }

    pub fn random(rng: &mut Rng, side: f32, travel_cost: f32) -> Self {
        let mut between = |low: f32, high: f32| low + (high - low) * rng.f32();
        let centre = vec3(
            between(-0.45, 0.45) * side,
            between(0.0, 2.0),
            between(-0.45, 0.45) * side,
        );
        let size = match travel_cost < 1.0 {
            true => vec3(between(6.0, side), between(4.0, 8.0), between(1.5, 3.0)),
            false => vec3(between(1.0, 9.0), between(4.0, 8.0), between(1.0, 9.0)),
        };
        Self::new(&format!("{travel_cost}"), centre, size, travel_cost).turned(between(0.0, 6.3))
    }

    pub fn pose(&self) -> DAffine3 {
        DAffine3::from_rotation_translation(
            DQuat::from_rotation_y(self.turn.into()),
            self.centre.as_dvec3(),
        )
    }

    pub fn collider(&self) -> Collider {
        Collider::new(
            Shape::Box {
                half_extents: self.size.as_dvec3() / 2.0,
            },
            self.pose(),
        )
    }

    pub fn area(&self, id: u64) -> WorldArea {
        let own = Collider {
            world_from_shape: DAffine3::IDENTITY,
            ..self.collider()
        };
        WorldArea {
            id,
            params: self.params.clone(),
            shape: Arc::new(AreaShape::new(&[own]).unwrap()),
            world_from_area: self.pose(),
        }
    }

    /// How far a point is outside. It is negative inside.
    pub fn distance(&self, at: Vec3) -> f32 {
        let beyond =
            (glam::Quat::from_rotation_y(-self.turn) * (at - self.centre)).abs() - self.size / 2.0;
        beyond.max(Vec3::ZERO).length() + beyond.max_element().min(0.0)
    }
}

pub fn put(nav_map: &NavMap, zones: &[Zone]) {
    nav_map.set_areas((0..).zip(zones).map(|(id, it)| it.area(id)).collect());
}

/// The cost of a line among zones of one priority that all reach down to the ground.
pub fn cost(zones: &[Zone], from: Vec3, to: Vec3) -> f32 {
    let count = (from.distance(to) / 0.04).ceil().max(1.0);
    let rate = |at: Vec3| {
        let rates = zones
            .iter()
            .filter(|it| it.distance(at) < 0.0)
            .map(|it| it.params.travel_cost);
        let (least, most) = rates.fold((1.0, 1.0), |all, it| (it.min(all.0), it.max(all.1)));
        if most > 1.0 { most } else { least }
    };
    let rates = (0..count as u32).map(|index| rate(from.lerp(to, (index as f32 + 0.5) / count)));
    rates.sum::<f32>() * from.distance(to) / count
}

/// A square yard with some walls, which are returned too.
pub fn yard(rng: &mut Rng, side: f32, walls: usize) -> (Sim, Vec<Zone>) {
    let wall = |_| {
        let zone = Zone::random(rng, side, 1.0);
        Zone {
            size: zone.size.with_z(0.2 + 0.1 * zone.size.z),
            ..zone
        }
    };
    let walls: Vec<_> = (0..walls).map(wall).collect();
    let colliders: Vec<_> = walls.iter().map(Zone::collider).chain([ground()]).collect();
    (
        sim_of(
            &colliders,
            DVec3::new(side.into(), 8.0, side.into()).into(),
            false,
        ),
        walls,
    )
}

/// A point at which the agent has room to spare among some boxes.
pub fn free_point(rng: &mut Rng, side: f32, settings: &Settings, boxes: &[Zone]) -> Vec3 {
    loop {
        let y = settings
            .walker_height()
            .map_or(0.7 + 2.5 * rng.f32(), |_| 0.0);
        let at = vec3(
            (rng.f32() - 0.5) * (side - 2.0),
            y,
            (rng.f32() - 0.5) * (side - 2.0),
        );
        if boxes
            .iter()
            .all(|it| it.distance(at) > settings.agent_radius + 0.2)
        {
            return at;
        }
    }
}

impl Sim {
    pub fn add_zone(&mut self, zone: &Zone) -> AreaKey {
        let key = self.world.maps_mut().add_area();
        self.set_zone(key, Some(zone));
        key
    }

    pub fn set_zone(&mut self, key: AreaKey, zone: Option<&Zone>) {
        let id = slotmap::Key::data(&key).as_ffi();
        (self.world.maps_mut()).set_area(key, zone.map(|it| (SCENE, it.area(id))));
        self.world.maps_mut().sync(self.map, false);
    }
}

impl Sim {
    /// Sends a follower or a crowd's agent on a trip, and returns where it was in each tick until it arrived.
    pub fn track(
        &mut self,
        settings: Settings,
        is_crowd: bool,
        [from, to]: [Vec3; 2],
        seconds: f32,
    ) -> Vec<Vec3> {
        let crowd = is_crowd.then(|| self.add_crowd(settings, &[from]));
        let agent = (!is_crowd).then(|| self.add_follower(from, settings));
        crowd
            .into_iter()
            .for_each(|key| self.crowd(key).set_target(Some(to)));
        agent
            .into_iter()
            .for_each(|key| self.agent(key).set_target(to));
        let (mut track, limit) = (vec![from], self.time + seconds);
        while track[track.len() - 1].distance(to) > 1.05 {
            assert!(
                self.time < limit,
                "{is_crowd}, {:?}: it is at {}",
                settings.agent_type,
                track[track.len() - 1]
            );
            self.step();
            track.extend(
                crowd
                    .map(|key| self.positions(key)[0])
                    .or(agent.map(|key| self[key].position)),
            );
        }
        track
    }

    pub fn add_follower(&mut self, at: Vec3, settings: Settings) -> AgentKey {
        let key = self.add_idle(at, settings);
        self.agent(key).set_driver(Default::default(), true);
        key
    }
}
