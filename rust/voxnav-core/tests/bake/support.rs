//! Small scenes to bake. Unless a test says otherwise, a voxel is a metre and the map is the world.

use fastrand::Rng;
use glam::{DAffine3, DMat3, DQuat, DVec3, IVec3, Vec3};
use voxnav_core::bake::{
    BakedMap, Collider, ConvexPoints, HeightMap, Mesh, Progress, Resolution, Shape, Volume,
    rasterise,
};
use voxnav_core::voxel::{Voxel, box_coords};

pub fn resolution(voxel_size: f64, probe_size: f64) -> Resolution {
    Resolution {
        voxel_size,
        probe_size,
    }
}

/// A volume whose lowest corner is the origin.
pub fn volume(size: IVec3, probe: f64) -> Volume {
    let size = size.as_dvec3();
    Volume::new(at(size / 2.0), size, resolution(1.0, probe)).unwrap()
}

pub fn bake_in(volume: &Volume, colliders: &[Collider]) -> BakedMap {
    rasterise(colliders, volume, &Progress::default()).unwrap()
}

pub fn bake(side: i32, colliders: &[Collider]) -> BakedMap {
    bake_in(&volume(IVec3::splat(side), 0.0), colliders)
}

pub fn blocked(map: &BakedMap) -> Vec<IVec3> {
    let all = box_coords(IVec3::ZERO, map.solid().dimensions().size() - 1);
    all.filter(|&at| map.solid().get(Voxel(at))).collect()
}

pub fn at(place: impl Into<DVec3>) -> DAffine3 {
    DAffine3::from_translation(place.into())
}

pub fn cuboid(low: impl Into<DVec3>, high: impl Into<DVec3>) -> Collider {
    let (low, high) = (low.into(), high.into());
    let half_extents = (high - low) / 2.0;
    Collider::new(Shape::Box { half_extents }, at(low.midpoint(high)))
}

/// A level square about the origin, with its front up.
pub fn quad(half: f32, two_sided: bool) -> Shape {
    let [a, b, c, d] = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
        .map(|(x, z)| Vec3::new(x, 0.0, z) * half);
    Shape::Mesh(Mesh::new(vec![[a, b, c], [a, c, d]], two_sided))
}

/// The twelve triangles of a cube about the origin, with their fronts out.
pub fn closed_mesh(half: f32) -> Shape {
    let mut triangles = Vec::new();
    for out in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let right = Vec3::new(out.y, out.z, out.x);
        let up = out.cross(right);
        let [a, b, c, d] = [up - right, up + right, right - up, -right - up];
        triangles.extend([[a, b, c], [a, c, d]].map(|face| face.map(|p| (p + out) * half)));
    }
    Shape::Mesh(Mesh::new(triangles, false))
}

pub fn corners(half: Vec3) -> Vec<Vec3> {
    let signs = box_coords(IVec3::ZERO, IVec3::ONE).map(|at| (at * 2 - 1).as_vec3());
    signs.map(|sign| sign * half).collect()
}

pub fn between(rng: &mut Rng, low: f64, high: f64) -> f64 {
    low + (high - low) * rng.f64()
}

pub fn vector(rng: &mut Rng, low: f64, high: f64) -> DVec3 {
    DVec3::from([(); 3].map(|()| between(rng, low, high)))
}

pub fn turn(rng: &mut Rng) -> DMat3 {
    DMat3::from_quat(DQuat::from_scaled_axis(vector(rng, -3.0, 3.0)))
}

/// One of the 48 turns and mirrors that keep the axes on the axes, with a right angle's rounding.
pub fn square_turn(rng: &mut Rng) -> DMat3 {
    let [x, y, z] = [(); 3].map(|()| f64::from(rng.u8(..4)) * std::f64::consts::FRAC_PI_2);
    let mirror = DVec3::new(if rng.bool() { 1.0 } else { -1.0 }, 1.0, 1.0);
    DMat3::from_euler(glam::EulerRot::XYZ, x, y, z) * DMat3::from_diagonal(mirror)
}

/// Plain, square, upright, turned, or turned with a shear and perhaps a mirror.
pub fn any_basis(rng: &mut Rng) -> DMat3 {
    let scale = DMat3::from_diagonal(vector(rng, 0.5, 1.6));
    match rng.u8(..6) {
        0 => DMat3::IDENTITY,
        1 => square_turn(rng) * scale,
        2 => DMat3::from_rotation_y(between(rng, 0.0, 6.0)) * scale,
        3 => turn(rng),
        _ => turn(rng) * scale * turn(rng) * square_turn(rng),
    }
}

pub const KINDS: u8 = 9;

/// A shape of one of the [`KINDS`], from much thinner than a voxel to several voxels wide.
pub fn any_shape(rng: &mut Rng, kind: u8) -> Shape {
    let mut length = || match rng.u8(..8) {
        0 => between(rng, 0.0, 0.03),
        1 => f64::from(rng.u8(1..6)),
        _ => between(rng, 0.2, 6.0),
    };
    let size = DVec3::new(length(), length(), length());
    let (radius, height) = (size.x, 2.0 * size.y);
    let count = rng.usize(1..24);
    let mut point = || (vector(rng, -1.5, 1.5) * size).as_vec3();
    match kind {
        0 => Shape::HalfSpace {
            normal: point().as_dvec3(),
            distance: size.y / 4.0,
        },
        1 => Shape::Sphere { radius },
        2 => Shape::Box { half_extents: size },
        3 => Shape::Capsule { radius, height },
        4 => Shape::Cylinder { radius, height },
        5 => Shape::Convex(ConvexPoints::new((0..count).map(|_| point()).collect())),
        6 => {
            let triangles = (0..count / 4 + 1).map(|_| [point(), point(), point()]);
            Shape::Mesh(Mesh::new(triangles.collect(), count < 12))
        }
        7 => Shape::segment(point()),
        _ => {
            let (width, depth) = (rng.usize(2..14), rng.usize(2..14));
            Shape::HeightMap(HeightMap::new(width, depth, heights(rng, width * depth)).unwrap())
        }
    }
}

/// Rough ground with a few holes.
pub fn heights(rng: &mut Rng, count: usize) -> Vec<f32> {
    let sample = |_| match rng.u8(..30) {
        0 => f32::NAN,
        _ => rng.f32() * 3.0,
    };
    (0..count).map(sample).collect()
}

/// Shapes of every kind but the half-space, all over a cube of this side.
pub fn clutter(seed: u64, side: f64, count: usize) -> Vec<Collider> {
    let rng = &mut Rng::with_seed(seed);
    let one = |_| {
        let kind = rng.u8(1..KINDS);
        let place = DAffine3::from_mat3_translation(any_basis(rng), vector(rng, 0.0, side));
        Collider::new(any_shape(rng, kind), place)
    };
    (0..count).map(one).collect()
}
