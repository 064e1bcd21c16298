//! All that a world stores for one agent.

use std::sync::Arc;

use glam::{Vec3, Vec3A};

use super::post::Post;
use super::ride::Ride;
use crate::agent::steering::{Driver, Handling};
use crate::agent::{
    Agent, AvoidanceParams, Block, BlockingParams, FollowParams, Hull, Moment, RightOfWay, Turn,
};
use crate::agent::{Patrol, PatrolParams};
use crate::area::{Access, AreaName};
use crate::map::{Owner, Revision};
use crate::navmap::NavMap;
use crate::request::{BodySize, Leg};
use crate::voxel::MapPoint;
use crate::world::{MapKey, Pose, Reply, RequestKey, SceneId};

/// What a host sets on an agent. Lengths are in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct AgentParams {
    pub following: FollowParams,
    pub blocking: BlockingParams,
    /// `None` for an agent that takes no part in avoidance.
    pub avoidance: Option<AvoidanceParams>,
    /// At 0 the body's shapes give the radius, or else the settings do.
    pub radius: f32,
    /// A walker's height. At 0 it is found in the same way as the radius.
    pub height: f32,
    /// How far under its path the agent travels.
    pub height_offset: f32,
    /// Added to each target.
    pub target_offset: Vec3,
    pub patrol: PatrolParams,
    /// Identifies the [host's query](crate::world::Host::place_query), if its target is the subject of one.
    pub place_query: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Activity {
    /// The agent takes part in no phase, and makes no search.
    #[default]
    Inactive,
    /// The agent searches, but no time passes for it.
    Paused,
    Running,
}

/// Where the path to a target ends, if there is a path, and whether it reaches the target.
#[derive(Clone, Copy, Debug, Default)]
pub struct Prospect {
    pub end: Option<Vec3>,
    pub is_reachable: bool,
}

/// Why an agent has a target that its host didn't give it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Errand {
    Patrol,
    /// It is on its way out of a closed area.
    Leaving,
}

/// The last measurement of the body.
#[derive(Clone, Copy)]
pub(super) struct Measured {
    pub hull: Option<Hull>,
    pub size: BodySize,
    pub handling: Handling,
    pub revision: u64,
}

/// What the latest search was made for.
#[derive(Clone, Copy)]
pub(super) struct SearchBasis {
    pub size: BodySize,
    /// Whether the path was dropped on to the floor, and so may pass through solids.
    pub is_floored: bool,
    /// Whether the search tested line of sight by physics casts.
    pub is_cast: bool,
}

/// What a driver needs from a path.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct PathNeeds {
    pub curves: bool,
    pub wall_distance: f32,
    /// With a least speed: the radius of a turn at that speed.
    pub turn_radius: f32,
}

/// The inputs of an update of an agent's progress. An update with the same inputs can be skipped.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Situation {
    pub pose: Pose,
    pub target: Vec3,
    pub now: Moment,
}

/// A driven body that goes straight on without steering.
#[derive(Clone, Copy)]
pub(super) struct Cruise {
    pub ticks_left: u32,
    /// Where the agent will be in the next tick, unless something else moves it.
    pub expected: Vec3,
    pub velocity: Vec3,
    /// The version of the map on which the line ahead was clear.
    pub map_version: u64,
}

#[derive(Default)]
pub struct AgentSlot {
    pub(in crate::world) owner: Owner,
    pub(in crate::world) scene: Option<SceneId>,
    pub(in crate::world) activity: Activity,
    pub(in crate::world) agent: Agent,
    pub(super) params: AgentParams,
    pub(super) follows_node: bool,
    pub(super) errand: Option<Errand>,
    pub(super) patrol: Patrol,
    /// `None` unless it has a place query.
    pub(super) post: Option<Box<Post>>,
    /// `None` for the default, and the [digest](Access::digest) either way.
    pub(super) access: Option<Box<Access>>,
    pub(super) access_digest: u64,
    /// The names of the areas that it is in.
    pub(super) areas: Vec<AreaName>,
    /// The position, the map's version and the digest that those are right for.
    pub(super) areas_seen: Option<(Vec3, Option<u64>, u64)>,
    /// The map's version at its last search for a way out of a closed area, and the seconds since.
    pub(super) way_out: (Option<u64>, f32),
    /// The situation that `agent` is up to date for.
    pub(super) followed: Option<Situation>,
    /// The tick in which the agent's timers last ran.
    pub(super) last_tick: Option<u64>,
    /// Whether a script has assigned a target since the last tick, and whether it has polled the
    /// agent.
    pub(super) was_retargeted: bool,
    pub(super) was_polled: bool,

    pub(super) measured: Option<Measured>,
    /// Seconds until the body is next measured, and until an agent with no target next looks for its map.
    pub(super) body_check_in: f32,
    pub(super) map_check_in: f32,

    /// The map that the host has chosen, and the map of the latest search.
    pub(super) chosen_map: Option<MapKey>,
    pub(super) map: Option<MapKey>,
    /// The legs of its path from the one that it is on, and the revision of the atlas that it last saw.
    pub(super) legs: Box<[Leg]>,
    pub(super) atlas_seen: Option<Revision>,
    /// The revision of the world's maps that it last saw.
    pub(super) maps_seen: u64,
    pub(super) request: Option<RequestKey>,
    pub(super) basis: Option<SearchBasis>,
    pub(super) needs: Option<PathNeeds>,
    pub(super) reply: Option<Arc<Reply>>,
    /// The last prospect that needed a separate search.
    pub(super) prospect: Option<Box<(Situation, Prospect)>>,

    pub(super) preferred_velocity: Vec3,
    /// The current velocity that avoidance assumes.
    pub(in crate::world) velocity: Vec3,
    /// Where avoidance last saw the agent on its map, and in which tick.
    pub(super) last_seen: Option<(MapPoint, u64)>,
    pub(in crate::world) right_of_way: RightOfWay,
    /// Its place in the queue for a link, with its centre at that link's ends.
    pub(in crate::world) turn: Option<([Vec3A; 2], Turn)>,
    pub(super) is_stuck: bool,
    pub(super) driver: Option<Driver>,
    pub(super) is_driver_running: bool,
    pub(super) cruise: Option<Cruise>,
    /// `None` unless it is on something that is under way.
    pub(super) ride: Option<Box<Ride>>,

    /// What the last [`BlockingChanged`](crate::world::AgentEvent::BlockingChanged) said.
    pub(super) announced_blocking: bool,
    /// The block that is on a map, with that map and the block's value.
    pub(super) placed_block: Option<Box<(NavMap, Block, f32)>>,
}

impl AgentSlot {
    pub(in crate::world) fn new(owner: Owner) -> Self {
        Self {
            owner,
            ..Self::default()
        }
    }

    /// Marks the agent's progress and its driver's velocity to be computed again.
    pub(super) fn outdate(&mut self) {
        (self.followed, self.cruise) = (None, None);
    }

    /// The agent's state, as of its last update.
    pub fn state(&self) -> &Agent {
        &self.agent
    }

    /// The target as it was given, without the offset.
    pub fn target_position(&self) -> Vec3 {
        match self.own_target() {
            None if self.errand.is_some() => self.agent.target(),
            own => own.unwrap_or(self.agent.target()) - self.params.target_offset,
        }
    }

    /// The target that the host has given, with the offset.
    pub fn own_target(&self) -> Option<Vec3> {
        match &self.post {
            Some(post) => post.subject,
            None => (self.agent.has_target() && self.errand.is_none()).then(|| self.agent.target()),
        }
    }

    /// As [`Agent::is_finished`], but false while it waits for a place.
    #[inline]
    pub fn is_finished(&self) -> bool {
        self.agent.is_finished() && !self.post.as_ref().is_some_and(|it| it.is_choosing)
    }

    /// Whether it holds a place that suited its query at the last check.
    pub fn has_place(&self) -> bool {
        self.post.as_ref().is_some_and(|it| it.is_good)
    }

    /// The point of its patrol that it is going to or waiting at, if it is patrolling.
    pub fn patrol_index(&self) -> Option<usize> {
        (self.errand == Some(Errand::Patrol)).then_some(self.patrol.index)
    }

    /// The names of the areas that it was in at the start of the tick.
    pub fn areas(&self) -> &[AreaName] {
        &self.areas
    }

    pub(in crate::world) fn request(&self) -> Option<RequestKey> {
        self.request
    }

    pub(in crate::world) fn has_errands(&self) -> bool {
        self.activity == Activity::Running
            && (self.params.patrol.count > 0 || self.post.is_some() || self.errand.is_some())
    }

    /// The map of the latest search.
    pub fn map(&self) -> Option<MapKey> {
        self.map
    }

    /// The answer of the latest search for the target.
    pub fn reply(&self) -> Option<&Arc<Reply>> {
        self.reply.as_ref()
    }

    /// Whether it wants to move, and has made no headway for its `stuck_time`.
    pub fn is_stuck(&self) -> bool {
        self.is_stuck
    }

    pub fn preferred_velocity(&self) -> Vec3 {
        self.preferred_velocity
    }

    /// The velocity of the driver's last move.
    pub fn driven_velocity(&self) -> Vec3 {
        self.driver
            .as_ref()
            .map_or(Vec3::ZERO, |driver| driver.velocity)
    }

    pub(in crate::world) fn is_driven(&self) -> bool {
        self.is_driver_running && self.activity != Activity::Inactive
    }

    pub(in crate::world) fn is_avoiding(&self) -> bool {
        self.params.avoidance.is_some() && self.activity == Activity::Running
    }

    /// Whether the agent may block, or has yet to announce that it stopped blocking.
    pub(in crate::world) fn may_block(&self) -> bool {
        self.params.blocking.block_after_duration || self.announced_blocking
    }

    /// Whether the agent has a target, or follows a node that may give it one.
    pub(in crate::world) fn is_seeking(&self) -> bool {
        self.agent.has_target() || self.follows_node
    }
}
