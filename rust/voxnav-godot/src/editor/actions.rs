//! What the editor's buttons do to a mapper, each as one step of the scene's history.

use godot::classes::{
    ConfirmationDialog, EditorFileDialog, EditorInterface, ResourceSaver, file_dialog,
};
use godot::global::Error;
use godot::prelude::*;

use super::snapshot::{State, data_of, own_data};
use super::summary;
use crate::support::node_ref::NodeRef;
use crate::support::signals;

/// A bake of more voxels than this is begun only once its estimate has been confirmed.
const LARGE_VOXELS: f64 = 5e8;

pub fn bake(node: Gd<Node3D>) {
    let Some(data) = data_of(&node).filter(|data| {
        data.bind().planned_voxels().element_product() > LARGE_VOXELS
            && !node.get("auto_fit").booleanize()
    }) else {
        return begin_bake(node);
    };
    let (mut dialog, node) = (ConfirmationDialog::new_alloc(), NodeRef::to(&node));
    dialog.set_title("A Large Bake");
    dialog.set_text(&format!(
        "{}\nIt can be cancelled at any time.",
        summary::estimate(&data.bind())
    ));
    dialog.set_ok_button_text("Bake");
    signals::connect(
        &dialog,
        "confirmed",
        &Callable::from_fn("bake", move |_| node.get().into_iter().for_each(begin_bake)),
        true,
    );
    let close = dialog.callable("queue_free");
    ["confirmed", "canceled"].into_iter().for_each(|signal| {
        dialog.connect(signal, &close);
    });
    EditorInterface::singleton().popup_dialog_centered(&dialog);
}

fn begin_bake(mut node: Gd<Node3D>) {
    let (before, kept) = (State::with_bake(&node), NodeRef::to(&node));
    if node.call("bake", &[]) == Error::OK.to_variant() {
        let record = move |arguments: &[&Variant]| {
            if let Some(node) = kept
                .get()
                .filter(|node| node.is_inside_tree() && *arguments[0] == Error::OK.to_variant())
            {
                before.record(&State::with_bake(&node), "Bake Navigation Map", &node);
            }
        };
        signals::connect(
            &node,
            "bake_finished",
            &Callable::from_fn("record_bake", record),
            true,
        );
    }
}

pub fn cancel(mut node: Gd<Node3D>) {
    node.call("cancel_bake", &[]);
}

pub fn clear(mut node: Gd<Node3D>) {
    let before = State::with_bake(&node);
    match node.is_class("NavHeightMapper3D") {
        true => node.set("data", &Variant::nil()),
        false => _ = own_data(&node).map(|mut data| data.call("clear", &[])),
    }
    before.record(&State::with_bake(&node), "Clear Navigation Map", &node);
}

pub fn fit(mut node: Gd<Node3D>) {
    let before = State::of(&node);
    node.call("fit_to_colliders", &[]);
    before.record(&State::of(&node), "Fit Navigation Volume", &node);
}

/// Asks for a path, and moves the mapper's data into a binary file there.
pub fn keep_in_file(node: Gd<Node3D>) {
    let mut dialog = EditorFileDialog::new_alloc();
    // The dialog's base class differs between Godot versions, so it is set up by property names
    // that all have.
    dialog.set("file_mode", &file_dialog::FileMode::SAVE_FILE.to_variant());
    dialog.set(
        "filters",
        &PackedStringArray::from(["*.res ; Binary resource".into()]).to_variant(),
    );
    let scene = node
        .get_owner()
        .map(|root| root.get_scene_file_path().get_basename())
        .filter(|path| !path.is_empty());
    dialog.set(
        "current_path",
        &format!("{}_map.res", scene.unwrap_or("res://level".into())).to_variant(),
    );
    let node = NodeRef::to(&node);
    let save = move |arguments: &[&Variant]| {
        if let Some(node) = node.get() {
            save_as(node, &arguments[0].stringify())
        }
    };
    signals::connect(
        &dialog,
        "file_selected",
        &Callable::from_fn("save_map", save),
        true,
    );
    let close = dialog.callable("queue_free");
    dialog.connect("file_selected", &close.unbind(1));
    dialog.connect("canceled", &close);
    EditorInterface::singleton()
        .popup_dialog_centered_ratio_ex(&dialog)
        .ratio(0.6)
        .done();
}

fn save_as(mut node: Gd<Node3D>, path: &GString) {
    let (before, Some(data)) = (State::of(&node), data_of(&node)) else {
        return;
    };
    let mut copy = data.duplicate_resource();
    match ResourceSaver::singleton().save_ex(&copy).path(path).done() {
        Error::OK => {
            copy.take_over_path(path);
            node.set("data", &copy.to_variant());
            before.record(&State::of(&node), "Keep Navigation Map in a File", &node);
        }
        error => godot_error!(
            "VoxNav can't save {path} ({error:?}), so the map stays where it was. Choose a folder that can be written."
        ),
    }
}
