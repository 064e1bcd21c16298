//! The agent's size and centre, from its parent's collision shapes.

use godot::classes::CollisionObject3D;
use godot::prelude::*;
use voxnav_core::agent::Hull;

use voxnav_core::query::{AgentType, Settings};

use super::Navigator3D;
use crate::mapper::MapLink;
use crate::{convert, physics};

#[derive(Clone, Copy)]
pub(super) struct Body {
    hull: Option<Hull>,
}

/// Global positions.
pub(super) struct Pose {
    /// A flyer's centre, or a walker's feet.
    pub centre: Vector3,
    /// Of the node that is moved.
    pub origin: Vector3,
}

impl Navigator3D {
    fn body(&mut self) -> Body {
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
        *self.body.insert(Body { hull })
    }

    /// Whether its settings, or else those of its mapper, are a walker's.
    pub fn is_walker(&self) -> bool {
        match &self.settings {
            Some(settings) => settings.bind().is_walker(),
            None => self
                .map
                .as_ref()
                .and_then(MapLink::valid_node)
                .is_some_and(|mapper| {
                    mapper.bind().options(None).search.agent_type == AgentType::Walker
                }),
        }
    }

    /// Puts the agent's own size, or else that of its shapes, in the place of the settings' one.
    pub(super) fn measure(&mut self, settings: &mut Settings) {
        if let Some(hull) = self.body().hull {
            settings.agent_radius = if settings.agent_type == AgentType::Walker {
                hull.girth
            } else {
                hull.radius
            };
            settings.agent_height = hull.height;
        }
        for (own, size) in [
            (self.radius, &mut settings.agent_radius),
            (self.height, &mut settings.agent_height),
        ] {
            if own > 0.0 {
                *size = own as f32;
            }
        }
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
        let centre = match (parent, self.body().hull) {
            (Some(parent), Some(hull)) => {
                parent
                    * convert::vector(if self.is_walker() {
                        hull.feet
                    } else {
                        hull.centre
                    })
            }
            _ => self.base().get_global_position(),
        };
        let origin = parent.map_or(centre, |parent| parent.origin);
        Some(Pose { centre, origin })
    }
}
