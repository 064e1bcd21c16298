//! The voxels of a grid, as sets for nearest-voxel queries.

use glam::IVec3;

use super::{BitGrid, Brick, Chunk, VoxelSet};

/// The voxels of a grid that are set.
pub struct SetVoxels<'a>(pub &'a BitGrid);

impl VoxelSet for SetVoxels<'_> {
    fn may_have(&self, origin: IVec3, shift: u32) -> bool {
        let chunk = || self.0.chunk(origin >> Chunk::SHIFT);
        shift > Chunk::SHIFT
            || chunk().is_some_and(|chunk| {
                shift > Brick::SHIFT || chunk.occupied().get(origin >> Brick::SHIFT)
            })
    }

    fn members(&self, brick: IVec3) -> Brick {
        *self.0.brick(brick)
    }
}

/// The voxels of a grid that are not set.
pub struct UnsetVoxels<'a>(pub &'a BitGrid);

impl VoxelSet for UnsetVoxels<'_> {
    fn may_have(&self, origin: IVec3, shift: u32) -> bool {
        let chunk = || self.0.chunk(origin >> Chunk::SHIFT);
        shift > Chunk::SHIFT || !chunk().is_some_and(|chunk| chunk.is_full())
    }

    fn members(&self, brick: IVec3) -> Brick {
        !*self.0.brick(brick) & BitGrid::inside(self.0.dimensions(), brick)
    }
}
