//! A hash that changes when a level's colliders do. Saved maps store it, so the algorithm must
//! never change.

use std::sync::Arc;

use crc32fast::Hasher;
use rustc_hash::FxHashMap;

use super::{Collider, Shape, Volume};

/// A collider's position in map space is rounded to this many steps per voxel, so that moving the
/// whole level leaves the hash unchanged.
const STEPS: f64 = 16.0;

/// A collider's axes are rounded to this many steps per voxel, for each metre of the shape.
const AXIS_STEPS: f64 = 128.0;

/// Moves the rounding threshold away from round numbers, which are common in levels.
const BIAS: f64 = 0.372;

/// Whether a collider reaches a volume, and so counts for its [`digest`].
pub fn is_digested(collider: &Collider, volume: &Volume) -> bool {
    collider.is_valid()
        && match *collider.shape {
            // These two shapes fill the space under them.
            Shape::HalfSpace { .. } | Shape::HeightMap(_) => true,
            // Test along both the map's axes and the shape's, because the bounding box of a rotated
            // shape is far too large.
            _ => [
                volume.world_from_map().inverse(),
                collider.world_from_shape.inverse(),
            ]
            .into_iter()
            .all(|frame| {
                let reach = volume.reach().transformed(frame * volume.world_from_map());
                !frame.is_finite()
                    || collider
                        .bounds(frame)
                        .is_some_and(|bounds| bounds.overlaps(reach))
            }),
        }
}

/// The hash of the colliders that reach a volume. It doesn't depend on their order, and is never 0.
pub fn digest(colliders: &[Collider], volume: &Volume) -> u32 {
    let (map_from_world, mut shapes) = (volume.world_from_map().inverse(), FxHashMap::default());
    let counted = colliders
        .iter()
        .filter(|collider| is_digested(collider, volume));
    let digests = counted.map(|collider| {
        let mut hasher = Hasher::new_with_initial(
            *shapes
                .entry(Arc::as_ptr(&collider.shape))
                .or_insert_with(|| of_shape(&collider.shape)),
        );
        let placed = map_from_world * collider.world_from_shape;
        for number in (placed.matrix3 * AXIS_STEPS)
            .to_cols_array()
            .into_iter()
            .chain((placed.translation * STEPS).to_array())
        {
            hasher.update(&((number + BIAS).floor() as i64).to_le_bytes());
        }
        hasher.update(&[collider.starts_links.into()]);
        hasher.finalize()
    });
    digests.fold(0, u32::wrapping_add).max(1)
}

fn of_shape(shape: &Shape) -> u32 {
    let (kind, numbers): (u32, Box<dyn Iterator<Item = f32>>) = match shape {
        Shape::HalfSpace { normal, distance } => (
            0,
            Box::new(normal.extend(*distance).as_vec4().to_array().into_iter()),
        ),
        Shape::Sphere { radius } => (1, Box::new([*radius as f32].into_iter())),
        Shape::Box { half_extents } => (2, Box::new(half_extents.as_vec3().to_array().into_iter())),
        Shape::Capsule { radius, height } => {
            (3, Box::new([*radius as f32, *height as f32].into_iter()))
        }
        Shape::Cylinder { radius, height } => {
            (4, Box::new([*radius as f32, *height as f32].into_iter()))
        }
        Shape::Convex(convex) => (
            5,
            Box::new(convex.points().iter().flat_map(|point| point.to_array())),
        ),
        Shape::Mesh(mesh) => (
            6,
            Box::new(mesh.corners().flat_map(|corner| corner.to_array())),
        ),
        Shape::HeightMap(map) => (
            7,
            Box::new(map.points().flat_map(|point| point.as_vec3().to_array())),
        ),
    };
    // FNV-1a, with one number per round instead of one byte.
    numbers.fold(0x811c_9dc5 ^ kind, |hash, number| {
        (hash ^ number.to_bits())
            .wrapping_mul(0x0100_0193)
            .rotate_left(13)
    })
}
