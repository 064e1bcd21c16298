//! Nodes and edges, kept by the brick that they belong to.

use std::sync::Arc;

use glam::{IVec3, Vec3A};

use super::nodes::Node;
use super::passage::Edge;
use crate::voxel::{Brick, Chunk, Dimensions, Table, Voxel, box_coords};

/// Something that belongs to the brick of one voxel.
pub(super) trait InBrick: Clone + PartialEq {
    fn voxel(&self) -> Voxel;

    /// Its brick's [`Brick::index`].
    fn brick_index(&self) -> usize {
        Brick::index(self.voxel().0 >> Brick::SHIFT)
    }
}

impl InBrick for Node {
    fn voxel(&self) -> Voxel {
        self.voxel
    }
}

impl InBrick for Arc<Edge> {
    fn voxel(&self) -> Voxel {
        self.ends[0].voxel
    }
}

/// A list for each chunk, in the order of its bricks. Copies share their chunks.
#[derive(Clone, PartialEq)]
pub(super) struct BrickLists<T>(pub Table<Vec<T>>);

impl<T: InBrick> BrickLists<T> {
    pub fn empty(dimensions: Dimensions) -> Self {
        Self(Table::empty(dimensions.coarser(Chunk::SHIFT)))
    }

    pub fn chunk(&self, at: IVec3) -> &[T] {
        self.0.get(at).map_or(&[], |list| list)
    }

    pub fn brick(&self, at: IVec3) -> &[T] {
        let (list, index) = (self.chunk(at >> 3), Brick::index(at));
        let list = &list[list.partition_point(|it| it.brick_index() < index)..];
        &list[..list.partition_point(|it| it.brick_index() == index)]
    }

    /// The items whose bricks overlap a box.
    pub fn between(&self, low: Vec3A, high: Vec3A) -> impl Iterator<Item = &T> {
        let last = (self.0.dimensions().size() * Chunk::SIDE - 1).as_vec3a();
        let [low, high] =
            [low, high].map(|at| at.clamp(Vec3A::ZERO, last).as_ivec3() >> Brick::SHIFT);
        box_coords(low >> 3, high >> 3).flat_map(move |at| {
            let (list, wanted) = (self.chunk(at), Brick::filled(low - at * 8, high - at * 8));
            let layer = |z: i32| list.partition_point(|it| (it.voxel().0.z >> Brick::SHIFT) < z);
            (list[layer(low.z)..layer(high.z + 1)].iter())
                .filter(move |it| wanted.get(it.voxel().0 >> Brick::SHIFT))
        })
    }

    /// Replaces the items of some `bricks` of a chunk by `new`, which is in the order of its bricks.
    /// The chunk stays shared if they are the same.
    pub fn replace(&mut self, at: IVec3, bricks: Brick, mut new: Vec<T>) {
        let is_replaced = |it: &&T| bricks.get(it.voxel().0 >> Brick::SHIFT);
        if !self.chunk(at).iter().filter(is_replaced).eq(&new) {
            new.extend(self.chunk(at).iter().filter(|it| !is_replaced(it)).cloned());
            new.sort_by_key(T::brick_index);
            new.shrink_to_fit();
            self.0.set(at, (!new.is_empty()).then(|| Arc::new(new)));
        }
    }
}
