//! A flat convex polygon, and its distance from points and segments.

use glam::{Vec2, Vec3A, Vec3Swizzles};
use smallvec::SmallVec;

/// A polygon that is narrower than about this, in voxels, has no reliable plane. Its edges stand
/// for it.
const SLIVER: f32 = 0.02;

/// A polygon in map space. It may be as little as a segment or a point.
#[derive(Clone, Debug)]
pub struct Polygon {
    pub corners: SmallVec<[Vec3A; 6]>,
    /// The unit normal, from whose side the corners run clockwise. Zero for a sliver.
    pub normal: Vec3A,
}

impl Polygon {
    /// There must be at least one corner.
    #[inline]
    pub fn new(corners: SmallVec<[Vec3A; 6]>) -> Self {
        let (first, mut area, mut longest) = (corners[0], Vec3A::ZERO, 0.0_f32);
        for pair in corners[1..].windows(2) {
            let (a, b) = (pair[0] - first, pair[1] - first);
            area += b.cross(a);
            longest = longest.max(a.length_squared().max(b.length_squared()));
        }
        let normal = match area.length_squared() > SLIVER * SLIVER * longest {
            true => area.normalize(),
            false => Vec3A::ZERO,
        };
        Self { corners, normal }
    }

    #[inline]
    pub fn edges(&self) -> impl Iterator<Item = (Vec3A, Vec3A)> {
        let mut before = self.corners[self.corners.len() - 1];
        (self.corners.iter()).map(move |corner| (std::mem::replace(&mut before, *corner), *corner))
    }

    /// The lowest and the highest corner of the bounding box.
    #[inline]
    pub fn bounds(&self) -> (Vec3A, Vec3A) {
        let all = (Vec3A::INFINITY, Vec3A::NEG_INFINITY);
        (self.corners.iter()).fold(all, |(low, high), at| (low.min(*at), high.max(*at)))
    }

    /// The signed distance from the plane, positive in front.
    #[inline]
    pub fn height(&self, point: Vec3A) -> f32 {
        self.normal.dot(point - self.corners[0])
    }

    /// Whether a point of the plane is inside. This counts crossings, because rounding can turn a
    /// short edge so far that its half-plane would cut the polygon.
    #[inline]
    fn contains(&self, point: Vec3A) -> bool {
        let along = self.normal.abs();
        if along.y >= along.x.max(along.z) {
            self.is_round(point, Vec3A::zx)
        } else if along.x >= along.z {
            self.is_round(point, Vec3A::yz)
        } else {
            self.is_round(point, Vec3A::xy)
        }
    }

    /// Whether the edges go round a point, in a projection.
    #[inline]
    fn is_round(&self, point: Vec3A, project: impl Fn(Vec3A) -> Vec2) -> bool {
        let (mut a, mut is_inside) = (project(self.corners[self.corners.len() - 1] - point), false);
        for corner in &self.corners {
            let b = project(*corner - point);
            let straddles = (a.y > 0.0) != (b.y > 0.0);
            is_inside ^= straddles & ((a.x * b.y > a.y * b.x) == (b.y > 0.0));
            a = b;
        }
        is_inside
    }

    #[inline]
    pub fn faces_up(&self) -> bool {
        self.normal.y > 0.02
    }

    /// The height at an x and a z, if the polygon is there and faces up.
    #[inline]
    pub fn top_at(&self, at: Vec2) -> Option<f32> {
        let point = Vec3A::new(at.x, self.corners[0].y, at.y);
        (self.faces_up() && self.is_round(point, Vec3A::zx))
            .then(|| point.y - self.height(point) / self.normal.y)
    }

    /// The polygon's point that is nearest `point`.
    #[inline]
    pub fn nearest(&self, point: Vec3A) -> Vec3A {
        let foot = point - self.normal * self.height(point);
        if self.normal != Vec3A::ZERO && self.contains(foot) {
            return foot;
        }
        let mut best = (Vec3A::INFINITY, point);
        for (a, b) in self.edges() {
            let edge = b - a;
            let share = (point - a).dot(edge) / edge.length_squared().max(1e-12);
            let at = a + edge * share.clamp(0.0, 1.0);
            let distance = Vec3A::splat(at.distance_squared(point));
            best = (
                best.0.min(distance),
                Vec3A::select(distance.cmplt(best.0), at, best.1),
            );
        }
        best.1
    }

    /// The squared distance from a segment, and where the segment is nearest, from 0 at its start
    /// to 1 at its end. `None` if the distance is at least `limit`.
    #[inline]
    pub fn approach(&self, from: Vec3A, to: Vec3A, limit: f32) -> Option<(f32, f32)> {
        let (delta, mut best) = (to - from, (limit * limit, f32::NAN));
        if self.normal != Vec3A::ZERO {
            let (first, last) = (self.height(from), self.height(to));
            if first.min(last) >= limit || first.max(last) <= -limit {
                return None;
            }
            let (share, height) = match first * last < 0.0 {
                true => (first / (first - last), 0.0),
                false if first.abs() <= last.abs() => (0.0, first),
                false => (1.0, last),
            };
            // The segment's point that is nearest the plane decides, if it is over the polygon.
            // Otherwise an edge is nearest.
            if self.contains(from + delta * share - self.normal * height) {
                return Some((height * height, share));
            }
        }
        for (a, b) in self.edges() {
            let near = between_segments(from - a, delta, b - a);
            if near.0 < best.0 {
                best = near;
            }
        }
        (!best.1.is_nan()).then_some(best)
    }
}

/// The squared distance between the segments `start + s * delta` and `t * edge`, and that `s`.
#[inline]
pub fn between_segments(start: Vec3A, delta: Vec3A, edge: Vec3A) -> (f32, f32) {
    let (long, wide) = (
        delta.length_squared().max(1e-12),
        edge.length_squared().max(1e-12),
    );
    // Measured across the segment, so that a long segment costs no precision.
    let across = edge - delta * (delta.dot(edge) / long);
    let on_edge = (start.dot(across) / across.length_squared().max(1e-12)).clamp(0.0, 1.0);
    let share = ((edge * on_edge - start).dot(delta) / long).clamp(0.0, 1.0);
    let at = start + delta * share;
    let on_edge = (at.dot(edge) / wide).clamp(0.0, 1.0);
    (at.distance_squared(edge * on_edge), share)
}
