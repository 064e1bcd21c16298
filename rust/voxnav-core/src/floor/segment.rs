//! A line segment as seen from above.

use glam::Vec2;

/// The two coordinates are x and z. "Left" is the side that [`Vec2::perp`] points to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Segment {
    pub from: Vec2,
    pub to: Vec2,
}

impl Segment {
    #[inline]
    pub fn new(from: Vec2, to: Vec2) -> Self {
        Self { from, to }
    }

    #[inline]
    pub fn delta(self) -> Vec2 {
        self.to - self.from
    }

    #[inline]
    pub fn length(self) -> f32 {
        self.delta().length()
    }

    /// The point at a share of the way, from 0 to 1.
    #[inline]
    pub fn at(self, share: f32) -> Vec2 {
        self.from + self.delta() * share
    }

    /// The part between two shares of the way.
    #[inline]
    pub fn part(self, first: f32, last: f32) -> Self {
        let to = if last == 1.0 { self.to } else { self.at(last) };
        Self::new(self.at(first), to)
    }

    /// Positive for a point on the left. It is the distance from the line, times the length.
    #[inline]
    pub fn side(self, point: Vec2) -> f32 {
        self.delta().perp_dot(point - self.from)
    }

    /// The share of the way at which a point is abreast. It may be outside 0 to 1.
    #[inline]
    pub fn share_of(self, point: Vec2) -> f32 {
        (point - self.from).dot(self.delta()) / self.delta().length_squared().max(1e-12)
    }

    #[inline]
    pub fn nearest(self, point: Vec2) -> Vec2 {
        self.at(self.share_of(point).clamp(0.0, 1.0))
    }

    #[inline]
    pub fn distance_squared(self, point: Vec2) -> f32 {
        (point - self.from - self.delta() * self.share_of(point).clamp(0.0, 1.0)).length_squared()
    }

    #[inline]
    pub fn crosses(self, other: Self) -> bool {
        self.side(other.from) * self.side(other.to) < 0.0
            && other.side(self.from) * other.side(self.to) < 0.0
    }

    /// The squared distance between two segments.
    #[inline]
    pub fn gap_squared(self, other: Self) -> f32 {
        if self.crosses(other) {
            return 0.0;
        }
        let own = (self.distance_squared(other.from)).min(self.distance_squared(other.to));
        own.min(other.distance_squared(self.from))
            .min(other.distance_squared(self.to))
    }

    /// The part that is on the left of a line, or on it.
    #[inline]
    pub fn left_of(self, line: Self) -> Option<Self> {
        let (first, last) = (line.side(self.from), line.side(self.to));
        match (first >= 0.0, last >= 0.0) {
            (true, true) => Some(self),
            (false, false) => None,
            (true, false) => Some(self.part(0.0, first / (first - last))),
            (false, true) => Some(self.part(first / (first - last), 1.0)),
        }
    }

    #[inline]
    pub fn reversed(self) -> Self {
        Self::new(self.to, self.from)
    }
}
