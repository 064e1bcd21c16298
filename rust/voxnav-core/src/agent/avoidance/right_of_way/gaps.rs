//! The room that agents leave each other. Gaps are shares of the sum of the two radii.

use crate::agent::avoidance::{Near, Peer};

/// Neighbours with a wider gap than this are of no concern.
pub const RANGE: f32 = 0.6;
/// The gaps within which agents push, and come to rest against each other.
pub(super) const PUSH_RANGE: f32 = 0.4;
pub(super) const REST_RANGE: f32 = 0.5;
/// The gap that agents leave in a queue, and the one that those with the right of way leave.
const COMFORT: (f32, f32) = (0.1, 0.03);
/// Seconds in which an agent closes the gap to a neighbour that stands.
const TIME_GAP: f32 = 0.08;

impl Near<'_> {
    /// Whether the neighbour is the nearer of the two to where their ways meet.
    #[inline]
    pub(super) fn is_in_front(&self, agent: &Peer) -> bool {
        let lead = self.toward.dot(agent.heading + self.peer.heading);
        lead + 0.01 * (self.peer.bias() - agent.bias()) > 0.0
    }

    /// The highest speed toward the neighbour at which an agent keeps a comfortable gap.
    #[inline]
    pub fn queueing_speed(&self, agent: &Peer) -> f32 {
        if self.is_inside() {
            return f32::INFINITY;
        } else if self.peer.is_reserved_place() {
            return self.gap.max(0.0) / TIME_GAP;
        }
        // Whoever has the right of way may come closer, so that no arch forms from the gaps alone.
        let goes_first =
            self.is_mutual && (agent.stance.is_giving_way() || !self.is_in_front(agent));
        let comfort = if goes_first { COMFORT.1 } else { COMFORT.0 };
        let spare = self.gap - comfort * (agent.radius + self.peer.radius);
        (spare / TIME_GAP + self.peer.velocity.dot(self.toward).max(0.0)).max(0.0)
    }
}
