//! Makes a body a walker or a flyer, as one step of the scene's history.

use godot::classes::character_body_3d::MotionMode;
use godot::classes::{CapsuleShape3D, CollisionShape3D, EditorInterface, Shape3D, SphereShape3D};
use godot::prelude::*;
use voxnav_core::request::AgentType;

use super::undo::Action;
use crate::nodes::agent_lookup::navigator_of;
use crate::nodes::follower::NavFollower3D;
use crate::nodes::mapper::MAPPERS;
use crate::nodes::navigator::Navigator3D;
use crate::resources::path_settings::NavPathSettings;
use crate::support::engine;

impl Action {
    /// Changes a property of the settings of a navigator or a crowd.
    pub fn set_in_settings(&mut self, node: &Gd<Node>, name: &str, value: &Variant) {
        let mut settings = settings_of(node);
        // A change inside another scene's resource would not be saved.
        if engine::is_part_of_another_scene(&settings.get_path()) {
            settings = settings.duplicate_resource();
        }
        if node.get("settings") != settings.to_variant() {
            self.set(&node.clone().upcast(), "settings", &settings.to_variant());
        }
        self.set(&settings.upcast(), name, value);
        let body = node
            .get_parent()
            .filter(|it| it.is_class("CharacterBody3D"));
        if let Some(body) = body.filter(|_| name == "agent_type" && node.is_class("Navigator3D")) {
            self.set_motion_mode(&body, *value == NavPathSettings::AGENT_WALKER.to_variant());
        }
    }

    fn set_motion_mode(&mut self, body: &Gd<Node>, is_walker: bool) {
        let mode = if is_walker {
            MotionMode::GROUNDED
        } else {
            MotionMode::FLOATING
        };
        self.set(&body.clone().upcast(), "motion_mode", &mode.to_variant());
    }
}

/// The settings of a navigator or a crowd. For one that has none, a copy of those that it uses.
pub fn settings_of(node: &Gd<Node>) -> Gd<NavPathSettings> {
    node.get("settings").try_to().unwrap_or_else(|_| {
        let mut mappers = MAPPERS.nodes().filter(|it| it.is_inside_tree());
        let usual = mappers.find_map(|it| {
            it.get("default_settings")
                .try_to::<Gd<NavPathSettings>>()
                .ok()
        });
        usual.map_or_else(NavPathSettings::new_gd, |it| it.duplicate_resource())
    })
}

/// Whether the buttons are offered for a node.
pub fn is_body(node: &Gd<Node3D>) -> bool {
    node.is_class("CharacterBody3D")
        || node.is_class("RigidBody3D")
        || navigator_of(&node.clone().upcast()).is_some()
}

/// Whether a change of a node is saved with the edited scene.
pub fn is_editable(node: &Gd<Node>) -> bool {
    let root = EditorInterface::singleton().get_edited_scene_root();
    (root.zip(node.get_owner()))
        .is_none_or(|(root, owner)| root == owner || root.is_editable_instance(&owner))
}

/// Gives a body a navigator and a follower, and a shape if it has none. A body that has a navigator only changes its
/// kind, since a script may be moving it.
pub fn make(body: Gd<Node3D>, kind: AgentType) {
    let (body, is_walker) = (body.upcast::<Node>(), kind == AgentType::Walker);
    let (title, constant) = match kind {
        AgentType::Walker => ("Make Walker", NavPathSettings::AGENT_WALKER),
        AgentType::Flyer => ("Make Flyer", NavPathSettings::AGENT_FLYER),
    };
    let Some(mut action) = Action::begin(title, false) else {
        return;
    };
    let existing = navigator_of(&body);
    let navigator = existing
        .clone()
        .unwrap_or_else(Navigator3D::new_alloc)
        .upcast::<Node>();
    action.set_in_settings(&navigator, "agent_type", &constant.to_variant());
    if existing.is_none() {
        let has = |class| {
            body.get_children()
                .iter_shared()
                .any(|it| it.is_class(class))
        };
        if body.is_class("CharacterBody3D") {
            action.set_motion_mode(&body, is_walker);
        }
        if !has("CollisionShape3D") && !has("CollisionPolygon3D") {
            action.add_child(&body, usual_shape(is_walker).upcast());
        }
        action.add_child(&body, navigator.clone());
        if !has("NavFollower3D") {
            action.add_child(&body, NavFollower3D::new_alloc().upcast());
        }
    }
    action.commit();
    if let Some(mut selection) = EditorInterface::singleton().get_selection() {
        selection.clear();
        selection.add_node(&navigator);
    }
}

/// A person who stands on the body's origin, or a ball about it.
fn usual_shape(is_walker: bool) -> Gd<CollisionShape3D> {
    let mut node = CollisionShape3D::new_alloc();
    let shape: Gd<Shape3D> = if is_walker {
        let mut capsule = CapsuleShape3D::new_gd();
        capsule.set_radius(0.3);
        capsule.set_height(1.8);
        node.set_position(Vector3::UP * 0.9);
        capsule.upcast()
    } else {
        let mut ball = SphereShape3D::new_gd();
        ball.set_radius(0.3);
        ball.upcast()
    };
    node.set_shape(&shape);
    node
}
