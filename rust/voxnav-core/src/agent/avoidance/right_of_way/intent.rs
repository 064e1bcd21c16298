//! An agent's input to the right of way.

use glam::Vec3A;

/// What an agent wants in one tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct Intent {
    /// The velocity along its way, with no regard to others or to its own inertia.
    pub velocity: Vec3A,
    /// Seconds since it last made headway.
    pub stalled: f32,
    /// Whether it would rather rest against those at its goal than push them aside.
    pub is_near_enough: bool,
    pub is_arrived: bool,
    /// Whether it has been at its goal, and was pushed away. It then comes after all others.
    pub is_returning: bool,
    /// Whether it waits when it is held up, and doesn't push.
    pub is_patient: bool,
    /// Whether it stands and keeps its place, until it has its turn at a link.
    pub is_waiting: bool,
    /// The velocity at which it should back off meanwhile, to leave room for those who land.
    pub retreat: Vec3A,
    /// Whether it goes before all others.
    pub is_urgent: bool,
}
