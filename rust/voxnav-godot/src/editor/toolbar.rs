//! The 3D toolbar's buttons for the mapper that is selected.

use godot::classes::control::SizeFlags;
use godot::classes::{Button, Control, EditorInterface, HBoxContainer, ProgressBar};
use godot::prelude::*;

use super::actions;
use crate::nodes::mapper::NavigationMapper3D;
use crate::support::{convert, signals};

pub(super) struct Toolbar {
    pub bar: Gd<HBoxContainer>,
    bake: Gd<Button>,
    clear: Gd<Button>,
    fit: Gd<Button>,
    progress: Gd<ProgressBar>,
    cancel: Gd<Button>,
}

fn selected_mapper() -> Option<Gd<Node3D>> {
    let nodes = EditorInterface::singleton()
        .get_selection()?
        .get_selected_nodes();
    let only = nodes.get(0).filter(|_| nodes.len() == 1)?;
    only.try_cast::<Node3D>()
        .ok()
        .filter(|node| node.is_class("NavigationMapper3D") || node.is_class("NavHeightMapper3D"))
}

pub(super) fn button(
    title: &str,
    icon: &str,
    tip: &str,
    mut press: impl FnMut() + 'static,
) -> Gd<Button> {
    let mut button = Button::new_alloc();
    button.set_text(title);
    button.set_tooltip_text(tip);
    if let Some(theme) = EditorInterface::singleton()
        .get_editor_theme()
        .filter(|theme| theme.has_icon(icon, "EditorIcons"))
    {
        button.set_button_icon(theme.get_icon(icon, "EditorIcons").as_ref());
    }
    signals::connect(
        &button,
        "pressed",
        &Callable::from_fn("press", move |_| press()),
        false,
    );
    button
}

impl Toolbar {
    pub fn new() -> Self {
        let tool = |title, icon, tip, action: fn(Gd<Node3D>)| {
            let mut button = button(title, icon, tip, move || {
                selected_mapper().into_iter().for_each(action)
            });
            button.set_theme_type_variation("FlatButton");
            button
        };
        let mut this = Self {
            bar: HBoxContainer::new_alloc(),
            progress: ProgressBar::new_alloc(),
            bake: tool(
                "Bake",
                "Bake",
                "Bake the level into this mapper's map.",
                actions::bake,
            ),
            clear: tool(
                "Clear",
                "Clear",
                "Drop the map, and keep the settings.",
                actions::clear,
            ),
            fit: tool(
                "Fit",
                "CenterView",
                "Fit the volume to the colliders.",
                actions::fit,
            ),
            cancel: tool(
                "Cancel",
                "Stop",
                "Stop the bake, and keep the old map.",
                actions::cancel,
            ),
        };
        this.progress.set_custom_minimum_size(Vector2::new(
            120.0 * convert::real(EditorInterface::singleton().get_editor_scale()),
            0.0,
        ));
        this.progress.set_v_size_flags(SizeFlags::SHRINK_CENTER);
        this.bar.set_name("VoxNavToolbar");
        this.bar.hide();
        let controls: [Gd<Control>; 5] = [
            this.bake.clone().upcast(),
            this.clear.clone().upcast(),
            this.fit.clone().upcast(),
            this.progress.clone().upcast(),
            this.cancel.clone().upcast(),
        ];
        controls
            .iter()
            .for_each(|control| this.bar.add_child(control));
        this
    }

    pub fn refresh(&mut self) {
        let selected = selected_mapper();
        self.bar.set_visible(selected.is_some());
        let Some(mut node) = selected else {
            return;
        };
        let (is_baking, is_baked) = (
            node.call("is_baking", &[]).booleanize(),
            node.call("is_baked", &[]).booleanize(),
        );
        let has_data = super::snapshot::data_of(&node).is_some();
        let streams = node.get("streaming").booleanize();
        let ratio = node
            .try_cast::<NavigationMapper3D>()
            .ok()
            .map(|mapper| mapper.bind().progress());
        let is_unable = is_baking || streams || ratio.is_some() && !has_data;
        self.bake.set_disabled(is_unable);
        self.fit.set_disabled(is_unable);

        self.clear.set_disabled(is_baking || !is_baked);
        self.cancel.set_visible(is_baking);
        self.progress.set_visible(is_baking);
        self.progress.set_indeterminate(ratio.is_none());
        self.progress
            .set_value(100.0 * f64::from(ratio.unwrap_or(0.0)));
    }
}
