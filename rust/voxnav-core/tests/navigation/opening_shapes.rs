//! Walls with one opening, at any turn and offset, and the true distance to them. Lengths are metres.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3, Vec3};
use parry3d::query::PointQuery;
use voxnav_core::bake::{self, Collider, Mesh, Progress, Resolution, Shape, Volume};
use voxnav_core::exec::WorkersHandle;
use voxnav_core::map::{Effect, Obstacle, Owner, Placement};
use voxnav_core::navmap::{NavMap, PlacedBake};
use voxnav_core::view::Layout;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Door,
    Window,
    /// A round hole in a sheet of triangles.
    Porthole,
    Pipe,
    /// A pipe that turns a quarter circle.
    Elbow,
    /// A square duct with a right-angled bend.
    Duct,
    /// A long, low gap between two thick blocks.
    Slot,
    Pillars,
    Balls,
    /// The gap that an obstacle leaves in a wide doorway.
    Left,
    Carved,
}

pub const KINDS: [Kind; 11] = {
    use Kind::*;
    [
        Door, Window, Porthole, Pipe, Elbow, Duct, Slot, Pillars, Balls, Left, Carved,
    ]
};

/// Half the side of the wall, which reaches past the volume.
const FAR: f64 = 14.0;

pub struct Opening {
    pub nav_map: NavMap,
    /// What is really there.
    pub colliders: Vec<Collider>,
    /// A point on each side, and one in the narrowest place.
    pub ends: [Vec3; 2],
    pub middle: Vec3,
    /// The direction from there to the ceiling.
    pub up: Vec3,
}

pub fn cuboid(low: [f64; 3], high: [f64; 3]) -> Collider {
    let (low, high) = (DVec3::from(low), DVec3::from(high));
    let half_extents = (high - low) / 2.0;
    Collider::new(
        Shape::Box { half_extents },
        DAffine3::from_translation(low.midpoint(high)),
    )
}

/// A wall from `x.0` to `x.1`, with a hole of these half sides.
fn wall(x: (f64, f64), y: f64, z: f64) -> Vec<Collider> {
    vec![
        cuboid([x.0, -FAR, -FAR], [x.1, FAR, -z]),
        cuboid([x.0, -FAR, z], [x.1, FAR, FAR]),
        cuboid([x.0, -FAR, -z], [x.1, -y, z]),
        cuboid([x.0, y, -z], [x.1, FAR, z]),
    ]
}

/// A sheet at x = 0 with a round hole, and a pipe from there through rings: each a centre and a
/// direction across the pipe.
fn tube(half: f64, sides: usize, rings: &[(DVec3, DVec3)]) -> Collider {
    let radius = half / (PI / sides as f64).cos();
    let ring = |(centre, across): (DVec3, DVec3), radius: f64| -> Vec<Vec3> {
        let turns = (0..=sides).map(|side| (TAU * (side % sides) as f64 / sides as f64).sin_cos());
        turns
            .map(|(sin, cos)| (centre + (across * cos + DVec3::Y * sin) * radius).as_vec3())
            .collect()
    };
    let mouth = (DVec3::ZERO, DVec3::Z);
    let mut all = vec![ring(mouth, 2.0 * FAR), ring(mouth, radius)];
    all.extend(rings.iter().map(|it| ring(*it, radius)));
    let quads = all
        .windows(2)
        .flat_map(|pair| pair[0].windows(2).zip(pair[1].windows(2)));
    let triangles = quads.flat_map(|(a, b)| [[a[0], a[1], b[1]], [a[0], b[1], b[0]]]);
    Collider::new(
        Shape::Mesh(Mesh::new(triangles.collect(), true)),
        DAffine3::IDENTITY,
    )
}

/// The colliders round an opening that is twice `half` wide, at the origin, in a wall across x.
fn colliders(kind: Kind, half: f64, rng: &mut Rng) -> Vec<Collider> {
    let depth = [0.01, 0.1, 0.1, 0.3][rng.usize(0..4)];
    let (x, sides) = ((-depth, depth), [7, 12, 16, 32][rng.usize(0..4)]);
    let round = |shape: fn(f64) -> Shape, radius: f64, tall: f64| {
        let at = |side: f64| DAffine3::from_translation(DVec3::Z * side * (half + radius));
        let pair = [-1.0, 1.0].map(|side| Collider::new(shape(radius), at(side)));
        [wall((-0.02, 0.02), tall, half + radius), pair.into()].concat()
    };
    match kind {
        Kind::Door => wall(x, half + 0.6, half),
        Kind::Window | Kind::Carved => wall(x, half, half),
        Kind::Porthole => vec![tube(half, sides, &[])],
        Kind::Pipe => vec![tube(
            half,
            sides,
            &[(DVec3::X * (0.3 + 2.0 * rng.f64()), DVec3::Z)],
        )],
        Kind::Elbow => {
            let bend = half + 0.6;
            let rings = (0..=16).map(|ring| {
                let (sin, cos) = (PI / 32.0 * f64::from(ring)).sin_cos();
                let across = DVec3::new(-sin, 0.0, cos);
                (DVec3::new(0.5, 0.0, bend) - across * bend, across)
            });
            vec![tube(half, sides, &rings.collect::<Vec<_>>())]
        }
        Kind::Duct => {
            let (near, far, end, out) = (1.5 - half, 1.5 + half, half + 1.2, half + 0.05);
            let sides = vec![
                cuboid([0.0, half, -out], [far, out, half]),
                cuboid([0.0, -out, -out], [far, -half, half]),
                cuboid([near, half, half], [far, out, end]),
                cuboid([near, -out, half], [far, -half, end]),
                cuboid([0.0, -out, -out], [far, out, -half]),
                cuboid([0.0, -out, half], [near, out, out]),
                cuboid([near - 0.05, -out, half], [near, out, end]),
                cuboid([far, -out, -out], [far + 0.05, out, end]),
            ];
            [wall((-0.1, 0.0), half, half), sides].concat()
        }
        Kind::Slot => wall((-1.0, 1.0), half, half + 2.0),
        Kind::Pillars => round(
            |radius| Shape::Cylinder {
                radius,
                height: 4.0,
            },
            0.1 + 0.5 * rng.f64(),
            1.5,
        ),
        Kind::Balls => {
            // The slot is too low for the body anywhere but between the balls' middles.
            round(|radius| Shape::Sphere { radius }, 1.0 + rng.f64(), half)
        }
        Kind::Left => {
            let mut all = wall(x, half + 0.6, half + 1.0);
            all[0] = cuboid([x.0, -FAR, -FAR], [x.1, FAR, -half]);
            all.push(cuboid([-0.3, -2.0, half], [0.2, 2.0, half + 1.2]));
            all
        }
    }
}

impl Opening {
    pub fn new(kind: Kind, width: f64, rng: &mut Rng) -> Self {
        let mut random = || DVec3::new(rng.f64(), rng.f64(), rng.f64()) - 0.5;
        let (turn, offset) = (random() * TAU, random());
        let turn = turn * [DVec3::ZERO, DVec3::Y, DVec3::ONE, DVec3::ONE][rng.usize(0..4)];
        let pose = DAffine3::from_rotation_translation(DQuat::from_scaled_axis(turn), offset);
        let place = |it: &Collider| Collider::new(it.shape.clone(), pose * it.world_from_shape);
        let (half, plain) = (width / 2.0, colliders(kind, width / 2.0, rng));
        let colliders: Vec<_> = plain.iter().map(place).collect();
        let (mut baked, mut obstacle) = (colliders.clone(), None);
        if kind == Kind::Left {
            obstacle = baked.pop().map(|it| (it, Effect::plain(1.0)));
        } else if kind == Kind::Carved {
            let depth = plain[0].bounds(DAffine3::IDENTITY).unwrap().high.x;
            baked = vec![place(&cuboid([-depth, -FAR, -FAR], [depth, FAR, FAR]))];
            let depth = depth + [0.0, 0.05, 1.0][rng.usize(0..3)];
            let effect = Effect {
                carves: true,
                ..Effect::plain(0.0)
            };
            obstacle = Some((
                place(&cuboid([-depth, -half, -half], [depth, half, half])),
                effect,
            ));
        }
        let resolution = Resolution {
            voxel_size: 0.25,
            probe_size: 0.0,
        };
        let volume = Volume::new(DAffine3::IDENTITY, DVec3::splat(12.0), resolution).unwrap();
        let nav_map = NavMap::new(WorkersHandle::default(), None);
        nav_map.update(Ok(PlacedBake {
            baked: Arc::new(bake::rasterise_level(&baked, &volume, &Progress::default()).unwrap()),
            layout: Layout::new(2 << rng.u8(0..4), true).unwrap(),
            placement: Placement::new(volume.world_from_map()),
        }));
        if let Some((collider, effect)) = obstacle {
            let obstacle = Obstacle {
                colliders: vec![collider],
                effect,
                margin: 0.0,
            };
            nav_map.place(Owner(1), Some(obstacle)).unwrap();
        }
        let at = |point: [f64; 3]| pose.transform_point3(point.into()).as_vec3();
        Self {
            nav_map,
            colliders,
            up: pose.matrix3.y_axis.as_vec3(),
            ends: [at([-3.5, 1.5, 2.0]), at([3.6, -2.0, -1.5])],
            middle: at([
                if matches!(kind, Kind::Pipe | Kind::Elbow | Kind::Duct) {
                    0.25
                } else {
                    0.0
                },
                0.0,
                0.0,
            ]),
        }
    }

    /// The distance from a point to the nearest collider, by parry.
    pub fn room_at(&self, point: Vec3) -> f32 {
        room_among(&self.colliders, point)
    }
}

/// The true distance from a point to some colliders.
pub fn room_among(colliders: &[Collider], point: Vec3) -> f32 {
    use parry3d::shape::{Ball, ConvexPolyhedron, Cuboid, Cylinder, Triangle};
    let distance = |collider: &Collider| {
        let at = collider
            .world_from_shape
            .inverse()
            .transform_point3(point.as_dvec3())
            .as_vec3();
        let from = |shape: &dyn PointQuery| shape.distance_to_local_point(at, true);
        match &*collider.shape {
            Shape::Box { half_extents } => from(&Cuboid::new(half_extents.as_vec3())),
            Shape::Sphere { radius } => from(&Ball::new(*radius as f32)),
            Shape::Cylinder { radius, height } => {
                from(&Cylinder::new(*height as f32 / 2.0, *radius as f32))
            }
            Shape::Mesh(mesh) => {
                let each = mesh
                    .triangles()
                    .iter()
                    .map(|[a, b, c]| from(&Triangle::new(*a, *b, *c)));
                each.fold(f32::INFINITY, f32::min)
            }
            Shape::Convex(hull) => {
                from(&ConvexPolyhedron::from_convex_hull(hull.points()).unwrap())
            }
            other => unreachable!("no opening has a {other:?}"),
        }
    };
    colliders.iter().map(distance).fold(f32::INFINITY, f32::min)
}
