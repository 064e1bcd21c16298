//! Turns a NavPathSettings into the core's options.

use std::sync::atomic::Ordering::Relaxed;

use godot::prelude::*;
use voxnav_core::area::AreaFilter;
use voxnav_core::exec::TaskOptions;
use voxnav_core::request::{AgentType, FlightSettings, Options, Settings, SettingsError, SightBy};

use super::{GRID_TYPES, NavPathSettings};
use crate::resources::area_names;
use crate::support::convert;
use crate::support::log::{Level, Once, log_once};

impl NavPathSettings {
    /// A script may have changed the dictionary or the array in place, so they are read for each request.
    fn area_filter(&self) -> AreaFilter {
        area_names::filter_of(&self.costs, &self.confines).unwrap_or_else(|error| {
            let text = format!(
                "NavPathSettings: {error}. No path is searched until you correct this setting."
            );
            log_once(Level::Error, Once::Text, text);
            AreaFilter::INVALID
        })
    }

    pub(super) fn validate(&self) -> Result<(), SettingsError> {
        SettingsError::check("batch_size", self.batch_size as f32, 0.0, 4e9)?;
        SettingsError::check("priority", self.priority as f32, -2e9, 2e9)?;
        self.search().validate()
    }

    fn search(&self) -> Settings {
        Settings {
            agent_type: if self.is_walker() {
                AgentType::Walker
            } else {
                AgentType::Flyer
            },
            agent_radius: self.agent_radius as f32,
            agent_height: self.agent_height as f32,
            ledge_margin: self.ledge_margin as f32,
            max_jump_height: self.max_jump_height as f32,
            max_jump_distance: self.max_jump_distance as f32,
            max_drop_height: self.max_drop_height as f32,
            flight: FlightSettings {
                min_turn_radius: self.min_turn_radius as f32,
                max_climb_angle: self.max_climb_angle as f32,
                preferred_height: self.preferred_height as f32,
                ..FlightSettings::default()
            },
            use_links: self.use_links,
            navigation_layers: self.navigation_layers as u32,
            grid_type: GRID_TYPES[self.grid_type as usize],
            heuristic_weight: self.heuristic_weight as f32,
            accept_incomplete_path: self.accept_incomplete_path,
            max_snap_distance: self.max_snap_distance as f32,
            clamp_out_of_bounds: self.clamp_out_of_bounds,
            reduce_directions: self.reduce_directions,
            search_depth: self.search_depth as f32,
            los_optimization: self.los_optimization,
            los_half_extents: convert::vec3(self.los_half_extents),
            sight_by: match (self.los_use_physics, self.los_use_map_mask) {
                (false, _) => SightBy::Voxels,
                (true, true) => SightBy::MapColliders,
                (true, false) => SightBy::Layers(self.los_collision_mask as u32),
            },
            obstacle_avoidance_distance: self.obstacle_avoidance_distance as f32,
            include_smoothed_path: self.include_smoothed_path,
            smoothness: self.smoothness.clamp(i32::MIN.into(), i32::MAX.into()) as i32,
            floor_path: self.floor_path,
            include_start: self.include_start,
            ignored: [None; 2],
            areas: AreaFilter::default(),
        }
    }

    pub(crate) fn is_walker(&self) -> bool {
        self.agent_type == Self::AGENT_WALKER
    }

    fn options(&self) -> Options {
        let search = Settings {
            areas: self.area_filter(),
            ..self.search()
        };
        let digest = search.access().digest();
        if digest != 0 && self.noted.swap(digest, Relaxed) != digest {
            area_names::note_used(self.area_names());
        }
        Options {
            search,
            id: if self.id.is_empty() {
                String::new()
            } else {
                self.id.to_string()
            },
            task: TaskOptions {
                batch_size: self.batch_size as u32,
                priority: self.priority as i32,
            },
            clamp_warnings: self.clamp_warnings,
            debug: self.debug,
        }
    }
}

/// The options of some settings, or the default ones.
pub(crate) fn options_of(settings: Option<&Gd<NavPathSettings>>) -> Options {
    settings.map_or_else(Options::default, |settings| settings.bind().options())
}
