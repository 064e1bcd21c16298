//! What the engine is doing: running a game, or editing a scene.

use godot::classes::notify::NodeNotification;
use godot::classes::{Engine, SceneTree};
use godot::prelude::*;

pub fn is_editor() -> bool {
    Engine::singleton().is_editor_hint()
}

pub fn scene_tree() -> Option<Gd<SceneTree>> {
    Engine::singleton().get_main_loop()?.try_cast().ok()
}

/// The nodes that are selected in the editor. A game has none.
pub fn selected_nodes() -> Vec<Gd<Node>> {
    let selection =
        is_editor().then(|| godot::classes::EditorInterface::singleton().get_selection());
    selection.flatten().map_or(Vec::new(), |it| {
        it.get_selected_nodes().iter_shared().collect()
    })
}

/// Whether the resource at this path is saved inside a scene other than the edited scene.
pub fn is_part_of_another_scene(path: &GString) -> bool {
    let edited = godot::classes::EditorInterface::singleton().get_edited_scene_root();
    path.to_string()
        .split_once("::")
        .zip(edited)
        .is_some_and(|((scene, _), root)| root.get_scene_file_path() != scene)
}

/// Whether a node's notification says that `can_process()` may have changed.
pub fn changes_processing(notification: i32) -> bool {
    // The last two come when the editor suspends the game and resumes it. The engine doesn't name them for extensions.
    let named = [
        NodeNotification::PAUSED,
        NodeNotification::UNPAUSED,
        NodeNotification::DISABLED,
        NodeNotification::ENABLED,
    ];
    named.map(i32::from).contains(&notification) || matches!(notification, 9003 | 9004)
}
