//! NavPathSettings: one kind of agent and how it searches.

use godot::classes::{IResource, Resource};
use godot::prelude::*;
use voxnav_core::query::{GridType, Settings};

use crate::convert::decimal;

/// One kind of agent, and how its paths are searched.
///
/// One bake serves agents of any size. Share a NavPathSettings among all agents of a kind. A
/// request copies it, so a change never affects a search that is under way.
#[derive(GodotClass)]
#[class(tool, base = Resource)]
pub struct NavPathSettings {
    base: Base<Resource>,

    /// The radius of the sphere that the agent fits in. Paths keep this far from everything baked,
    /// and a tenth of a voxel more. 0 is a point. A [Navigator3D] uses its own
    /// [member Navigator3D.radius] or its parent's shapes instead, if it has either.
    #[export_group(name = "Agent")]
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    agent_radius: f64,

    /// Which grid is searched: [constant GRID_HYBRID] or [constant GRID_NORMAL].
    #[export_group(name = "Search")]
    #[export(enum = (Normal = 0, Hybrid = 1))]
    #[var(set)]
    grid_type: i64,

    /// Trades shortness for speed: the higher, the more greedily the search heads for the target.
    /// At 1, [constant GRID_NORMAL] finds the shortest path that the voxels allow.
    #[export(range = (0.0, 5.0, 0.01, or_greater))]
    #[var(set)]
    heuristic_weight: f64,

    /// If the target can't be reached, go to the closest point that can
    /// ([constant NavPathResult.INCOMPLETE]) instead of failing
    /// ([constant NavPathResult.UNREACHABLE]).
    #[export_group(name = "Endpoints")]
    #[export]
    accept_incomplete_path: bool,

    /// How far, beyond the agent's radius, a start or target where the agent doesn't fit may be
    /// moved to free space. It is never moved through a wall.
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    max_snap_distance: f64,

    /// Move a start or target that is outside the map to the nearest point inside, instead of
    /// failing with [constant NavPathResult.OUT_OF_BOUNDS].
    #[export]
    clamp_out_of_bounds: bool,

    /// Print a warning whenever a start or target is clamped.
    #[export]
    clamp_warnings: bool,

    /// Drop the waypoints that a straight line can skip, and pull the path taut round corners.
    #[export_group(name = "Shaping")]
    #[export]
    los_optimization: bool,

    /// Comes back as [member NavPathResult.id], to tell results apart.
    #[export_group(name = "Request")]
    #[export]
    id: GString,
}

/// In the order of the `GRID_` constants.
const GRID_TYPES: [GridType; 2] = [GridType::Normal, GridType::Hybrid];

pub(crate) fn grid_constant(grid_type: GridType) -> i64 {
    (0..)
        .zip(GRID_TYPES)
        .find(|(_, other)| *other == grid_type)
        .map_or(0, |(constant, _)| constant)
}

/// A copy of a NavPathSettings, taken when a request is made.
#[derive(Clone, Default)]
pub(crate) struct Options {
    pub search: Settings,
    pub id: GString,
    pub clamp_warnings: bool,
}

#[godot_api]
impl IResource for NavPathSettings {
    fn init(base: Base<Resource>) -> Self {
        let defaults = Settings::default();
        Self {
            base,
            agent_radius: decimal(defaults.agent_radius),
            grid_type: grid_constant(defaults.grid_type),
            heuristic_weight: decimal(defaults.heuristic_weight),
            accept_incomplete_path: defaults.accept_incomplete_path,
            max_snap_distance: decimal(defaults.max_snap_distance),
            clamp_out_of_bounds: defaults.clamp_out_of_bounds,
            clamp_warnings: false,
            los_optimization: defaults.los_optimization,
            id: GString::new(),
        }
    }
}

#[godot_api]
impl NavPathSettings {
    /// Searches every voxel. It is exact at a [member heuristic_weight] of 1, and far slower.
    #[constant]
    const GRID_NORMAL: i64 = 0;

    /// Searches coarse cells first, and voxels only where needed. It finds a path whenever
    /// [constant GRID_NORMAL] does.
    #[constant]
    const GRID_HYBRID: i64 = 1;

    #[func]
    fn set_agent_radius(&mut self, value: f64) {
        self.change(|this| &mut this.agent_radius, value);
    }

    #[func]
    fn set_grid_type(&mut self, value: i64) {
        match (0..GRID_TYPES.len() as i64).contains(&value) {
            true => self.grid_type = value,
            false => godot_error!(
                "NavPathSettings: grid_type can't be {value}: use one of the GRID_ constants."
            ),
        }
    }

    #[func]
    fn set_heuristic_weight(&mut self, value: f64) {
        self.change(|this| &mut this.heuristic_weight, value);
    }

    #[func]
    fn set_max_snap_distance(&mut self, value: f64) {
        self.change(|this| &mut this.max_snap_distance, value);
    }
}

impl NavPathSettings {
    /// Sets a field, unless the core refuses the value.
    fn change<T: Copy>(&mut self, field: fn(&mut Self) -> &mut T, value: T) {
        let before = std::mem::replace(field(self), value);
        if let Err(error) = self.search().validate() {
            *field(self) = before;
            godot_error!("NavPathSettings: {error}.");
        }
    }

    fn search(&self) -> Settings {
        Settings {
            agent_radius: self.agent_radius as f32,
            grid_type: GRID_TYPES[self.grid_type as usize],
            heuristic_weight: self.heuristic_weight as f32,
            accept_incomplete_path: self.accept_incomplete_path,
            max_snap_distance: self.max_snap_distance as f32,
            clamp_out_of_bounds: self.clamp_out_of_bounds,
            los_optimization: self.los_optimization,
        }
    }

    pub(crate) fn options(&self) -> Options {
        Options {
            search: self.search(),
            id: self.id.clone(),
            clamp_warnings: self.clamp_warnings,
        }
    }
}
