//! Warns of names in settings that no area has.

use godot::prelude::*;

use super::IN_WORLD;
use crate::resources::area_names;
use crate::resources::path_settings::NavPathSettings;
use crate::support::engine;
use crate::support::log::{Level, Once, log_once};

/// A sentence for each of some names that no area in the tree has.
fn unknown(names: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut names = names.into_iter().peekable();
    if names.peek().is_none() {
        return Vec::new();
    }
    let mut known: Vec<_> = (IN_WORLD.nodes().map(|it| it.bind().area_name.to_string())).collect();
    known.sort();
    known.dedup();
    known.retain(|name| !name.is_empty());
    let remedy = match &known[..] {
        [] => "Add a NavArea3D with this name, or remove the name from the settings".into(),
        known => format!("The names are {known:?}"),
    };
    let sentence = |name| {
        format!(
            "No NavArea3D has the name \"{name}\", which is used in area_costs or confine_to_areas. {remedy}."
        )
    };
    names
        .filter(|name| !known.contains(name))
        .map(sentence)
        .collect()
}

/// The editor's warnings for some settings.
pub fn unknown_names(settings: Option<&Gd<NavPathSettings>>) -> Vec<String> {
    unknown(settings.into_iter().flat_map(|it| it.bind().area_names()))
}

/// Checks the names that a game has used. A level that has no areas gets no warning: settings serve many levels.
pub fn warn_of_unknown_names() {
    let used = area_names::take_used();
    if !used.is_empty() && IN_WORLD.len() > 0 && !engine::is_editor() {
        for text in unknown(used) {
            let once = Once::per(text.split('"').nth(1));
            log_once(Level::Warning, once, format!("NavPathSettings: {text}"));
        }
    }
}
