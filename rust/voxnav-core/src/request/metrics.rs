//! An agent's settings in the units of one map.

use glam::Vec3A;

use super::{AgentType, GridType, Outcome, Settings, SightBy};
use crate::air::{Dilation, FlyerSize, MARGIN, MAX_RADIUS};
use crate::area::Reach;
use crate::bake::{MAX_WALKER_HEIGHT, MAX_WALKER_RADIUS};
use crate::floor::Body;
use crate::links::JumpLimits;
use crate::map::Placement;
use crate::path::Cast;
use crate::view::ViewKind;

/// The farthest that corners are pushed from walls to make room for turns, in voxels. More costs much time.
const MOST_ROOM_FOR_TURNS: f32 = 6.0;

/// What an agent's paths are searched on.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    View(ViewKind),
    Floor(Body),
}

/// Lengths are in voxels.
#[derive(Clone, Copy)]
pub(crate) struct AgentMetrics {
    pub mode: Mode,
    /// What the body overlaps, for costs.
    pub overlap: Dilation,
    pub half_extents: Vec3A,
    pub avoidance: f32,
    pub cast: Option<Cast>,
    /// How far paths keep from what is solid.
    pub clearance: f32,
    /// How far a blocked end may be moved.
    pub snap_reach: f32,
    /// The navigation layers of the links that the agent takes.
    pub layers: u32,
    pub jumps: JumpLimits,
    pub is_on_cells: bool,
}

impl AgentMetrics {
    /// `None` for a flyer.
    pub fn body(&self) -> Option<Body> {
        match self.mode {
            Mode::Floor(body) => Some(body),
            Mode::View(_) => None,
        }
    }

    pub fn reach(&self) -> Reach {
        self.body()
            .map_or(Reach::POINT, |body| Reach::walker(body.height))
    }

    /// Whether both metrics snap every point to the same anchor.
    pub fn snaps_like(&self, other: &Self) -> bool {
        let key = |metrics: &Self| {
            (
                metrics.mode,
                metrics.clearance,
                metrics.snap_reach,
                metrics.is_on_cells,
            )
        };
        key(self) == key(other)
    }
}

impl Settings {
    /// Why these settings make no sense together, and what to do.
    pub(crate) fn conflict(&self) -> Option<&'static str> {
        if self.agent_type == AgentType::Walker
            && matches!(self.grid_type, GridType::LowLod | GridType::Surface)
        {
            Some(
                "GRID_LOW_LOD and GRID_SURFACE are for flyers. Give a walker GRID_HYBRID or GRID_NORMAL",
            )
        } else if self.grid_type == GridType::Surface && self.obstacle_avoidance_distance > 0.0 {
            Some(
                "GRID_SURFACE keeps the path beside surfaces, and obstacle_avoidance_distance pushes the path away \
                 from them. Set obstacle_avoidance_distance to 0, or use a larger agent_radius",
            )
        } else if let Some(conflict) = self.flight_conflict() {
            Some(conflict)
        } else if !self.areas.is_valid() {
            Some(
                "area_costs or confine_to_areas has an entry that is not valid. An earlier error in the log names \
                 the entry",
            )
        } else if self.sight_by == SightBy::Layers(0) {
            Some(
                "los_collision_mask is empty, so casts would see through everything. Choose some \
                 layers, or turn on los_use_map_mask",
            )
        } else {
            None
        }
    }

    /// The part of [`Self::conflict`] that holds over a height grid too.
    pub(crate) fn flight_conflict(&self) -> Option<&'static str> {
        let is_on_surfaces = self.grid_type == GridType::Surface || self.floor_path;
        (self.shapes_flight() && is_on_surfaces).then_some(
            "GRID_SURFACE and floor_path keep the path on surfaces, so the path can't obey min_turn_radius, \
             max_climb_angle, preferred_height or a follower's min_speed. Reset those limits, or don't use \
             GRID_SURFACE and floor_path",
        )
    }

    /// The agent's measures on a map.
    pub(crate) fn metrics(&self, placement: &Placement) -> Result<AgentMetrics, Outcome> {
        self.validate().map_err(Outcome::BadSetting)?;
        if let Some(conflict) = self.conflict() {
            return Err(Outcome::Conflict(conflict));
        }
        let radius = placement.to_voxels(self.agent_radius);
        let height = self
            .walker_height()
            .map(|height| placement.to_voxels(height));
        if height.is_some() {
            for (name, value, most) in [
                ("agent_radius", self.agent_radius, MAX_WALKER_RADIUS),
                ("agent_height", self.agent_height, MAX_WALKER_HEIGHT),
                ("ledge_margin", self.ledge_margin, MAX_WALKER_RADIUS),
            ] {
                if placement.to_voxels(value) > most {
                    return Err(Outcome::WalkerTooLarge {
                        name,
                        value,
                        most: placement.to_metres(most),
                    });
                }
            }
        } else if radius > MAX_RADIUS {
            return Err(Outcome::RadiusTooLarge {
                radius: self.agent_radius,
                most: placement.to_metres(MAX_RADIUS),
            });
        }
        let cast = |mask| Cast {
            radius: self.agent_radius + placement.to_metres(MARGIN),
            half_extents: self.los_half_extents,
            mask,
        };
        let limit = |metres: f32| match metres < 0.0 {
            true => f32::INFINITY,
            false => placement.to_voxels(metres),
        };
        let room = placement
            .to_voxels(self.flight.room_for_turns())
            .min(MOST_ROOM_FOR_TURNS);
        Ok(AgentMetrics {
            jumps: JumpLimits {
                height: limit(self.max_jump_height),
                distance: limit(self.max_jump_distance),
                drop: limit(self.max_drop_height),
            },
            is_on_cells: self.grid_type == GridType::LowLod,
            layers: if self.use_links {
                self.navigation_layers
            } else {
                0
            },
            mode: match (height, self.grid_type) {
                (Some(height), _) => Mode::Floor(Body::new(
                    radius,
                    height,
                    placement.to_voxels(self.ledge_margin),
                )),
                (_, GridType::Surface) => {
                    Mode::View(ViewKind::Surface(Dilation::for_radius(radius)))
                }
                _ => Mode::View(ViewKind::Flight(FlyerSize::new(radius))),
            },
            overlap: height
                .into_iter()
                .fold(Dilation::for_overlap(radius), Dilation::upright),
            half_extents: placement.box_to_map(self.los_half_extents),
            avoidance: placement
                .to_voxels(self.obstacle_avoidance_distance)
                .max(if height.is_none() { room } else { 0.0 }),
            cast: match self.sight_by {
                SightBy::Voxels => None,
                SightBy::MapColliders => Some(cast(None)),
                SightBy::Layers(mask) => Some(cast(Some(mask))),
            },
            clearance: radius + MARGIN,
            snap_reach: radius + placement.to_voxels(self.max_snap_distance),
        })
    }
}
