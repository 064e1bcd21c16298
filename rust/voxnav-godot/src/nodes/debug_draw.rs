//! Calls the drawing code of each node that is shown.

use std::cell::LazyCell;

use godot::prelude::*;

use super::agent_lookup::agent_to_show;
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
    let (mut canvas, agent) = (
        canvas.unwrap_or_else(Canvas::new),
        LazyCell::new(agent_to_show as _),
    );
    for node in nodes
        .into_iter()
        .filter(|node| node.is_instance_valid() && node.is_visible_in_tree())
    {
        if let Some(mut draw) = canvas.draw(&node) {
            draw_node(node, &mut draw, &agent);
        }
    }
    canvas.drop_unused();
    Some(canvas)
}

fn draw_node(node: Gd<Node3D>, draw: &mut DebugDraw, agent: &LazyCell<Option<ShownAgent>>) {
    match_class! { node,
        mut node @ NavigationMapper3D => node.bind_mut().draw(draw, agent.as_ref()),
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
