//! One step of the edited scene's undo history.

use godot::classes::undo_redo::MergeMode;
use godot::classes::{EditorInterface, EditorUndoRedoManager};
use godot::prelude::*;

/// An action that is being written. Nothing changes before it is committed.
pub struct Action {
    history: Gd<EditorUndoRedoManager>,
}

impl Action {
    /// With `merges`, a run of actions with the same title is undone as one.
    pub fn begin(title: &str, merges: bool) -> Option<Self> {
        let root = EditorInterface::singleton().get_edited_scene_root()?;
        Self::begin_in(root, title, merges)
    }

    /// Begins an action in the history of the scene that holds `context`, which may be open in another tab.
    pub fn begin_in(context: Gd<Node>, title: &str, merges: bool) -> Option<Self> {
        let mut history = EditorInterface::singleton().get_editor_undo_redo()?;
        let mode = if merges {
            MergeMode::ENDS
        } else {
            MergeMode::DISABLE
        };
        history
            .create_action_ex(title)
            .merge_mode(mode)
            .custom_context(&context)
            .done();
        // A resource that has its own file would otherwise go into a different history from its node.
        history.force_fixed_history();
        Some(Self { history })
    }

    pub fn set(&mut self, object: &Gd<Object>, name: &str, value: &Variant) {
        self.on_redo(object, name, value);
        self.on_undo(object, name, &object.get(name));
    }

    pub fn on_redo(&mut self, object: &Gd<Object>, name: &str, value: &Variant) {
        self.history.add_do_property(object, name, value);
    }

    pub fn on_undo(&mut self, object: &Gd<Object>, name: &str, value: &Variant) {
        self.history.add_undo_property(object, name, value);
    }

    /// Adds a node to the edited scene, under its class's name.
    pub fn add_child(&mut self, parent: &Gd<Node>, mut child: Gd<Node>) {
        let (name, root) = (
            child.get_class(),
            EditorInterface::singleton().get_edited_scene_root(),
        );
        child.set_name(&name);
        self.history
            .add_do_method(parent, "add_child", vslice![child, true]);
        self.history
            .add_do_property(&child, "owner", &root.to_variant());
        self.history.add_do_reference(&child);
        self.history
            .add_undo_method(parent, "remove_child", vslice![child]);
    }

    pub fn commit(mut self) {
        self.history.commit_action();
    }

    /// Commits changes that have already been made.
    pub fn record(mut self) {
        self.history.commit_action_ex().execute(false).done();
    }
}
