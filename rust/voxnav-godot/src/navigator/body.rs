//! The agent's size and position, from its settings and its parent's collision shapes.

use godot::classes::CollisionObject3D;
use godot::prelude::*;
use voxnav_core::agent::Hull;
use voxnav_core::query::{AgentType, Settings};

use super::Navigator3D;
use crate::map_link::MapLink;
use crate::{convert, path_settings, physics};

#[derive(Clone, Copy)]
pub(super) struct Body {
    hull: Option<Hull>,
    /// The radius, and a walker's height.
    size: (f32, Option<f32>),
    /// The settings that it was worked out for, and the revision of all settings.
    basis: (Option<InstanceId>, u64),
}

impl Navigator3D {
    fn body(&mut self) -> Body {
        let basis = (
            self.settings.as_ref().map(Gd::instance_id_unchecked),
            path_settings::size_revision(),
        );
        if let Some(body) = self.body.filter(|body| body.basis == basis) {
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
        let mut settings = MapLink::options(self.map.as_ref(), self.settings.as_ref()).search;
        self.resize(&mut settings, hull);
        *self.body.insert(Body {
            hull,
            size: (settings.agent_radius, settings.walker_height()),
            basis,
        })
    }

    /// The radius that its searches use, and a walker's height.
    pub(super) fn agent_size(&mut self) -> (f32, Option<f32>) {
        self.body().size
    }

    pub fn is_walker(&mut self) -> bool {
        self.agent_size().1.is_some()
    }

    /// Puts the agent's own size, or else that of its shapes, in the place of the settings' one.
    pub(super) fn measure(&mut self, settings: &mut Settings) {
        let hull = self.body().hull;
        self.resize(settings, hull);
    }

    fn resize(&self, settings: &mut Settings, hull: Option<Hull>) {
        if let Some(hull) = hull {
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

    /// A flyer's centre or a walker's feet, as a global position. `None` outside the tree.
    pub fn centre(&mut self) -> Option<Vector3> {
        self.own_node.peek()?;
        let Body { hull, size, .. } = self.body();
        Some(
            match hull.and_then(|hull| Some((self.parent.peek()?, hull))) {
                Some((parent, hull)) => {
                    parent.get_global_transform()
                        * convert::vector(if size.1.is_some() {
                            hull.feet
                        } else {
                            hull.centre
                        })
                }
                None => self.own_node.peek()?.get_global_position(),
            },
        )
    }
}
