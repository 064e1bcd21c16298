//! Dungeons of square rooms that are baked one by one, and maps of any colliders. Lengths are metres.

use std::f64::consts::TAU;
use std::sync::Arc;

use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3, Vec3};
use voxnav_core::bake::{self, Collider, LinkRules, Progress, Resolution, Shape, Volume};
use voxnav_core::exec::WorkersHandle;
use voxnav_core::links;
use voxnav_core::map::Placement;
use voxnav_core::navmap::{Coverage, NavMap, PlacedBake};
use voxnav_core::request::{Answer, Settings};
use voxnav_core::view::Layout;
use voxnav_core::world::{AgentKey, MapInfo, MapKey};

use crate::opening_shapes::{cuboid, room_among};
use crate::sim::{SCENE, Sim};
use crate::support::*;

pub const SIDE: f64 = 8.0;

pub fn resolution(voxel_size: f64) -> Resolution {
    Resolution {
        voxel_size,
        probe_size: 0.0,
    }
}

pub fn moved(colliders: &[Collider], pose: DAffine3) -> Vec<Collider> {
    colliders
        .iter()
        .map(|it| Collider::new(it.shape.clone(), pose * it.world_from_shape))
        .collect()
}

/// A closed room about the origin, with doors of these widths at -x, +x, -z and +z.
pub fn room(doors: [f64; 4]) -> Vec<Collider> {
    let half = SIDE / 2.0;
    let mut all = vec![
        cuboid([-half, -0.5, -half], [half, 0.0, half]),
        cuboid([-half, 3.0, -half], [half, 3.3, half]),
    ];
    for (door, turn) in doors.into_iter().zip([0.5, 0.0, 0.25, 0.75]) {
        let part = |y: f64, z: [f64; 2]| cuboid([half - 0.2, y, z[0]], [half, 3.0, z[1]]);
        let wall = match door > 0.0 {
            true => vec![
                part(0.0, [-half, -door / 2.0]),
                part(0.0, [door / 2.0, half]),
                part(2.2, [-door / 2.0, door / 2.0]),
            ],
            false => vec![part(0.0, [-half, half])],
        };
        all.extend(moved(&wall, DAffine3::from_rotation_y(TAU * turn)));
    }
    all
}

/// A bake, and its box on the map's own grid.
#[derive(Clone)]
pub struct Piece {
    pub baked: Arc<bake::BakedMap>,
    pub world_from_map: DAffine3,
}

impl Piece {
    pub fn of(colliders: &[Collider], volume: &Volume, rules: LinkRules) -> Self {
        let baked = bake::rasterise_level(colliders, volume, &Progress::default()).unwrap();
        let baked = links::generate(baked, rules, &Progress::default()).unwrap();
        Self {
            baked: Arc::new(baked),
            world_from_map: volume.world_from_map(),
        }
    }

    pub fn fitted(colliders: &[Collider], frame: DAffine3, voxel_size: f64) -> Self {
        Self::of(
            colliders,
            &Volume::fitted(frame, colliders, resolution(voxel_size)).unwrap(),
            LinkRules::default(),
        )
    }

    /// In a box about a point.
    pub fn sized(colliders: &[Collider], centre: impl Into<DVec3>, size: impl Into<DVec3>) -> Self {
        let volume = Volume::new(
            DAffine3::from_translation(centre.into()),
            size.into(),
            resolution(0.25),
        );
        Self::of(colliders, &volume.unwrap(), LinkRules::default())
    }

    /// Another instance of the same bake.
    pub fn at(&self, pose: DAffine3) -> Self {
        Self {
            baked: self.baked.clone(),
            world_from_map: pose * self.world_from_map,
        }
    }

    fn placed(&self) -> PlacedBake {
        PlacedBake {
            baked: self.baked.clone(),
            layout: Layout::default(),
            placement: Placement::new(self.world_from_map),
        }
    }

    pub fn nav_map(&self) -> NavMap {
        let nav_map = NavMap::new(WorkersHandle::default(), None);
        nav_map.update(Ok(self.placed()));
        nav_map
    }

    fn info(&self) -> MapInfo {
        let high = self.baked.solid().dimensions().size().as_dvec3();
        joining(Coverage {
            world_from_box: self.world_from_map,
            low: DVec3::ZERO,
            high,
        })
    }
}

pub fn joining(coverage: Coverage) -> MapInfo {
    MapInfo {
        scene: Some(SCENE),
        coverage: Some(coverage),
        is_expected: true,
        joins: true,
        stands_for: None,
    }
}

/// A map in a [`Sim`].
#[derive(Clone)]
pub struct Added {
    pub key: MapKey,
    pub nav_map: NavMap,
}

impl Sim {
    /// With no map.
    pub fn bare() -> Self {
        let mut sim = Self::new(&grid([1; 3], |_| false));
        sim.world.maps_mut().remove(sim.map);
        sim
    }

    pub fn add_piece(&mut self, piece: &Piece) -> Added {
        let nav_map = piece.nav_map();
        Added {
            key: self.world.maps_mut().add(nav_map.clone(), piece.info()),
            nav_map,
        }
    }

    pub fn move_piece(&mut self, added: &Added, piece: &Piece) {
        added.nav_map.update(Ok(piece.placed()));
        self.world.maps_mut().set_info(added.key, piece.info());
    }

    /// As a script's `find_path()` on a mapper.
    pub fn find(
        &mut self,
        on: &NavMap,
        from: impl Into<Vec3>,
        to: impl Into<Vec3>,
        settings: Settings,
    ) -> Answer {
        self.world.maps_mut().sync_all(true);
        request(from, to, settings).answer_across_now(on)
    }

    pub fn add_driven(
        &mut self,
        from: impl Into<Vec3>,
        to: impl Into<Vec3>,
        settings: Settings,
    ) -> AgentKey {
        let key = self.add(from, to, settings);
        self.agent(key).set_driver(Default::default(), true);
        key
    }
}

/// The least distance of a body from the colliders at a point, less its radius. A walker's is taken over the steps.
pub fn spare_room(colliders: &[Collider], settings: &Settings, at: Vec3) -> f32 {
    let lift = settings
        .walker_height()
        .map_or(0.0, |height| height - settings.agent_radius);
    room_among(colliders, at + Vec3::Y * lift) - settings.agent_radius
}

#[track_caller]
pub fn assert_clear(colliders: &[Collider], settings: &Settings, answer: &Answer) {
    for (at, _) in samples(&points(answer)).step_by(2) {
        let spare = spare_room(colliders, settings, at);
        assert!(spare > 0.0, "the body is {spare} m from a solid at {at}");
    }
}

pub struct Dungeon {
    pub pieces: Vec<Piece>,
    pub colliders: Vec<Collider>,
    /// A point of each room's floor that is free.
    pub spots: Vec<Vec3>,
}

impl Dungeon {
    /// Three rooms by two, at any turn. Some doors are missing, and some too narrow for a radius of 0.4 m.
    pub fn random(rng: &mut Rng) -> Self {
        let pose = DAffine3::from_rotation_translation(
            DQuat::from_rotation_y(TAU * rng.f64()),
            DVec3::new(rng.f64(), rng.f64(), rng.f64()),
        );
        let mut door = || [0.0, 0.7, 1.0, 1.0, 1.6, 3.0][rng.usize(0..6)];
        let (across_x, across_z) = (
            [[0.0, door(), door(), 0.0], [0.0, door(), door(), 0.0]],
            [door(), door(), door()],
        );
        let mut this = Self {
            pieces: Vec::new(),
            colliders: Vec::new(),
            spots: Vec::new(),
        };
        let kind = rng.usize(0..3);
        for (x, z) in (0..3).flat_map(|x| [(x, 0), (x, 1)]) {
            let to_z = if z == 0 {
                [0.0, across_z[x]]
            } else {
                [across_z[x], 0.0]
            };
            let mut own = room([across_x[z][x], across_x[z][x + 1], to_z[0], to_z[1]]);
            let pillar = Shape::Cylinder {
                radius: 0.5,
                height: 3.0,
            };
            own.push(Collider::new(
                pillar,
                DAffine3::from_translation(DVec3::new(rng.f64() * 2.0 - 1.0, 1.5, 0.5)),
            ));
            let ramp = DAffine3::from_translation(DVec3::new(-2.0, -0.2, -2.0))
                * DAffine3::from_rotation_z(0.25);
            own.extend(moved(&[cuboid([-1.2, -0.3, -1.0], [1.2, 0.2, 1.0])], ramp));
            let place =
                pose * DAffine3::from_translation(DVec3::new(x as f64, 0.0, z as f64) * SIDE);
            let own_turn = DAffine3::from_rotation_y(TAU * rng.f64())
                * DAffine3::from_translation(DVec3::Y * rng.f64());
            let piece = match kind {
                0 => Piece::sized(&own, [0.0, 1.5, 0.0], [SIDE, 5.0, SIDE]),
                1 => Piece::fitted(&own, DAffine3::IDENTITY, 0.25),
                _ => Piece::fitted(&own, own_turn, [0.2, 0.25, 0.4][rng.usize(0..3)]),
            };
            this.pieces.push(piece.at(place));
            this.colliders.extend(moved(&own, place));
            this.spots
                .push(place.transform_point3(DVec3::new(2.5, 0.0, 2.5)).as_vec3());
        }
        this
    }
}
