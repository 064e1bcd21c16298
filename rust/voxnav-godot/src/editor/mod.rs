//! The editor plugin. Its classes extend the editor's own, so an exported game doesn't register them.

mod actions;
mod agent_setup;
mod gizmos;
mod handles;
mod inspector;
mod relevance;
mod shortcut;
mod snapshot;
mod summary;
mod test_path;
mod toolbar;
mod undo;

use std::collections::HashMap;

use gizmos::VoxNavEditorGizmos;
use godot::classes::editor_plugin::CustomControlContainer;
use godot::classes::object::ConnectFlags;
use godot::classes::{EditorPlugin, IEditorPlugin};
use godot::prelude::*;
use inspector::VoxNavEditorInspector;
use toolbar::Toolbar;

use crate::drawing;
use crate::nodes::area::NavArea3D;
use crate::nodes::mapper;
use crate::nodes::mapper::NavigationMapper3D;
use crate::nodes::navigator::Navigator3D;

/// Seconds between checks of the nodes. The colliders are read only after the scene has been
/// unchanged for this long.
const INTERVAL: f64 = 0.4;

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorPlugin)]
struct VoxNavEditorPlugin {
    base: Base<EditorPlugin>,
    parts: Option<Parts>,
    until_look: f64,
    /// Whether the scene has been edited since the last check, and since the colliders were last
    /// read.
    edits: [bool; 2],
    /// Each node's warnings and handle positions at the last check.
    seen: HashMap<InstanceId, (Vec<String>, Vec<Vector3>)>,
}

struct Parts {
    toolbar: Toolbar,
    gizmos: Gd<VoxNavEditorGizmos>,
    inspector: Gd<VoxNavEditorInspector>,
}

#[godot_api]
impl IEditorPlugin for VoxNavEditorPlugin {
    fn enter_tree(&mut self) {
        let parts = Parts {
            toolbar: Toolbar::new(),
            gizmos: VoxNavEditorGizmos::new_gd(),
            inspector: VoxNavEditorInspector::new_gd(),
        };
        let mut base = self.base_mut();
        base.add_control_to_container(
            CustomControlContainer::SPATIAL_EDITOR_MENU,
            &parts.toolbar.bar,
        );
        base.add_node_3d_gizmo_plugin(&parts.gizmos);
        base.add_inspector_plugin(&parts.inspector);

        let note_edit = base.callable("note_edit");
        base.connect_flags(
            "scene_changed",
            &note_edit.unbind(1),
            ConnectFlags::DEFERRED,
        );
        for (mut history, signal) in base.get_undo_redo().into_iter().flat_map(|history| {
            ["history_changed", "version_changed"].map(|signal| (history.clone(), signal))
        }) {
            history.connect_flags(signal, &note_edit, ConnectFlags::DEFERRED);
        }
        drop(base);
        (self.parts, self.edits) = (Some(parts), [true; 2]);
    }

    fn exit_tree(&mut self) {
        if let Some(Parts {
            toolbar,
            gizmos,
            inspector,
        }) = self.parts.take()
        {
            let mut base = self.base_mut();
            base.remove_control_from_container(
                CustomControlContainer::SPATIAL_EDITOR_MENU,
                &toolbar.bar,
            );
            base.remove_node_3d_gizmo_plugin(&gizmos);
            base.remove_inspector_plugin(&inspector);

            toolbar.bar.free();
        }
    }

    fn process(&mut self, seconds: f64) {
        self.parts
            .iter_mut()
            .for_each(|parts| parts.toolbar.refresh());
        self.until_look -= seconds;
        if self.until_look <= 0.0 {
            self.until_look = INTERVAL;
            self.look();
        }
    }
}

#[godot_api]
impl VoxNavEditorPlugin {
    #[func]
    fn note_edit(&mut self) {
        self.edits = [true; 2];
    }
}

impl VoxNavEditorPlugin {
    fn look(&mut self) {
        if !std::mem::take(&mut self.edits[0]) && std::mem::take(&mut self.edits[1]) {
            mapper::MAPPERS
                .nodes()
                .filter(|node| node.is_inside_tree())
                .for_each(|mut node| node.bind_mut().begin_staleness_check(true));
        }
        let before = std::mem::take(&mut self.seen);
        for mut node in drawing::NODES.nodes() {
            let warnings = match_class! { node.clone(),
             mapper @ NavigationMapper3D => mapper.bind().warnings(),
             mut navigator @ Navigator3D => navigator.bind_mut().warnings(),
             area @ NavArea3D => area.bind().warnings(),
                _ => Vec::new(),
            };
            let (now, then) = (
                (
                    warnings,
                    handles::of(&node)
                        .iter()
                        .map(|handle| handle.position)
                        .collect(),
                ),
                before.get(&node.instance_id()),
            );
            if then.is_none_or(|then| then.0 != now.0) {
                node.update_configuration_warnings();
            }
            if then.is_none_or(|then| then.1 != now.1) {
                node.update_gizmos();
            }
            self.seen.insert(node.instance_id(), now);
        }
        self.parts
            .iter_mut()
            .for_each(|parts| parts.inspector.bind_mut().refresh());
    }
}
