//! What a flyable path must do.

use std::f32::consts::TAU;

use glam::Vec3A;

use super::{Airway, Attitude, Escape, Escapes, Limits, Pose};

/// How far a follower strays from its path, in radii. Its path keeps so much more clearance.
pub const TRACKING_MARGIN: f32 = 0.02;

#[derive(Clone, Copy)]
pub struct Errand<'a> {
    /// The plain path, which has at least two points.
    pub guide: &'a [Vec3A],
    /// How many of its last legs line the flyer up with the end.
    pub run_in: usize,
    pub heading: Option<Attitude>,
    pub limits: Limits,
    /// Whether the guide's detours have a reason besides solids, so that the path must not cut them off.
    pub keeps_to_guide: bool,
    /// Whether the path keeps the [`TRACKING_MARGIN`].
    pub has_margin: bool,
    /// If the path must end where the flyer has room to fly on, the limits of its escapes.
    pub flies_on: Option<Limits>,
    /// From 0 to 1.
    pub effort: f32,
}

impl Errand<'_> {
    /// The [`Escape::safety`] of ending the path at a pose.
    pub(super) fn safety(&self, airway: &Airway, pose: &Pose) -> f32 {
        let Some(limits) = self.flies_on else {
            return 1.0;
        };
        let escapes = Escapes {
            airway: &airway.off_path(pose.at),
            limits,
            horizon: TAU * limits.radius,
            margin: 1.5 * TRACKING_MARGIN * limits.radius,
        };
        escapes.best(pose, Escape::default()).safety
    }
}
