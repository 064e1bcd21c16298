//! Fills the voxels whose centres lie under a height map. The surface itself is rasterised as
//! triangles.

use glam::{DAffine3, DVec3, IVec3, Vec3Swizzles};

use super::cell_axis::CellBox;
use super::chunk_bits::ChunkBits;
use crate::bake::{Bounds, HeightMap};
use crate::voxel::{Brick, Chunk, box_coords};

pub struct HeightMapFill<'a> {
    heights: &'a HeightMap,
    shape_from_map: DAffine3,
}

impl<'a> HeightMapFill<'a> {
    pub fn new(heights: &'a HeightMap, map_from_shape: DAffine3) -> Self {
        Self {
            heights,
            shape_from_map: map_from_shape.inverse(),
        }
    }

    /// The bounding box, in map space, of the surface and of the space under it that lies within
    /// `reach`.
    pub fn bounds(&self, reach: Bounds) -> Option<Bounds> {
        let mut bounds = self.heights.bounds()?;
        bounds.low.y = bounds.low.y.min(self.in_shape(reach).low.y);
        Some(bounds.transformed(self.shape_from_map.inverse()))
    }

    /// The bounding box, in the height map's own space, of a box in map space.
    pub fn in_shape(&self, bounds: Bounds) -> Bounds {
        bounds.transformed(self.shape_from_map)
    }

    pub fn draw(&self, chunk_bits: &mut ChunkBits) {
        let window = chunk_bits.window();
        if self.fill_if_uniform(window, chunk_bits) {
            return;
        }
        let drift = self.shape_from_map.matrix3.y_axis.xz().length() * f64::from(Chunk::SIDE);
        if drift < 1e-4 {
            return self.draw_upright(chunk_bits);
        }
        let bricks = window.bricks();
        for brick in box_coords(bricks.low, bricks.high) {
            let block =
                CellBox::new(brick * Brick::SIDE, brick * Brick::SIDE + 7).intersection(window);
            if self.fill_if_uniform(block, chunk_bits) {
                continue;
            }
            for voxel in box_coords(block.low, block.high) {
                let centre = self.centre_of(voxel);
                if centre.y <= self.heights.height_at(centre.xz()) {
                    chunk_bits.set(voxel);
                }
            }
        }
    }

    /// The fast path for a height map whose y axis is the map's: one height serves a whole column.
    fn draw_upright(&self, chunk_bits: &mut ChunkBits) {
        let CellBox { low, high } = chunk_bits.window();
        let rise = self.shape_from_map.matrix3.y_axis.y;
        for column in box_coords(low, high.with_y(low.y)) {
            let centre = self.centre_of(column);
            let layers = (self.heights.height_at(centre.xz()) - centre.y) / rise;
            if layers.is_nan() {
                continue;
            }
            let last_before = low.y + (layers + 1.0).clamp(0.0, f64::from(Chunk::SIDE)) as i32 - 1;
            if rise > 0.0 {
                chunk_bits.fill_line::<1>(column, low.y, last_before.min(high.y));
            } else {
                chunk_bits.fill_line::<1>(column, last_before + 1, high.y);
            }
        }
    }

    /// Handles a whole box at once if it is entirely above or entirely under the surface. Returns
    /// whether it was.
    fn fill_if_uniform(&self, block: CellBox, chunk_bits: &mut ChunkBits) -> bool {
        let centres = Bounds::new(block.low.as_dvec3() + 0.5, block.high.as_dvec3() + 0.5);
        let bounds = self.in_shape(centres);
        let height_range = self.heights.height_range(bounds);
        let under = bounds.high.y <= height_range.low && !height_range.has_hole;
        if under {
            chunk_bits.fill(block);
        }
        under || bounds.low.y > height_range.high
    }

    #[inline]
    fn centre_of(&self, voxel: IVec3) -> DVec3 {
        self.shape_from_map.transform_point3(voxel.as_dvec3() + 0.5)
    }
}
