//! The velocities that one neighbour rules out.

use glam::Vec3A;

use super::Avoider;
use super::program::HalfSpace;

/// Agents plan to pass this much wider than they must, so that contact limits seldom brake them.
const RADIUS_FACTOR: f32 = 1.04;

/// Seconds in which agents that overlap move apart. Doing so in one tick would fling them.
const PARTING_TIME: f32 = 0.1;

/// The share of the avoiding that a unit of boldness shifts on to the neighbour.
const BIAS_WEIGHT: f32 = 0.12;

/// Horizontal, and opposite for opposite headings. Zero for no heading.
pub(super) fn right_of(heading: Vec3A) -> Vec3A {
    let right = heading.cross(Vec3A::Y);
    match right.length_squared() > 1e-4 {
        true => right.normalize(),
        false => heading.cross(Vec3A::X).normalize_or_zero(),
    }
}

/// A neighbour, as an agent sees it.
pub(super) struct Pair<'a> {
    agent: &'a Avoider,
    /// A unit vector.
    pub toward: Vec3A,
    distance: f32,
    /// The distance at which they touch.
    reach: f32,
    /// The agent's velocity less the neighbour's.
    closing: Vec3A,
    /// The agent's part of the avoiding.
    share: f32,
    /// What it does less than its share, or takes more than its share of the room to spare.
    advantage: f32,
}

impl<'a> Pair<'a> {
    /// `bias` is from -2 to 2, not 0, and the opposite for the neighbour.
    pub fn new(agent: &'a Avoider, other: &Avoider, bias: f32) -> Self {
        let offset = Vec3A::from(other.centre - agent.centre) * agent.freedom();
        let (distance, is_mutual) = (offset.length(), other.gives_way_to(agent));
        Self {
            agent,
            toward: match (distance > 1e-6, bias > 0.0) {
                (true, _) => offset / distance,
                (false, true) => Vec3A::X,
                (false, false) => Vec3A::NEG_X,
            },
            distance,
            reach: agent.size.radius + other.size.radius,
            closing: (agent.expected() - other.expected()) * agent.freedom(),
            share: if is_mutual { 0.5 } else { 1.0 },
            advantage: if is_mutual { bias * BIAS_WEIGHT } else { 0.0 },
        }
    }

    /// The speed toward the neighbour that uses up the agent's share of the gap in one tick.
    pub fn gap_speed(&self, seconds: f32) -> f32 {
        (self.distance - self.reach).max(0.0) * self.share / seconds
    }

    /// ORCA's half-space. The relative velocities that end in contact within the horizon form a cone
    /// with a round tip, and the agent makes its share of the least change that leads to its surface.
    pub fn horizon_limit(&self, seconds: f32) -> HalfSpace {
        let reach = self.reach * RADIUS_FACTOR;
        let (normal, change) = if self.distance <= reach {
            let parting = (reach - self.distance) / PARTING_TIME.max(seconds);
            (-self.toward, parting + self.closing.dot(self.toward))
        } else {
            let horizon = self.agent.params.time_horizon.max(seconds);
            let from_tip = self.closing - self.toward * (self.distance / horizon);
            let (sine, length) = (reach / self.distance, from_tip.length());
            if -from_tip.dot(self.toward) > sine * length {
                (from_tip / length, reach / horizon - length)
            } else {
                let aside = self.closing.reject_from_normalized(self.toward);
                let aside = match aside.length_squared() > 1e-6 {
                    true => aside.normalize(),
                    false => right_of(self.toward),
                };
                let normal = aside * (1.0 - sine * sine).sqrt() - self.toward * sine;
                (normal, -self.closing.dot(normal))
            }
        };
        HalfSpace {
            normal,
            least: self.agent.expected().dot(normal) + change * self.share
                - change.abs() * self.advantage,
        }
    }
}
