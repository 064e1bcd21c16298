//! The 3D toolbar's buttons for the mapper or the body that is selected.

use godot::classes::control::SizeFlags;
use godot::classes::{Button, Control, EditorInterface, HBoxContainer, ProgressBar};
use godot::prelude::*;

use voxnav_core::request::AgentType;

use super::{actions, agent_setup, test_path};
use crate::nodes::agent_lookup::navigator_of;
use crate::nodes::mapper::NavigationMapper3D;
use crate::support::{convert, engine, signals};

pub(super) struct Toolbar {
    pub bar: Gd<HBoxContainer>,
    bake: Gd<Button>,
    clear: Gd<Button>,
    fit: Gd<Button>,
    progress: Gd<ProgressBar>,
    cancel: Gd<Button>,
    test_path: Gd<Button>,
    /// Make Walker and Make Flyer.
    makers: [Gd<Button>; 2],
}

fn selected() -> Option<Gd<Node3D>> {
    let [only] = engine::selected_nodes().try_into().ok()?;
    only.try_cast().ok()
}

fn is_mapper(node: &Gd<Node3D>) -> bool {
    node.is_class("NavigationMapper3D") || node.is_class("NavHeightMapper3D")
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
                selected().into_iter().for_each(action)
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
                "Delete the baked map. The settings stay.",
                actions::clear,
            ),
            fit: tool(
                "Fit",
                "CenterView",
                "Move and resize the volume so that it just holds the level's colliders.",
                actions::fit,
            ),
            test_path: tool(
                "Test Path",
                "Ruler",
                "Show two points that you can drag, and the path between them.",
                test_path::toggle,
            ),
            makers: [
                tool(
                    "Make Walker",
                    "CharacterBody3D",
                    "Set this body up to walk to a target, with a Navigator3D and a NavFollower3D.",
                    |body| agent_setup::make(body, AgentType::Walker),
                ),
                tool(
                    "Make Flyer",
                    "SphereShape3D",
                    "Set this body up to fly or swim to a target, with a Navigator3D and a NavFollower3D.",
                    |body| agent_setup::make(body, AgentType::Flyer),
                ),
            ],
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
        this.test_path.set_toggle_mode(true);
        let controls: [Gd<Control>; 8] = [
            this.makers[0].clone().upcast(),
            this.makers[1].clone().upcast(),
            this.bake.clone().upcast(),
            this.clear.clone().upcast(),
            this.fit.clone().upcast(),
            this.test_path.clone().upcast(),
            this.progress.clone().upcast(),
            this.cancel.clone().upcast(),
        ];
        controls
            .iter()
            .for_each(|control| this.bar.add_child(control));
        this
    }

    pub fn refresh(&mut self) {
        let (mapper, body) = (
            selected().filter(is_mapper),
            selected().filter(agent_setup::is_body),
        );
        self.bar.set_visible(mapper.is_some() || body.is_some());
        let navigator = body.clone().and_then(|body| navigator_of(&body.upcast()));
        // The navigator of an instanced scene must be changed in that scene.
        let is_locked = navigator.is_some_and(|it| !agent_setup::is_editable(&it.upcast()));
        for maker in &mut self.makers {
            maker.set_visible(body.is_some() && mapper.is_none());
            maker.set_disabled(is_locked);
        }
        for button in [&mut self.bake, &mut self.clear, &mut self.fit] {
            button.set_visible(mapper.is_some());
        }
        let tests_path = mapper
            .as_ref()
            .and_then(|it| it.get("test_path").try_to::<bool>().ok());
        self.test_path.set_visible(tests_path.is_some());
        self.test_path
            .set_pressed_no_signal(tests_path == Some(true));
        match mapper {
            Some(mapper) => self.show_bake(mapper),
            None => {
                self.cancel.hide();
                self.progress.hide();
            }
        }
    }

    fn show_bake(&mut self, mut node: Gd<Node3D>) {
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
