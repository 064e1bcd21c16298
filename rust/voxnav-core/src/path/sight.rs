//! Whether an agent may go straight from one point to another, and at what cost.

use glam::{Vec3, Vec3A};

use super::length;
use crate::air::MARGIN;
use crate::exec::StepCounter;
use crate::map::{Placement, Snapshot};
use crate::space::{Purpose, Space, Sweep};
use crate::view::{CostField, View};
use crate::voxel::{BitGrid, Cell, MapPoint, WorldPoint};

/// The radius used for a line that has no thickness.
const HAIR: f32 = 1e-3;

/// A cheap area draws a path only if it may divide the cost by this.
const NOTICEABLE: f32 = 1.03;

/// A physics engine's casts.
pub trait Caster: Send + Sync {
    /// Whether casts work on this thread right now. If not, they will soon work on the main thread.
    fn is_ready(&self) -> bool;

    /// Whether a body can move between two points and touch nothing, or `None` if there is no
    /// physics to ask.
    fn is_clear(&self, from: WorldPoint, to: WorldPoint, cast: &Cast) -> Option<bool>;
}

/// Lengths are in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cast {
    pub radius: f32,
    /// The half extents of an axis-aligned box that is also swept. Zero means no box.
    pub half_extents: Vec3,
    /// `None` for the colliders that the map is baked from.
    pub mask: Option<u32>,
}

#[derive(Clone, Copy)]
pub struct Physics<'a> {
    pub caster: &'a dyn Caster,
    pub cast: Cast,
    /// Gives the map's current placement.
    pub placement: &'a (dyn Fn() -> Placement + Sync),
}

/// Where a path must stay, besides off the walls.
#[derive(Clone, Copy, Default)]
pub enum Constraint<'a> {
    #[default]
    Anywhere,
    /// Beside a surface, given a crawler's view.
    Surface(&'a View),
    /// In the cells of side `1 << shift` that are not set in `not_whole`, and in the cells listed
    /// in `also`.
    Cells {
        not_whole: &'a BitGrid,
        shift: u32,
        also: &'a [Cell],
    },
}

#[derive(Clone, Copy)]
pub struct Sight<'a> {
    pub map: &'a Snapshot,
    /// The agent's radius and the margin, in voxels.
    pub clearance: f32,
    pub constraint: Constraint<'a>,
    pub space: &'a dyn Space,
    /// The half extents of a box that shortcuts also sweep. Zero means no box.
    pub half_extents: Vec3A,
    pub costs: Option<&'a CostField>,
    pub physics: Option<Physics<'a>>,
    pub counter: &'a StepCounter,
}

impl Sight<'_> {
    /// Whether the agent fits all the way, by the map alone.
    pub async fn fits(&self, from: MapPoint, to: MapPoint) -> bool {
        self.counter.step().await;
        self.sweep(from, to, self.clearance) && self.is_confined(from, to)
    }

    #[inline]
    fn sweep(&self, from: MapPoint, to: MapPoint, clearance: f32) -> bool {
        self.space.is_clear(Sweep {
            from,
            to,
            radius: self.clearance - MARGIN,
            clearance,
            purpose: Purpose::Path,
        })
    }

    /// Puts the inner points of a walker's path on the floor.
    #[inline]
    pub fn settle(&self, path: &mut Vec<MapPoint>) {
        if self.space.floors().is_some()
            && let [_, inner @ .., end] = &mut path[..]
        {
            inner
                .iter_mut()
                .for_each(|point| *point = self.space.settle(*point).unwrap_or(*point));
            let end = *end;
            path.dedup();
            path.resize(path.len().max(2), end);
        }
    }

    /// Adds the points that keep the segments of a walker's path on the floor.
    pub async fn drape(&self, path: &mut Vec<MapPoint>) {
        let mut draped = Vec::with_capacity(2 * path.len());
        draped.extend(path.first());
        for leg in path.windows(2) {
            self.space
                .shape_leg(leg[0], leg[1], self.clearance, &mut draped);
            self.counter.step().await;
        }
        *path = draped;
    }

    /// Whether the segment passes every test of sight that the request asks for.
    pub async fn is_clear(&self, from: MapPoint, to: MapPoint) -> bool {
        if self.physics.is_none() && self.half_extents == Vec3A::ZERO {
            return self.fits(from, to).await;
        }
        if let Some(floors) = self.space.floors() {
            return self.fits(from, to).await
                && Box::pin(self.passes_walker_casts(floors, from, to)).await;
        }
        self.counter.step().await;
        if !self.map.geometry().is_known(from, to, self.clearance) {
            return false;
        }
        let Some(physics) = &self.physics else {
            return self.misses(from, to) && self.is_confined(from, to);
        };
        self.is_confined(from, to)
            && self
                .unknown_to(physics)
                .is_none_or(|solid| self.misses_cubes(solid, from, to) || self.misses(from, to))
            && self
                .cast(physics, from, to)
                .await
                .unwrap_or_else(|| self.misses(from, to))
    }

    /// Whether the polyline `new` may replace `old`: it is clear, and costs no more.
    pub async fn allows(&self, new: &[MapPoint], old: &[MapPoint]) -> bool {
        for leg in new.windows(2) {
            if !self.is_clear(leg[0], leg[1]).await {
                return false;
            }
        }
        self.costs.is_none_or(|costs| {
            // If `new` costs less than any path as long as `old` can, the cost of `old` isn't needed.
            let cost = self.cost(new) / (1.0 + 1e-6);
            cost <= length(old) * costs.least_rate() || cost <= self.cost(old)
        })
    }

    /// Whether no other path that is as long can cost noticeably less.
    pub fn is_cheapest(&self, path: &[MapPoint]) -> bool {
        self.costs.is_none_or(|costs| {
            let (cost, length) = (self.cost(path), length(path));
            let least = costs.least_cost(path[0], path[path.len() - 1], length);
            cost <= length * 1.0001 && cost <= least * NOTICEABLE
        })
    }

    pub fn cost(&self, points: &[MapPoint]) -> f32 {
        let legs = points
            .windows(2)
            .map(|leg| f64::from(leg[0].distance(leg[1]) * self.mean_rate(leg[0], leg[1])));
        legs.fold(0.0, |sum, leg| sum + leg) as f32
    }

    #[inline]
    pub fn mean_rate(&self, from: MapPoint, to: MapPoint) -> f32 {
        self.costs
            .map_or(1.0, |costs| self.space.mean_rate(costs, from, to))
    }

    /// Whether a segment that was found on an earlier snapshot is clear on this snapshot. The test
    /// never pauses, so the map can't change meanwhile.
    pub fn is_still_clear(&self, from: MapPoint, to: MapPoint) -> bool {
        let clearance = self.clearance - MARGIN / 10.0;
        // Casts can let a flyer nearer to the level than the voxels do.
        match self
            .physics
            .as_ref()
            .filter(|_| self.space.floors().is_none())
        {
            Some(physics) => self.unknown_to(physics).is_none_or(|solid| {
                solid.is_clear(from, to, clearance) || self.sweep(from, to, clearance)
            }),
            None => self.sweep(from, to, clearance),
        }
    }

    /// The solid voxels that a cast can't see.
    fn unknown_to(&self, physics: &Physics) -> Option<&BitGrid> {
        match physics.cast.mask.is_none() && self.map.has_sources() || self.map.closure().is_some()
        {
            true => Some(&self.map.geometry().voxels),
            false => self.map.added(),
        }
    }

    pub(super) async fn cast(
        &self,
        physics: &Physics<'_>,
        from: MapPoint,
        to: MapPoint,
    ) -> Option<bool> {
        if !self.counter.until_ready(|| physics.caster.is_ready()).await {
            return None;
        }
        let placement = (physics.placement)();
        physics.caster.is_clear(
            placement.to_world(from),
            placement.to_world(to),
            &physics.cast,
        )
    }

    #[inline]
    fn misses(&self, from: MapPoint, to: MapPoint) -> bool {
        let geometry = self.map.geometry();
        geometry.is_clear(from, to, self.clearance) && self.box_misses(&geometry.voxels, from, to)
    }

    fn misses_cubes(&self, solid: &BitGrid, from: MapPoint, to: MapPoint) -> bool {
        solid.is_clear(from, to, self.clearance) && self.box_misses(solid, from, to)
    }

    fn box_misses(&self, solid: &BitGrid, from: MapPoint, to: MapPoint) -> bool {
        self.half_extents == Vec3A::ZERO
            || solid.is_clear_for_box(from, to, self.half_extents, MARGIN)
    }

    #[inline]
    pub fn is_confined(&self, from: MapPoint, to: MapPoint) -> bool {
        let hair = Vec3A::splat(HAIR);
        match self.constraint {
            Constraint::Anywhere => true,
            // The view blocks voxels for being too near a surface, and others for being too far.
            Constraint::Surface(view) => !view.blocked().any_in_sweep(from, to, hair, |voxel| {
                (self.map.geometry().voxels).is_clear(
                    voxel.centre(),
                    voxel.centre(),
                    self.clearance + 0.02,
                )
            }),
            Constraint::Cells {
                not_whole,
                shift,
                also,
            } => {
                let [from, to] = [from, to].map(|point| MapPoint(point.0 / (1 << shift) as f32));
                !not_whole.any_in_sweep(from, to, hair, |cell| !also.contains(&Cell(cell.0)))
            }
        }
    }
}
