//! Obstacles: shapes that temporarily change a map's blocking values.

use crate::bake::{Collider, TrueShape};

/// Identifies an obstacle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Owner(pub u64);

#[derive(Clone, Debug)]
pub struct Obstacle {
    /// The obstacle's shapes, in world space.
    pub colliders: Vec<Collider>,
    pub effect: Effect,
    /// How far the obstacle extends beyond its colliders, in voxels.
    pub margin: f64,
}

/// What an obstacle does to the voxels that it enters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Effect {
    /// The blocking value: 0 is free, 1 is solid, and a value in between is a cost.
    pub value: f32,
    /// Whether the value replaces that of the bake and the edits. Otherwise the highest value
    /// applies.
    pub carves: bool,
    /// Whether the voxels that the obstacle moves out of keep its value.
    pub leaves_trail: bool,
}

impl Effect {
    /// What the map needs of the obstacle's shape besides its voxels.
    pub fn true_shape(self) -> TrueShape {
        match self.value {
            1.0 => TrueShape::Surface,
            _ if self.carves => TrueShape::Volume,
            _ => TrueShape::Nothing,
        }
    }

    pub const fn plain(value: f32) -> Self {
        Self {
            value,
            carves: false,
            leaves_trail: false,
        }
    }
}
