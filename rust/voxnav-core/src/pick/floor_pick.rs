//! Which of the floors along a ray a player meant.

use glam::{Vec3, Vec3A, Vec3Swizzles};

use super::Roof;
use crate::floor::Floors;
use crate::map::{Owner, Placement};
use crate::navmap::NavMap;
use crate::plan::{Anchor, QueryContext};
use crate::request::{AgentType, GridType, Outcome, Settings};
use crate::voxel::{MapPoint, Voxel, WorldPoint, walk};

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
    anchor: Anchor,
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
        let prepared = nav_map.prepared(&settings)?;
        let (placement, dimensions) = (prepared.placement, prepared.map.dimensions());
        let Some((floors, ray)) = prepared.build.floors().zip(placement.clip_ray(
            self.origin,
            self.direction,
            dimensions,
        )) else {
            return Ok(None);
        };
        let roof = self
            .roofs
            .iter()
            .filter(|roof| roof.covers(self.feet))
            .min_by(|a, b| a.volume().total_cmp(&b.volume()));
        let chosen = prepared.probe(&settings, async |context| {
            let mut hits = Vec::new();
            for point in crossings(floors, ray) {
                let anchor = context
                    .anchor_on_same_floor(point, context.metrics.snap_reach)
                    .await;
                hits.extend(anchor.map(|anchor| Hit { point, anchor }));
            }
            self.choose(hits, roof, context, &placement).await
        });
        Ok(chosen.map(|Hit { anchor, .. }| {
            let rise = floors
                .span_at(anchor.point)
                .map_or(Vec3A::ZERO.xz(), |span_ref| span_ref.span().gradient);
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
        context: QueryContext<'_>,
        placement: &Placement,
    ) -> Option<Hit> {
        let (feet, floors) = (placement.to_map(self.feet), context.sight.space.floors()?);
        let has_ceiling = |point: MapPoint| {
            self.roofs.is_empty()
                && floors.span_at(point).is_some_and(|span_ref| {
                    floors
                        .map()
                        .solid()
                        .first_above(Voxel(span_ref.at), floors.map().dimensions().size().y)
                        .is_some()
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
                    || self.roofs.is_empty() && is_rooftop(context, hit, feet).await;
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
async fn is_rooftop(context: QueryContext<'_>, hit: &Hit, feet: MapPoint) -> bool {
    let is_over_floor = context.sight.space.floors().is_some_and(|floors| {
        floors
            .column_down(hit.point.voxel(), 0)
            .any(|span_ref| span_ref.span().top < hit.point.0.y - floors.height())
    });
    if !is_over_floor || hit.point.0.y <= feet.0.y + 1.0 {
        return false;
    }
    match context.anchor(context.view.dimensions().clamp(feet)).await {
        Some(start) => {
            !context
                .leads(start.place.label, hit.anchor.place.label)
                .await
        }
        None => true,
    }
}

/// Where a ray goes down through a floor, or into the face of a step, in order. Walls don't stop it.
fn crossings(floors: &Floors, (from, to): (MapPoint, MapPoint)) -> Vec<MapPoint> {
    let flat = |point: MapPoint| MapPoint(point.0.with_y(0.5));
    let mut points = Vec::new();
    for (column, part) in walk(flat(from), flat(to), 0.0..1.0, 0) {
        let [entry, exit] = [part.start, part.end].map(|share| from.lerp(to, share as f32));
        let (lowest, highest) = (
            entry.0.y.min(exit.0.y) as i32 - 1,
            (entry.0.y.max(exit.0.y) + floors.rise()) as i32 + 2,
        );
        for span_ref in floors.column_down(Voxel(column.with_y(highest)), lowest) {
            let inside = |point: MapPoint| {
                point
                    .0
                    .xz()
                    .clamp(span_ref.middle() - 0.499, span_ref.middle() + 0.499)
            };
            let [before, after] =
                [entry, exit].map(|point| point.0.y - floors.surface(span_ref, inside(point)).0.y);
            // The ray hits a step's face if it enters the column above a connected span, but below
            // this span.
            let is_riser = || {
                (0..4)
                    .filter_map(|side| floors.step(span_ref, side))
                    .any(|last| {
                        (last.middle() - span_ref.middle()).dot((to.0 - from.0).xz()) < 0.0
                            && entry.0.y
                                >= floors
                                    .surface(
                                        last,
                                        entry
                                            .0
                                            .xz()
                                            .clamp(last.middle() - 0.499, last.middle() + 0.499),
                                    )
                                    .0
                                    .y
                                    - 0.01
                    })
            };
            if before >= 0.0 && after < 0.0 {
                points.push(floors.surface(
                    span_ref,
                    inside(entry.lerp(exit, before / (before - after))),
                ));
            } else if before < 0.0 && is_riser() {
                points.push(floors.surface(span_ref, inside(entry)));
            }
        }
    }
    points
}
