//! Whether a path takes an agent to its target, and how near the path's end counts as arrived.
//!
//! As with NavigationAgent3D, `target_desired_distance` is measured from the body's origin to the
//! target. Sometimes the origin can't come that near, as with a tall body and a target on the
//! floor. Then it is enough to stand at the target.

use glam::Vec3;

use super::Surroundings;

/// How near the path's end counts as standing at it, as a share of the desired distance.
const STANDING_SHARE: f32 = 0.25;

/// A path keeps a margin from solids, so its end may be this much farther from the target than the
/// body could get. In metres.
const TOLERANCE: f32 = 0.02;

/// The end of a path, and its relation to the target.
#[derive(Clone, Copy)]
pub(super) struct Goal {
    /// The path's end: a position for a flyer's centre or a walker's feet.
    pub point: Vec3,
    pub target: Vec3,
    /// The offset from the flyer's centre or the walker's feet to the body's origin.
    pub lift: Vec3,
    pub desired_distance: f32,
    /// How far the agent moves in a tick.
    pub stride: f32,
    /// Whether the search reached the target, or the nearby point that the target was snapped to.
    pub is_complete: bool,
}

impl Goal {
    pub fn is_reachable(&self, around: &Surroundings) -> bool {
        let gap = self.point.distance(self.target);
        let origin_gap = (self.point + self.lift).distance(self.target);
        gap.min(origin_gap) <= self.desired_distance + TOLERANCE
            || self.is_complete && gap <= around.resting_distance()
    }

    /// The distance from the goal at which an agent that comes from `position` has arrived.
    pub fn radius(&self, position: Vec3) -> f32 {
        let offset = self.point + self.lift - self.target;
        let spare = self.desired_distance.powi(2) - offset.length_squared();
        let along = offset.dot((position - self.point).normalize_or_zero());
        let radius = if spare > 0.0 {
            (along * along + spare).sqrt() - along
        } else {
            0.0
        };
        radius.max(self.least_radius(spare))
    }

    /// Whether an agent at `position` has arrived by standing at the goal. This applies only if the
    /// origin can barely come within the desired distance, or can't at all.
    pub fn is_stood_at(&self, position: Vec3) -> bool {
        let spare =
            self.desired_distance.powi(2) - (self.point + self.lift).distance_squared(self.target);
        position.distance(self.point) <= self.least_radius(spare)
    }

    /// The smallest arrival radius, or 0 if none is needed. `spare` is the squared desired distance
    /// minus the squared distance from the origin to the target when the agent is at the goal.
    fn least_radius(&self, spare: f32) -> f32 {
        // A smaller radius than half a stride could be stepped over.
        let radius = (0.6 * self.stride).clamp(
            STANDING_SHARE * self.desired_distance,
            self.desired_distance,
        );
        if spare < radius * radius { radius } else { 0.0 }
    }
}
