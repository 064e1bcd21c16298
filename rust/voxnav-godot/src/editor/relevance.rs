//! Which properties the inspector leaves out, because they don't apply to an object as it is set up.

use godot::classes::ClassDb;
use godot::prelude::*;
use voxnav_core::request::AgentType;

use crate::nodes::agent_lookup::{agent_of, navigator_of};
use crate::nodes::mapper::NavigationMapper3D;
use crate::resources::path_settings::NavPathSettings;

const FOR_WALKERS: [&str; 6] = [
    "height",
    "agent_height",
    "ledge_margin",
    "max_jump_height",
    "max_jump_distance",
    "max_drop_height",
];

const FOR_FLYERS: [&str; 8] = [
    "min_turn_radius",
    "max_climb_angle",
    "preferred_height",
    "floor_path",
    "min_speed",
    "align_to_surface",
    "bank_angle",
    "pitch_angle",
];

/// The kind of agent that an object describes or moves.
pub(super) fn kind_of(object: &Gd<Object>) -> Option<AgentType> {
    if let Ok(settings) = object.clone().try_cast::<NavPathSettings>() {
        let is_walker = settings.bind().is_walker();
        return Some(if is_walker {
            AgentType::Walker
        } else {
            AgentType::Flyer
        });
    }
    let node = object
        .clone()
        .try_cast::<Node>()
        .ok()
        .filter(|it| it.is_inside_tree())?;
    let node = match node.is_class("NavFollower3D") {
        true => navigator_of(&node)?.upcast(),
        false => node,
    };
    Some(agent_of(node)?.settings.agent_type)
}

pub(super) fn hidden(object: &Gd<Object>) -> Vec<&'static str> {
    if object.is_class("NavigationMapper3D") {
        let agent = object.get("preview_agent").to::<i64>();
        let has_no_path = !object.get("test_path").booleanize();
        let rules = [
            (
                "preview_radius",
                agent == NavigationMapper3D::PREVIEW_AUTOMATIC,
            ),
            (
                "preview_height",
                agent != NavigationMapper3D::PREVIEW_WALKER,
            ),
            ("test_path", true),
            ("test_path_start", has_no_path),
            ("test_path_end", has_no_path),
        ];
        return rules
            .into_iter()
            .filter_map(|(name, is_hidden)| is_hidden.then_some(name))
            .collect();
    }
    let names = match kind_of(object) {
        Some(AgentType::Walker) => &FOR_FLYERS[..],
        Some(AgentType::Flyer) => &FOR_WALKERS[..],
        None => &[],
    };
    // A value that was changed stays in sight, so that it can be reset.
    let class = StringName::from(&object.get_class());
    let default = |name| ClassDb::singleton().class_get_property_default_value(&class, name);
    names
        .iter()
        .copied()
        .filter(|name| object.get(*name) == default(*name))
        .collect()
}
