//! Finds the floor under a point, and follows it along a straight line.

use glam::{IVec2, Vec2, Vec3A, Vec3Swizzles};

use super::line::ColumnWalk;
use super::{Floors, SpanRef};
use crate::voxel::{Brick, MapPoint, Voxel, distance_squared};

impl Floors {
    /// The span under feet at this point. The feet may be above it by up to the walker's height
    /// plus [`Self::rise`], as in a jump.
    #[inline]
    pub fn span_at(&self, point: MapPoint) -> Option<SpanRef<'_>> {
        self.span_under(point, self.metrics.height + self.metrics.rise)
    }

    /// The first span within `depth` voxels under a point, with nothing solid in between. Failing
    /// that, a span that is less than a step above the point, because a column's top can belong to
    /// the next stair.
    #[inline]
    pub fn span_under(&self, point: MapPoint, depth: f32) -> Option<SpanRef<'_>> {
        let (Voxel(at), y) = (self.map.dimensions().voxel_of(point), point.0.y);
        let highest = (at.y + self.metrics.layers + 1).min(self.map.dimensions().size().y - 1);
        let (lowest, mut sunk) = ((y - depth) as i32, None);
        // This is `column_down` as plain loops. Every agent comes here several times a tick.
        for layer in (lowest.max(0) >> Brick::SHIFT..(highest >> Brick::SHIFT) + 1).rev() {
            let Some(tile) = self.tile((at >> Brick::SHIFT).with_y(layer)) else {
                continue;
            };
            for span_ref in tile.column(at).rev() {
                let span = span_ref.span();
                if span_ref.at.y > highest || span_ref.at.y < lowest {
                    continue;
                }
                if span.top <= y {
                    let is_open = y < f32::from(span.ceiling) || self.is_open_up_to(span_ref, at.y);
                    return if is_open { Some(span_ref) } else { sunk };
                } else if span.top - y <= self.metrics.rise {
                    sunk = Some(span_ref);
                }
            }
        }
        sunk
    }

    /// Whether nothing is solid from a span up to `layer`. The stored ceiling can't tell, because
    /// the search for it stops at a limit.
    fn is_open_up_to(&self, span_ref: SpanRef, layer: i32) -> bool {
        self.map
            .solid()
            .first_above(Voxel(span_ref.at), layer + 1)
            .is_none()
    }

    /// The point of the true surface at `at`, an x and z in the span's column.
    #[inline]
    pub fn surface(&self, span_ref: SpanRef, at: Vec2) -> MapPoint {
        let span = span_ref.span();
        let point = |y| MapPoint::new(at.x, y, at.y);
        let on_plane =
            || point((span.centre + span.gradient.dot(at - span_ref.middle())).min(span.top));
        if span.is_planar {
            return on_plane();
        }
        let (above, below) = (point(span.top + 0.05), point(span.top - self.metrics.rise));
        let hit = self
            .map
            .facets()
            .first_hit(above, below)
            .filter(|(_, normal)| normal.y > 0.0);
        hit.map_or_else(on_plane, |(share, _)| above.lerp(below, share))
    }

    /// The point of the floor under `point`, on the span that [`Self::span_at`] finds.
    pub fn settled(&self, point: MapPoint) -> Option<MapPoint> {
        Some(self.surface(self.span_at(point)?, point.0.xz()))
    }

    /// Follows the floor from `span_ref`, which is under `from`, and returns the span under `to`.
    ///
    /// Calls `visit` with each span and the part of the line that lies over it, from 0 to 1.
    /// Returns `None` if `visit` returns false or the floor ends. Beyond the map, the walk follows
    /// the border.
    #[inline]
    pub fn walk<'a>(
        &'a self,
        mut span_ref: SpanRef<'a>,
        (from, to): (Vec2, Vec2),
        mut visit: impl FnMut(SpanRef<'a>, f32, f32) -> bool,
    ) -> Option<SpanRef<'a>> {
        let (mut line, mut entered) = (
            ColumnWalk::new(span_ref.at.xz(), self.last_column(to), from, to),
            0.0,
        );
        while let Some((side, exit)) = line.advance() {
            let exit = exit.clamp(entered, 1.0);
            if !visit(span_ref, entered, exit) {
                return None;
            }
            (span_ref, entered) = (self.step(span_ref, side)?, exit);
        }
        visit(span_ref, entered, 1.0).then_some(span_ref)
    }

    /// As [`Self::walk`], but faster. Of each stretch of open floor, `accept` is given only the first span.
    #[inline]
    pub fn walk_while<'a>(
        &'a self,
        mut span_ref: SpanRef<'a>,
        (from, to): (Vec2, Vec2),
        accept: impl Fn(SpanRef<'a>) -> bool,
    ) -> Option<SpanRef<'a>> {
        let last = self.last_column(to);
        let (mut line, mut tile) = (ColumnWalk::new(span_ref.at.xz(), last, from, to), None);
        while accept(span_ref) {
            if !tile.is_some_and(|tile| std::ptr::eq(tile, span_ref.tile))
                && let Some(skipped) = self.skip_open(span_ref, last, from, to)
            {
                (span_ref, line) = (skipped, ColumnWalk::new(skipped.at.xz(), last, from, to));
            }
            tile = Some(span_ref.tile);
            let Some((side, _)) = line.advance() else {
                return Some(span_ref);
            };
            span_ref = self.step(span_ref, side)?;
        }
        None
    }

    #[inline]
    fn last_column(&self, to: Vec2) -> IVec2 {
        to.as_ivec2()
            .clamp(IVec2::ZERO, self.map.dimensions().size().xz() - 1)
    }

    /// The point of the floor at which a straight walk from `from` toward `to` ends, or `None` if
    /// the floor ends first.
    pub fn toward(&self, from: MapPoint, to: MapPoint) -> Option<MapPoint> {
        let span_ref = self.walk_while(self.span_at(from)?, (from.0.xz(), to.0.xz()), |_| true)?;
        Some(self.surface(span_ref, to.0.xz()))
    }

    /// Whether a walker can go straight from one point to the other, and keep `clearance` voxels
    /// from every hazard. `clearance` must not exceed [`Self::clearance`]. With 0, the floor only
    /// has to connect the points.
    #[inline]
    pub fn is_clear(&self, from: MapPoint, to: MapPoint, clearance: f32) -> bool {
        let end = self
            .span_at(from)
            .and_then(|span_ref| self.sweep(span_ref, (from.0.xz(), to.0.xz()), clearance));
        end.is_some_and(|end| self.span_at(to).is_some_and(|wanted| wanted.at == end.at))
    }

    /// As [`Self::walk`], but also returns `None` if the line comes within `clearance` voxels of a
    /// hazard.
    #[inline]
    pub fn sweep<'a>(
        &'a self,
        span_ref: SpanRef<'a>,
        (from, to): (Vec2, Vec2),
        clearance: f32,
    ) -> Option<SpanRef<'a>> {
        self.sweep_keeping(span_ref, from, to, clearance, |_| clearance)
    }

    /// `kept` gives the distance to keep from the hazard with this centre, which is at most `clearance`.
    #[inline]
    fn sweep_keeping<'a>(
        &'a self,
        mut span_ref: SpanRef<'a>,
        from: Vec2,
        to: Vec2,
        clearance: f32,
        kept: impl Fn(Vec2) -> f32,
    ) -> Option<SpanRef<'a>> {
        let normal = (to - from).perp().normalize_or_zero();
        let surely_missed = clearance + normal.abs().element_sum() / 2.0;
        let flat = |at: Vec2| Vec3A::new(at.x, 0.0, at.y);
        let is_missed = |middle: Vec2| {
            let start = from - middle;
            start.dot(normal).abs() >= surely_missed
                || distance_squared(flat(start), flat(to - from), Vec3A::splat(0.5))
                    >= kept(middle).powi(2)
        };
        let last = self.last_column(to);
        let mut line = ColumnWalk::new(span_ref.at.xz(), last, from, to);
        loop {
            if let Some(skipped) = self.skip_open(span_ref, last, from, to) {
                (span_ref, line) = (skipped, ColumnWalk::new(skipped.at.xz(), last, from, to));
            }
            let (tile, hazard_table) = (span_ref.tile, self.hazard_table(span_ref));
            // Most other tiles have no hazard near the line, and then their spans can be skipped.
            let is_free = hazard_table.is_line_clear(from, normal, surely_missed);
            while std::ptr::eq(span_ref.tile, tile) {
                if is_free {
                    line.skip_to(tile.edges);
                    span_ref = tile.span_in(line.column);
                } else if !(hazard_table.of(span_ref.index).iter())
                    .all(|by| is_missed(span_ref.middle() + by.as_vec2()))
                {
                    return None;
                }
                let Some((side, _)) = line.advance() else {
                    return Some(span_ref);
                };
                span_ref = self.step(span_ref, side)?;
            }
        }
    }

    /// As [`Self::sweep`], for a walker that may start closer than `clearance` to a hazard. It may
    /// stay that close to the hazards near its start.
    pub fn sweep_away<'a>(
        &'a self,
        span_ref: SpanRef<'a>,
        (from, to): (Vec2, Vec2),
        clearance: f32,
    ) -> Option<SpanRef<'a>> {
        let room = self.room(span_ref, from) - 2e-3;
        // The relaxed distance applies to hazards within about one clearance of the start.
        let (near, least) = (clearance.max(1.0) + 1.0, room.clamp(0.0, clearance));
        self.sweep_keeping(span_ref, from, to, clearance, |middle| {
            if from.distance(from.clamp(middle - 0.5, middle + 0.5)) < near {
                least
            } else {
                clearance
            }
        })
    }

    /// The distance from a point in a span's column to the nearest hazard, in voxels. A result
    /// above the clearance may be too large.
    pub fn room(&self, span_ref: SpanRef, at: Vec2) -> f32 {
        self.hazard_corners(span_ref)
            .map(|low| at.distance(at.clamp(low, low + 1.0)))
            .fold(f32::INFINITY, f32::min)
    }
}
