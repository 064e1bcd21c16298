//! A walker's free voxels, in the form that a flyer's have.
//!
//! Where the walker fits at a spot's centre, the voxels are free from the spot's own up to that of
//! its highest neighbour. Two such columns then share a face exactly when a step or a slope joins
//! them, so regions, labels and searches need to know nothing of walking.

use std::sync::Arc;

use glam::{IVec3, Vec2};

use super::{Floors, Foot, SIDES};
use crate::voxel::{BitGrid, Brick, Chunk, Voxel};

impl Floors {
    /// Whether the walker fits at the centre of a spot's column.
    #[inline]
    pub fn is_place(&self, foot: Foot) -> bool {
        let clearance = self.gait.clearance;
        let is_far = |offset: &glam::I8Vec2| {
            (offset.as_vec2().abs() - 0.5)
                .max(Vec2::ZERO)
                .length_squared()
                >= clearance * clearance
        };
        self.hazards(foot).iter().all(is_far) && (clearance > 0.5 || self.is_walled_in(foot))
    }

    /// A thin walker fits right beside a closed side. If that is a ledge, it must still leave the
    /// place out, or the place could touch one of another floor.
    fn is_walled_in(&self, foot: Foot) -> bool {
        let mut closed = (0..4)
            .filter(|side| foot.is_closed(*side))
            .map(|side| foot.at + IVec3::new(SIDES[side].x, 0, SIDES[side].y));
        closed.all(|beside| {
            (foot.at.y..=highest_layer(foot)).all(|y| self.map.solid().get(Voxel(beside.with_y(y))))
        })
    }

    /// The blocked voxels of the chunk at these chunk coordinates: as in `old`, but for its `stale` bricks.
    pub(crate) fn blocked_chunk(
        &self,
        at: IVec3,
        old: Option<&Arc<Chunk>>,
        stale: Brick,
    ) -> Option<Arc<Chunk>> {
        let candidates = [self.candidates(at), self.candidates(at - IVec3::Y)];
        Chunk::patched(old, stale, |local| {
            let (brick, mut free) = (at * 8 + local, Brick::EMPTY);
            for y in (brick.y * 8 - self.gait.layers) >> Brick::SHIFT..=brick.y {
                if candidates
                    .get((at.y - (y >> 3)) as usize)
                    .is_some_and(|bricks| !bricks.get(brick.with_y(y)))
                {
                    continue;
                }
                for foot in self.feet_in(brick.with_y(y)) {
                    let layers =
                        foot.at.y.max(brick.y * 8)..=highest_layer(foot).min(brick.y * 8 + 7);
                    if !layers.is_empty() && self.is_place(foot) {
                        layers.for_each(|y| free.set(foot.at.with_y(y)));
                    }
                }
            }
            !free & BitGrid::inside(self.map.dimensions(), brick)
        })
    }
}

fn highest_layer(foot: Foot) -> i32 {
    (0..4)
        .filter_map(|side| foot.layer_beside(side))
        .fold(foot.at.y, i32::max)
}
