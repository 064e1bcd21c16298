//! An axis-aligned bounding box, in any space.

use glam::{BVec3, DAffine3, DVec3};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub low: DVec3,
    pub high: DVec3,
}

impl Bounds {
    pub fn new(low: DVec3, high: DVec3) -> Self {
        Self { low, high }
    }

    /// The smallest box that contains these points, if there are any.
    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Option<Self> {
        let boxes = points.into_iter().map(|point| Self::new(point, point));
        boxes.reduce(Self::union)
    }

    pub fn size(self) -> DVec3 {
        self.high - self.low
    }

    pub fn centre(self) -> DVec3 {
        self.low.midpoint(self.high)
    }

    /// The corner that is high along x for bit 0 of `index`, y for bit 1 and z for bit 2.
    pub fn corner(self, index: usize) -> DVec3 {
        let high = BVec3::new(index & 1 != 0, index & 2 != 0, index & 4 != 0);
        DVec3::select(high, self.high, self.low)
    }

    pub fn grown(self, margin: f64) -> Self {
        Self::new(self.low - margin, self.high + margin)
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn holds(self, other: Self) -> bool {
        (self.low.cmple(other.low) & self.high.cmpge(other.high)).all()
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        (self.low.cmple(other.high) & other.low.cmple(self.high)).all()
    }

    /// The smallest axis-aligned box that contains this box after a transform.
    pub fn transformed(self, transform: DAffine3) -> Self {
        let centre = transform.transform_point3(self.centre());
        let half = transform.matrix3.abs() * (self.size() / 2.0);
        Self::new(centre - half, centre + half)
    }
}
