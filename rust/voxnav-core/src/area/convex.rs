//! One convex solid of an area, in map space.

use glam::{DAffine3, DVec3, DVec4, Vec3A, Vec3Swizzles, Vec4};

use super::shape::placed;
use crate::bake::{Bounds, Outline, outline};
use crate::voxel::Dimensions;

/// Each solid is grown by this many voxels, so that two that touch leave no crack between them.
const SKIN: f32 = 0.01;
/// A walker is in an area that ends this far under its feet, in voxels: a road may be flush with the floor.
const UNDERFOOT: f32 = 0.4;

/// How far below and above an agent's position an area holds it, in voxels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reach {
    pub below: f32,
    pub above: f32,
}

impl Reach {
    pub const POINT: Self = Self {
        below: 0.0,
        above: 0.0,
    };

    pub fn walker(height: f32) -> Self {
        Self {
            below: UNDERFOOT,
            above: height,
        }
    }

    /// The plane that bounds the agent's position where this one bounds the solid.
    #[inline]
    pub fn widen(self, plane: Vec4) -> Vec4 {
        plane.with_w(plane.w + SKIN + (plane.y * self.below).max(-plane.y * self.above))
    }
}

/// How far a point is in front of a plane.
#[inline]
pub(super) fn height(plane: Vec4, at: Vec3A) -> f32 {
    Vec3A::from_vec4(plane).dot(at) - plane.w
}

#[derive(Debug)]
pub struct Convex {
    /// The planes of its faces, and then upright ones round its outline as seen from above. Each is an
    /// outward unit normal and a distance.
    pub planes: Vec<Vec4>,
    pub(super) faces: Vec<Outline>,
    /// The box round its part of the map.
    pub low: Vec3A,
    pub high: Vec3A,
}

impl Convex {
    /// `None` if it is not on the map.
    pub(super) fn new(
        solid: &[(DVec4, Outline)],
        map_from_area: DAffine3,
        dimensions: Dimensions,
    ) -> Option<Self> {
        let (mut planes, mut faces): (Vec<_>, Vec<_>) =
            placed(solid.iter().cloned(), map_from_area).unzip();
        let corners: Vec<_> = faces.iter().flat_map(|it| it.0.iter().copied()).collect();
        let map = Bounds::new(DVec3::ZERO, dimensions.size().as_dvec3()).grown(2.0);
        let bounds = Bounds::around(corners.iter().copied())?.grown(SKIN.into());
        if !bounds.overlaps(map) || !planes.iter().all(|it| it.is_finite()) {
            return None;
        }
        for (face, plane) in faces.iter_mut().zip(&planes) {
            (face.0.iter_mut()).for_each(|at| *at += plane.truncate() * f64::from(SKIN));
            *face = std::mem::take(face).within(map);
        }
        let ring = outline(&corners, |at| [at.x, at.z]);
        for (from, to) in ring.iter().zip(ring.iter().cycle().skip(1)) {
            let edge = (*to - *from).xz();
            if edge.length() > 0.05 {
                let normal = DVec3::new(edge.y, 0.0, -edge.x).normalize();
                let farthest = (ring.iter()).fold(f64::MIN, |most, at| most.max(normal.dot(*at)));
                if (planes.iter()).all(|it| it.truncate().dot(normal) < 0.9999) {
                    planes.push(normal.extend(farthest));
                }
            }
        }
        Some(Self {
            planes: planes.iter().map(|it| it.as_vec4()).collect(),
            faces,
            low: bounds.low.max(map.low).as_vec3a(),
            high: bounds.high.min(map.high).as_vec3a(),
        })
    }

    #[inline]
    pub fn holds(&self, at: Vec3A, reach: Reach) -> bool {
        (self.planes.iter()).all(|plane| height(reach.widen(*plane), at) < 0.0)
    }

    /// The part of a segment that it holds, from 0 to 1. The part begins under 0 if it holds the start.
    #[inline]
    pub(super) fn clip(&self, [from, to]: [Vec3A; 2], reach: Reach) -> Option<[f32; 2]> {
        let (mut enter, mut leave) = (-1.0_f32, 1.0_f32);
        for plane in &self.planes {
            let plane = reach.widen(*plane);
            let (first, last) = (height(plane, from), height(plane, to));
            match (first < 0.0, last < 0.0) {
                (true, true) => {}
                (false, false) => return None,
                (false, true) => enter = enter.max(first / (first - last)),
                (true, false) => leave = leave.min(first / (first - last)),
            }
        }
        (enter < leave).then_some([enter, leave])
    }
}
