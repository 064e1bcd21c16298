//! The sphere, and the upright capsule, that an agent's collision shapes fit in.

use glam::{DAffine3, DVec3, Vec3};

use crate::bake::{Bounds, Collider, Shape};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hull {
    /// In the body's own space.
    pub centre: Vec3,
    /// In metres, as the body is scaled.
    pub radius: f32,
    /// Under the centre, at the shapes' lowest point.
    pub feet: Vec3,
    /// The capsule's radius and height, in metres.
    pub girth: f32,
    pub height: f32,
    /// Whether each shape near the feet is a sphere or a capsule.
    pub has_round_feet: bool,
}

impl Hull {
    /// `shapes` are in the body's own space. The centre is that of the box round them.
    pub fn around(shapes: &[Collider], world_from_body: DAffine3) -> Option<Self> {
        let bounded = shapes
            .iter()
            .filter_map(|shape| Some((shape, shape.bounds(DAffine3::IDENTITY)?)));
        let all = bounded
            .clone()
            .map(|(_, bounds)| bounds)
            .reduce(Bounds::union)?;
        let centre = all.centre();
        let (turned, centred) = (
            DAffine3::from_mat3(world_from_body.matrix3),
            DAffine3::from_translation(-centre),
        );
        let farthest = |seen: DAffine3| {
            bounded
                .clone()
                .map(|(shape, _)| reach(&shape.shape, seen * shape.world_from_shape))
                .fold(0.0, f64::max) as f32
        };
        let is_round =
            |it: &Collider| matches!(*it.shape, Shape::Sphere { .. } | Shape::Capsule { .. });
        Some(Self {
            has_round_feet: (bounded.clone())
                .all(|(it, bounds)| is_round(it) || bounds.low.y > all.low.y + all.size().x / 2.0),
            centre: centre.as_vec3(),
            radius: farthest(turned * centred),
            feet: centre.with_y(all.low.y).as_vec3(),
            girth: farthest(turned * DAffine3::from_scale(DVec3::new(1.0, 0.0, 1.0)) * centred),
            height: (all.size().y * world_from_body.matrix3.y_axis.length()) as f32,
        })
    }
}

/// How far from the origin a shape reaches under a transform.
fn reach(shape: &Shape, transform: DAffine3) -> f64 {
    let axes = transform.matrix3;
    let across = axes.x_axis.length().max(axes.z_axis.length());
    let scale = across.max(axes.y_axis.length());
    let farthest = |points: &mut dyn Iterator<Item = DVec3>| {
        points
            .map(|point| transform.transform_point3(point).length())
            .fold(0.0, f64::max)
    };
    match shape {
        Shape::HalfSpace { .. } => 0.0,
        Shape::Sphere { radius } => transform.translation.length() + radius * scale,
        Shape::Box { half_extents } => farthest(
            &mut (0..8).map(|corner| Bounds::new(-*half_extents, *half_extents).corner(corner)),
        ),
        Shape::Capsule { radius, height } => {
            let end = DVec3::Y * (height / 2.0 - radius).max(0.0);
            farthest(&mut [end, -end].into_iter()) + radius * scale
        }
        Shape::Cylinder { radius, height } => {
            let axis = axes.y_axis.normalize_or_zero();
            let along = transform.translation.dot(axis).abs() + axes.y_axis.length() * height / 2.0;
            along.hypot(
                transform.translation.reject_from_normalized(axis).length() + radius * across,
            )
        }
        Shape::Convex(convex) => {
            farthest(&mut convex.points().iter().map(|point| point.as_dvec3()))
        }
        Shape::Mesh(mesh) => farthest(&mut mesh.corners().map(|corner| corner.as_dvec3())),
        Shape::HeightMap(heights) => farthest(&mut heights.points()),
    }
}
