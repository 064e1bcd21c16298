//! What stands on a map for a while.

use crate::bake::Collider;

/// Tells one obstacle from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Owner(pub u64);

#[derive(Clone, Debug)]
pub struct Obstacle {
    /// Where they are in the world.
    pub colliders: Vec<Collider>,
    pub effect: Effect,
    /// How far beyond its colliders it reaches, in voxels.
    pub margin: f64,
}

/// What an obstacle does to the voxels that it enters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Effect {
    /// From 0, free, to 1, solid. Between them it is a cost.
    pub value: f32,
    /// Whether its value replaces that of the bake and the edits. If not, the highest counts.
    pub carves: bool,
    /// Whether the voxels that it moves out of keep its value.
    pub leaves_trail: bool,
}

impl Effect {
    pub const fn plain(value: f32) -> Self {
        Self {
            value,
            carves: false,
            leaves_trail: false,
        }
    }
}
