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
