//! How a request ended: a code for scripts, and a sentence for people.

use glam::Vec3;

use super::{Barrier, SettingsError};
use crate::map::PlacementError;
use crate::voxel::WorldPoint;

/// The most searches that may be under way or waiting. Each holds some kilobytes.
pub const MOST_REQUESTS: usize = 32_768;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Code {
    Found,
    Incomplete,
    Unreachable,
    StartBlocked,
    TargetBlocked,
    OutOfBounds,
    SearchLimit,
    NoMap,
    InvalidRequest,
    Cancelled,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum End {
    #[error("start")]
    Start,
    #[error("target")]
    Target,
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum NoMap {
    #[error(
        "there is no mapper in this world: add a NavigationMapper3D or a NavHeightMapper3D to the level"
    )]
    NoMapper,
    #[error("the mapper was freed: use a mapper that still exists")]
    Gone,
    #[error(
        "the mapper has no bake: press Bake or call bake(), and read get_bake_message() if that fails"
    )]
    NotBaked,
    #[error(
        "the first bake has not finished: await bake_finished, or use a NavPathSolver, which waits for the bake"
    )]
    Baking,
    #[error(
        "the mapper has streaming on, and its world has no enabled NavBakeAnchor3D: add an anchor as a child \
         of the player"
    )]
    NoAnchor,
    #[error(transparent)]
    Misplaced(PlacementError),
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Outcome {
    #[error("A path was found.")]
    Found,
    #[error(
        "The target can't be reached, so the path ends at the closest point that can be reached, {gap:.2} m \
         from the target. {barrier}."
    )]
    Incomplete { gap: f32, barrier: Barrier },
    #[error(
        "The agent doesn't fit near the target, which is in a solid or a closed area, or far from any floor. \
         The path ends at the closest point that can be reached, {gap:.2} m from the target."
    )]
    NoRoomAtTarget { gap: f32 },
    #[error(
        "The target can't be reached. {0}, or turn on accept_incomplete_path to get as close as \
         possible."
    )]
    Unreachable(Barrier),
    #[error(
        "Changes to the map kept blocking the path during the search, so the search gave up at the first \
         blocked place. Request the path again, or raise batch_size or priority so that the search ends \
         sooner."
    )]
    Overtaken { has_path: bool },
    #[error(
        "No surface with room for the agent is within {reach:.2} m of the {end} {at:.2}. Move the {end}, raise \
         max_snap_distance, or use a grid_type other than GRID_SURFACE."
    )]
    NoSurface { end: End, at: Vec3, reach: f32 },
    #[error(
        "No floor that the walker can stand on is within {reach:.2} m of the {end} {at:.2}. Move the {end}, \
         raise max_snap_distance or max_slope, or use a smaller agent_radius, agent_height or ledge_margin."
    )]
    NoFloor { end: End, at: Vec3, reach: f32 },
    #[error(
        "The {name} of {value} m is too large for a walker on this map, whose limit is {most} m. Bake with \
         a larger voxel_size."
    )]
    WalkerTooLarge {
        name: &'static str,
        value: f32,
        most: f32,
    },
    #[error(
        "No completely free coarse cell is near the start {at:.2}. Use GRID_HYBRID instead of GRID_LOW_LOD, or a \
         smaller lod_ratio."
    )]
    NoWholeCell { at: Vec3 },
    #[error(
        "The search gave up at its search_depth, after exploring {depth} of the volume. Raise search_depth or \
         heuristic_weight."
    )]
    TooDeep { depth: f32 },
    #[error(
        "The agent must stay in the areas of confine_to_areas, but the map has no area with any of those \
         names. Check the spelling, and check that the NavArea3D is enabled and inside the map."
    )]
    NoSuchArea,
    #[error(
        "The start {at:.2} is in an area that is closed to the agent, and no way leads out of it. Move the start, \
         or check navigation_layers, area_costs and confine_to_areas."
    )]
    ShutIn { at: Vec3 },
    #[error(
        "No place that the agent can reach matches the query. Widen the range from min_distance to \
         max_distance, or raise max_travel."
    )]
    NoPlace,
    #[error("There are no targets. Pass at least one target position.")]
    NoTargets,
    #[error("The settings contradict each other: {0}.")]
    Conflict(&'static str),
    #[error(
        "The agent doesn't fit at the {end} {at:.2}, or anywhere within {reach:.2} m on that side of \
         the walls. Move the {end}, raise max_snap_distance, or use a smaller agent_radius."
    )]
    Blocked { end: End, at: Vec3, reach: f32 },
    #[error(
        "The {end} {at:.2} is outside the map. Move it, make the mapper's volume larger, or turn on \
         clamp_out_of_bounds."
    )]
    OutOfBounds { end: End, at: Vec3 },
    #[error(
        "The {end} {at:.2} is in land that is not baked. Wait until the tiles there are baked, put a \
         NavBakeAnchor3D nearer, or raise an anchor's radius."
    )]
    NotBakedAt { end: End, at: Vec3 },
    #[error(
        "The target is in land that is not baked, so the path ends at the edge of the baked land. An agent \
         continues as more tiles are baked."
    )]
    ToFrontier,
    #[error(
        "The start {at:.2} is outside the map, and a collider blocks the straight way in. Make the mapper's \
         volume larger, or move the start."
    )]
    EntryBlocked { at: Vec3 },
    #[error(
        "The start {at:.2} is outside the map, and this call can't access physics to check that the way into the \
         map is clear. Make the mapper's volume larger, or use a NavPathSolver."
    )]
    EntryUnchecked { at: Vec3 },
    #[error(
        "The search gave up when it needed over 1 GiB of memory. Use GRID_HYBRID, or a higher \
         heuristic_weight."
    )]
    TooMuchMemory,
    #[error(
        "{MOST_REQUESTS} searches are running or waiting, which is the limit. Wait for some results before \
         you request more paths."
    )]
    TooManyRequests,
    #[error("There is no map, because {0}.")]
    NoMap(NoMap),
    #[error(
        "The {end} {at:.2} is not finite. Look for a division by zero in the code that calculates this position."
    )]
    NotFinite { end: End, at: Vec3 },
    #[error(
        "The ray from {origin} along {direction}, for the feet at {feet}, is not valid. All three vectors \
         must be finite, and the direction must not be zero."
    )]
    BadRay {
        origin: Vec3,
        direction: Vec3,
        feet: Vec3,
    },
    #[error(
        "The {end} {at:.2} is over a cell that is unwalkable or has no ground, and no open cell is within \
         {reach:.2} m. Move the {end}, or raise max_snap_distance."
    )]
    ClosedCell { end: End, at: Vec3, reach: f32 },
    #[error(
        "Cells that are unwalkable or have no ground cut the target off{}. Open some cells with \
         set_cell_walkable(), or use a smaller agent_radius.",
        gap.map(closest_point).unwrap_or_default()
    )]
    CutOff { gap: Option<f32> },
    #[error(
        "An agent_radius of {radius} m is too large for this height grid, whose limit is {most} m. Lower \
         samples_per_dimension to make the cells larger."
    )]
    RadiusOverCells { radius: f32, most: f32 },
    #[error(
        "The agent's body fits all the way, but the search found no path from the agent's heading with a turn \
         radius of {radius:.2} m and a climb of at most {climb:.0}°{}. Lower min_turn_radius, raise \
         max_climb_angle, or give the agent more room.",
        gap.map(closest_point).unwrap_or_default()
    )]
    NoRoomToTurn {
        radius: f32,
        climb: f32,
        gap: Option<f32>,
    },
    #[error("The settings are not valid: {0}.")]
    BadSetting(SettingsError),
    #[error(
        "An agent_radius of {radius} m is too large for this map, whose limit is {most} m \
         (128 voxels). Bake with a larger voxel_size."
    )]
    RadiusTooLarge { radius: f32, most: f32 },
    #[error(
        "The request was cancelled before it was answered. Ask again if the path is still needed."
    )]
    Cancelled,
    #[error(
        "The search failed because of a fault in VoxNav. Please report it, with the error in the log."
    )]
    Fault,
}

fn closest_point(gap: f32) -> String {
    format!(
        ", so the path ends at the closest point that can be reached, {gap:.2} m from the target"
    )
}

impl Outcome {
    pub fn code(&self) -> Code {
        match self {
            Self::Found => Code::Found,
            Self::Incomplete { .. }
            | Self::ToFrontier
            | Self::NoRoomAtTarget { .. }
            | Self::CutOff { gap: Some(_) }
            | Self::NoRoomToTurn { gap: Some(_), .. }
            | Self::Overtaken { has_path: true } => Code::Incomplete,
            Self::Unreachable(_)
            | Self::NoPlace
            | Self::CutOff { gap: None }
            | Self::NoRoomToTurn { gap: None, .. } => Code::Unreachable,
            Self::Blocked { end, .. }
            | Self::NoSurface { end, .. }
            | Self::ClosedCell { end, .. }
            | Self::NoFloor { end, .. } => match end {
                End::Start => Code::StartBlocked,
                End::Target => Code::TargetBlocked,
            },
            Self::NoWholeCell { .. } | Self::ShutIn { .. } => Code::StartBlocked,
            Self::OutOfBounds { .. }
            | Self::NotBakedAt { .. }
            | Self::EntryBlocked { .. }
            | Self::EntryUnchecked { .. } => Code::OutOfBounds,
            Self::TooMuchMemory
            | Self::TooManyRequests
            | Self::TooDeep { .. }
            | Self::Overtaken { has_path: false } => Code::SearchLimit,
            Self::NoMap(_) => Code::NoMap,
            Self::NotFinite { .. }
            | Self::RadiusOverCells { .. }
            | Self::BadRay { .. }
            | Self::BadSetting(_)
            | Self::NoSuchArea
            | Self::NoTargets
            | Self::Conflict(_)
            | Self::WalkerTooLarge { .. }
            | Self::RadiusTooLarge { .. } => Code::InvalidRequest,
            Self::Cancelled | Self::Fault => Code::Cancelled,
        }
    }

    pub fn has_path(&self) -> bool {
        matches!(self.code(), Code::Found | Code::Incomplete)
    }
}

impl End {
    pub(crate) fn require_finite(self, WorldPoint(at): WorldPoint) -> Result<(), Outcome> {
        match at.is_finite() {
            true => Ok(()),
            false => Err(Outcome::NotFinite { end: self, at }),
        }
    }
}
