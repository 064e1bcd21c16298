//! The true distance between a segment and the set voxels of a grid.

use glam::Vec3A;

use super::{BitGrid, MapPoint, Voxel};

/// The distance from a voxel's centre to its corners.
pub const HALF_DIAGONAL: f32 = 0.866_03;

impl BitGrid {
    /// Whether every point from `from` to `to` is at least `clearance`, which must be above 0,
    /// away from every set voxel.
    pub fn is_clear(&self, from: MapPoint, to: MapPoint, clearance: f32) -> bool {
        let delta = to.0 - from.0;
        let along = delta / delta.length_squared().max(1e-12);
        let surely_missed = (clearance + HALF_DIAGONAL).powi(2);
        !self.any_in_sweep(from, to, Vec3A::splat(clearance), |voxel| {
            let start = from.0 - voxel.centre().0;
            let t = (-start.dot(along)).clamp(0.0, 1.0);
            // The segment's point that is nearest the voxel's centre decides most cases.
            let nearest = start + delta * t;
            let outside = (nearest.abs() - 0.5).max(Vec3A::ZERO);
            outside.length_squared() < clearance * clearance
                || nearest.length_squared() < surely_missed
                    && distance_squared(start, delta, Vec3A::splat(0.5)) < clearance * clearance
        })
    }

    /// Whether a box of half extents `half` can move from `from` to `to` and keep `clearance`,
    /// which must be above 0, from every set voxel.
    pub fn is_clear_for_box(
        &self,
        from: MapPoint,
        to: MapPoint,
        half: Vec3A,
        clearance: f32,
    ) -> bool {
        !self.any_touched(from, to, half, clearance, |_| true)
    }

    /// Whether a box of half extents `half`, moving from `from` to `to`, comes within `clearance`
    /// of a set voxel for which `counts` is true.
    pub fn any_touched(
        &self,
        from: MapPoint,
        to: MapPoint,
        half: Vec3A,
        clearance: f32,
        mut counts: impl FnMut(Voxel) -> bool,
    ) -> bool {
        self.any_in_sweep(from, to, half + clearance, |voxel| {
            distance_squared(from.0 - voxel.centre().0, to.0 - from.0, half + 0.5)
                < clearance * clearance
                && counts(voxel)
        })
    }
}

/// The squared distance between a segment and a box of half extents `half` about the origin.
#[inline]
pub fn distance_squared(start: Vec3A, delta: Vec3A, half: Vec3A) -> f32 {
    box_approach(start, delta, half).0
}

/// As [`distance_squared`], and where the segment is nearest, from 0 at its start to 1 at its end.
///
/// The distance is convex along the segment, and its derivative is linear between the points where
/// the segment crosses the plane of a face. So the minimum is found by interpolating the derivative
/// to 0 between two such points.
pub fn box_approach(start: Vec3A, delta: Vec3A, half: Vec3A) -> (f32, f32) {
    let outside = |t: f32| {
        let at = start + delta * t;
        at - at.clamp(-half, half)
    };
    let slope = |t: f32| outside(t).dot(delta);
    let (mut low, mut high) = ((0.0, slope(0.0)), (1.0, slope(1.0)));
    if low.1 >= 0.0 {
        return (outside(0.0).length_squared(), 0.0);
    }
    if high.1 <= 0.0 {
        return (outside(1.0).length_squared(), 1.0);
    }
    let planes = [(-half - start) / delta, (half - start) / delta];
    for t in planes.iter().flat_map(|t| t.to_array()) {
        // An axis that the segment doesn't move along gives an infinity or a NaN, and fails this.
        if t > low.0 && t < high.0 {
            match slope(t) {
                slope if slope < 0.0 => low = (t, slope),
                slope => high = (t, slope),
            }
        }
    }
    let t = low.0 + (high.0 - low.0) * low.1 / (low.1 - high.1);
    (outside(t).length_squared(), t)
}
