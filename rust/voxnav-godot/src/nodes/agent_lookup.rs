//! Finds the agent that a node stands for, and the one that maps are drawn for.

use godot::prelude::*;
use voxnav_core::request::AgentType;

use super::crowd::NavCrowd3D;
use super::follower::NavFollower3D;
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

/// The navigator that a follower follows, or the first one under a body.
pub fn navigator_of(node: &Gd<Node>) -> Option<Gd<Navigator3D>> {
    match node.clone().try_cast::<NavFollower3D>() {
        Ok(follower) => follower.bind().find_navigator(),
        Err(body) => (body.get_children().iter_shared()).find_map(|it| it.try_cast().ok()),
    }
}

/// The follower that moves a navigator's body, or else one that would if it were enabled.
pub fn follower_of(navigator: &Gd<Navigator3D>) -> Option<Gd<NavFollower3D>> {
    // A follower's body is an ancestor of its navigator, within the scene's viewport.
    let mut followers = std::iter::successors(navigator.get_parent(), |it| it.get_parent())
        .take_while(|it| !it.is_class("Viewport"))
        .flat_map(|body| Vec::from_iter(body.get_children().iter_shared()))
        .filter_map(|it| it.try_cast::<NavFollower3D>().ok())
        .filter(|it| it.bind().find_navigator().as_ref() == Some(navigator))
        .peekable();
    let first = followers.peek().cloned();
    followers
        .find(|it| it.get("enabled").booleanize())
        .or(first)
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
