//! Grows a collider by a margin.

use glam::{BVec3, DVec3};

use super::{Collider, ConvexPoints, Shape};

/// A hull with more vertices than this is too slow to grow in every tick.
const MOST_VERTICES: usize = 32;

impl Collider {
    /// A collider that holds all that is within `distance` of this one. `None` for a mesh, a height map,
    /// a half space or a detailed hull.
    pub fn grown(&self, distance: f64) -> Option<Self> {
        let rows = self.world_from_shape.matrix3.inverse().transpose();
        let more = DVec3::from([0, 1, 2].map(|axis| rows.col(axis).length())) * distance;
        let most = more.max_element();
        let shape = match *self.shape {
            _ if !self.is_valid() => return Some(self.clone()),
            Shape::Box { half_extents } => Shape::Box {
                half_extents: half_extents + more,
            },
            Shape::Sphere { radius } => Shape::Sphere {
                radius: radius + most,
            },
            Shape::Capsule { radius, height } => Shape::Capsule {
                radius: radius + most,
                height: height + 2.0 * most,
            },
            Shape::Cylinder { radius, height } => Shape::Cylinder {
                radius: radius + more.x.max(more.z),
                height: height + 2.0 * more.y,
            },
            Shape::Convex(ref convex) if convex.hull().vertices.len() <= MOST_VERTICES => {
                let corner = |bits: u8| BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0);
                let offsets = (0..8).map(|bits| DVec3::select(corner(bits), more, -more));
                let vertices = &convex.hull().vertices;
                let points =
                    offsets.flat_map(|by| vertices.iter().map(move |at| (*at + by).as_vec3()));
                Shape::Convex(ConvexPoints::new(points.collect()))
            }
            _ => return None,
        };
        Some(Self {
            shape: shape.into(),
            ..*self
        })
    }
}
