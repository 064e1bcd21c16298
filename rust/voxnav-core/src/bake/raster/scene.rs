//! The input of one bake, and the tasks that it is divided into.

use std::ops::Range;

use glam::{DAffine3, IVec3};

use super::cell_axis::CellBox;
use crate::bake::{Collider, Progress, Volume};
use crate::voxel::{Chunk, Dimensions};

/// The read-only input that all threads share.
pub(super) struct Scene<'a> {
    pub colliders: &'a [Collider],
    pub volume: &'a Volume,
    pub progress: &'a Progress,
    pub map_from_world: DAffine3,
    pub chunk_dimensions: Dimensions,
    /// The chunks to draw.
    pub window: CellBox,
}

impl<'a> Scene<'a> {
    pub fn new(colliders: &'a [Collider], volume: &'a Volume, progress: &'a Progress) -> Self {
        let chunk_dimensions = volume.dimensions().coarser(Chunk::SHIFT);
        Self {
            colliders,
            volume,
            progress,
            map_from_world: volume.world_from_map().inverse(),
            chunk_dimensions,
            window: CellBox::new(IVec3::ZERO, chunk_dimensions.size() - 1),
        }
    }

    /// The coordinates of the chunk that some tasks share.
    pub fn chunk_of(&self, tasks: &[RasterTask]) -> IVec3 {
        self.chunk_dimensions.coords(tasks[0].chunk as usize)
    }
}

/// One collider, or a run of its triangles, to be drawn in one chunk.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct RasterTask {
    pub chunk: u32,
    pub collider: u32,
    pub first: u32,
    pub count: u32,
}

impl RasterTask {
    pub fn triangles(&self) -> Range<usize> {
        self.first as usize..(self.first + self.count) as usize
    }

    /// A rough estimate of the task's cost, for reporting progress.
    pub fn weight(&self) -> u64 {
        8 + u64::from(self.count)
    }
}
