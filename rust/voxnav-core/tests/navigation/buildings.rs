//! Parts of buildings for walkers, at any turn and offset. Lengths are metres.

use std::f64::consts::TAU;
use std::sync::Arc;

use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec2, DVec3, Vec3};
use voxnav_core::bake::{self, Climb, Collider, ConvexPoints, Progress, Resolution, Shape, Volume};
use voxnav_core::exec::WorkersHandle;
use voxnav_core::map::Placement;
use voxnav_core::navmap::{NavMap, PlacedBake};
use voxnav_core::request::{AgentType, Answer, Settings};
use voxnav_core::view::Layout;

use crate::opening_shapes::{cuboid, room_among};
use crate::support::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Door,
    /// A corridor with two right-angled bends.
    Corridor,
    Pillars,
    Stairs,
    OpenTreads,
    Spiral,
    Ramp,
    Plank,
    /// A ledge along a wall, with a drop on the other side.
    Ledge,
    /// Boards with cracks between them.
    Boardwalk,
    LowCeiling,
    /// Stairs under a ceiling that follows them.
    LowStairs,
    LowRamp,
    /// A step down, and a lintel just after it.
    StepUnderLintel,
}

/// The parts that have little width, and those that have little headroom.
pub const NARROW: [Part; 10] = {
    use Part::*;
    [
        Door, Corridor, Pillars, Stairs, OpenTreads, Spiral, Ramp, Plank, Ledge, Boardwalk,
    ]
};
pub const LOW: [Part; 4] = [
    Part::LowCeiling,
    Part::LowStairs,
    Part::LowRamp,
    Part::StepUnderLintel,
];

/// Reaches past the volume.
const FAR: f64 = 30.0;
const RISE: f64 = 0.18;
const RUN: f64 = 0.28;

pub struct Building {
    pub nav_map: NavMap,
    pub colliders: Vec<Collider>,
    pub ends: [Vec3; 2],
}

pub fn walker(agent_radius: f32, agent_height: f32) -> Settings {
    Settings {
        agent_type: AgentType::Walker,
        agent_height,
        ..radius(agent_radius)
    }
}

pub fn ground() -> Collider {
    cuboid([-FAR, -1.0, -FAR], [FAR, 0.0, FAR])
}

/// Walls from `x.0` to `x.1`, on both sides of a way along x.
fn jambs(x: (f64, f64), half: f64) -> [Collider; 2] {
    [
        cuboid([x.0, -1.0, -FAR], [x.1, FAR, -half]),
        cuboid([x.0, -1.0, half], [x.1, FAR, FAR]),
    ]
}

fn sloped(collider: Collider, angle: f64) -> Collider {
    Collider::new(
        collider.shape,
        DAffine3::from_rotation_z(angle) * collider.world_from_shape,
    )
}

/// Twelve steps up along x from the origin, and a landing.
fn flight(thickness: f64) -> impl Iterator<Item = Collider> {
    (0..12).map(move |step| {
        let (x, top) = (RUN * f64::from(step), RISE * f64::from(step + 1));
        let end = if step == 11 { FAR } else { x + RUN };
        cuboid([x, top - thickness, -FAR], [end, top, FAR])
    })
}

/// A turn and a quarter round a pole and inside a wall, with a way in and a way out.
fn spiral(width: f64) -> (Vec<Collider>, [DVec3; 2]) {
    let (pole, turn) = (0.15, TAU / 16.0);
    let outer = pole + width;
    let at = |angle: f64, reach: f64, y: f64| (DVec2::from_angle(angle) * reach).extend(y);
    let at = |angle, reach, y| glam::Vec3Swizzles::xzy(at(angle, reach, y));
    let prism = |corners: [(f64, f64); 4], low: f64, high: f64| {
        let points =
            [low, high].map(|y| corners.map(|(angle, reach)| at(angle, reach, y).as_vec3()));
        Collider::new(
            Shape::Convex(ConvexPoints::new(points.as_flattened().to_vec())),
            DAffine3::IDENTITY,
        )
    };
    let mut all = vec![Collider::new(
        Shape::Cylinder {
            radius: pole,
            height: 2.0 * FAR,
        },
        DAffine3::IDENTITY,
    )];
    let rim = outer / (turn / 2.0).cos();
    for step in 0..20 {
        let (from, to, top) = (
            turn * f64::from(step),
            turn * f64::from(step + 1),
            0.24 * f64::from(step + 1),
        );
        all.push(prism(
            [(from, 0.0), (from, rim), (to, rim), (to, 0.0)],
            top - 0.05,
            top,
        ));
        all.push(prism(
            [(from, rim), (from, rim + 0.1), (to, rim + 0.1), (to, rim)],
            top - 0.2,
            top + 1.0,
        ));
    }
    all.push(cuboid([-4.0, 4.75, 0.0], [0.0, 4.8, 4.0]));
    (
        all,
        [DVec3::new(2.0, 0.0, -4.0), DVec3::new(-3.0, 4.8, 2.0)],
    )
}

/// Three quarters of a turn round a thin pole and inside balusters, which begin under their own landing.
pub fn spiral_under_landing() -> (Vec<Collider>, [DVec3; 2]) {
    let at = |tread: f64, reach: f64, y: f64| {
        let at = DVec2::from_angle((tread + 11.0) * TAU / 16.0) * reach;
        DVec3::new(at.x, y, at.y)
    };
    let post = |radius, height, at| {
        Collider::new(
            Shape::Cylinder { radius, height },
            DAffine3::from_translation(at),
        )
    };
    let landing = cuboid([-1.1, 2.75, -1.6], [0.0, 2.8, 0.0]);
    let mut all = vec![ground(), landing, post(0.08, FAR, DVec3::ZERO)];
    for tread in (0..13).map(f64::from) {
        let top = 0.2 * (tread + 1.0);
        let corners = [top - 0.05, top].map(|y| {
            [
                at(tread, 0.0, y),
                at(tread, 1.1, y),
                at(tread + 1.0, 1.1, y),
            ]
            .map(|it| it.as_vec3())
        });
        let wedge = Shape::Convex(ConvexPoints::new(corners.as_flattened().to_vec()));
        all.push(Collider::new(wedge, DAffine3::IDENTITY));
        all.extend((tread > 0.0).then(|| post(0.015, 0.9, at(tread + 0.5, 1.05, top + 0.45))));
    }
    (
        all,
        [DVec3::new(-3.0, 0.0, -1.0), DVec3::new(-0.55, 2.8, -1.0)],
    )
}

/// The least vertical gap in which a capsule fits between two parallel slopes.
fn gap_on_slope(radius: f64, height: f64, angle: f64) -> f64 {
    height + 2.0 * radius * (1.0 / angle.cos() - 1.0)
}

/// The colliders, and a point on each side, for a body that has `spare` more room than it needs.
fn layout(part: Part, radius: f64, height: f64, spare: f64) -> (Vec<Collider>, [DVec3; 2]) {
    let (half, mut all) = (radius + spare / 2.0, vec![ground()]);
    let (mut ends, slope) = (
        [DVec3::new(-4.0, 0.0, 2.0), DVec3::new(5.5, 0.0, -1.5)],
        (RISE / RUN).atan(),
    );
    let ramp = |all: &mut Vec<Collider>| {
        all.push(sloped(cuboid([0.0, -0.2, -FAR], [4.0, 0.0, FAR]), slope));
        all.push(cuboid(
            [4.0 * slope.cos(), 0.0, -FAR],
            [FAR, 4.0 * slope.sin(), FAR],
        ));
        4.0 * slope.sin()
    };
    let sloping_ceiling = |above: f64| {
        let across = (above + gap_on_slope(radius, height, slope) + spare) * slope.cos();
        sloped(cuboid([2.0, across, -FAR], [4.0, across + 0.2, FAR]), slope)
    };
    let platforms = [
        cuboid([-FAR, -0.3, -FAR], [-2.0, 0.0, FAR]),
        cuboid([2.0, -0.3, -FAR], [FAR, 0.0, FAR]),
    ];
    match part {
        Part::Door => all.extend(jambs((-0.05, 0.05), half)),
        Part::Corridor => all.extend([
            cuboid([-2.0, -1.0, -FAR], [half, FAR, -half]),
            cuboid([half, -1.0, -FAR], [2.0, FAR, 3.0 - half]),
            cuboid([-2.0, -1.0, half], [-half, FAR, FAR]),
            cuboid([-half, -1.0, 3.0 + half], [2.0, FAR, FAR]),
        ]),
        Part::Pillars => {
            all.extend(jambs((-0.02, 0.02), half + 0.3));
            all.extend([-1.0, 1.0].map(|side| {
                let pillar = Shape::Cylinder {
                    radius: 0.3,
                    height: 2.0 * FAR,
                };
                Collider::new(
                    pillar,
                    DAffine3::from_translation(DVec3::Z * side * (half + 0.3)),
                )
            }));
        }
        Part::Stairs | Part::OpenTreads => {
            all.extend(
                flight(if part == Part::Stairs { FAR } else { 0.04 })
                    .chain(jambs((0.0, 3.0), half)),
            );
            ends[1].y = 12.0 * RISE;
        }
        Part::Spiral => {
            let (stairs, own) = spiral(2.0 * half);
            all.extend(stairs);
            ends = own;
        }
        Part::Ramp => {
            ends[1].y = ramp(&mut all);
            all.extend(jambs((0.0, 3.0), half));
        }
        Part::Plank | Part::Ledge => {
            all = platforms.to_vec();
            all.push(cuboid([-2.0, -0.1, -half], [2.0, 0.0, half]));
            all.extend((part == Part::Ledge).then(|| cuboid([-2.0, -1.0, half], [2.0, FAR, FAR])));
        }
        Part::Boardwalk => {
            all = platforms.to_vec();
            let starts = (0..20).map(|board| -1.99 + 0.2 * f64::from(board));
            all.extend(starts.map(|x| cuboid([x, -0.05, -half], [x + 0.18, 0.0, half])));
        }
        Part::LowCeiling => all.push(cuboid([-1.5, height + spare, -FAR], [1.5, FAR, FAR])),
        Part::LowStairs => {
            all.extend(flight(FAR).chain([sloping_ceiling(RISE)]));
            ends[1].y = 12.0 * RISE;
        }
        Part::LowRamp => {
            ends[1].y = ramp(&mut all);
            all.push(sloping_ceiling(0.0));
        }
        Part::StepUnderLintel => {
            // The body passes between the step's edge and the lintel's, which are half a radius apart.
            let gap = height - 2.0 * radius + (3.75 * radius * radius).sqrt() + spare;
            all.push(cuboid([-FAR, 0.0, -FAR], [0.0, 0.3, FAR]));
            all.push(cuboid([radius / 2.0, 0.3 + gap, -FAR], [1.0, FAR, FAR]));
            ends[0].y = 0.3;
        }
    }
    (all, ends)
}

impl Building {
    pub fn new(part: Part, body: &Settings, spare: f64, rng: &mut Rng) -> Self {
        let (radius, height) = (body.agent_radius.into(), body.agent_height.into());
        Self::posed(layout(part, radius, height, spare), rng)
    }

    /// At a random turn and offset.
    pub fn posed((colliders, ends): (Vec<Collider>, [DVec3; 2]), rng: &mut Rng) -> Self {
        // One in four lies on the grid, where faces are exactly on the sides of voxels and tiles.
        let off_grid = f64::from(rng.u8(0..4) > 0);
        let pose = DAffine3::from_rotation_translation(
            DQuat::from_rotation_y(TAU * rng.f64() * off_grid),
            DVec3::new(rng.f64(), rng.f64(), rng.f64()) * off_grid,
        );
        let placed = |it: Collider| Collider::new(it.shape, pose * it.world_from_shape);
        let ends = ends.map(|end| pose.transform_point3(end).as_vec3());
        Self::of(colliders.into_iter().map(placed).collect(), ends)
    }

    /// In a volume of 16 m, with default voxels.
    pub fn of(colliders: Vec<Collider>, ends: [Vec3; 2]) -> Self {
        let resolution = Resolution {
            voxel_size: 0.25,
            probe_size: 0.0,
        };
        let volume = Volume::new(DAffine3::IDENTITY, DVec3::splat(16.0), resolution).unwrap();
        let volume = volume.with_climb(Climb::default_for(0.25));
        let baked = bake::rasterise(&colliders, &volume, &Progress::default()).unwrap();
        let nav_map = NavMap::new(WorkersHandle::default(), None);
        nav_map.update(Ok(PlacedBake {
            baked: Arc::new(baked),
            layout: Layout::default(),
            placement: Placement::new(volume.world_from_map()),
        }));
        Self {
            nav_map,
            colliders,
            ends,
        }
    }

    /// The least distance of the body's head from the colliders, where the edges of steps lift it.
    pub fn least_headroom(&self, body: &Settings, answer: &Answer) -> f32 {
        let (radius, path) = (body.agent_radius, points(answer));
        let room = |at| room_among(&self.colliders, at) - radius;
        let headroom = |(feet, _): (Vec3, _)| {
            let mut places = (0..60).map(|cm| feet + Vec3::Y * (radius + 0.01 * cm as f32));
            let hips = places.find(|at| room(*at) > -0.005);
            hips.map_or(-radius, |at| {
                room(at + Vec3::Y * (body.agent_height - 2.0 * radius))
            })
        };
        samples(&path).map(headroom).fold(f32::INFINITY, f32::min)
    }

    /// The least distance from the colliders of the body's axis, from over the steps up to its head.
    pub fn least_room(&self, body: &Settings, answer: &Answer) -> f32 {
        let head = body.agent_height - body.agent_radius;
        let heights = [head, head.min(0.45 + 1.3 * body.agent_radius)];
        let paths = [points(answer), smoothed(answer)];
        let feet = paths.iter().flat_map(|path| samples(path));
        feet.flat_map(|(feet, _)| heights.map(|y| room_among(&self.colliders, feet + Vec3::Y * y)))
            .fold(f32::INFINITY, f32::min)
    }
}
