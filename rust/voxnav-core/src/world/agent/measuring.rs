//! An agent's size and position, and its body's contacts.

use glam::Vec3;

use super::AgentMut;
use super::slot::Measured;
use crate::agent::steering::{Handling, Motion};
use crate::agent::{Footing, Hull};
use crate::request::{AgentType, BodySize, GridType, Settings};
use crate::world::Pose;

/// Seconds between checks of the body's shapes and contacts.
const CHECK_INTERVAL: f32 = 0.2;

/// Seconds between checks of which map an agent with no target is in.
const MAP_CHECK_INTERVAL: f32 = 0.5;

/// Sizes that differ by less than this share are the same. A body that leans measures a little differently.
const SAME_SIZE: f32 = 0.02;

/// How far beyond the agent's radius the origin of a touched body may be, in metres.
const CONTACT_RANGE: f32 = 5.0;

impl AgentMut<'_> {
    /// The size that the agent's searches use.
    #[inline]
    pub fn size(&mut self) -> BodySize {
        self.measured().size
    }

    /// `None` if the host has no position for the agent.
    #[inline]
    pub fn pose(&mut self) -> Option<Pose> {
        self.slot.scene?;
        let Measured { hull, size, .. } = self.measured();
        let anchor = hull.as_ref().map(|hull| {
            if size.is_walker() {
                hull.feet
            } else {
                hull.centre
            }
        });
        self.host.pose(self.key, anchor)
    }

    /// A flyer's centre or a walker's feet. Zero if the host has no position for the agent.
    pub fn position(&mut self) -> Vec3 {
        self.pose().map_or(Vec3::ZERO, |pose| pose.position)
    }

    /// The direction in which the agent is going, or else facing, and whether it is at rest.
    pub(super) fn heading(&mut self) -> (Vec3, bool) {
        let ((velocity, facing), slot) = (self.host.heading(self.key), &*self.slot);
        let is_moving = slot.agent.has_target() && !slot.is_driven() && !slot.is_stuck;
        let seen = if is_moving {
            slot.agent.last_step
        } else {
            Vec3::ZERO
        };
        let mut known = [slot.driven_velocity(), velocity, seen.normalize_or_zero()].into_iter();
        match known.find(|it| it.is_finite() && it.length() > Motion::AT_REST) {
            Some(velocity) => (velocity.normalize_or_zero(), false),
            None => (facing.normalize_or_zero(), true),
        }
    }

    /// Marks the body to be measured again when its size is next needed.
    pub fn remeasure(&mut self) {
        self.slot.measured = None;
    }

    /// The floor at a walker's feet, for a script that moves it for `seconds`.
    pub fn footing(&mut self, seconds: f32) -> Option<Footing> {
        self.keep_map(seconds);
        let (feet, index) = (self.position(), self.body_surroundings());
        Footing::at(&self.world.surroundings.all[index], feet)
    }

    #[inline]
    pub(super) fn measured(&mut self) -> &Measured {
        let revision = self.world.size_revision;
        let measured = match self.slot.measured {
            Some(ref measured) if measured.revision == revision => None,
            _ => Some(self.measure()),
        };
        if measured.is_some() {
            self.slot.measured = measured;
        }
        self.slot.measured.as_ref().expect("it was just measured")
    }

    #[cold]
    fn measure(&mut self) -> Measured {
        let hull = self.host.hull(self.key);
        let mut settings = self.host.options(self.key, self.slot.map).search;
        self.resize(&mut settings, hull);
        let (access, slot) = (settings.access(), &mut *self.slot);
        let digest = access.digest();
        if std::mem::replace(&mut slot.access_digest, digest) != digest {
            slot.access = (digest != 0).then(|| Box::new(access));
            if slot.basis.is_some() && slot.agent.has_target() {
                slot.agent.repath();
            }
        }
        Measured {
            hull,
            size: BodySize::of(&settings),
            handling: Handling {
                flight: (settings.agent_type == AgentType::Flyer).then_some(settings.flight),
                is_crawler: settings.agent_type == AgentType::Flyer
                    && settings.grid_type == GridType::Surface,
                has_round_feet: hull.is_some_and(|it| it.has_round_feet),
            },
            revision: self.world.size_revision,
        }
    }

    /// Replaces the size in `settings` with the agent's own size, or else with the size of its
    /// shapes.
    pub(super) fn apply_size(&mut self, settings: &mut Settings) {
        let hull = self.measured().hull;
        self.resize(settings, hull);
    }

    fn resize(&self, settings: &mut Settings, hull: Option<Hull>) {
        // Equal bodies that are turned differently must get equal sizes, so that they share their surroundings.
        let rounded = |metres: f32| ((f64::from(metres) * 1e5).round() / 1e5) as f32;
        if let Some(hull) = hull {
            settings.agent_radius = rounded(match settings.agent_type {
                AgentType::Walker => hull.girth,
                AgentType::Flyer => hull.radius,
            });
            settings.agent_height = rounded(hull.height);
        }
        let params = &self.slot.params;
        for (own, size) in [
            (params.radius, &mut settings.agent_radius),
            (params.height, &mut settings.agent_height),
        ] {
            if own > 0.0 {
                *size = own;
            }
        }
    }

    /// An agent with no target makes no searches, but avoids, blocks and stands on the map that it is in.
    #[inline]
    pub(super) fn keep_map(&mut self, seconds: f32) {
        self.slot.map_check_in -= seconds;
        if !self.slot.agent.has_target() && self.slot.map_check_in <= 0.0 {
            (self.slot.map_check_in, self.slot.measured) = (MAP_CHECK_INTERVAL, None);
            let at = self.position();
            self.slot.map = self.map_for(at, at);
        }
    }

    /// Checks a few times a second for what the host doesn't report: a new size, and contact with
    /// the ground or the target.
    #[inline]
    pub(super) fn watch_body(&mut self, seconds: f32) {
        self.slot.body_check_in -= seconds;
        if self.slot.body_check_in <= 0.0
            && self.slot.agent.has_target()
            && !self.slot.agent.is_target_reached()
        {
            self.check_body();
        }
    }

    fn check_body(&mut self) {
        (self.slot.body_check_in, self.slot.measured) = (CHECK_INTERVAL, None);
        let size = self.size();
        let differs = |a: f32, b: f32| (a - b).abs() > SAME_SIZE * a.max(b);
        let is_resized = |old: BodySize| {
            old.agent_type != size.agent_type
                || old.ledge_margin != size.ledge_margin
                || differs(size.radius, old.radius)
                || differs(size.height, old.height)
        };
        if self.slot.request.is_none()
            && self.slot.basis.is_some_and(|basis| is_resized(basis.size))
        {
            self.repath();
        }
        if self.slot.agent.seems_airborne() {
            let (feet, index) = (self.position(), self.body_surroundings());
            self.slot.outdate();
            self.slot.agent.is_supported = self.host.is_supported(self.key)
                && self.world.surroundings.all[index].is_airborne(feet);
        }
        if self.slot.agent.is_closing_in()
            && let Some(pose) = self.pose()
        {
            let target = self.target_position();
            let way = target - pose.origin;
            if way.length() <= size.radius + CONTACT_RANGE
                && self
                    .host
                    .touches_target(self.key, target, way * size.freedom())
            {
                self.slot.agent.touch_target();
                self.slot.outdate();
            }
        }
    }
}
