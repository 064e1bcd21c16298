//! The figures and buttons at the top of a NavigationMapper3D's inspector.

use godot::classes::control::SizeFlags;
use godot::classes::text_server::AutowrapMode;
use godot::classes::{
    Button, EditorInspectorPlugin, HBoxContainer, IEditorInspectorPlugin, Input, Label,
    VBoxContainer,
};
use godot::global::Key;
use godot::prelude::*;

use super::toolbar::button;
use super::{actions, summary};
use crate::nodes::mapper::NavigationMapper3D;
use crate::support::node_ref::NodeRef;

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorInspectorPlugin)]
pub(super) struct VoxNavEditorInspector {
    base: Base<EditorInspectorPlugin>,
    mapper: NodeRef<NavigationMapper3D>,
    figures: NodeRef<Label>,
    keep: NodeRef<Button>,
    renew: NodeRef<Button>,
}

#[godot_api]
impl IEditorInspectorPlugin for VoxNavEditorInspector {
    fn can_handle(&self, object: Option<Gd<Object>>) -> bool {
        object.is_some_and(|object| object.try_cast::<NavigationMapper3D>().is_ok())
    }

    fn parse_begin(&mut self, object: Option<Gd<Object>>) {
        let Some(mapper) = object.and_then(|object| object.try_cast::<NavigationMapper3D>().ok())
        else {
            return;
        };
        let node = NodeRef::to(&mapper.clone().upcast::<Node3D>());
        let (mut panel, mut row, mut figures) = (
            VBoxContainer::new_alloc(),
            HBoxContainer::new_alloc(),
            Label::new_alloc(),
        );
        figures.set_autowrap_mode(AutowrapMode::WORD_SMART);
        for (axis, title) in ["+X", "+Y", "+Z"].into_iter().enumerate() {
            let node = node.clone();
            let mut grow = button(
                title,
                "",
                "Add a coarse cell to both sides of the volume along this axis. With Shift, take one away.",
                move || {
                    let cells = if Input::singleton().is_key_pressed(Key::SHIFT) {
                        -1.0
                    } else {
                        1.0
                    };
                    node.get()
                        .into_iter()
                        .for_each(|node| actions::grow(node, axis, cells));
                },
            );
            grow.set_h_size_flags(SizeFlags::EXPAND_FILL);
            row.add_child(&grow);
        }
        let baked = node.clone();
        let renew = button(
            "Bake Again",
            "Bake",
            "This bake is from an older VoxNav. A new one lets flyers through tight openings.",
            move || baked.get().into_iter().for_each(actions::bake),
        );
        let keep = button(
            "Keep in a .res File",
            "Save",
            "A binary file loads far faster than a map in the scene's text.",
            move || node.get().into_iter().for_each(actions::keep_in_file),
        );
        panel.set_name("VoxNavPanel");
        panel.add_child(&figures);
        panel.add_child(&row);
        panel.add_child(&renew);
        panel.add_child(&keep);
        self.renew = NodeRef::to(&renew);
        (self.mapper, self.figures, self.keep) = (
            NodeRef::to(&mapper),
            NodeRef::to(&figures),
            NodeRef::to(&keep),
        );
        self.refresh();
        self.base_mut().add_custom_control(&panel);
    }
}

impl VoxNavEditorInspector {
    pub fn refresh(&mut self) {
        if let (Some(mapper), Some(mut figures), Some(mut keep)) =
            (self.mapper.get(), self.figures.get(), self.keep.get())
        {
            figures.set_text(&summary::of(&mapper));
            if let Some(mut renew) = self.renew.get() {
                let data = super::snapshot::data_of(&mapper.clone().upcast());
                renew.set_visible(data.is_some_and(|data| data.bind().has_old_precision()));
            }
            keep.set_visible(
                super::snapshot::data_of(&mapper.upcast()).is_some_and(|data| {
                    data.bind().is_baked() && !data.get_path().ends_with(".res")
                }),
            );
        }
    }
}
