//! The agent's size and position, from its settings and its parent's collision shapes.

use godot::classes::{
    CollisionObject3D, KinematicCollision3D, PhysicsBody3D, PhysicsRayQueryParameters3D,
    PhysicsServer3D,
};
use godot::prelude::*;
use voxnav_core::agent::Hull;
use voxnav_core::query::{AgentType, Settings};

use super::Navigator3D;
use crate::map_link::MapLink;
use crate::{convert, path_settings, physics};

/// Seconds between looks at the parent's shapes and contacts.
const CHECK_INTERVAL: f32 = 0.2;

/// Sizes that differ by less than this share are the same. A body that leans measures a little differently.
const SAME_SIZE: f32 = 0.02;

/// A body that is this near counts as touched, in metres.
const CONTACT_GAP: f32 = 0.1;

/// How far beyond the agent's radius the origin of a body that it touches is looked for, in metres.
const CONTACT_RANGE: f32 = 5.0;

/// Global positions.
pub(super) struct Pose {
    /// A flyer's centre or a walker's feet.
    pub centre: Vector3,
    /// The parent's.
    pub origin: Vector3,
}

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
            Hull::around(&physics::shapes_of(&parent, frame), convert::affine(frame))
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

    /// `None` outside the tree.
    pub(super) fn pose(&mut self) -> Option<Pose> {
        self.own_node.peek()?;
        let Body { hull, size, .. } = self.body();
        let frame = self
            .parent
            .peek()
            .map(|parent| parent.get_global_transform());
        let centre = match hull.zip(frame) {
            Some((hull, frame)) => {
                frame
                    * convert::vector(if size.1.is_some() {
                        hull.feet
                    } else {
                        hull.centre
                    })
            }
            None => self.own_node.peek()?.get_global_position(),
        };
        Some(Pose {
            centre,
            origin: frame.map_or(centre, |frame| frame.origin),
        })
    }

    /// A flyer's centre or a walker's feet, as a global position. `None` outside the tree.
    pub fn centre(&mut self) -> Option<Vector3> {
        self.pose().map(|pose| pose.centre)
    }

    /// Looks, a few times a second, for what no signal tells: a new size, and contact with the ground or the target.
    pub(super) fn watch_body(&mut self, seconds: f32) {
        self.body_check_in -= seconds;
        if self.body_check_in > 0.0 || !self.pursuit.has_target() {
            return;
        }
        (self.body_check_in, self.body) = (CHECK_INTERVAL, None);
        let (radius, height) = self.agent_size();
        let differs = |a: f32, b: f32| (a - b).abs() > SAME_SIZE * a.max(b);
        if self
            .search_size
            .take_if(|(old_radius, old_height)| {
                differs(radius, *old_radius)
                    || differs(height.unwrap_or(0.0), old_height.unwrap_or(0.0))
            })
            .is_some()
        {
            self.pursuit.repath();
        }
        if self.pursuit.seems_airborne() {
            self.pursuit.is_supported =
                self.contact(Vector3::DOWN).is_some() && self.is_airborne_on_map();
        }
        if self.pursuit.is_closing_in() && self.touches_target() == Some(true) {
            self.pursuit.touch_target();
        }
    }

    /// What the parent is against in a direction, if it is a physics body.
    fn contact(&self, direction: Vector3) -> Option<Gd<KinematicCollision3D>> {
        let mut body = self.parent.get()?.try_cast::<PhysicsBody3D>().ok()?;
        // With physics on its own thread, this also makes the server take in a body that was just added.
        if !PhysicsServer3D::singleton()
            .body_get_space(body.get_rid())
            .is_valid()
        {
            return None;
        }
        body.move_and_collide_ex(direction * CONTACT_GAP)
            .test_only(true)
            .max_collisions(4)
            .done()
    }

    fn is_airborne_on_map(&mut self) -> bool {
        let feet = convert::vec3(self.get_agent_position());
        self.walker_surroundings().is_airborne(feet)
    }

    /// Whether the parent is against the target's body.
    fn touches_target(&mut self) -> Option<bool> {
        let (target, (radius, height)) = (self.get_target_position(), self.agent_size());
        let way = target - self.pose()?.origin;
        if way.length() > radius + CONTACT_RANGE {
            return None;
        }
        // First, as it is far cheaper than a test of motion in a crowd.
        let other = self.target_body(target)?.upcast::<Object>();
        let way = if height.is_some() {
            Vector3 { y: 0.0, ..way }
        } else {
            way
        };
        let contact = self.contact(way.try_normalized()?)?;
        let collider = |index| contact.get_collider_ex().collision_index(index).done();
        Some(
            (0..contact.get_collision_count())
                .filter_map(collider)
                .any(|it| it == other),
        )
    }

    /// The body that the target node is part of, or that stands exactly at the target. Static bodies are in the map.
    fn target_body(&self, target: Vector3) -> Option<Gd<Node>> {
        let is_moving =
            |node: &Gd<Node>| node.is_class("CharacterBody3D") || node.is_class("RigidBody3D");
        if let Some(node) = self.followed_node.get() {
            return std::iter::successors(Some(node.upcast::<Node>()), |node| node.get_parent())
                .find(is_moving);
        }
        // Upward, as a body's origin is in its shape or under it.
        let mut ray = PhysicsRayQueryParameters3D::create(
            target + Vector3::UP * CONTACT_GAP / 2.0,
            target + Vector3::UP * 2.0,
        )?;
        ray.set_hit_from_inside(true);
        let hit = self
            .base()
            .get_world_3d()?
            .get_direct_space_state()?
            .intersect_ray(&ray);
        let body = hit.get("collider")?.try_to::<Gd<Node3D>>().ok()?;
        let offset = body.get_global_position() - target;
        Some(body.upcast())
            .filter(|body| is_moving(body) && offset.x.hypot(offset.z) < CONTACT_GAP / 2.0)
    }
}
