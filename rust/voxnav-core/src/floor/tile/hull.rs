//! Convex hulls of points on a fine integer grid, where arithmetic is exact.

use glam::{IVec2, Vec2, Vec3A};
use smallvec::SmallVec;

use super::faces::kept_part;
use crate::floor::segment::Segment;

/// Grid steps in a voxel. With so few, every grid point of the largest map is an exact `f32`.
pub const UNIT: i32 = 256;

/// A point this near the side of its column is put on that side, in grid steps.
const SNAP: i32 = 6;

/// The corners of a convex polygon, with the inside on their left. It may be a segment or a point.
#[derive(Clone, Debug, Default)]
pub struct Hull(pub SmallVec<[IVec2; 8]>);

/// The grid point for a point in voxels.
#[inline]
pub fn on_grid(point: Vec2) -> IVec2 {
    // The offset makes the cast round to nearest, for points of the halo too.
    (point * UNIT as f32 + 4096.5).as_ivec2() - 4096
}

/// As [`on_grid`], but a point that only rounding has moved off a column's side is put back.
pub fn snapped(point: Vec2) -> IVec2 {
    on_grid(point).map(|at| match (at + SNAP) & (UNIT - 1) {
        offset if offset <= 2 * SNAP => at + SNAP - offset,
        _ => at,
    })
}

impl Hull {
    /// Andrew's monotone chain.
    pub fn of(points: impl IntoIterator<Item = IVec2>) -> Self {
        let mut points: SmallVec<[IVec2; 32]> = points.into_iter().collect();
        points.sort_unstable_by_key(|at| i64::from(at.x) << 32 | i64::from(at.y + (1 << 20)));
        points.dedup();
        if points.len() < 3 {
            return Self(points[..].into());
        }
        let mut hull = SmallVec::<[IVec2; 32]>::new();
        for _ in 0..2 {
            let first = hull.len();
            for &point in &points {
                while let [.., a, b] = hull[first..]
                    && (b - a).perp_dot(point - a) <= 0
                {
                    hull.pop();
                }
                hull.push(point);
            }
            hull.pop();
            points.reverse();
        }
        Self(hull[..].into())
    }

    pub fn rectangle(low: IVec2, high: IVec2) -> Self {
        Self([low, low.with_x(high.x), high, high.with_x(low.x)][..].into())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn edges(&self) -> impl Iterator<Item = (IVec2, IVec2)> {
        let next = self.0.iter().cycle().skip(1);
        self.0.iter().copied().zip(next.copied())
    }

    /// The point of the outline that is nearest to a point.
    pub fn nearest(&self, point: Vec2) -> Vec2 {
        let each = self
            .edges()
            .map(|(a, b)| Segment::new(a.as_vec2(), b.as_vec2()).nearest(point));
        each.min_by(|a, b| {
            a.distance_squared(point)
                .total_cmp(&b.distance_squared(point))
        })
        .unwrap_or(Vec2::INFINITY)
    }

    /// Whether a point is inside, or outside by no more than rounding.
    pub fn holds(&self, point: IVec2) -> bool {
        let (low, high) = (self.0.iter()).fold((IVec2::MAX, IVec2::MIN), |(low, high), at| {
            (low.min(*at), high.max(*at))
        });
        (point + SNAP).cmpge(low).all()
            && (point - SNAP).cmple(high).all()
            && (self.edges())
                .all(|(a, b)| (b - a).perp_dot(point - a) >= -SNAP * (b - a).abs().max_element())
    }

    /// What fills a crack of at most `width` between two hulls. It is empty if they touch.
    pub fn bridge_to(&self, other: &Self, width: f32) -> Self {
        let mut points = SmallVec::<[IVec2; 16]>::new();
        for (own, its) in [(self, other), (other, self)] {
            for &point in &own.0 {
                let nearest = its.nearest(point.as_vec2());
                if its.holds(point) {
                    return Self::default();
                } else if nearest.distance(point.as_vec2()) <= width {
                    points.extend([point, nearest.as_ivec2()]);
                }
            }
        }
        Self::of(points)
    }

    /// The Minkowski sum with a square that reaches `by` steps along each axis.
    pub fn grown(&self, by: i32) -> Self {
        let offsets = [(-by, -by), (by, -by), (by, by), (-by, by)].map(IVec2::from);
        Self::of((self.0.iter()).flat_map(|at| offsets.map(|offset| *at + offset)))
    }

    /// The part that is over one column.
    pub fn within(&self, column: IVec2) -> Self {
        let mut corners: SmallVec<[Vec3A; 12]> =
            self.0.iter().map(|at| at.extend(0).as_vec3a()).collect();
        for axis in 0..2 {
            let [low, high] = [0, 1].map(|by| ((column[axis] + by) * UNIT) as f32);
            corners = kept_part(&corners, |at| at[axis] - low).collect();
            corners = kept_part(&corners, |at| high - at[axis]).collect();
        }
        Self::of(corners.iter().map(|at| at.truncate().round().as_ivec2()))
    }

    /// The range, along a grid line across `axis`, of the part that is within `depth` of that line.
    pub fn extent_near(&self, axis: usize, line: i32, depth: i32) -> Option<(i32, i32)> {
        let excess = |at: IVec2| (at[axis] - line).abs() - depth;
        let along = self.edges().flat_map(|(a, b)| {
            let (first, last) = (excess(a), excess(b));
            let crossing = || a[1 - axis] + (b - a)[1 - axis] * first / (first - last);
            [
                (first <= 0).then_some(a[1 - axis]),
                (first * last < 0).then(crossing),
            ]
        });
        (along.flatten()).fold(None, |range, at| {
            let (low, high) = range.unwrap_or((at, at));
            Some((at.min(low), at.max(high)))
        })
    }
}
