//! Open floor: tiles that are level and have no hazard. Most of a level is such floor, and on it a look-up or a
//! sweep needs no spans.

use std::sync::atomic::Ordering::Relaxed;

use glam::{IVec2, IVec3, Vec2, Vec3A, Vec3Swizzles};

use super::line::ColumnWalk;
use super::{Floors, SpanRef};
use crate::voxel::{Brick, MapPoint};

/// How far under and over a floor a point may be, in voxels, for that surely to be the floor that it is on.
const BELOW: f32 = 0.02;
const ABOVE: f32 = 0.9;

/// A point on open floor.
#[derive(Clone, Copy)]
pub struct OpenPoint {
    brick: IVec3,
    at: Vec2,
    /// The height of the floor.
    pub level: f32,
}

impl OpenPoint {
    /// Whether feet at this height are on this floor.
    #[inline]
    pub fn holds(self, height: f32) -> bool {
        (self.level - BELOW..=self.level + ABOVE).contains(&height)
    }
}

impl Floors {
    /// The height of a brick's floor, if every column has one level span at that height, and none has a hazard.
    #[inline]
    pub(super) fn open_level(&self, brick: IVec3) -> Option<f32> {
        let known = &self.chunk_of(brick)?.open_levels[Brick::index(brick)];
        let mut bits = known.load(Relaxed);
        if bits == 0 {
            bits = self.find_open_level(brick).unwrap_or(-1.0).to_bits();
            known.store(bits, Relaxed);
        }
        Some(f32::from_bits(bits)).filter(|level| *level > 0.0)
    }

    #[cold]
    fn find_open_level(&self, brick: IVec3) -> Option<f32> {
        let tile = self.tile(brick).filter(|tile| {
            tile.edges | tile.uneven == 0 && tile.first.iter().copied().eq(0..=64)
        })?;
        let (level, layer) = (tile.nodes[0].span.top, tile.nodes[0].layer);
        let is_level = tile.nodes.iter().all(|node| {
            let span = &node.span;
            node.layer == layer
                && span.top == level
                && span.centre >= level
                && span.gradient == Vec2::ZERO
                && span.is_planar
        });
        (is_level
            && level > 0.0
            && self
                .hazard_table(tile.span_in(brick.xz() * Brick::SIDE))
                .hazards
                .is_empty())
        .then_some(level)
    }

    /// `None` says nothing: the point may be on any other floor.
    #[inline]
    pub fn open_point(&self, MapPoint(point): MapPoint) -> Option<OpenPoint> {
        if !point.cmpge(Vec3A::ZERO).all() {
            return None;
        }
        let on = |height: f32| {
            let brick = point.with_y(height).as_ivec3() >> Brick::SHIFT;
            Some(OpenPoint {
                brick,
                at: point.xz(),
                level: self.open_level(brick)?,
            })
            .filter(|open| open.holds(point.y))
        };
        // A span belongs to the voxel of air over the floor, which the feet may be in or under.
        on(point.y + 0.99).or_else(|| on(point.y))
    }

    /// Whether a line from a point crosses nothing but open floor at that level.
    #[inline]
    pub fn is_open_to(&self, from: OpenPoint, to: Vec2) -> bool {
        let last = to.as_ivec2() >> Brick::SHIFT;
        to.cmpge(Vec2::ZERO).all()
            && (last == from.brick.xz()
                || self.open_run(from.brick, from.level, last, from.at, to).0 == last)
    }

    /// Follows a line from an open tile toward the tile `last`. Gives the last tile before anything but open floor,
    /// and where the line leaves that, from 0 to 1.
    fn open_run(
        &self,
        first: IVec3,
        level: f32,
        last: IVec2,
        from: Vec2,
        to: Vec2,
    ) -> (IVec2, f32) {
        let side = Brick::SIDE as f32;
        let (mut tiles, mut reached) = (
            ColumnWalk::new(first.xz(), last, from / side, to / side),
            first.xz(),
        );
        while let Some((_, exit)) = tiles.advance() {
            if self.open_level(IVec3::new(tiles.column.x, first.y, tiles.column.y)) != Some(level) {
                return (reached, exit);
            }
            reached = tiles.column;
        }
        (reached, 1.0)
    }

    /// For a span on a line to the column `last`: the line's span at the end of the open floor that this one is on.
    #[inline]
    pub(super) fn skip_open(
        &self,
        span_ref: SpanRef,
        last: IVec2,
        from: Vec2,
        to: Vec2,
    ) -> Option<SpanRef<'_>> {
        let (brick, here) = (span_ref.at >> Brick::SHIFT, span_ref.at.xz());
        let (reached, exit) = self.open_run(
            brick,
            self.open_level(brick)?,
            last >> Brick::SHIFT,
            from,
            to,
        );
        let column = match reached == last >> Brick::SHIFT {
            true => last,
            false => from
                .lerp(to, exit)
                .as_ivec2()
                .clamp(here.min(last), here.max(last))
                .clamp(reached * Brick::SIDE, reached * Brick::SIDE + 7),
        };
        Some(
            self.tile(IVec3::new(reached.x, brick.y, reached.y))?
                .span_in(column),
        )
    }
}
