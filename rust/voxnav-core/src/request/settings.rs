//! One kind of agent and how it searches.

use glam::Vec3;

use super::{FlightSettings, SettingsError};
use crate::area::{Access, AreaFilter};
use crate::map::Owner;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum AgentType {
    /// A sphere about its position.
    #[default]
    Flyer,
    /// An upright capsule whose position is its feet.
    Walker,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GridType {
    /// Every voxel.
    Normal,
    /// Regions first, and voxels where needed.
    #[default]
    Hybrid,
    /// Wholly free cells.
    LowLod,
    /// As `Hybrid`, over the voxels beside a surface.
    Surface,
}

/// What tests the shortcuts and curves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SightBy {
    #[default]
    Voxels,
    /// Casts against the colliders that the map is baked from.
    MapColliders,
    /// Casts against these physics layers.
    Layers(u32),
}

/// Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub agent_type: AgentType,
    pub agent_radius: f32,
    pub agent_height: f32,
    /// How far a walker's feet stay from a drop. If negative: the radius where there is room.
    pub ledge_margin: f32,
    /// Which drops and jumps a walker takes. A negative limit allows all that the bake has made.
    pub max_jump_height: f32,
    pub max_jump_distance: f32,
    pub max_drop_height: f32,
    /// For a flyer.
    pub flight: FlightSettings,
    pub grid_type: GridType,
    pub heuristic_weight: f32,
    pub accept_incomplete_path: bool,
    pub max_snap_distance: f32,
    pub clamp_out_of_bounds: bool,
    pub reduce_directions: bool,
    pub search_depth: f32,
    pub los_optimization: bool,
    pub los_half_extents: Vec3,
    pub sight_by: SightBy,
    pub obstacle_avoidance_distance: f32,
    pub include_smoothed_path: bool,
    pub smoothness: i32,
    pub floor_path: bool,
    pub include_start: bool,
    pub use_links: bool,
    /// The layers of the links that it takes, and of the areas that are open to it.
    pub navigation_layers: u32,
    pub areas: AreaFilter,
    /// Obstacles whose costs don't count: an agent's own block, and its target's.
    pub ignored: [Option<Owner>; 2],
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            agent_type: AgentType::default(),
            agent_radius: 0.5,
            agent_height: 1.8,
            ledge_margin: -1.0,
            max_jump_height: -1.0,
            max_jump_distance: -1.0,
            max_drop_height: -1.0,
            flight: FlightSettings::default(),
            grid_type: GridType::default(),
            heuristic_weight: 1.2,
            accept_incomplete_path: true,
            max_snap_distance: 2.0,
            clamp_out_of_bounds: true,
            reduce_directions: false,
            search_depth: 1.0,
            los_optimization: true,
            los_half_extents: Vec3::ZERO,
            sight_by: SightBy::default(),
            obstacle_avoidance_distance: 0.0,
            include_smoothed_path: false,
            smoothness: 10,
            floor_path: false,
            include_start: true,
            use_links: true,
            navigation_layers: 1,
            areas: AreaFilter::default(),
            ignored: [None; 2],
        }
    }
}

impl Settings {
    pub fn validate(&self) -> Result<(), SettingsError> {
        const LONGEST: f32 = SettingsError::LONGEST;
        SettingsError::check("agent_radius", self.agent_radius, 0.0, LONGEST)?;
        SettingsError::check("agent_height", self.agent_height, 0.0, LONGEST)?;
        SettingsError::check("ledge_margin", self.ledge_margin, -1.0, LONGEST)?;
        SettingsError::check("max_jump_height", self.max_jump_height, -1.0, LONGEST)?;
        SettingsError::check("max_jump_distance", self.max_jump_distance, -1.0, LONGEST)?;
        SettingsError::check("max_drop_height", self.max_drop_height, -1.0, LONGEST)?;
        self.flight.validate()?;
        SettingsError::check("heuristic_weight", self.heuristic_weight, 0.0, 100.0)?;
        SettingsError::check("max_snap_distance", self.max_snap_distance, 0.0, LONGEST)?;
        SettingsError::check("search_depth", self.search_depth, 0.01, 1.0)?;
        for half in self.los_half_extents.to_array() {
            SettingsError::check("los_half_extents", half, 0.0, LONGEST)?;
        }
        SettingsError::check(
            "obstacle_avoidance_distance",
            self.obstacle_avoidance_distance,
            0.0,
            LONGEST,
        )?;
        SettingsError::check("smoothness", self.smoothness as f32, 1.0, 1000.0)?;
        Ok(())
    }

    pub fn access(&self) -> Access {
        Access {
            filter: self.areas,
            layers: self.navigation_layers,
        }
    }

    /// The same agent, with no area closed to it.
    pub fn trespassing(mut self) -> Self {
        self.areas.trespasses = true;
        self
    }

    /// The same agent, setting out in a direction.
    pub fn heading(mut self, direction: Vec3) -> Self {
        self.flight.heading = direction;
        self
    }

    /// Whether the paths of a flyer need more than to be clear.
    pub fn shapes_flight(&self) -> bool {
        self.agent_type == AgentType::Flyer
            && (self.flight.is_limited() || self.flight.preferred_height > 0.0)
    }

    pub fn walker_height(&self) -> Option<f32> {
        (self.agent_type == AgentType::Walker).then_some(self.agent_height)
    }
}
