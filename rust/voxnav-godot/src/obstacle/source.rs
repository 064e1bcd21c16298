//! Reads an obstacle's volume from its parent, and notices when that changes.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use glam::DAffine3;
use godot::classes::{CollisionObject3D, CsgShape3D, Mesh, Shape3D};
use godot::prelude::*;
use voxnav_core::bake::{Collider, Shape};
use voxnav_core::tracker::Outline;

use super::NavObstacle3D;
use crate::{convert, physics, signals};

/// The resources that give a parent its volume, each with its place.
type Parts = Vec<(Gd<Resource>, Transform3D)>;

/// All that an outline depends on, besides the obstacle's own properties.
pub(super) struct Source {
    parts: Parts,
    siblings: i32,
    /// The parent's global scale, which Jolt may even out.
    scale: Vector3,
    was_edited: Arc<AtomicBool>,
    on_edit: Callable,
}

impl Source {
    pub fn new(parent: Option<Gd<Node>>) -> Self {
        let was_edited = Arc::new(AtomicBool::new(false));
        let flag = was_edited.clone();
        let on_edit = Callable::from_sync_fn("shape_changed", move |_| flag.store(true, Relaxed));
        let parts = parts_of(parent.as_ref());
        for (part, _) in &parts {
            if !part.is_connected("changed", &on_edit) {
                signals::connect(part, "changed", &on_edit, false);
            }
        }
        Self {
            parts,
            scale: scale_of(parent.as_ref()),
            siblings: parent.map_or(0, |parent| parent.get_child_count()),
            was_edited,
            on_edit,
        }
    }

    pub fn is_current(&self, parent: Option<Gd<Node>>) -> bool {
        !self.was_edited.load(Relaxed)
            && self.parts == parts_of(parent.as_ref())
            && self.scale.distance_to(scale_of(parent.as_ref())) < 1e-3
            && parent.is_none_or(|parent| parent.get_child_count() == self.siblings)
    }
}

impl Drop for Source {
    fn drop(&mut self) {
        for (part, _) in &mut self.parts {
            if part.is_connected("changed", &self.on_edit) {
                part.disconnect("changed", &self.on_edit);
            }
        }
    }
}

fn pose_of(parent: Option<&Gd<Node>>) -> Transform3D {
    let parent = parent.and_then(|it| it.clone().try_cast().ok());
    parent.map_or(Transform3D::IDENTITY, |it| convert::global_transform(&it))
}

fn scale_of(parent: Option<&Gd<Node>>) -> Vector3 {
    pose_of(parent).basis.get_scale()
}

fn parts_of(parent: Option<&Gd<Node>>) -> Parts {
    if let Some(body) = parent.and_then(|it| it.clone().try_cast::<CollisionObject3D>().ok()) {
        let shapes = physics::shape_resources(&body);
        return shapes.map(|(shape, at)| (shape.upcast(), at)).collect();
    }
    let csg = parent.and_then(|it| it.clone().try_cast::<CsgShape3D>().ok());
    // A CSG root makes a new mesh whenever it changes.
    let mesh = csg.and_then(|csg| csg.get_meshes().get(1)?.try_to().ok());
    Vec::from_iter(mesh.map(|mesh| (mesh, Transform3D::IDENTITY)))
}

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

    /// Its shapes, in its own space if it has a box and else in its parent's, or what is wrong.
    pub(super) fn read_outline(&self) -> Result<Outline, &'static str> {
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
            return Ok(Outline::new(vec![cuboid]));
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
        let outline = Outline::new(physics::as_collided(colliders.collect(), pose));
        Ok(match self.use_bounding_box {
            true => outline.boxed(),
            false => outline,
        })
    }
}
