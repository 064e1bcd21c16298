//! One kind of agent and how it searches.

use crate::map::Placement;
use crate::view::{Growth, MARGIN, MAX_RADIUS};

use super::Outcome;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GridType {
    /// Every voxel.
    Normal,
    /// Regions first, and voxels where needed.
    #[default]
    Hybrid,
}

/// Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub agent_radius: f32,
    pub grid_type: GridType,
    pub heuristic_weight: f32,
    pub accept_incomplete_path: bool,
    pub max_snap_distance: f32,
    pub clamp_out_of_bounds: bool,
    pub los_optimization: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            agent_radius: 0.5,
            grid_type: GridType::default(),
            heuristic_weight: 1.2,
            accept_incomplete_path: true,
            max_snap_distance: 2.0,
            clamp_out_of_bounds: true,
            los_optimization: true,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("{name} can't be {value}: it must be from {least} to {most}")]
pub struct SettingsError {
    pub name: &'static str,
    pub value: f32,
    pub least: f32,
    pub most: f32,
}

impl SettingsError {
    /// A bound for lengths that is far beyond any map, and whose square an `f32` still holds.
    pub const LONGEST: f32 = 1e6;

    /// Refuses NaN too.
    pub fn check(name: &'static str, value: f32, least: f32, most: f32) -> Result<f32, Self> {
        match (least..=most).contains(&value) {
            true => Ok(value),
            false => Err(Self {
                name,
                value,
                least,
                most,
            }),
        }
    }
}

impl Settings {
    pub fn validate(&self) -> Result<(), SettingsError> {
        const LONGEST: f32 = SettingsError::LONGEST;
        SettingsError::check("agent_radius", self.agent_radius, 0.0, LONGEST)?;
        SettingsError::check("heuristic_weight", self.heuristic_weight, 0.0, 100.0)?;
        SettingsError::check("max_snap_distance", self.max_snap_distance, 0.0, LONGEST)?;
        Ok(())
    }

    /// The agent's measures on a map.
    pub(super) fn body(&self, placement: &Placement) -> Result<Body, Outcome> {
        self.validate().map_err(Outcome::BadSetting)?;
        let radius = placement.to_voxels(self.agent_radius);
        if radius > MAX_RADIUS {
            return Err(Outcome::RadiusTooLarge {
                radius: self.agent_radius,
                most: placement.to_metres(MAX_RADIUS),
            });
        }
        Ok(Body {
            growth: Growth::for_radius(radius),
            clearance: radius + MARGIN,
            snap_reach: radius + placement.to_voxels(self.max_snap_distance),
        })
    }
}

/// Lengths are in voxels.
#[derive(Clone, Copy)]
pub(super) struct Body {
    pub growth: Growth,
    /// How far paths keep from solid voxels.
    pub clearance: f32,
    /// How far a blocked end may be moved.
    pub snap_reach: f32,
}
