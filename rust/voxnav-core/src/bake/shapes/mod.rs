//! Plain collision shapes, as a physics engine describes them, and their transforms.
//!
//! Constructing a shape only moves its data in. Derived data is computed once, by the first thread
//! that needs it, and is shared by all the shape's instances.

mod bounds;
mod convex;
mod even_scale;
mod growth;
mod height_map;
mod mesh;
mod planes;

use std::sync::Arc;

pub use bounds::Bounds;
pub(super) use convex::ConvexHull;
pub use convex::ConvexPoints;
pub(crate) use convex::outline;
pub use even_scale::even_out_scales;
use glam::{DAffine3, DVec3, Vec3, Vec3Swizzles};
pub use height_map::HeightMap;
pub use mesh::Mesh;

/// A shape centred on its own origin. The axis of a capsule or cylinder is y.
#[derive(Debug)]
pub enum Shape {
    /// Every point with `normal · point <= distance`.
    HalfSpace {
        normal: DVec3,
        distance: f64,
    },
    Sphere {
        radius: f64,
    },
    Box {
        half_extents: DVec3,
    },
    /// `height` includes both caps.
    Capsule {
        radius: f64,
        height: f64,
    },
    Cylinder {
        radius: f64,
        height: f64,
    },
    Convex(ConvexPoints),
    /// A mesh is hollow, even if it is closed.
    Mesh(Mesh),
    /// A height map is solid all the way down.
    HeightMap(HeightMap),
}

impl Shape {
    /// A line with no thickness from the origin to `end`.
    pub fn segment(end: Vec3) -> Self {
        Self::Mesh(Mesh::new(vec![[Vec3::ZERO, end, end]], true))
    }

    /// The ends of a solid that is only a line or a point, and so has no faces.
    pub(super) fn as_segment(&self) -> Option<[DVec3; 2]> {
        match self {
            Self::Sphere { radius: 0.0 } => Some([DVec3::ZERO; 2]),
            Self::Capsule {
                radius: 0.0,
                height,
            }
            | Self::Cylinder {
                radius: 0.0,
                height,
            } => Some([-0.5, 0.5].map(|share| DVec3::Y * height * share)),
            Self::Convex(convex) if convex.hull().faces.is_empty() => {
                let points = &convex.hull().vertices;
                let farthest = |from: DVec3| {
                    let by_distance =
                        |a: &DVec3, b: &DVec3| a.distance(from).total_cmp(&b.distance(from));
                    points.iter().copied().max_by(by_distance)
                };
                let first = farthest(*points.first()?)?;
                Some([first, farthest(first)?])
            }
            _ => None,
        }
    }

    fn has_finite_size(&self) -> bool {
        let is_length = |value: f64| value.is_finite() && value >= 0.0;
        match *self {
            Self::HalfSpace { normal, distance } => {
                normal.try_normalize().is_some() && distance.is_finite()
            }
            Self::Sphere { radius } => is_length(radius),
            Self::Box { half_extents } => half_extents.to_array().into_iter().all(is_length),
            Self::Capsule { radius, height } | Self::Cylinder { radius, height } => {
                is_length(radius) && is_length(height)
            }
            // These shapes ignore their own points that are not finite.
            Self::Convex(_) | Self::Mesh(_) | Self::HeightMap(_) => true,
        }
    }
}

/// One instance of a shape, under any translation, rotation, scale, shear or mirror.
#[derive(Clone, Debug)]
pub struct Collider {
    pub shape: Arc<Shape>,
    pub world_from_shape: DAffine3,
    /// Whether generated links may start on this collider.
    pub starts_links: bool,
    /// Whether a volume that grows to cover its level must cover this collider.
    pub is_in_level: bool,
}

impl Collider {
    pub fn new(shape: impl Into<Arc<Shape>>, world_from_shape: DAffine3) -> Self {
        Self {
            shape: shape.into(),
            world_from_shape,
            starts_links: true,
            is_in_level: true,
        }
    }

    /// False if the size or transform is not finite, or the scale is zero. An invalid collider is
    /// never baked.
    pub fn is_valid(&self) -> bool {
        self.shape.has_finite_size()
            && self.world_from_shape.is_finite()
            && self.world_from_shape.matrix3.determinant().is_normal()
    }

    /// The tight bounding box in another frame, or `None` if the collider is infinite, empty or
    /// invalid. A height map's box contains only its surface.
    pub fn bounds(&self, frame_from_world: DAffine3) -> Option<Bounds> {
        if !self.is_valid() {
            return None;
        }
        let transform = frame_from_world * self.world_from_shape;
        let place = |point: Vec3| transform.transform_point3(point.as_dvec3());
        let rows = transform.matrix3.transpose();
        let rows = [rows.x_axis, rows.y_axis, rows.z_axis];
        let symmetric = |reach: &dyn Fn(DVec3) -> f64| {
            let half = DVec3::from(rows.map(reach));
            Some(Bounds::new(
                transform.translation - half,
                transform.translation + half,
            ))
        };
        match &*self.shape {
            Shape::HalfSpace { .. } => None,
            Shape::Sphere { radius } => symmetric(&|row| radius * row.length()),
            Shape::Box { half_extents } => symmetric(&|row| row.abs().dot(*half_extents)),
            Shape::Capsule { radius, height } => symmetric(&|row| {
                radius * row.length() + (height / 2.0 - radius).max(0.0) * row.y.abs()
            }),
            Shape::Cylinder { radius, height } => {
                symmetric(&|row| radius * row.xz().length() + height / 2.0 * row.y.abs())
            }
            Shape::Convex(convex) => Bounds::around(convex.points().iter().copied().map(place)),
            Shape::Mesh(mesh) => Bounds::around(mesh.corners().map(place)),
            Shape::HeightMap(map) => {
                Bounds::around(map.points().map(|point| transform.transform_point3(point)))
            }
        }
    }
}
