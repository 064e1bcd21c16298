//! The shapes that an obstacle or an area takes from its parent, and whether they have changed.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use godot::classes::{CollisionObject3D, CsgShape3D, Mesh, Shape3D};
use godot::prelude::*;

use crate::physics;
use crate::support::{convert, signals};
use glam::DAffine3;
use voxnav_core::bake::{Collider, Shape};

/// The resources that give a parent its volume, each with its transform.
type Parts = Vec<(Gd<Resource>, Transform3D)>;

/// All that the shapes depend on, besides the node's own properties.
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

/// A box of this size, or if that is zero, the parent's shapes. They are in the space of [`pose`].
pub(super) fn colliders(
    parent: Option<&Gd<Node>>,
    size: Vector3,
) -> Result<Vec<Collider>, &'static str> {
    if size != Vector3::ZERO {
        let half_extents = convert::vec3(size).as_dvec3() / 2.0;
        return Ok(vec![Collider::new(
            Shape::Box { half_extents },
            DAffine3::IDENTITY,
        )]);
    }
    let has_shapes = |it: &Gd<Node>| {
        it.is_class("CollisionObject3D")
            || it
                .clone()
                .try_cast::<CsgShape3D>()
                .is_ok_and(|csg| csg.is_root_shape())
    };
    if !parent.is_some_and(has_shapes) {
        return Err(
            "This node has no volume. Make it the child of a body, an Area3D or a CSG root, or set its size.",
        );
    }
    let colliders = parts_of(parent).into_iter().filter_map(collider);
    Ok(physics::as_collided(
        colliders.collect(),
        convert::affine(pose_of(parent)),
    ))
}

/// The global transform of the space that the [`colliders`] of a node with this size are in.
pub(super) fn pose(node: &Node3D, size: Vector3) -> DAffine3 {
    convert::affine(match size == Vector3::ZERO {
        true => pose_of(node.get_parent().as_ref()),
        false => node.get_global_transform(),
    })
}
