//! Gather: reads from the scene what the world asks about an agent.

use glam::Vec3;
use godot::classes::{CharacterBody3D, CollisionObject3D, PhysicsBody3D, RigidBody3D};
use godot::prelude::*;
use voxnav_core::agent::Hull;
use voxnav_core::agent::steering::BodyState;
use voxnav_core::crowd::{Crowd, CrowdParams};
use voxnav_core::exec::WorkersHandle;
use voxnav_core::map::Owner;
use voxnav_core::request::{Options, PlaceQuery};
use voxnav_core::world::{AgentKey, CrowdKey, Host, MapKey, Pose, TargetNode};

use super::pools::Pool;
use super::sources::{Mount, Sources};
use crate::physics::{self, contact};
use crate::resources::path_settings::options_of;
use crate::support::log::{Level, Once, log_once};
use crate::support::node_ref::NodeRef;
use crate::support::{convert, validate};

impl Host for Sources {
    fn pose(&mut self, agent: AgentKey, anchor: Option<Vec3>) -> Option<Pose> {
        let source = self.agents.get_mut(agent)?;
        if let Mount::Unknown = source.mount {
            source.mount = mount_of(source.node.node.peek()?);
        }
        let frame = source.live_body.global_transform();
        let position = match (frame, anchor.map(convert::vector), source.mount) {
            (Some(frame), Some(point), _) | (Some(frame), _, Mount::Fixed(point)) => frame * point,
            _ => source.node.live.global_transform()?.origin,
        };
        Some(Pose {
            position: convert::vec3(position),
            origin: convert::vec3(frame.map_or(position, |frame| frame.origin)),
        })
    }

    fn options(&mut self, agent: AgentKey, map: Option<MapKey>) -> Options {
        let own = self
            .agents
            .get(agent)
            .and_then(|source| source.settings.as_ref());
        options_of(own.or_else(|| self.maps.get(map?)?.default_settings.as_ref()))
    }

    fn body_state(&mut self, agent: AgentKey, position: Vec3) -> Option<BodyState> {
        self.agents
            .get(agent)?
            .driver
            .as_ref()?
            .body
            .state(position)
    }

    fn hull(&mut self, agent: AgentKey) -> Option<Hull> {
        let body = self
            .agents
            .get(agent)
            .filter(|source| source.has_collider)?
            .body
            .get()?;
        let frame = convert::global_transform(&body);
        Hull::around(
            &physics::shapes_of(&body.cast(), frame),
            convert::affine(frame),
        )
    }

    fn heading(&mut self, agent: AgentKey) -> (Vec3, Vec3) {
        let Some(source) = self.agents.get(agent) else {
            return Default::default();
        };
        let frame =
            (source.live_body.global_transform()).or_else(|| source.node.live.global_transform());
        let velocity = source.body.get().map(|body| {
            match_class! { body,
                body @ RigidBody3D => body.get_linear_velocity(),
                body @ CharacterBody3D => body.get_velocity(),
                _ => Vector3::ZERO,
            }
        });
        let facing = frame.map(|it| -it.basis.col_c());
        [velocity, facing]
            .map(|it| convert::vec3(it.unwrap_or_default()))
            .into()
    }

    fn target_node(&mut self, agent: AgentKey) -> TargetNode {
        match self
            .agents
            .get(agent)
            .and_then(|source| source.target.peek())
        {
            None => TargetNode::Freed,
            Some(node) if node.is_inside_tree() => {
                TargetNode::At(convert::vec3(node.get_global_position()))
            }
            Some(_) => TargetNode::Absent,
        }
    }

    fn patrol_point(&mut self, agent: AgentKey, index: usize) -> Option<Vec3> {
        let source = self.agents.get(agent)?;
        let (node, path) = (source.node.node.peek()?, source.patrol_points.get(index)?);
        let point = node
            .try_get_node_as::<Node3D>(&path)
            .filter(|it| it.is_inside_tree());
        if point.is_none() {
            let text = format!(
                "{} \"{}\": patrol point {index} is skipped, because \"{path}\" is not a Node3D. Set a NodePath \
                 that is relative to this navigator.",
                node.get_class(),
                node.get_name()
            );
            log_once(Level::Warning, Once::per((node.instance_id(), index)), text);
        }
        let position = Some(point?.get_global_position()).filter(|it| validate::is_position(*it));
        position.map(convert::vec3)
    }

    fn place_query(&mut self, agent: AgentKey) -> Option<PlaceQuery> {
        Some(self.agents.get(agent)?.place_query.as_ref()?.bind().plain())
    }

    /// Searches the target node, its children, and the children of the body that the target is part
    /// of.
    fn target_agent(&mut self, agent: AgentKey) -> Option<Owner> {
        let target = self.agents.get(agent)?.target.get()?.upcast::<Node>();
        let mut ancestors = std::iter::successors(target.get_parent(), |node| node.get_parent());
        let body = ancestors.find(|node| node.clone().try_cast::<CollisionObject3D>().is_ok());
        let children = |node: &Gd<Node>| node.get_children().iter_shared().collect::<Vec<_>>();
        let near = [target.clone()]
            .into_iter()
            .chain(children(&target))
            .chain(body.iter().flat_map(children));
        near.map(|node| node.instance_id())
            .find(|id| self.agent_nodes.contains(id))
            .map(convert::owner)
    }

    fn is_supported(&mut self, agent: AgentKey) -> bool {
        self.physics_body(agent).is_some_and(contact::is_supported)
    }

    fn touches_target(&mut self, agent: AgentKey, target: Vec3, way: Vec3) -> bool {
        let Some((body, direction)) = self.physics_body(agent).zip(way.try_normalize()) else {
            return false;
        };
        // Find the other body first: in a crowd, that is far cheaper than a motion test.
        let other = match self.agents[agent].target.get() {
            Some(node) => contact::moving_body_of(node.upcast()),
            None => contact::moving_body_at(&body, convert::vector(target)),
        };
        other.is_some_and(|other| contact::touches(body, other, convert::vector(direction)))
    }

    fn casts_only_in_tick(&mut self) -> bool {
        physics::has_own_thread()
    }

    fn search_workers(&mut self) -> WorkersHandle {
        (self.workers)(Pool::Searching)
    }

    fn crowd_workers(&mut self) -> WorkersHandle {
        (self.workers)(Pool::Crowds)
    }

    fn update_crowd(&mut self, key: CrowdKey, map: Option<MapKey>, crowd: &mut Crowd) {
        let Some(source) = self.crowds.get_mut(key) else {
            return;
        };
        let of_map = || self.maps.get(map?)?.default_settings.as_ref();
        crowd.set_params(CrowdParams {
            settings: options_of(source.settings.as_ref().or_else(of_map)).search,
            ..*crowd.params()
        });
        if source.target.was_freed() {
            source.target = NodeRef::NONE;
            crowd.set_target(None);
        }
        let node = source.target.peek().filter(|it| it.is_inside_tree());
        let position = node
            .map(|it| it.get_global_position())
            .filter(|it| validate::is_position(*it));
        position
            .into_iter()
            .for_each(|it| crowd.move_target(convert::vec3(it)));
    }
}

impl Sources {
    fn physics_body(&self, agent: AgentKey) -> Option<Gd<PhysicsBody3D>> {
        self.agents
            .get(agent)
            .filter(|source| source.has_collider)?
            .body
            .get()?
            .try_cast()
            .ok()
    }
}

/// A node that reports its own moves needn't be read in each tick: its parent's transform gives its position.
fn mount_of(node: &Node3D) -> Mount {
    match node.is_local_transform_notification_enabled() && !node.is_set_as_top_level() {
        true => Mount::Fixed(node.get_position()),
        false => Mount::Loose,
    }
}
