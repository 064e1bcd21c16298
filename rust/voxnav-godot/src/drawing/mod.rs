//! Shows maps, paths and shapes: always in the editor, and in a game where it is asked for.

mod canvas;
mod mesh;

use std::cell::RefCell;
use std::mem::ManuallyDrop;

use canvas::Canvas;
pub use canvas::DebugDraw;
use godot::classes::{Engine, SceneTree};
use godot::prelude::*;

use crate::height_mapper::NavHeightMapper3D;
use crate::link::NavLink3D;
use crate::mapper::NavigationMapper3D;
use crate::navigator::Navigator3D;
use crate::obstacle::NavObstacle3D;
use crate::registry::Registry;
use crate::roof::NavRoof3D;
use crate::runtime;

/// Every node in the tree that can be drawn.
pub static NODES: Registry<Node3D> = Registry::new();

/// Those whose `debug_enabled` is on.
static DEBUGGED: Registry<Node3D> = Registry::new();

thread_local! {
    // Without a destructor, so that the thread keeps no pointer into the library once it is unloaded.
    static CANVAS: ManuallyDrop<RefCell<Option<Canvas>>> =
        const { ManuallyDrop::new(RefCell::new(None)) };
}

pub fn enrol(node: &Gd<Node3D>, is_debugged: bool) {
    retire(node);
    if node.is_inside_tree() {
        let id = node.instance_id();
        NODES.add(id);
        if is_debugged {
            DEBUGGED.add(id);
        }
    }
}

pub fn retire(node: &Gd<Node3D>) {
    [&NODES, &DEBUGGED]
        .into_iter()
        .for_each(|registry| registry.remove(node.instance_id()));
}

fn draws_everything() -> bool {
    let tree = || {
        Engine::singleton()
            .get_main_loop()?
            .try_cast::<SceneTree>()
            .ok()
    };
    NODES.len() > 0
        && (runtime::is_editor() || tree().is_some_and(|tree| tree.is_debugging_navigation_hint()))
}

pub fn tick() {
    let nodes: Vec<_> = match draws_everything() {
        true => NODES.nodes().collect(),
        // The nodes that have no switch of their own are drawn with any mapper.
        false
            if DEBUGGED
                .nodes()
                .any(|node| node.is_class("NavigationMapper3D")) =>
        {
            DEBUGGED
                .nodes()
                .chain(NODES.nodes().filter(|node| {
                    ["NavLink3D", "NavRoof3D", "NavObstacle3D"]
                        .iter()
                        .any(|class| node.is_class(*class))
                }))
                .collect()
        }
        false => DEBUGGED.nodes().collect(),
    };
    let canvas = CANVAS.with(|canvas| canvas.take());
    if !nodes.is_empty() {
        let mut canvas = canvas.unwrap_or_else(Canvas::new);
        for node in nodes
            .into_iter()
            .filter(|node| node.is_instance_valid() && node.is_visible_in_tree())
        {
            if let Some(mut easel) = canvas.easel(&node) {
                draw(node, &mut easel);
            }
        }
        canvas.drop_unused();
        CANVAS.with(|kept| kept.replace(Some(canvas)));
    }
}

fn draw(node: Gd<Node3D>, easel: &mut DebugDraw) {
    match_class! { node,
        mut node @ NavigationMapper3D => node.bind_mut().draw(easel),
        mut node @ NavHeightMapper3D => node.bind_mut().draw(easel),
        mut node @ Navigator3D => node.bind_mut().draw(easel),
        mut node @ NavObstacle3D => node.bind_mut().draw(easel),
        node @ NavLink3D => node.bind().draw(easel),
        node @ NavRoof3D => node.bind().draw(easel),
    }
}

pub fn shut_down() {
    drop(CANVAS.with(|canvas| canvas.take()));
}
