//! Finds the agent that a node stands for, and the one that maps are drawn for.

use godot::prelude::*;
use voxnav_core::request::AgentType;

use super::crowd::NavCrowd3D;
use super::navigator::Navigator3D;
use super::shown_agent::ShownAgent;
use crate::drawing::NODES;
use crate::support::engine;

/// How many agents are looked at in each frame, to find a walker.
const MOST_CANDIDATES: usize = 64;

/// The agent of a navigator or a crowd.
pub fn agent_of(node: Gd<Node>) -> Option<ShownAgent> {
    match_class! { node,
        node @ Navigator3D => Some(node.bind().shown_agent()),
        node @ NavCrowd3D => Some(node.bind().shown_agent()),
        _ => None,
    }
}

/// The navigator of a body, or of another child of that body.
pub fn navigator_of(node: &Gd<Node>) -> Option<Gd<Navigator3D>> {
    let body = node.get_parent().filter(|_| node.is_class("NavFollower3D"));
    let children = body.as_ref().unwrap_or(node).get_children();
    children.iter_shared().find_map(|it| it.try_cast().ok())
}

/// The agent that is selected in the editor, else the scene's first walker, else its first agent.
pub(super) fn agent_to_show() -> Option<ShownAgent> {
    let selected = engine::selected_nodes().into_iter().find_map(|node| {
        agent_of(node.clone()).or_else(|| agent_of(navigator_of(&node)?.upcast()))
    });
    if let Some(agent) = selected {
        return Some(ShownAgent {
            is_selected: true,
            ..agent
        });
    }
    let agents = || NODES.nodes().filter_map(|node| agent_of(node.upcast()));
    let mut first = agents().take(MOST_CANDIDATES);
    (first.find(|it| it.settings.agent_type == AgentType::Walker)).or_else(|| agents().next())
}
