//! Why a target can't be reached.

use glam::Vec3;

use super::{AgentType, GridType, Settings};

/// Why no path leads to a target, and what to do.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Barrier {
    #[error(
        "No floor or link leads to the target: check step_height, max_slope and the agent's size, or add links"
    )]
    NoFloor,
    #[error(
        "Closed areas or walls are in the way: check navigation_layers, area_costs and confine_to_areas"
    )]
    ClosedArea,
    #[error(
        "The target is in another map, and the agent doesn't fit through any place where the maps meet: \
         overlap the maps at an opening, or add a NavLink3D"
    )]
    NoCrossing,
    #[error(
        "No chain of completely free coarse cells leads to the target: use GRID_HYBRID or a smaller lod_ratio"
    )]
    NoCells,
    #[error("No connected surface leads to the target: use GRID_HYBRID to cross open space")]
    NoSurface,
    #[error(
        "The target is walled in, or the openings to it are too narrow for the agent and too small to \
         measure: widen an opening, or use a smaller agent_radius"
    )]
    Walls,
    #[error(
        "The way to the target is too narrow near {0:.2}: widen the opening or use a smaller agent_radius"
    )]
    NarrowPlace(Vec3),
    /// Lengths are in metres.
    #[error(
        "A gap at {at:.2} is about {width:.2} m wide, and the agent needs {needed:.2} m: {}",
        match is_of_cubes {
            true => "this map has only whole voxels, which narrow every gap, so bake it again with a probe_size of 0",
            false => "widen the gap or use a smaller agent_radius",
        }
    )]
    NarrowGap {
        at: Vec3,
        width: f32,
        needed: f32,
        /// Whether the map was baked from surfaces, and did not keep them.
        is_of_cubes: bool,
    },
}

impl Barrier {
    /// The barrier that is assumed when no more is known.
    pub(crate) fn general(settings: &Settings) -> Self {
        match settings.grid_type {
            _ if settings.agent_type == AgentType::Walker => Self::NoFloor,
            GridType::Normal | GridType::Hybrid => Self::Walls,
            GridType::LowLod => Self::NoCells,
            GridType::Surface => Self::NoSurface,
        }
    }
}
