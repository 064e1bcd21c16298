//! The voxels of the chunk that a thread is rasterising.

use std::sync::Arc;

use glam::IVec3;

use super::cell_axis::CellBox;
use crate::voxel::{Brick, Chunk};

pub struct ChunkBits {
    bricks: Box<[Brick; 512]>,
    /// The chunk's voxels that are inside the map. Nothing is drawn outside this window.
    window: CellBox,
    full: bool,
}

impl ChunkBits {
    pub fn new() -> Self {
        Self {
            bricks: Box::new([Brick::EMPTY; 512]),
            window: CellBox::new(IVec3::ZERO, IVec3::NEG_ONE),
            full: false,
        }
    }

    pub fn begin(&mut self, window: CellBox) {
        self.bricks.fill(Brick::EMPTY);
        self.window = window;
        self.full = false;
    }

    #[inline]
    pub fn window(&self) -> CellBox {
        self.window
    }

    /// Whether one shape has filled the window, so that other shapes can add nothing.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.full
    }

    #[inline]
    pub fn set(&mut self, voxel: IVec3) {
        self.bricks[Brick::index(voxel >> Brick::SHIFT)].set(voxel);
    }

    /// Sets the voxels from `first` to `last` along `AXIS`, in line with `voxel`.
    #[inline]
    pub fn fill_line<const AXIS: usize>(&mut self, mut voxel: IVec3, first: i32, last: i32) {
        voxel[AXIS] = first;
        while voxel[AXIS] <= last {
            let (from, to) = (voxel[AXIS] & 7, (last - (voxel[AXIS] & !7)).min(7));
            let (x, y, z) = (voxel.x & 7, voxel.y & 7, (voxel.z & 7) as usize);
            let layers = &mut self.bricks[Brick::index(voxel >> Brick::SHIFT)].0;
            match AXIS {
                0 => layers[z] |= Brick::rectangle(from, to, y, y),
                1 => layers[z] |= Brick::rectangle(x, x, from, to),
                _ => (from..to + 1).for_each(|z| layers[z as usize & 7] |= 1 << (8 * y + x)),
            }
            voxel[AXIS] = (voxel[AXIS] | 7) + 1;
        }
    }

    pub fn fill(&mut self, block: CellBox) {
        self.full |= block == self.window;
        let bricks = block.bricks();
        for z in bricks.low.z..bricks.high.z + 1 {
            for y in bricks.low.y..bricks.high.y + 1 {
                for x in bricks.low.x..bricks.high.x + 1 {
                    let brick = IVec3::new(x, y, z);
                    let corner = brick * Brick::SIDE;
                    self.bricks[Brick::index(brick)] |=
                        Brick::filled(block.low - corner, block.high - corner);
                }
            }
        }
    }

    /// The brick for the low three bits of each of a brick's coordinates.
    pub fn brick(&self, at: IVec3) -> &Brick {
        &self.bricks[Brick::index(at)]
    }

    pub fn pack(&self) -> Option<Arc<Chunk>> {
        Chunk::pack(|at| self.bricks[Brick::index(at)])
    }
}
