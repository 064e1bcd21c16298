//! Lists the voxels of a set in order of distance from a point, by best-first search of an implicit
//! octree.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{IVec3, Vec3A};

use super::{Brick, Dimensions, MapPoint, Voxel, box_coords};
use crate::exec::StepCounter;

/// A set of voxels that can be read one brick at a time.
pub trait VoxelSet {
    /// False only if no member is in the aligned cube of side `1 << shift` at `origin`.
    fn may_have(&self, origin: IVec3, shift: u32) -> bool;

    /// The members in the brick at these brick coordinates.
    fn members(&self, brick: IVec3) -> Brick;
}

/// An octree node in the open list. The fields are in order of priority: at equal distances, cubes
/// are split before a voxel is returned, and the higher voxel wins. So a point on a floor is lifted
/// instead of sunk.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Cube {
    distance_squared: Reverse<u32>,
    shift: u8,
    yzx: [u16; 3],
    /// For a cube of a brick's size or smaller, the index of its brick in `bricks`.
    brick: u32,
}

pub struct NearestFirst<S> {
    set: S,
    dimensions: Dimensions,
    point: Vec3A,
    limit_squared: f32,
    open: BinaryHeap<Cube>,
    bricks: Vec<Brick>,
}

impl<S: VoxelSet> NearestFirst<S> {
    /// Lists the members whose centres are within `limit` of `point`, which is in the volume.
    pub fn new(set: S, dimensions: Dimensions, point: MapPoint, limit: f32) -> Self {
        let mut this = Self {
            set,
            dimensions,
            point: point.0,
            limit_squared: limit * limit,
            open: BinaryHeap::with_capacity(96),
            bricks: Vec::with_capacity(8),
        };
        let last = (dimensions.size() - 1).as_vec3a();
        let low = (point.0 - limit).clamp(Vec3A::ZERO, last).as_ivec3();
        let high = (point.0 + limit).clamp(Vec3A::ZERO, last).as_ivec3();
        let side = (high - low).max_element() as u32;
        let shift = side.next_power_of_two().ilog2().max(Brick::SHIFT);
        for at in box_coords(low >> shift, high >> shift) {
            this.offer(at << shift, shift, 0);
        }
        this
    }

    /// The next member, and the distance to its centre in voxels.
    pub async fn next(&mut self, counter: &StepCounter) -> Option<(Voxel, f32)> {
        loop {
            let cube = self.open.pop()?;
            let [y, z, x] = cube.yzx.map(i32::from);
            let origin = IVec3::new(x, y, z);
            if cube.shift == 0 {
                let distance = f32::from_bits(cube.distance_squared.0).sqrt();
                return Some((Voxel(origin), distance));
            }
            self.split(origin, cube.shift.into(), cube.brick);
            counter.step().await;
        }
    }

    fn split(&mut self, origin: IVec3, shift: u32, mut brick: u32) {
        if shift == Brick::SHIFT {
            let members = self.set.members(origin >> Brick::SHIFT);
            if members.is_empty() {
                return;
            }
            brick = self.bricks.len() as u32;
            self.bricks.push(members);
        }
        for corner in 0..8 {
            let offset = IVec3::new(corner & 1, corner >> 1 & 1, corner >> 2);
            self.offer(origin + (offset << (shift - 1)), shift - 1, brick);
        }
    }

    fn offer(&mut self, origin: IVec3, shift: u32, brick: u32) {
        let last = (1 << shift) - 1;
        let wanted = if shift >= Brick::SHIFT {
            self.dimensions.contains(origin) && self.set.may_have(origin, shift)
        } else {
            let (low, bits) = (origin & 7, &self.bricks[brick as usize]);
            let layer = Brick::rectangle(low.x, low.x + last, low.y, low.y + last);
            (low.z..=low.z + last).any(|z| bits.0[z as usize] & layer != 0)
        };
        if !wanted {
            return;
        }
        let first_centre = origin.as_vec3a() + 0.5;
        let nearest = self.point.clamp(first_centre, first_centre + last as f32);
        let distance_squared = nearest.distance_squared(self.point);
        if distance_squared <= self.limit_squared {
            self.open.push(Cube {
                distance_squared: Reverse(distance_squared.to_bits()),
                shift: shift as u8,
                yzx: [origin.y as u16, origin.z as u16, origin.x as u16],
                brick,
            });
        }
    }
}
