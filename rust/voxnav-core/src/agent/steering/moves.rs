//! What a driver knows of a body, and the move that it gives back.

use glam::{Quat, Vec3};

use crate::agent::Footing;

/// How the host moves a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyKind {
    /// By its position.
    Plain,
    /// By a character controller, which also makes it fall.
    Character,
    /// By forces.
    Rigid,
}

/// A driven body at the start of a tick.
#[derive(Clone, Copy, Debug)]
pub struct BodyState {
    pub kind: BodyKind,
    /// `None` for a body that keeps no velocity of its own.
    pub velocity: Option<Vec3>,
    /// `None` for a body that can't be turned.
    pub rotation: Option<Quat>,
    /// In metres a second squared, above 0.
    pub gravity: f32,
}

/// How the velocity of a [`Move`] is applied.
pub enum Gait {
    /// On all three axes.
    Free,
    /// On all three axes, in a drop or a jump. A character lands at rest.
    Leaping { is_over: bool },
    /// For a character, which keeps its own vertical velocity.
    Walking(Option<Footing>),
    /// By position, whatever kind the body is.
    Carried { is_teleport: bool },
    /// By position, along with what the body rides on. The body keeps its velocity.
    Riding,
}

/// One tick's move. The body turns about the agent's position, so that turning sweeps no new space.
pub struct Move {
    pub pivot: Vec3,
    pub velocity: Vec3,
    pub gait: Gait,
    /// The global rotation before and after, if the body is to turn.
    pub turn: Option<(Quat, Quat)>,
    pub seconds: f32,
    /// Whether the body is taken along with what it rides on, so that the engine must not do that too.
    pub is_riding: bool,
}
