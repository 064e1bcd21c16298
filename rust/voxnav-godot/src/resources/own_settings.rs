//! Gives each instance of a scene, and each duplicate of a node, its own built-in NavPathSettings.
//!
//! The engine shares a built-in resource among them all. A settings file stays shared, and so do the settings that
//! a script makes and gives to several nodes. The editor shares as the engine does, or every instance would save a copy.

use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

use super::path_settings::NavPathSettings;
use crate::support::engine;

type Settings = Option<Gd<NavPathSettings>>;

fn is_saved_in_a_scene(settings: &Gd<NavPathSettings>) -> bool {
    settings.get_path().contains("::")
}

/// The settings that a node should keep when it is given `given`. A scene assigns its settings
/// while the node is outside the tree.
pub fn for_instance(node: &Node, given: Settings) -> Settings {
    let is_copied =
        |settings| is_saved_in_a_scene(settings) && !node.is_inside_tree() && !engine::is_editor();
    match &given {
        Some(settings) if is_copied(settings) => Some(settings.duplicate_resource()),
        _ => given,
    }
}

/// For `on_validate_property`, which the engine calls before it duplicates a node or packs it into a scene.
pub fn prepare_for_copy(property: &mut PropertyInfo, name: &str, settings: &Settings) {
    let Some(mut settings) = settings.clone().filter(|_| property.property_name == name) else {
        return;
    };
    let is_unsaved = settings.get_path().is_empty();
    if is_unsaved || is_saved_in_a_scene(&settings) {
        property.usage |= PropertyUsageFlags::ALWAYS_DUPLICATE;
    }
    // A scene that is packed in memory has no path, so `for_instance` could not recognise its
    // settings as built-in.
    if is_unsaved && !engine::is_editor() {
        settings.set_local_to_scene(true);
    }
}
