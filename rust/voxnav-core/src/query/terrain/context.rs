//! The air over a height grid, as one request sees it.

use std::sync::Arc;

use glam::{Vec2, Vec3, Vec3Swizzles};

use crate::exec::StepCounter;
use crate::navmap::NavMap;
use crate::path::SegmentValidator;
use crate::request::{AgentType, GridType, Outcome, Request};
use crate::space::{Purpose, Sky, Space, Sweep};
use crate::terrain::{Airspace, MAX_REACH, Terrain};
use crate::voxel::{MapPoint, WorldPoint};

/// The margin beyond the radius, and above the flight height for rounding: a share of a cell, and
/// an upper limit in metres.
const MARGIN: (f32, f32) = (0.02, 0.1);

/// An end that is too low by less than this, in metres, is not moved.
pub(super) const ROUNDING: f32 = 1e-3;

pub(super) struct FlightContext<'a> {
    pub(super) air: Airspace,
    /// How far above the ground paths stay.
    pub(super) clearance: f32,
    pub(super) counter: &'a StepCounter,
}

impl SegmentValidator for FlightContext<'_> {
    async fn allows(&self, new: &[MapPoint], _: &[MapPoint]) -> bool {
        self.counter.step().await;
        self.is_clear(new)
    }
}

impl FlightContext<'_> {
    pub(super) fn is_clear(&self, points: &[MapPoint]) -> bool {
        let sky = Sky::bare(self.air.terrain.clone());
        points.windows(2).all(|leg| {
            sky.is_clear(Sweep {
                from: leg[0],
                to: leg[1],
                radius: self.air.radius,
                clearance: self.clearance - 2.0 * ROUNDING,
                purpose: Purpose::Path,
            })
        })
    }

    /// The point over `at` at `height`, raised if it is too near the ground.
    pub(super) fn raised(&self, at: Vec2, height: f32) -> Vec3 {
        let lowest = self.air.ground(at, at) + self.clearance;
        at.extend(if height >= lowest - ROUNDING {
            height
        } else {
            lowest
        })
        .xzy()
    }
}

impl Request {
    /// The point at which this agent can be over `at`, and its connected component. `None` over a closed cell.
    pub(crate) fn over_terrain(&self, nav_map: &NavMap, at: Vec3) -> Option<(Vec3, u32)> {
        let ((terrain, placement), counter) = (nav_map.terrain().ok()?, StepCounter::default());
        let (sky, at, lattice) = (
            self.sky(&terrain, &counter).ok()?,
            placement.to_map(WorldPoint(at)).0,
            terrain.lattice(),
        );
        let over = at
            .xz()
            .clamp(lattice.cell * 1e-3, lattice.size() - lattice.cell * 1e-3);
        let label = terrain
            .dilated_grid(sky.air.reach())
            .label(lattice.cell_at(over));
        (label != 0).then(|| {
            (
                placement
                    .to_world(MapPoint(sky.raised(over, at.y).into()))
                    .0,
                label,
            )
        })
    }

    /// The height of the highest ground that this agent is over at a point.
    pub(crate) fn ground_under(&self, nav_map: &NavMap, at: Vec3) -> Option<f32> {
        let (terrain, placement) = nav_map.terrain().ok()?;
        let (air, at) = (
            Airspace {
                terrain,
                radius: self.settings.agent_radius,
            },
            placement.to_map(WorldPoint(at)),
        );
        Some(
            placement
                .to_world(MapPoint(at.0.with_y(air.ground(at.0.xz(), at.0.xz()))))
                .0
                .y,
        )
    }

    pub(super) fn sky<'a>(
        &self,
        terrain: &Arc<Terrain>,
        counter: &'a StepCounter,
    ) -> Result<FlightContext<'a>, Outcome> {
        let settings = &self.settings;
        settings.validate().map_err(Outcome::BadSetting)?;
        if settings.agent_type == AgentType::Walker || settings.grid_type == GridType::Surface {
            return Err(Outcome::Conflict(
                "a height grid is for flight in open air, not for AGENT_WALKER or GRID_SURFACE. Give this agent a NavigationMapper3D",
            ));
        }
        if let Some(conflict) = settings.flight_conflict() {
            return Err(Outcome::Conflict(conflict));
        }
        let side = terrain.lattice().cell.min_element();
        if settings.agent_radius > MAX_REACH as f32 * side {
            return Err(Outcome::RadiusOverCells {
                radius: settings.agent_radius,
                most: MAX_REACH as f32 * side,
            });
        }
        let radius = settings.agent_radius + (MARGIN.0 * side).min(MARGIN.1);
        Ok(FlightContext {
            air: Airspace {
                terrain: terrain.clone(),
                radius,
            },
            clearance: terrain.flight_height.max(radius),
            counter,
        })
    }
}
