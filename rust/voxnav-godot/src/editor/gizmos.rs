//! Gives nodes their drag handles. The nodes themselves are drawn by the same code as in a running
//! game.

use godot::classes::{
    Camera3D, EditorNode3DGizmo, EditorNode3DGizmoPlugin, IEditorNode3DGizmoPlugin,
};
use godot::prelude::*;

use super::handles::{self, Handle};
use super::snapshot::State;

const CLASSES: [&str; 8] = [
    "NavigationMapper3D",
    "NavHeightMapper3D",
    "Navigator3D",
    "NavLink3D",
    "NavRoof3D",
    "NavBakeAnchor3D",
    "NavObstacle3D",
    "NavArea3D",
];

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorNode3DGizmoPlugin)]
pub(super) struct VoxNavEditorGizmos {
    base: Base<EditorNode3DGizmoPlugin>,
    has_material: bool,
    /// The node's state before the current drag.
    before: Option<State>,
}

fn handle_of(gizmo: Option<Gd<EditorNode3DGizmo>>, id: i32) -> Option<(Gd<Node3D>, Handle)> {
    let node = gizmo?.get_node_3d()?;
    handles::of(&node)
        .into_iter()
        .nth(id as usize)
        .map(|handle| (node, handle))
}

#[godot_api]
impl IEditorNode3DGizmoPlugin for VoxNavEditorGizmos {
    fn get_gizmo_name(&self) -> GString {
        "VoxNav".into()
    }

    fn has_gizmo(&self, node: Option<Gd<Node3D>>) -> bool {
        node.is_some_and(|node| CLASSES.iter().any(|class| node.is_class(*class)))
    }

    fn redraw(&mut self, gizmo: Option<Gd<EditorNode3DGizmo>>) {
        let Some((node, mut gizmo)) = gizmo.and_then(|gizmo| Some((gizmo.get_node_3d()?, gizmo)))
        else {
            return;
        };
        if !std::mem::replace(&mut self.has_material, true) {
            self.base_mut().create_handle_material("handles");
        }
        gizmo.clear();
        let points: PackedVector3Array = handles::of(&node)
            .iter()
            .map(|handle| handle.position)
            .collect();
        if !points.is_empty() {
            gizmo.add_handles(
                &points,
                self.base().get_material("handles").as_ref(),
                &PackedInt32Array::new(),
            );
        }
    }

    fn get_handle_name(&self, gizmo: Option<Gd<EditorNode3DGizmo>>, id: i32, _: bool) -> GString {
        handle_of(gizmo, id)
            .map_or("", |(_, handle)| handle.name)
            .into()
    }

    fn get_handle_value(&self, gizmo: Option<Gd<EditorNode3DGizmo>>, id: i32, _: bool) -> Variant {
        handle_of(gizmo, id)
            .map(|(node, handle)| handle.value(&node))
            .unwrap_or_default()
    }

    fn set_handle(
        &mut self,
        gizmo: Option<Gd<EditorNode3DGizmo>>,
        id: i32,
        _: bool,
        camera: Option<Gd<Camera3D>>,
        pixel: Vector2,
    ) {
        if let Some(((mut node, handle), camera)) = handle_of(gizmo, id).zip(camera) {
            self.before.get_or_insert_with(|| State::of(&node));
            let _reentrant = self.base_mut();
            handle.drag(&mut node, &camera, pixel);
            node.update_gizmos();
        }
    }

    fn commit_handle(
        &mut self,
        gizmo: Option<Gd<EditorNode3DGizmo>>,
        id: i32,
        _: bool,
        _: Variant,
        is_cancelled: bool,
    ) {
        if let Some((before, (node, handle))) = self.before.take().zip(handle_of(gizmo, id)) {
            let _reentrant = self.base_mut();
            if is_cancelled {
                before.restore()
            } else {
                before.record(&State::of(&node), &format!("Set {}", handle.name), &node)
            }
        }
    }
}
