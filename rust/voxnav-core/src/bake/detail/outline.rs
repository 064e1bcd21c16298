//! A convex polygon in double precision, while it is being cut to size.

use glam::{DVec3, IVec3};
use smallvec::SmallVec;

use crate::bake::Bounds;
use crate::voxel::Brick;

/// How far beyond its brick or voxel a polygon is kept, in voxels. A face that lies between two
/// layers of voxels belongs to one of them, and must not be cut away from it.
const OVERLAP: f64 = 1.0 / 60.0;

/// The corners in map space, clockwise as seen from the front.
#[derive(Clone, Debug, Default)]
pub struct Outline(pub SmallVec<[DVec3; 10]>);

impl Outline {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Points to the front. Zero if the polygon has no area.
    pub fn normal(&self) -> DVec3 {
        self.area_vector().normalize_or_zero()
    }

    /// Points to the front, with twice the area as its length.
    pub fn area_vector(&self) -> DVec3 {
        let fan = self.0.windows(2).skip(1);
        let areas = fan.map(|edge| (edge[1] - self.0[0]).cross(edge[0] - self.0[0]));
        areas.sum()
    }

    /// The part in which `height`, a linear function, is at most 0.
    #[inline]
    pub fn under(&self, height: impl Fn(DVec3) -> f64) -> Self {
        let mut kept = SmallVec::new();
        let Some(&last) = self.0.last() else {
            return Self(kept);
        };
        let mut before = (last, height(last));
        for &corner in &self.0 {
            let now = (corner, height(corner));
            if before.1 * now.1 < 0.0 {
                // From the lower end, so that two polygons cut a shared edge at the same point.
                let (a, b) = if now.1 < 0.0 {
                    (now, before)
                } else {
                    (before, now)
                };
                kept.push(a.0 + (b.0 - a.0) * (a.1 / (a.1 - b.1)));
            }
            if now.1 <= 0.0 {
                kept.push(corner);
            }
            before = now;
        }
        Self(kept)
    }

    /// The part in a box.
    #[inline]
    pub fn within(mut self, bounds: Bounds) -> Self {
        let Some(own) = Bounds::around(self.0.iter().copied()) else {
            return self;
        };
        for axis in 0..3 {
            if own.low[axis] < bounds.low[axis] {
                self = self.under(|at| bounds.low[axis] - at[axis]);
            }
            if own.high[axis] > bounds.high[axis] {
                self = self.under(|at| at[axis] - bounds.high[axis]);
            }
        }
        self
    }

    /// The part in the brick at these brick coordinates.
    #[inline]
    pub fn in_brick(self, brick: IVec3) -> Self {
        self.in_cube(brick * Brick::SIDE, Brick::SIDE)
    }

    /// The part in a cube of voxels.
    #[inline]
    pub fn in_cube(self, low: IVec3, side: i32) -> Self {
        self.within(Bounds::new(low.as_dvec3(), (low + side).as_dvec3()).grown(OVERLAP))
    }
}
