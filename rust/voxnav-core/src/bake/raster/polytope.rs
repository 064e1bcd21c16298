//! The range of heights that a convex polytope covers over a rectangle.
//!
//! By the separating axis theorem, the polytope meets a box unless one of its faces, or an edge of
//! its silhouette along an axis, separates them.

use glam::{DAffine3, DVec3};

use super::cell_axis::{Interval, lesser};
use crate::bake::Bounds;
use crate::bake::shapes::{ConvexHull, outline};

/// The linear function `offset - x * along_x - z * along_z`.
#[derive(Clone, Copy)]
struct PlaneBound {
    along_x: f64,
    along_z: f64,
    offset: f64,
}

/// A convex solid in map space.
#[derive(Default)]
pub struct Polytope {
    /// Upper bounds on y: inside the solid, each function is at least y.
    ceilings: Vec<PlaneBound>,
    /// Lower bounds on y: inside the solid, each function is at least -y.
    floors: Vec<PlaneBound>,
    /// Vertical planes: inside the solid, each function is at least 0.
    walls: Vec<PlaneBound>,
}

impl Polytope {
    /// Every point with `normal · point <= distance`.
    pub fn half_space(normal: DVec3, distance: f64) -> Self {
        let mut polytope = Self::default();
        polytope.cut(normal, distance);
        polytope
    }

    /// Transforms a hull into map space, and also returns its least thickness. `bounds` is its
    /// tight bounding box in map space.
    pub fn new(hull: &ConvexHull, map_from_shape: DAffine3, bounds: Bounds) -> (Self, f64) {
        let mut polytope = Self::default();
        for (axis, direction) in DVec3::AXES.into_iter().enumerate() {
            polytope.cut(direction, bounds.high[axis]);
            polytope.cut(-direction, -bounds.low[axis]);
        }
        let for_normals = map_from_shape.matrix3.inverse().transpose();
        let mut thickness = if hull.slabs.is_empty() {
            0.0
        } else {
            f64::INFINITY
        };
        for slab in &hull.slabs {
            let normal = for_normals * slab.normal;
            thickness = thickness.min((slab.high - slab.low) / normal.length());
            polytope.cut_oblique(normal, slab.high + normal.dot(map_from_shape.translation));
        }
        let place = |vertex: &DVec3| map_from_shape.transform_point3(*vertex);
        let vertices: Vec<_> = hull.vertices.iter().map(place).collect();
        for (axis, direction) in DVec3::AXES.into_iter().enumerate() {
            let ring = outline(&vertices, |point| {
                [point[(axis + 1) % 3], point[(axis + 2) % 3]]
            });
            for (&from, &to) in ring.iter().zip(ring.iter().cycle().skip(1)) {
                // Skip an edge that is too short to have a reliable direction. Its neighbours bound
                // the solid.
                let normal = (to - from).cross(direction);
                if normal.length_squared() > 1e-12 {
                    polytope.cut_oblique(normal, normal.dot(from));
                }
            }
        }
        (polytope, thickness)
    }

    /// As [`Self::cut`], but skips planes perpendicular to an axis, which the bounding box already
    /// provides.
    fn cut_oblique(&mut self, normal: DVec3, distance: f64) {
        if normal.cmpne(DVec3::ZERO).bitmask().count_ones() > 1 {
            self.cut(normal, distance);
        }
    }

    /// Keeps the points with `normal · point <= distance`.
    fn cut(&mut self, normal: DVec3, distance: f64) {
        let length = normal.length();
        let (limits, scale) = match normal.y / length {
            1e-12.. => (&mut self.ceilings, normal.y),
            ..-1e-12 => (&mut self.floors, -normal.y),
            _ => (&mut self.walls, length),
        };
        limits.push(PlaneBound {
            along_x: normal.x / scale,
            along_z: normal.z / scale,
            offset: distance / scale,
        });
    }

    #[inline]
    pub fn heights(&self, x: Interval, z: Interval) -> Interval {
        let ((x, half_x), (z, half_z)) = (x.centre_and_half(), z.centre_and_half());
        let tightest = |limits: &[PlaneBound]| {
            limits.iter().fold(f64::INFINITY, |least, limit| {
                let room = limit.along_x.abs() * half_x + limit.along_z.abs() * half_z;
                lesser(
                    limit.offset - limit.along_x * x - limit.along_z * z + room,
                    least,
                )
            })
        };
        if tightest(&self.walls) < 0.0 {
            return Interval::EMPTY;
        }
        Interval::new(-tightest(&self.floors), tightest(&self.ceilings))
    }
}
