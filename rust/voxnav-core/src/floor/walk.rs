//! Finds the floor under a point, and follows it along a straight line.

use glam::{IVec2, IVec3, Vec2, Vec3A, Vec3Swizzles};

use super::line::ColumnWalk;
use super::{Floors, SpanRef};
use crate::voxel::{MapPoint, Voxel, distance_squared};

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
        let mut sunk = None;
        for span_ref in self.column_down(
            Voxel(at + IVec3::Y * (self.metrics.layers + 1)),
            (y - depth) as i32,
        ) {
            let span = span_ref.span();
            if span.top <= y {
                return Some(span_ref)
                    .filter(|_| y < f32::from(span.ceiling) || self.is_open_up_to(span_ref, at.y))
                    .or(sunk);
            } else if span.top - y <= self.metrics.rise {
                sunk = Some(span_ref);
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
        let (mut line, mut entered) = (self.line(span_ref, from, to), 0.0);
        while let Some((side, exit)) = line.advance() {
            let exit = exit.clamp(entered, 1.0);
            if !visit(span_ref, entered, exit) {
                return None;
            }
            (span_ref, entered) = (self.step(span_ref, side)?, exit);
        }
        visit(span_ref, entered, 1.0).then_some(span_ref)
    }

    #[inline]
    fn line(&self, span_ref: SpanRef, from: Vec2, to: Vec2) -> ColumnWalk {
        let last = (to.as_ivec2()).clamp(IVec2::ZERO, self.map.dimensions().size().xz() - 1);
        ColumnWalk::new(span_ref.at.xz(), last, from, to)
    }

    /// The point of the floor at which a straight walk from `from` toward `to` ends, or `None` if
    /// the floor ends first.
    pub fn toward(&self, from: MapPoint, to: MapPoint) -> Option<MapPoint> {
        let span_ref = self.walk(self.span_at(from)?, (from.0.xz(), to.0.xz()), |_, _, _| {
            true
        })?;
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
        mut span_ref: SpanRef<'a>,
        (from, to): (Vec2, Vec2),
        clearance: f32,
    ) -> Option<SpanRef<'a>> {
        let normal = (to - from).perp().normalize_or_zero();
        let surely_missed = clearance + normal.abs().element_sum() / 2.0;
        let flat = |at: Vec2| Vec3A::new(at.x, 0.0, at.y);
        let is_missed = |middle: Vec2| {
            let start = from - middle;
            start.dot(normal).abs() >= surely_missed
                || distance_squared(flat(start), flat(to - from), Vec3A::splat(0.5))
                    >= clearance * clearance
        };
        let mut line = self.line(span_ref, from, to);
        loop {
            let (tile, hazard_table) = (span_ref.tile, self.hazard_table(span_ref));
            // Most tiles have no hazard near the line, and then their spans can be skipped.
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
        let flat = |at: Vec2| Vec3A::new(at.x, 0.0, at.y);
        // The relaxed distance applies to hazards within about one clearance of the start.
        let (near, least) = (clearance.max(1.0) + 1.0, room.clamp(0.0, clearance));
        self.walk(span_ref, (from, to), |span_ref, _, _| {
            self.hazard_corners(span_ref).all(|low| {
                let kept = if from.distance(from.clamp(low, low + 1.0)) < near {
                    least
                } else {
                    clearance
                };
                distance_squared(flat(from - low - 0.5), flat(to - from), Vec3A::splat(0.5))
                    >= kept * kept
            })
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
