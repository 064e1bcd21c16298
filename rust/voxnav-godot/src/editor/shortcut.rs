//! A row of a node's inspector that edits a property of its settings, or of its follower.

use godot::classes::{EditorInspector, EditorProperty, VBoxContainer};
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyUsageFlags};

use super::agent_setup::settings_of;
use super::undo::Action;
use crate::nodes::agent_lookup::follower_of;
use crate::support::node_ref::NodeRef;
use crate::support::signals;

#[derive(Clone, Copy)]
pub(super) enum Holder {
    Settings,
    Follower,
}

/// Where a shortcut stands, and what it edits.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub class: &'static str,
    /// The node's own property that comes next.
    pub before: &'static str,
    holder: Holder,
    pub name: &'static str,
    label: &'static str,
}

pub(super) const ROWS: [Row; 5] = [
    Row {
        class: "Navigator3D",
        before: "radius",
        holder: Holder::Settings,
        name: "agent_type",
        label: "Agent Type",
    },
    Row {
        class: "Navigator3D",
        before: "target_node",
        holder: Holder::Follower,
        name: "speed",
        label: "Speed",
    },
    Row {
        class: "NavCrowd3D",
        before: "speed",
        holder: Holder::Settings,
        name: "agent_type",
        label: "Agent Type",
    },
    Row {
        class: "NavCrowd3D",
        before: "speed",
        holder: Holder::Settings,
        name: "agent_radius",
        label: "Radius",
    },
    Row {
        class: "NavCrowd3D",
        before: "speed",
        holder: Holder::Settings,
        name: "agent_height",
        label: "Height",
    },
];

pub(super) struct Shortcut {
    editor: NodeRef<EditorProperty>,
    /// Keeps alive the settings that are shown for a node that has none.
    object: Variant,
    name: &'static str,
    shown: Variant,
}

impl Holder {
    pub fn of(self, node: &Gd<Node>) -> Option<Gd<Object>> {
        match self {
            Self::Settings => Some(settings_of(node).upcast()),
            Self::Follower => Some(follower_of(&node.clone().try_cast().ok()?)?.upcast()),
        }
    }
}

impl Shortcut {
    /// Also returns the row. It has a container, or the inspector would point it at the node itself.
    pub fn new(
        node: &Gd<Node>,
        Row {
            holder,
            name,
            label,
            ..
        }: Row,
    ) -> Option<(Self, Gd<VBoxContainer>)> {
        let object = holder.of(node)?;
        let list = object.get_property_list();
        let info = list
            .iter_shared()
            .find(|it| it.get_or_nil("name").stringify() == name)?;
        let mut editor = EditorInspector::instantiate_property_editor(
            &object,
            info.get("type")?.try_to().ok()?,
            name,
            info.get("hint")?.try_to::<PropertyHint>().ok()?,
            &info.get("hint_string")?.stringify(),
            PropertyUsageFlags::DEFAULT.ord() as u32,
        )?;
        editor.set_label(label);
        editor.set_object_and_property(&object, name);
        editor.set_selectable(false);
        let node = NodeRef::to(node);
        let change = move |arguments: &[&Variant]| {
            let title = format!("Set {label}");
            if let Some(node) = node.get()
                && let Some(object) = holder.of(&node)
                && let Some(mut action) = Action::begin(&title, name != "agent_type")
            {
                match holder {
                    Holder::Settings => action.set_in_settings(&node, name, arguments[1]),
                    Holder::Follower => action.set(&object, name, arguments[1]),
                }
                action.commit();
            }
        };
        signals::connect(
            &editor,
            "property_changed",
            &Callable::from_fn("change", change),
            false,
        );
        let mut row = VBoxContainer::new_alloc();
        row.add_child(&editor);
        let (editor, object) = (NodeRef::to(&editor), object.to_variant());
        let mut this = Self {
            editor,
            object,
            name,
            shown: Variant::nil(),
        };
        this.refresh();
        Some((this, row))
    }

    /// Shows a value that was changed elsewhere, or undone.
    pub fn refresh(&mut self) {
        if let (Some(mut editor), Ok(object)) =
            (self.editor.get(), self.object.try_to::<Gd<Object>>())
        {
            let value = object.get(self.name);
            if std::mem::replace(&mut self.shown, value.clone()) != value {
                editor.update_property();
            }
        }
    }
}
