//! Reads an obstacle's shapes from its parent.

use glam::DAffine3;
use godot::classes::{CsgShape3D, Mesh, Shape3D};
use godot::prelude::*;
use voxnav_core::bake::{Collider, Shape};
use voxnav_core::world::ObstacleShapes;

use super::NavObstacle3D;
use super::source::{parts_of, pose_of};
use crate::physics;
use crate::support::convert;

fn collider((part, transform): (Gd<Resource>, Transform3D)) -> Option<Collider> {
    let shape = match part.try_cast::<Shape3D>() {
        Ok(shape) => physics::from_resource(&shape).ok()??,
        Err(part) => physics::faces_to_mesh(&part.try_cast::<Mesh>().ok()?.get_faces(), false),
    };
    Some(Collider::new(shape, convert::affine(transform)))
}

impl NavObstacle3D {
    pub(super) fn has_own_box(&self) -> bool {
        self.size != Vector3::ZERO
    }

    /// The obstacle's shapes, or the reason why it has none. A box is in the obstacle's own space,
    /// and other shapes are in the parent's.
    pub(super) fn read_shapes(&self) -> Result<ObstacleShapes, &'static str> {
        let parent = self.base().get_parent();
        if parent.as_ref().is_some_and(physics::is_agent) {
            return Err(
                "It is ignored, because its parent has a Navigator3D, whose own way it would \
                 block. To have others go round that agent, turn on block_after_duration.",
            );
        }
        if self.has_own_box() {
            let half_extents = convert::vec3(self.size).as_dvec3() / 2.0;
            let cuboid = Collider::new(Shape::Box { half_extents }, DAffine3::IDENTITY);
            return Ok(ObstacleShapes::new(vec![cuboid]));
        }
        let has_shapes = |it: &Gd<Node>| {
            it.is_class("CollisionObject3D")
                || it
                    .clone()
                    .try_cast::<CsgShape3D>()
                    .is_ok_and(|csg| csg.is_root_shape())
        };
        if !parent.as_ref().is_some_and(has_shapes) {
            return Err(
                "It has no volume. Make it the child of a body, an area or a CSG root, or set its size.",
            );
        }
        let colliders = parts_of(parent.as_ref()).into_iter().filter_map(collider);
        let pose = convert::affine(pose_of(parent.as_ref()));
        let shapes = ObstacleShapes::new(physics::as_collided(colliders.collect(), pose));
        Ok(match self.use_bounding_box {
            true => shapes.boxed(),
            false => shapes,
        })
    }
}
