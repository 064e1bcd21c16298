//! Notices when the shapes that an obstacle takes from its parent change.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use godot::classes::{CollisionObject3D, CsgShape3D};
use godot::prelude::*;

use crate::physics;
use crate::support::{convert, signals};

/// The resources that give a parent its volume, each with its transform.
type Parts = Vec<(Gd<Resource>, Transform3D)>;

/// All that the shapes depend on, besides the obstacle's own properties.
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

pub(super) fn pose_of(parent: Option<&Gd<Node>>) -> Transform3D {
    let parent = parent.and_then(|it| it.clone().try_cast().ok());
    parent.map_or(Transform3D::IDENTITY, |it| convert::global_transform(&it))
}

fn scale_of(parent: Option<&Gd<Node>>) -> Vector3 {
    pose_of(parent).basis.get_scale()
}

pub(super) fn parts_of(parent: Option<&Gd<Node>>) -> Parts {
    if let Some(body) = parent.and_then(|it| it.clone().try_cast::<CollisionObject3D>().ok()) {
        let shapes = physics::shape_resources(&body);
        return shapes.map(|(shape, at)| (shape.upcast(), at)).collect();
    }
    let csg = parent.and_then(|it| it.clone().try_cast::<CsgShape3D>().ok());
    // A CSG root makes a new mesh whenever it changes.
    let mesh = csg.and_then(|csg| csg.get_meshes().get(1)?.try_to().ok());
    Vec::from_iter(mesh.map(|mesh| (mesh, Transform3D::IDENTITY)))
}
