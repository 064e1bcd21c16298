//! What a world reads from the engine.

use glam::Vec3;

use super::{AgentKey, CrowdKey, MapKey};
use crate::agent::Hull;
use crate::agent::steering::BodyState;
use crate::crowd::Crowd;
use crate::exec::WorkersHandle;
use crate::map::Owner;
use crate::request::{Options, PlaceQuery};

/// Where an agent is, in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// A flyer's centre or a walker's feet.
    pub position: Vec3,
    /// The origin of its body, from which distances to the target are measured.
    pub origin: Vec3,
}

/// The state of the node that an agent follows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TargetNode {
    At(Vec3),
    /// The node has no position for now. The agent keeps the last one.
    Absent,
    /// The node is gone for good, so the agent stops.
    Freed,
}

/// The engine's side of each agent. No method may call back into the world.
///
/// The provided methods are right for bodies that have no shapes and no physics.
pub trait Host {
    /// `anchor` is the agent's position in its body's own space, if the body has shapes. `None` if
    /// the agent has no position.
    fn pose(&mut self, agent: AgentKey, anchor: Option<Vec3>) -> Option<Pose>;

    /// The agent's own options, or else the default ones of `map`.
    fn options(&mut self, agent: AgentKey, map: Option<MapKey>) -> Options;

    /// The state of the body of a driven agent at `position`. `None` if the body can't be moved
    /// now.
    fn body_state(&mut self, agent: AgentKey, position: Vec3) -> Option<BodyState>;

    /// Measures the body's collision shapes.
    fn hull(&mut self, _agent: AgentKey) -> Option<Hull> {
        None
    }

    /// The body's velocity, if it keeps one, and the direction that it faces. Each is zero if unknown.
    fn heading(&mut self, _agent: AgentKey) -> (Vec3, Vec3) {
        (Vec3::ZERO, Vec3::ZERO)
    }

    /// For an agent that [follows a node](super::AgentMut::follow_node).
    fn target_node(&mut self, _agent: AgentKey) -> TargetNode {
        TargetNode::Absent
    }

    /// Where a point of an agent's patrol is. `None` if it has no position.
    fn patrol_point(&mut self, _agent: AgentKey, _index: usize) -> Option<Vec3> {
        None
    }

    /// For an agent that [has one](super::AgentParams::place_query).
    fn place_query(&mut self, _agent: AgentKey) -> Option<PlaceQuery> {
        None
    }

    /// The agent, if any, that belongs to the node which `agent` follows.
    fn target_agent(&mut self, _agent: AgentKey) -> Option<Owner> {
        None
    }

    /// Whether the body stands on something.
    fn is_supported(&mut self, _agent: AgentKey) -> bool {
        false
    }

    /// Whether the body is against the body at `target`, which lies along `way` from its origin.
    fn touches_target(&mut self, _agent: AgentKey, _target: Vec3, _way: Vec3) -> bool {
        false
    }

    /// Whether physics casts work only during a physics tick.
    fn casts_only_in_tick(&mut self) -> bool {
        false
    }

    /// Gives a crowd what may have changed without notice: its settings, and the place of a node that it follows.
    fn update_crowd(&mut self, _key: CrowdKey, _map: Option<MapKey>, _crowd: &mut Crowd) {}

    /// The threads that move large crowds. The tick waits for them.
    fn crowd_workers(&mut self) -> WorkersHandle {
        WorkersHandle::default()
    }

    /// The threads for searches. It is called only while searches are to run on threads.
    fn search_workers(&mut self) -> WorkersHandle {
        WorkersHandle::default()
    }
}
