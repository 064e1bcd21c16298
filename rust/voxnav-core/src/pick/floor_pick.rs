//! Which of the floors along a ray a player meant.

use glam::{Vec3, Vec3Swizzles};

use super::Roof;
use super::crossings::crossings;
use crate::floor::Spot;
use crate::map::{Owner, Placement};
use crate::navmap::{Freshness, NavMap};
use crate::plan::{Searcher, Walker};
use crate::request::{AgentType, GridType, Outcome, Settings};
use crate::voxel::{MapPoint, WorldPoint};

pub struct Pick<'a> {
    pub origin: WorldPoint,

    pub direction: Vec3,
    pub feet: WorldPoint,
    pub roofs: &'a [Roof],
    /// In metres.
    pub max_below_feet: f32,
    pub settings: Settings,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Picked {
    pub position: WorldPoint,
    pub normal: Vec3,
    /// The roof that the feet are under.
    pub roof: Option<Owner>,
}

#[derive(Clone, Copy)]
struct Hit {
    /// Where the ray meets the floor.
    point: MapPoint,
    /// The nearest place to stand on that floor.
    anchor: Spot,
}

impl Pick<'_> {
    pub fn answer(&self, nav_map: &NavMap) -> Result<Option<Picked>, Outcome> {
        if !(self.origin.0.is_finite() && self.feet.0.is_finite() && self.direction.is_finite())
            || self.direction == Vec3::ZERO
        {
            return Err(Outcome::BadRay {
                origin: self.origin.0,
                direction: self.direction,
                feet: self.feet.0,
            });
        }
        let settings = Settings {
            agent_type: AgentType::Walker,
            grid_type: GridType::Hybrid,
            ..self.settings
        };
        let prepared = nav_map.prepared(&settings, Freshness::Newest)?;
        let (placement, dimensions) = (prepared.placement, prepared.map.dimensions());
        let Some((floors, ray)) =
            prepared
                .floors()
                .zip(placement.clip_ray(self.origin, self.direction, dimensions))
        else {
            return Ok(None);
        };
        let roof = self
            .roofs
            .iter()
            .filter(|roof| roof.covers(self.feet))
            .min_by(|a, b| a.volume().total_cmp(&b.volume()));
        let hit = |point| {
            let anchor = floors.snap_on_own_floor(point, prepared.metrics.snap_reach)?;
            Some(Hit { point, anchor })
        };
        let hits = crossings(floors, ray).into_iter().filter_map(hit).collect();
        let chosen = prepared.probe(&settings, async |searcher| match searcher {
            Searcher::Walker(walker) => self.choose(hits, roof, walker, &placement).await,
            Searcher::Flyer(_) => None,
        });
        Ok(chosen.map(|Hit { anchor, .. }| {
            let rise = floors.cell(anchor.cell).ground(anchor.plan()).gradient;
            let normal = placement
                .world_from_map()
                .transform_vector3(Vec3::new(-rise.x, 1.0, -rise.y).as_dvec3());
            Picked {
                position: placement.to_world(anchor.point),
                normal: normal.normalize().as_vec3(),
                roof: roof.map(|roof| roof.owner),
            }
        }))
    }

    async fn choose(
        &self,
        mut hits: Vec<Hit>,
        roof: Option<&Roof>,
        walker: Walker<'_>,
        placement: &Placement,
    ) -> Option<Hit> {
        let (feet, floors) = (placement.to_map(self.feet), walker.floors);
        let has_ceiling = |point: MapPoint| {
            self.roofs.is_empty()
                && floors.settled(point).is_some_and(|floor| {
                    let heights = [
                        floor.0.y + floors.body().height / 2.0,
                        floors.map().dimensions().size().y as f32,
                    ];
                    let [chest, sky] = heights.map(|y| MapPoint(floor.0.with_y(y)));
                    !floors.map().geometry().is_clear(chest, sky, 0.01)
                })
        };
        if roof.is_some() || has_ceiling(feet) {
            let lowest = feet.0.y - placement.to_voxels(self.max_below_feet);
            hits.retain(|Hit { point, .. }| {
                point.0.y >= lowest
                    || !(has_ceiling(*point)
                        || roof
                            .is_some_and(|roof| roof.has_in_footprint(placement.to_world(*point))))
            });
        } else {
            for hit in &hits {
                let is_roofed = has_ceiling(hit.point)
                    || self
                        .roofs
                        .iter()
                        .any(|roof| roof.has_in_footprint(placement.to_world(hit.point)))
                    || self.roofs.is_empty() && is_rooftop(walker, hit, feet).await;
                if !is_roofed {
                    return Some(*hit);
                }
            }
        }
        let height = |hit: &Hit| (hit.point.0.y - feet.0.y).abs();
        hits.into_iter()
            .min_by(|a, b| height(a).total_cmp(&height(b)))
    }
}

/// Whether a hit is on a roof. On the map, a roof differs from a terrace or a bridge only in that
/// the walker can't get up there.
async fn is_rooftop(walker: Walker<'_>, hit: &Hit, feet: MapPoint) -> bool {
    let (floors, at) = (walker.floors, walker.floors.inside(hit.point.0.xz()));
    let is_over_floor = (floors.cells_at(at))
        .any(|cell| cell.ground(at).height < hit.point.0.y - floors.body().height);
    if !is_over_floor || hit.point.0.y <= feet.0.y + 1.0 {
        return false;
    }
    match walker.anchor(floors.map().dimensions().clamp(feet)).await {
        Some(start) => !walker.leads(start, hit.anchor).await,
        None => true,
    }
}
