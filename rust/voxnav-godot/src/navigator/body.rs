//! The agent's size and centre, from its parent's collision shapes.

use godot::classes::CollisionObject3D;
use godot::prelude::*;
use voxnav_core::agent::Hull;

use super::Navigator3D;
use crate::{convert, physics};

#[derive(Clone, Copy)]
pub(super) struct Body {
    /// The centre of the parent's shapes, in the parent's space.
    centre: Option<Vector3>,
    /// The navigator's own radius, or that of the shapes.
    pub radius: Option<f32>,
}

/// Global positions.
pub(super) struct Pose {
    pub centre: Vector3,
    /// Of the node that is moved.
    pub origin: Vector3,
}

impl Navigator3D {
    pub(super) fn body(&mut self) -> Body {
        if let Some(body) = self.body {
            return body;
        }
        let parent = self
            .base()
            .get_parent()
            .and_then(|parent| parent.try_cast::<CollisionObject3D>().ok());
        let hull = parent.and_then(|parent| {
            let frame = convert::global_transform(&parent.clone().upcast());
            Hull::around(&physics::shapes_of(&parent), convert::affine(frame))
        });
        *self.body.insert(Body {
            centre: hull.map(|hull| convert::vector(hull.centre)),
            radius: (self.radius > 0.0)
                .then_some(self.radius as f32)
                .or(hull.map(|hull| hull.radius)),
        })
    }

    /// `None` outside the tree, where nothing has a global position.
    pub(super) fn pose(&mut self) -> Option<Pose> {
        if !self.base().is_inside_tree() {
            return None;
        }
        let parent = self
            .base()
            .get_parent_node_3d()
            .map(|parent| parent.get_global_transform());
        let centre = match (parent, self.body().centre) {
            (Some(parent), Some(centre)) => parent * centre,
            _ => self.base().get_global_position(),
        };
        let origin = parent.map_or(centre, |parent| parent.origin);
        Some(Pose { centre, origin })
    }
}
