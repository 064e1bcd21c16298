//! One convex piece of a map's geometry.

use glam::Vec3A;

use crate::voxel::{Polygon, box_approach};

pub(super) enum Piece {
    Polygon(Polygon),
    /// Whole cubes, from the lowest to the highest corner.
    Box(Vec3A, Vec3A),
}

impl Piece {
    pub fn bounds(&self) -> (Vec3A, Vec3A) {
        match self {
            Self::Polygon(polygon) => polygon.bounds(),
            Self::Box(low, high) => (*low, *high),
        }
    }

    /// Whether a point is at least `reach` from a polygon's plane, which is quick to tell.
    #[inline]
    pub fn is_surely_beyond(&self, point: Vec3A, reach: f32) -> bool {
        matches!(self, Self::Polygon(polygon) if polygon.height(point).abs() >= reach)
    }

    #[inline]
    pub fn nearest(&self, point: Vec3A) -> Vec3A {
        match self {
            Self::Polygon(polygon) => polygon.nearest(point),
            Self::Box(low, high) => point.max(*low).min(*high),
        }
    }

    /// As [`Polygon::approach`].
    #[inline]
    pub fn approach(&self, from: Vec3A, to: Vec3A, limit: f32) -> Option<(f32, f32)> {
        match self {
            Self::Polygon(polygon) => polygon.approach(from, to, limit),
            Self::Box(low, high) => Some(box_approach(
                from - low.midpoint(*high),
                to - from,
                (high - low) / 2.0,
            ))
            .filter(|(distance, _)| *distance < limit * limit),
        }
    }
}
