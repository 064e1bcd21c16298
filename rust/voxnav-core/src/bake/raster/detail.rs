//! Cuts the triangles of one chunk into its bricks' polygons.

use std::sync::Arc;

use super::cell_axis::{CellAxis, CellBox};
use super::triangle::Triangle;
use crate::bake::{DetailChunk, FacetKind, PackedPolygon};
use crate::voxel::Brick;

pub struct DetailBuilder {
    /// The words of each brick, by [`Brick::index`].
    bricks: Vec<Vec<u32>>,
}

impl DetailBuilder {
    pub fn new() -> Self {
        Self {
            bricks: vec![Vec::new(); 512],
        }
    }

    /// Adds the parts of a triangle that lie in the bricks of the voxels of `window`.
    #[inline]
    pub fn add(&mut self, triangle: &Triangle, kind: FacetKind, window: CellBox) {
        triangle.visit_cells(CellAxis::BRICKS, window.bricks(), |brick, _| {
            let words = &mut self.bricks[Brick::index(brick)];
            if words.len() <= DetailChunk::MAX_WORDS {
                PackedPolygon::append(&triangle.outline().in_brick(brick), kind, brick, words);
            }
        });
    }

    /// Packs the polygons of each brick, and clears the builder.
    pub fn take(&mut self) -> Option<Arc<DetailChunk>> {
        DetailChunk::pack(|brick, words| words.append(&mut self.bricks[Brick::index(brick)]))
    }
}
