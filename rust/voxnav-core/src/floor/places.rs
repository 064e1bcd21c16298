//! Expresses a walker's floors as free voxels, in the same form as a flyer's.
//!
//! Where the walker fits at a span's centre, the voxels are free from the span's layer up to the
//! layer of its highest neighbour. Two such columns share a face exactly when a step or a slope
//! connects them, so regions, components and searches need to know nothing about walking.

use std::sync::Arc;

use glam::{IVec3, Vec2};

use super::{Floors, SIDES, SpanRef};
use crate::voxel::{BitGrid, Brick, Chunk, Voxel};

impl Floors {
    /// Whether the walker fits at the centre of a span's column.
    #[inline]
    pub fn fits_at_centre(&self, span_ref: SpanRef) -> bool {
        let clearance = self.metrics.clearance;
        let is_far = |offset: &glam::I8Vec2| {
            (offset.as_vec2().abs() - 0.5)
                .max(Vec2::ZERO)
                .length_squared()
                >= clearance * clearance
        };
        self.hazards(span_ref).iter().all(is_far)
            && (clearance > 0.5 || self.is_walled_in(span_ref))
    }

    /// Whether every closed side of a span is a wall. A thin walker fits right beside a closed
    /// side. If that side is a ledge, the span must still be blocked, or its free voxels could
    /// touch those of another floor.
    fn is_walled_in(&self, span_ref: SpanRef) -> bool {
        let mut closed = (0..4)
            .filter(|side| span_ref.is_closed(*side))
            .map(|side| span_ref.at + IVec3::new(SIDES[side].x, 0, SIDES[side].y));
        closed.all(|beside| {
            (span_ref.at.y..=highest_layer(span_ref))
                .all(|y| self.map.solid().get(Voxel(beside.with_y(y))))
        })
    }

    /// The blocked voxels of the chunk at these chunk coordinates. Only the `stale` bricks are
    /// recomputed; the others come from `old`.
    pub(crate) fn blocked_chunk(
        &self,
        at: IVec3,
        old: Option<&Arc<Chunk>>,
        stale: Brick,
    ) -> Option<Arc<Chunk>> {
        let candidates = [self.candidates(at), self.candidates(at - IVec3::Y)];
        Chunk::patched(old, stale, |local| {
            let (brick, mut free) = (at * 8 + local, Brick::EMPTY);
            for y in (brick.y * 8 - self.metrics.layers) >> Brick::SHIFT..=brick.y {
                if candidates
                    .get((at.y - (y >> 3)) as usize)
                    .is_some_and(|bricks| !bricks.get(brick.with_y(y)))
                {
                    continue;
                }
                for span_ref in self.spans_in(brick.with_y(y)) {
                    let layers = span_ref.at.y.max(brick.y * 8)
                        ..=highest_layer(span_ref).min(brick.y * 8 + 7);
                    if !layers.is_empty() && self.fits_at_centre(span_ref) {
                        layers.for_each(|y| free.set(span_ref.at.with_y(y)));
                    }
                }
            }
            !free & BitGrid::inside(self.map.dimensions(), brick)
        })
    }
}

fn highest_layer(span_ref: SpanRef) -> i32 {
    (0..4)
        .filter_map(|side| span_ref.layer_beside(side))
        .fold(span_ref.at.y, i32::max)
}
