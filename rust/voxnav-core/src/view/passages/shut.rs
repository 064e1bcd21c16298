//! The voxels that hold no place for a flyer, whatever the true surfaces in them are.
//!
//! For most sizes these are the solid voxels. A large flyer also can't be near them. A small one may
//! pass through the empty part of a solid voxel, which matters only where a surface has an edge.

use glam::{IVec3, Vec3A};
use smallvec::SmallVec;

use crate::air::Dilation;
use crate::geometry::Geometry;
use crate::voxel::{Brick, HALF_DIAGONAL, Polygon, Voxel};

/// How much less room than a passage has the centres of the voxels along it may have.
pub(super) const OFF_CENTRE: f32 = 0.8;

/// How much nearer to a solid voxel than to its true surface the centre of such a voxel may be.
const ROUNDING: f32 = 2.3;

/// Faces whose normals have a dot product above these are in one plane, and in one gentle slope.
const COPLANAR: f32 = 0.999;
const GENTLE: f32 = 0.9;

/// What is shut round each solid voxel.
pub(super) fn dilation(clearance: f32) -> Dilation {
    Dilation::for_overlap((clearance - ROUNDING).max(0.0))
}

/// Whether a flyer is small enough to fit in a part of a solid voxel.
pub(super) fn may_enter_solid_voxels(clearance: f32) -> bool {
    clearance - OFF_CENTRE < HALF_DIAGONAL
}

/// The solid voxels of a brick, without some whose centres are over half a voxel from its surfaces. No
/// surface lies between two such centres that are neighbours.
pub(in crate::view) fn sieve(geometry: &Geometry, brick: IVec3) -> Brick {
    shut_in(geometry, brick, OFF_CENTRE + 0.51)
}

/// The solid voxels of a brick, without those that a small flyer might pass through.
pub(super) fn shut_in(geometry: &Geometry, brick: IVec3, clearance: f32) -> Brick {
    let solid = *geometry.voxels.brick(brick);
    let trimmed = solid & !geometry.detail.cubes_among(&solid, brick);
    if trimmed.is_empty() {
        return solid;
    }
    let polygons: Vec<_> = (geometry.detail.polygons(brick).map(|it| it.unpacked(brick))).collect();
    let mut open = trimmed & near_edges(&polygons, brick);
    let mut is_at_surface = Brick::EMPTY;
    for (packed, polygon) in geometry.detail.polygons(brick).zip(&polygons) {
        let (low, high) = packed.voxels();
        for at in (open & Brick::filled(low, high)).ones() {
            let centre = Voxel(brick * Brick::SIDE + at).centre().0;
            if polygon.height(centre).abs() < 1.0 {
                match polygon.nearest(centre).distance(centre) {
                    room if room < clearance - OFF_CENTRE => open.put(at, false),
                    ..1.0 => is_at_surface.set(at),
                    _ => {}
                }
            }
        }
    }
    solid & !(open & is_at_surface)
}

/// The voxels of a brick that are at or beside an edge at which a surface ends or folds.
fn near_edges(polygons: &[Polygon], brick: IVec3) -> Brick {
    let origin = (brick * Brick::SIDE).as_vec3a();
    let normals = || {
        polygons
            .iter()
            .map(|it| it.normal)
            .filter(|it| *it != Vec3A::ZERO)
    };
    let first = normals().next().unwrap_or_default();
    // The faces of a pipe meet at small angles too, but they turn a long way within a brick.
    let smooth = match normals().all(|normal| normal.dot(first).abs() > GENTLE) {
        true => GENTLE,
        false => COPLANAR,
    };
    let mut edges = SmallVec::<[_; 32]>::new();
    for polygon in polygons {
        for (a, b) in polygon.edges().map(|(a, b)| (a - origin, b - origin)) {
            let is_cut =
                (a.max(b).cmplt(Vec3A::splat(-0.01)) | a.min(b).cmpgt(Vec3A::splat(8.01))).any();
            let [from, to] = [a, b].map(|at| at.to_array().map(f32::to_bits));
            edges.extend((!is_cut).then_some(((from.min(to), from.max(to)), a, b, polygon.normal)));
        }
    }
    edges.sort_unstable_by_key(|edge| edge.0);
    let mut near = Brick::EMPTY;
    for shared in edges.chunk_by(|a, b| a.0 == b.0) {
        if !matches!(shared, [a, b] if a.3.dot(b.3).abs() > smooth) {
            let (_, a, b, _) = shared[0];
            let steps = (a.distance(b) * 1.5) as i32 + 1;
            for step in 0..=steps {
                let at = a.lerp(b, step as f32 / steps as f32);
                near.set(at.clamp(Vec3A::ZERO, Vec3A::splat(7.0)).as_ivec3());
            }
        }
    }
    let near = near | near.shifted_x(1) | near.shifted_x(-1);
    let near = near | near.shifted_yz(1, 0) | near.shifted_yz(-1, 0);
    near | near.shifted_yz(0, 1) | near.shifted_yz(0, -1)
}
