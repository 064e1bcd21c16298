//! The agent for which a mapper draws its map.

use godot::prelude::*;
use voxnav_core::request::{AgentType, GridType, Settings};

#[derive(Clone)]
pub struct ShownAgent {
    pub settings: Settings,
    /// The name of the node that it is taken from, if any.
    pub name: Option<StringName>,
    pub is_selected: bool,
}

impl ShownAgent {
    pub fn of_settings(settings: Settings) -> Self {
        Self {
            settings,
            name: None,
            is_selected: false,
        }
    }

    /// Such as "a walker of radius 0.40 m and height 1.80 m".
    pub fn describe(&self) -> String {
        let Settings {
            agent_radius: radius,
            agent_height: height,
            ..
        } = self.settings;
        match (self.settings.agent_type, self.settings.grid_type) {
            (AgentType::Walker, _) => {
                format!("a walker of radius {radius:.2} m and height {height:.2} m")
            }
            (_, GridType::Surface) => format!("a crawler of radius {radius:.2} m"),
            _ => format!("a flyer of radius {radius:.2} m"),
        }
    }
}
