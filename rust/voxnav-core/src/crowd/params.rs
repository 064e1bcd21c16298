//! What a host sets on a crowd, and what it can get wrong.

use crate::agent::steering::Steering;
use crate::agent::{AvoidanceParams, FollowParams};
use crate::request::Settings;

pub const MOST_AGENTS: usize = 1_000_000;

/// Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CrowdParams {
    pub settings: Settings,
    pub speed: f32,
    /// Above 0.
    pub acceleration: f32,
    pub target_desired_distance: f32,
    pub avoids: bool,
    pub layers: u32,
    pub mask: u32,
    /// From 0 to 1: how strongly an agent is drawn to its neighbours, and takes their direction.
    pub cohesion: f32,
    pub alignment: f32,
}

impl Default for CrowdParams {
    fn default() -> Self {
        let (steering, avoidance) = (Steering::default(), AvoidanceParams::default());
        Self {
            settings: Settings::default(),
            speed: steering.speed,
            acceleration: steering.acceleration,
            target_desired_distance: FollowParams::default().target_desired_distance,
            avoids: true,
            layers: avoidance.layers,
            mask: avoidance.mask,
            cohesion: 0.0,
            alignment: 0.0,
        }
    }
}

impl CrowdParams {
    pub(super) fn flocks(&self) -> bool {
        self.cohesion > 0.0 || self.alignment > 0.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum CrowdError {
    #[error("no agent has the id {0}: use an id that this crowd's add_agent() returned")]
    Unknown(i64),
    #[error("agent {0} has been removed: stop using its id, or check the id with has_agent()")]
    Removed(i64),
    #[error(
        "a crowd holds at most {MOST_AGENTS} agents, and this crowd would have {0}: remove some agents first"
    )]
    TooMany(usize),
}
