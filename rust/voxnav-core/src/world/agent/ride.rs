//! What an agent keeps from tick to tick while something carries it.

use glam::{Quat, Vec3};

use crate::agent::steering::Move;

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::world) struct Ride {
    /// Where the agent was at the end of the last tick, if it was riding then.
    pub last: Option<Vec3>,
    /// Whether it has yet to be taken along since then.
    pub is_due: bool,
    /// Whether the driver, and not the engine, takes the body along in this tick.
    pub is_carried: bool,
    pub is_on_platform: bool,
    /// What is added to a rigid body's velocity and rotation in this tick.
    pub velocity: Vec3,
    pub turn: Quat,
    /// How far it has fallen behind, since the carrier has sped up.
    pub lag: Vec3,
    /// What was added to its velocity in the last tick.
    pub last_velocity: Vec3,
}

impl Ride {
    /// Turns a move relative to the carrier into one in the world.
    pub fn add_to(&self, step: &mut Move) {
        step.is_riding = self.is_carried;
        step.velocity += self.velocity;
        step.turn = step.turn.map(|(before, after)| (before, self.turn * after));
    }
}
