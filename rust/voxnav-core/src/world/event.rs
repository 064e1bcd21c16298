//! What a world tells its host.

use std::sync::Arc;

use glam::Vec3;

use super::{AgentKey, CrowdKey, MapKey, ObstacleKey, RequestKey};
use crate::agent::steering::Move;
use crate::agent::{JumpEvent, RouteLink};
use crate::area::AreaName;
use crate::bake::TooLarge;
use crate::crowd::News;
use crate::exec::Usage;
use crate::request::{Answer, Options};

/// The answer to a request, with the request's details.
pub struct Reply {
    pub answer: Answer,
    pub usage: Usage,
    pub options: Options,
    pub map: Option<MapKey>,
}

pub enum Event {
    Agent(AgentKey, AgentEvent),
    Crowd(CrowdKey, Box<News>),
    /// A request that the host submitted has ended.
    Answered(RequestKey, Arc<Reply>),
    /// An obstacle is left off a map.
    ObstacleRefused(ObstacleKey, TooLarge),
    /// A map is under way with a character on it, whose next move must meet the map's colliders where they now are.
    CarriesCharacter(MapKey),
}

pub enum AgentEvent {
    /// One of the agent's own searches has ended.
    Answered {
        reply: Arc<Reply>,
        is_path_changed: bool,
    },
    /// `link` is the link that starts or ends at the waypoint.
    WaypointReached {
        position: Vec3,
        link: Option<RouteLink>,
        map: Option<MapKey>,
    },
    LinkReached {
        link: RouteLink,
        map: Option<MapKey>,
    },
    TargetReached,
    Finished,
    Stuck,
    AreaEntered(AreaName),
    AreaExited(AreaName),
    /// The safe velocity of an agent that avoids.
    VelocityComputed(Vec3),
    /// The host is to move the body of an agent that has a driver.
    Move(Move),
    Jump(Box<JumpEvent>),
    BlockingChanged(bool),
    /// The agent's block is left off the map.
    BlockRefused(TooLarge),
    /// The agent had no map, and has begun a search on this one.
    FirstMap(MapKey),
}
