//! Arranges the inspector: a summary and an agent's main settings at the top, and nothing that doesn't apply.

use godot::classes::text_server::AutowrapMode;
use godot::classes::{Button, EditorInspectorPlugin, IEditorInspectorPlugin, Label, VBoxContainer};
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyUsageFlags};
use voxnav_core::request::AgentType;

use super::shortcut::{Holder, ROWS, Shortcut};
use super::snapshot::data_of;
use super::toolbar::button;
use super::{actions, relevance, summary};
use crate::support::node_ref::NodeRef;

const CLASSES: [&str; 5] = [
    "NavigationMapper3D",
    "Navigator3D",
    "NavCrowd3D",
    "NavFollower3D",
    "NavPathSettings",
];

/// What an object's inspector was built for. It is built again when that changes.
#[derive(PartialEq)]
struct Layout {
    hidden: Vec<&'static str>,
    settings: Variant,
    follower: Option<InstanceId>,
}

impl Layout {
    fn of(object: &Gd<Object>) -> Self {
        let node = object.clone().try_cast::<Node>().ok();
        Self {
            hidden: relevance::hidden(object),
            settings: object.get("settings"),
            follower: node.and_then(|node| Some(Holder::Follower.of(&node)?.instance_id())),
        }
    }
}

/// One object's part of the inspector.
struct Page {
    object: InstanceId,
    layout: Layout,
    /// It is freed with the rest of the page.
    summary: NodeRef<Label>,
    keep: NodeRef<Button>,
    shortcuts: Vec<Shortcut>,
}

impl Page {
    /// Returns false once the page is gone.
    fn refresh(&mut self) -> bool {
        let (Ok(mut object), Some(mut label)) = (
            Gd::<Object>::try_from_instance_id(self.object),
            self.summary.get(),
        ) else {
            return false;
        };
        if Layout::of(&object) != self.layout {
            object.call_deferred("notify_property_list_changed", &[]);
            return false;
        }
        let text = summary::of(&object);
        label.set_visible(!text.is_empty());
        label.set_text(&text);
        if let (Some(mut keep), Ok(node)) = (self.keep.get(), object.try_cast()) {
            let data = data_of(&node);
            keep.set_visible(
                data.is_some_and(|it| it.bind().is_baked() && !it.get_path().ends_with(".res")),
            );
        }
        self.shortcuts.iter_mut().for_each(Shortcut::refresh);
        true
    }
}

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorInspectorPlugin)]
pub(super) struct VoxNavEditorInspector {
    base: Base<EditorInspectorPlugin>,
    pages: Vec<Page>,
}

#[godot_api]
impl IEditorInspectorPlugin for VoxNavEditorInspector {
    fn can_handle(&self, object: Option<Gd<Object>>) -> bool {
        object.is_some_and(|object| CLASSES.iter().any(|class| object.is_class(*class)))
    }

    fn parse_begin(&mut self, object: Option<Gd<Object>>) {
        let Some(object) = object else {
            return;
        };
        let (mut panel, mut label) = (VBoxContainer::new_alloc(), Label::new_alloc());
        label.set_autowrap_mode(AutowrapMode::WORD_SMART);
        panel.set_name("VoxNavPanel");
        panel.add_child(&label);
        let mut page = Page {
            object: object.instance_id(),
            layout: Layout::of(&object),
            summary: NodeRef::to(&label),
            keep: NodeRef::NONE,
            shortcuts: Vec::new(),
        };
        if object.is_class("NavigationMapper3D") {
            let node = NodeRef::to(&object.cast::<Node3D>());
            let keep = button(
                "Keep in a .res File",
                "Save",
                "Move the map out of the scene and into a binary file, which loads much faster.",
                move || node.get().into_iter().for_each(actions::keep_in_file),
            );
            panel.add_child(&keep);
            page.keep = NodeRef::to(&keep);
        }
        page.refresh();
        self.pages.retain(|it| it.object != page.object);
        self.pages.push(page);
        self.base_mut().add_custom_control(&panel);
    }

    fn parse_property(
        &mut self,
        object: Option<Gd<Object>>,
        _: VariantType,
        name: GString,
        _: PropertyHint,
        _: GString,
        _: PropertyUsageFlags,
        _: bool,
    ) -> bool {
        let is_own = |page: &Page| {
            object
                .as_ref()
                .is_some_and(|it| it.instance_id() == page.object)
        };
        let Some((index, object)) = self.pages.iter().position(is_own).zip(object) else {
            return false;
        };
        let is_flyer = || relevance::kind_of(&object) == Some(AgentType::Flyer);
        // Making an editor calls every inspector plugin, and deletes the controls that they have added so far.
        let reentrant = self.base_mut();
        let made: Vec<_> = (ROWS.into_iter())
            .filter(|row| name == row.before && object.is_class(row.class))
            .filter(|row| !(row.name == "agent_height" && is_flyer()))
            .filter_map(|row| Shortcut::new(&object.clone().cast(), row))
            .collect();
        drop(reentrant);
        for (shortcut, row) in made {
            self.pages[index].shortcuts.push(shortcut);
            self.base_mut().add_custom_control(&row);
        }
        self.pages[index].layout.hidden.iter().any(|it| name == *it)
    }
}

impl VoxNavEditorInspector {
    pub fn refresh(&mut self) {
        self.pages.retain_mut(Page::refresh);
    }
}
