//! What the search over an atlas asks of each map, whatever its kind.

use glam::{Vec3, Vec3Swizzles};

use super::crossing::Point;
use crate::exec::StepCounter;
use crate::navmap::{Atlas, Freshness, MapKind, NavMap};
use crate::path::Cast;
use crate::plan::Searcher;
use crate::request::{AgentType, Answer, GridType, Request, Settings, Waypoint};
use crate::voxel::{MapPoint, WorldPoint};

/// A point counts for a map that is this near to it, and fits there if it is moved by less. In metres.
const NEAR: f32 = 0.3;

#[derive(Clone, Copy)]
pub(super) struct Probe<'a> {
    pub atlas: &'a Atlas,
    pub request: &'a Request,
    /// The chart of the map that the request names.
    pub asked: &'a NavMap,
    pub counter: &'a StepCounter,
}

impl<'a> Probe<'a> {
    pub fn settings(&self) -> &'a Settings {
        &self.request.settings
    }

    pub fn map(&self, chart: usize) -> &'a NavMap {
        &self.atlas.charts[chart].nav_map
    }

    pub fn is_terrain(&self, chart: usize) -> bool {
        self.map(chart).kind() == MapKind::Terrain
    }

    /// The charts that this kind of agent can use. Only an immediate query meets any that are unchecked.
    pub fn charts(self) -> impl Iterator<Item = usize> + Clone {
        let flies = self.settings().agent_type == AgentType::Flyer
            && self.settings().grid_type != GridType::Surface;
        (0..self.atlas.charts.len())
            .filter(move |it| flies || !self.is_terrain(*it))
            .filter(move |it| {
                let is_unchecked =
                    self.atlas.charts[*it].is_unchecked || self.map(*it).is_unchecked();
                !is_unchecked || self.map(*it).is(self.asked)
            })
    }

    /// How far a point is outside a chart, in metres.
    pub fn distance(&self, chart: usize, at: Vec3) -> f32 {
        self.atlas.charts[chart]
            .nearest(at)
            .map_or(f32::INFINITY, |it| it.2 as f32)
    }

    pub fn holders(self, at: Vec3) -> impl Iterator<Item = usize> + Clone {
        self.charts()
            .filter(move |it| self.distance(*it, at) <= NEAR)
    }

    /// The chart on which a point is best placed: one where the agent fits there, and of those the
    /// smallest. So a point on a ship's deck is on the ship's map, and not on the sea's.
    pub async fn locate(&self, at: Vec3) -> Option<Point> {
        let mut best = None;
        for chart in self.holders(at) {
            let (snapped, own) = (
                self.snap(chart, at).await,
                self.atlas.charts[chart].nearest(at)?,
            );
            let moved = snapped.map_or(f32::INFINITY, |it| {
                it.distance(at) - NEAR - self.settings().agent_radius
            });
            // A height grid lifts any point, so it is the last choice.
            let moved = if self.is_terrain(chart) {
                f32::MAX
            } else {
                moved.max(0.0)
            };
            let rank = (moved.to_bits(), own.2 > 1e-3, own.1.volume().to_bits());
            if best.is_none_or(|(least, _)| rank < least) {
                best = Some((
                    rank,
                    Point {
                        chart,
                        at: snapped.unwrap_or(at),
                    },
                ));
            }
        }
        best.map(|it| it.1)
    }

    /// Where a path that ends at a point would end on a chart.
    pub async fn snap(&self, chart: usize, at: Vec3) -> Option<Vec3> {
        self.counter.step().await;
        if self.is_terrain(chart) {
            return self
                .request
                .over_terrain(self.map(chart), at)
                .map(|it| it.0);
        }
        let prepared = self
            .map(chart)
            .prepared(self.settings(), Freshness::Newest)
            .ok()?;
        let (placement, point) = (
            || prepared.placement,
            prepared
                .map
                .clamp(prepared.placement.to_map(WorldPoint(at))),
        );
        let searcher = prepared
            .searcher(self.settings(), prepared.sight(&placement, self.counter))
            .await;
        Some(prepared.placement.to_world(searcher.snap(point).await?).0)
    }

    /// Whether a voxel map has nothing in the way of a straight move. A walker's passes over steps.
    pub fn is_clear(&self, chart: usize, from: Vec3, to: Vec3) -> bool {
        let (settings, radius) = (self.settings(), self.settings().agent_radius);
        let (Some(status), Some(map)) = (
            self.map(chart).status(),
            self.map(chart).snapshot_for(&settings.access(), false),
        ) else {
            return self.is_terrain(chart);
        };
        let (placement, step) = (
            status.placement,
            status.placement.to_metres(map.baked().climb().step),
        );
        let heights = match settings.walker_height() {
            Some(_)
                if (from.y - to.y).abs()
                    > step + from.xz().distance(to.xz()) * map.baked().climb().max_gradient() =>
            {
                return false;
            }
            Some(height) => [(step + radius).min(height - radius), height - radius],
            None => [0.0; 2],
        };
        let clearance = placement.to_voxels(radius) + 0.05;
        heights.into_iter().all(|height| {
            let [from, to] = [from, to].map(|it| WorldPoint(it + Vec3::Y * height));
            let ends = placement.clip(from, to, map.dimensions(), clearance);
            ends.is_none_or(|(from, to)| map.geometry().is_clear(from, to, clearance))
        })
    }

    /// Whether a leg that was planned on one chart passes through a solid of another. Only the body's
    /// middle counts, since two bakes of one wall differ by a voxel. A much coarser map doesn't count at all.
    pub fn meets_wall(&self, leg: &Answer, own: usize, other: usize) -> bool {
        let [own, status] = [own, other].map(|it| self.map(it).status());
        let (Some(own), Some(status), Some((map, _))) = (own, status, self.map(other).snapshot())
        else {
            return false;
        };
        let (placement, lift) = (
            status.placement,
            Vec3::Y * self.settings().walker_height().map_or(0.0, |it| it / 2.0),
        );
        let is_walled = |(index, ends): (usize, &[Waypoint])| {
            let [from, to] = [0, 1].map(|end| WorldPoint(ends[end].position.0 + lift));
            leg.links.iter().all(|it| it.index != index)
                && (placement.clip(from, to, map.dimensions(), 0.0))
                    .is_some_and(|(from, to)| !map.geometry().is_clear(from, to, 0.0))
        };
        placement.to_metres(1.0) <= 2.0 * own.placement.to_metres(1.0)
            && leg.path.windows(2).enumerate().any(is_walled)
    }

    /// Whether nothing lies between a point over a height grid and another that is under it. The grid knows
    /// only the highest ground of a cell, so physics is asked about what is lower.
    pub async fn may_descend(&self, chart: usize, from: Vec3, to: Vec3) -> bool {
        let radius = self.settings().agent_radius;
        if self
            .request
            .ground_under(self.map(chart), to)
            .is_some_and(|ground| to.y - radius > ground)
        {
            return true;
        }
        let Some(caster) = self.map(chart).caster() else {
            return false;
        };
        let cast = Cast {
            radius: radius.max(0.01),
            half_extents: Vec3::ZERO,
            mask: None,
        };
        self.counter.until_ready(|| caster.is_ready()).await
            && caster.is_clear(WorldPoint(from), WorldPoint(to), &cast) == Some(true)
    }

    /// About what it costs to get to each of some points of one chart. It is infinite where no path leads.
    pub async fn costs(&self, from: Point, targets: &[Vec3]) -> Vec<f32> {
        let (map, settings) = (self.map(from.chart), self.settings());
        let straight = |to: Vec3, is_reachable| {
            if is_reachable {
                from.at.distance(to)
            } else {
                f32::INFINITY
            }
        };
        if self.is_terrain(from.chart) {
            let component = |at| self.request.over_terrain(map, at).map(|it| it.1);
            let own = component(from.at);
            return targets
                .iter()
                .map(|to| straight(*to, own.is_some() && component(*to) == own))
                .collect();
        }
        let mut costs = vec![f32::INFINITY; targets.len()];
        let Ok(prepared) = map.prepared(settings, Freshness::Newest) else {
            return costs;
        };
        let placement = || prepared.placement;
        let to_map = |at: Vec3| -> MapPoint {
            prepared
                .map
                .clamp(prepared.placement.to_map(WorldPoint(at)))
        };
        match prepared
            .searcher(settings, prepared.sight(&placement, self.counter))
            .await
        {
            Searcher::Flyer(context) if !prepared.is_closed(to_map(from.at)) => {
                for (cost, to) in costs.iter_mut().zip(targets) {
                    let ends = context.endpoints(to_map(from.at), to_map(*to)).await;
                    *cost = straight(*to, ends.is_ok_and(|it| it.is_connected));
                }
                costs
            }
            _ => {
                let targets: Vec<_> = targets.iter().copied().map(WorldPoint).collect();
                let settings = Settings {
                    clamp_out_of_bounds: true,
                    ..*settings
                };
                map.costs_to(WorldPoint(from.at), &targets, &settings, self.counter)
                    .await
                    .unwrap_or(costs)
            }
        }
    }
}
