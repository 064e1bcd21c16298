//! What an agent with a place query remembers.

use glam::Vec3;

use crate::navmap::MapStatus;
use crate::request::{Preference, Visibility};

use crate::world::{MapKey, RequestKey};

/// The place that the agent goes to, or is at. Its position is the agent's target.
#[derive(Clone, Copy)]
pub(super) struct HeldPlace {
    pub map: MapKey,
    /// From the subject, when it was chosen.
    pub distance: f32,
    /// What it was chosen for.
    pub purpose: (Visibility, Preference),
}

#[derive(Default)]
pub(super) struct Post {
    /// The target that the host has given, with its offset.
    pub subject: Option<Vec3>,
    pub held: Option<HeldPlace>,
    /// Whether the held place suited the query at its last check.
    pub is_good: bool,
    /// Seconds until the next check.
    pub check_in: f32,
    pub request: Option<RequestKey>,
    /// Whether it waits to learn of a place, and whether its last search found none.
    pub is_choosing: bool,
    pub has_failed: bool,
    level: Option<MapStatus>,
}

impl Post {
    /// Moves the subject with the level.
    pub fn follow_level(&mut self, now: Option<MapStatus>) {
        if let Some((then, now)) = std::mem::replace(&mut self.level, now).zip(now)
            && let Some(motion) = now.motion_since(&then)
            && let Some(subject) = &mut self.subject
        {
            *subject = motion.transform_point3(subject.as_dvec3()).as_vec3();
        }
    }
}
