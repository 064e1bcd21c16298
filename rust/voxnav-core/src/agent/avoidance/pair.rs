//! The velocities that one neighbour rules out: ORCA's half-space.

use glam::Vec3A;

use super::program::HalfSpace;
use super::{Near, Peer, right_of};

/// Agents plan to pass this much wider than they must, so that contact limits seldom brake them.
const RADIUS_FACTOR: f32 = 1.04;

/// Seconds in which agents that are nearer than that move apart.
const PARTING_TIME: f32 = 0.1;

/// The share of the avoiding that a unit of boldness shifts on to the neighbour. Agents that are all
/// alike could wedge into a ring that none can leave.
const BIAS_WEIGHT: f32 = 0.12;

/// The relative velocities that end in contact within `horizon` seconds form a cone with a round tip.
/// The agent makes its share of the least change that leads to the cone's surface.
///
/// `expected` has the velocities that the agent and its neighbour are assumed to have.
pub(super) fn horizon_limit(
    agent: &Peer,
    near: &Near,
    expected: [Vec3A; 2],
    horizon: f32,
    seconds: f32,
) -> HalfSpace {
    let (toward, radii) = (near.toward, agent.radius + near.peer.radius);
    let (distance, reach) = (near.gap + radii, radii * RADIUS_FACTOR);
    let closing = (expected[0] - expected[1]) * agent.freedom();
    let (normal, change) = if distance <= reach {
        let parting = (reach - distance) / PARTING_TIME.max(seconds);
        (-toward, parting + closing.dot(toward))
    } else {
        let horizon = horizon.max(seconds);
        let from_tip = closing - toward * (distance / horizon);
        let (sine, length) = (reach / distance, from_tip.length());
        if -from_tip.dot(toward) > sine * length {
            (from_tip / length, reach / horizon - length)
        } else {
            let aside = closing.reject_from_normalized(toward);
            let aside = match aside.length_squared() > 1e-6 {
                true => aside.normalize(),
                false => right_of(toward),
            };
            let normal = aside * (1.0 - sine * sine).sqrt() - toward * sine;
            (normal, -closing.dot(normal))
        }
    };
    let (share, advantage) = match near.is_mutual {
        true => (0.5, (agent.bias() - near.peer.bias()) * BIAS_WEIGHT),
        false => (1.0, 0.0),
    };
    HalfSpace {
        normal,
        least: expected[0].dot(normal) + change * share - change.abs() * advantage,
    }
}
