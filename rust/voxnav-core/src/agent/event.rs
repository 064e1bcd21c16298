//! What happens to an agent on its path.

use glam::Vec3;

use crate::bake::LinkKind;
use crate::map::Owner;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PathEvent {
    WaypointReached(Vec3),
    LinkReached(RouteLink),
    TargetReached,
    Finished,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RouteLink {
    pub kind: LinkKind,
    pub owner: Option<Owner>,
    pub start: Vec3,
    pub end: Vec3,
}

/// What a follower does in a drop or a jump. Velocities are relative to the link's end.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JumpEvent {
    TookOff {
        link: RouteLink,
        position: Vec3,
        velocity: Vec3,
        /// In seconds.
        duration: f32,
        /// Of the top of the arc, over `position`.
        height: f32,
    },
    Landed {
        link: RouteLink,
        position: Vec3,
        velocity: Vec3,
        /// Whether something put the body off its arc, so that it came down elsewhere.
        has_missed: bool,
    },
}
