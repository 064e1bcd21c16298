//! Calls the drawing code of each node that is shown.

use godot::prelude::*;
use voxnav_core::request::AgentType;

use super::area::NavArea3D;
use super::bake_anchor::NavBakeAnchor3D;
use super::crowd::NavCrowd3D;
use super::height_mapper::NavHeightMapper3D;
use super::link::NavLink3D;
use super::mapper::NavigationMapper3D;
use super::navigator::Navigator3D;
use super::obstacle::NavObstacle3D;
use super::roof::NavRoof3D;
use super::shown_agent::ShownAgent;
use crate::drawing::{Canvas, DEBUGGED, DebugDraw, NODES};
use crate::server;
use crate::support::engine;

/// How many agents are looked at in each frame, to find a walker.
const MOST_CANDIDATES: usize = 64;

fn shown_nodes() -> Vec<Gd<Node3D>> {
    if NODES.len() > 0
        && (engine::is_editor() || server::with(|state| state.settings()).draws_all())
    {
        return NODES.nodes().collect();
    }
    let mut nodes: Vec<_> = DEBUGGED.nodes().collect();
    // The nodes that have no switch of their own are drawn with any mapper.
    if nodes.iter().any(|node| node.is_class("NavigationMapper3D")) {
        let classes = [
            "NavLink3D",
            "NavRoof3D",
            "NavBakeAnchor3D",
            "NavObstacle3D",
            "NavArea3D",
        ];
        nodes.extend(
            NODES
                .nodes()
                .filter(|node| classes.iter().any(|class| node.is_class(*class))),
        );
    }
    nodes
}

/// Takes the last frame's canvas, and returns this frame's. `None` if there is nothing to show.
pub(super) fn draw_all(canvas: Option<Canvas>) -> Option<Canvas> {
    let nodes = Some(shown_nodes()).filter(|nodes| !nodes.is_empty())?;
    let (mut canvas, agent) = (canvas.unwrap_or_else(Canvas::new), agent_to_show());
    for node in nodes
        .into_iter()
        .filter(|node| node.is_instance_valid() && node.is_visible_in_tree())
    {
        if let Some(mut draw) = canvas.draw(&node) {
            draw_node(node, &mut draw, agent.as_ref());
        }
    }
    canvas.drop_unused();
    Some(canvas)
}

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
fn agent_to_show() -> Option<ShownAgent> {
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

fn draw_node(node: Gd<Node3D>, draw: &mut DebugDraw, agent: Option<&ShownAgent>) {
    match_class! { node,
        mut node @ NavigationMapper3D => node.bind_mut().draw(draw, agent),
        node @ NavCrowd3D => node.bind().draw(draw),
        mut node @ NavHeightMapper3D => node.bind_mut().draw(draw),
        mut node @ Navigator3D => node.bind_mut().draw(draw),
        mut node @ NavObstacle3D => node.bind_mut().draw(draw),
        mut node @ NavArea3D => node.bind_mut().draw(draw),
        node @ NavLink3D => node.bind().draw(draw),
        node @ NavRoof3D => node.bind().draw(draw),
        node @ NavBakeAnchor3D => node.bind().draw(draw),
    }
}
