//! The engine's objects behind the world's agents and maps.

use std::collections::HashSet;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use godot::classes::CollisionObject3D;
use godot::prelude::*;
use slotmap::SecondaryMap;
use voxnav_core::exec::WorkersHandle;
use voxnav_core::world::{AgentKey, CrowdKey, MapKey, Reply};

use super::pools::Pool;
use crate::physics::BodyDriver;
use crate::resources::path_result::NavPathResult;
use crate::resources::path_settings::NavPathSettings;
use crate::resources::place_query::NavPlaceQuery;
use crate::support::live_node::LiveNode;
use crate::support::node_ref::NodeRef;

pub struct Sources {
    pub agents: SecondaryMap<AgentKey, AgentSource>,
    pub maps: SecondaryMap<MapKey, MapSource>,
    /// The nodes of `agents`.
    pub agent_nodes: HashSet<InstanceId>,
    pub crowds: SecondaryMap<CrowdKey, CrowdSource>,
    pub(super) workers: fn(Pool) -> WorkersHandle,
}

pub struct CrowdSource {
    pub node: NodeRef<Node3D>,
    pub settings: Option<Gd<NavPathSettings>>,
    pub target: NodeRef<Node3D>,
}

/// An agent's node. Messages share it, and may outlive it.
pub struct AgentNode {
    pub node: NodeRef<Node3D>,
    /// The same node, while it is in the tree.
    pub live: LiveNode,
}

/// How the position of an agent's node follows from its body's transform.
#[derive(Clone, Copy)]
pub enum Mount {
    /// The mount must be read again.
    Unknown,
    /// The node is at this point of the body's own space.
    Fixed(Vector3),
    /// The node's own transform must be read.
    Loose,
}

pub struct AgentSource {
    pub node: Arc<AgentNode>,
    /// The node's parent, if that is a Node3D and the node is in the tree.
    pub body: NodeRef<Node3D>,
    pub live_body: LiveNode,
    pub mount: Mount,
    /// Whether the body can have collision shapes.
    pub has_collider: bool,
    pub settings: Option<Gd<NavPathSettings>>,
    pub target: NodeRef<Node3D>,
    pub patrol_points: Array<NodePath>,
    pub place_query: Option<Gd<NavPlaceQuery>>,
    pub driver: Option<DriverSource>,
    /// The result that was made of the agent's latest reply.
    pub result: Option<(Arc<Reply>, Gd<NavPathResult>)>,
}

impl AgentSource {
    /// # Safety
    ///
    /// The node must be in the tree, and call [`Self::exit_tree`] when it leaves.
    pub unsafe fn enter_tree(&mut self) {
        let Some(node) = self.node.node.peek() else {
            return;
        };
        let body = node.get_parent_node_3d();
        // SAFETY: a node leaves the tree before it or its parent is freed.
        unsafe {
            self.node.live.set(node);
            body.iter().for_each(|body| self.live_body.set(body));
        }
        self.body.set(body.as_ref());
        self.has_collider = body.is_some_and(|body| body.try_cast::<CollisionObject3D>().is_ok());
        self.mount = Mount::Unknown;
    }

    pub fn exit_tree(&mut self) {
        self.node.live.clear();
        self.live_body.clear();
        (self.body, self.has_collider) = (NodeRef::NONE, false);
    }

    /// The node has moved within its parent.
    pub fn moved(&mut self) {
        self.mount = Mount::Unknown;
    }
}

pub struct DriverSource {
    pub follower: InstanceId,
    pub body: Arc<BodyDriver>,
    /// Called with the follower when it loses its agent. It must not use the world.
    pub on_detached: fn(InstanceId),
}

impl DriverSource {
    pub fn detach(self) {
        self.body.disable();
        (self.on_detached)(self.follower);
    }
}

/// A mapper, and its state when it last published its map.
#[derive(Clone)]
pub struct MapSource {
    pub node: NodeRef<Node3D>,
    pub default_settings: Option<Gd<NavPathSettings>>,
    /// The node's global transform, if it was in the tree.
    transform: Option<Transform3D>,
    /// The revision counter of the mapper's data, and its value at that time.
    data_revision: Option<(Weak<AtomicU64>, u64)>,
    /// A body that moves whenever a streamed level does, and its global transform at that time.
    witness: Option<(NodeRef<Node3D>, Transform3D)>,
}

impl MapSource {
    pub fn of(
        node: &Gd<Node3D>,
        default_settings: Option<Gd<NavPathSettings>>,
        data_revision: Option<Arc<AtomicU64>>,
    ) -> Self {
        Self {
            node: NodeRef::to(node),
            default_settings,
            transform: node.is_inside_tree().then(|| node.get_global_transform()),
            data_revision: data_revision.map(|count| (Arc::downgrade(&count), count.load(Relaxed))),
            witness: None,
        }
    }

    pub fn with_witness(self, witness: NodeRef<Node3D>) -> Self {
        let transform = witness.peek().map(|it| it.get_global_transform());
        Self {
            witness: transform.map(|it| (witness, it)),
            ..self
        }
    }

    /// Whether the mapper has moved, or its data has changed, since it published its map.
    pub fn is_outdated(&self) -> bool {
        self.data_revision.as_ref().is_some_and(|(count, then)| {
            count
                .upgrade()
                .is_none_or(|count| count.load(Relaxed) != *then)
        }) || self
            .transform
            .is_some_and(|then| has_moved(&self.node, then))
            || self
                .witness
                .as_ref()
                .is_some_and(|(node, then)| has_moved(node, *then))
    }
}

fn has_moved(node: &NodeRef<Node3D>, then: Transform3D) -> bool {
    node.peek()
        .is_some_and(|node| !node.is_inside_tree() || node.get_global_transform() != then)
}
