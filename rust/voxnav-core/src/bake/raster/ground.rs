//! Fills what lies under a height map: the voxels whose centres do. Its triangles block the rest.

use glam::{DAffine3, DVec3, IVec3, Vec3Swizzles};

use super::canvas::Canvas;
use super::lattice::Block;
use crate::bake::{Bounds, HeightMap};
use crate::voxel::{Brick, Chunk, box_coords};

pub struct Ground<'a> {
    heights: &'a HeightMap,
    shape_from_map: DAffine3,
}

impl<'a> Ground<'a> {
    pub fn new(heights: &'a HeightMap, map_from_shape: DAffine3) -> Self {
        Self {
            heights,
            shape_from_map: map_from_shape.inverse(),
        }
    }

    /// A box in map space round the surface and as much under it as lies within `reach`.
    pub fn bounds(&self, reach: Bounds) -> Option<Bounds> {
        let mut bounds = self.heights.bounds()?;
        bounds.low.y = bounds.low.y.min(self.in_shape(reach).low.y);
        Some(bounds.transformed(self.shape_from_map.inverse()))
    }

    /// A box in the height map's own space round one in map space.
    pub fn in_shape(&self, bounds: Bounds) -> Bounds {
        bounds.transformed(self.shape_from_map)
    }

    pub fn draw(&self, canvas: &mut Canvas) {
        let window = canvas.window();
        if self.fill_if_plain(window, canvas) {
            return;
        }
        let drift = self.shape_from_map.matrix3.y_axis.xz().length() * f64::from(Chunk::SIDE);
        if drift < 1e-4 {
            return self.draw_upright(canvas);
        }
        let bricks = window.bricks();
        for brick in box_coords(bricks.low, bricks.high) {
            let block =
                Block::new(brick * Brick::SIDE, brick * Brick::SIDE + 7).intersection(window);
            if self.fill_if_plain(block, canvas) {
                continue;
            }
            for voxel in box_coords(block.low, block.high) {
                let centre = self.centre_of(voxel);
                if centre.y <= self.heights.height_at(centre.xz()) {
                    canvas.set(voxel);
                }
            }
        }
    }

    /// Where the height map's y is the map's, one height serves a whole column.
    fn draw_upright(&self, canvas: &mut Canvas) {
        let Block { low, high } = canvas.window();
        let rise = self.shape_from_map.matrix3.y_axis.y;
        for column in box_coords(low, high.with_y(low.y)) {
            let centre = self.centre_of(column);
            let layers = (self.heights.height_at(centre.xz()) - centre.y) / rise;
            if layers.is_nan() {
                continue;
            }
            let last_before = low.y + (layers + 1.0).clamp(0.0, f64::from(Chunk::SIDE)) as i32 - 1;
            if rise > 0.0 {
                canvas.fill_line::<1>(column, low.y, last_before.min(high.y));
            } else {
                canvas.fill_line::<1>(column, last_before + 1, high.y);
            }
        }
    }

    /// Settles a block at once if it is wholly above the surface or wholly under it.
    fn fill_if_plain(&self, block: Block, canvas: &mut Canvas) -> bool {
        let centres = Bounds::new(block.low.as_dvec3() + 0.5, block.high.as_dvec3() + 0.5);
        let bounds = self.in_shape(centres);
        let relief = self.heights.relief(bounds);
        let under = bounds.high.y <= relief.low && !relief.has_hole;
        if under {
            canvas.fill(block);
        }
        under || bounds.low.y > relief.high
    }

    #[inline]
    fn centre_of(&self, voxel: IVec3) -> DVec3 {
        self.shape_from_map.transform_point3(voxel.as_dvec3() + 0.5)
    }
}
