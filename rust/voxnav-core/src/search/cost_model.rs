//! Where the region search passes through a portal, and what that costs.

use glam::{IVec3, Vec3A};

use crate::air::MARGIN;
use crate::area::Discount;
use crate::view::{CostField, Portal, RegionId};
use crate::voxel::{BitGrid, MapPoint, Voxel, box_coords, round_small};

/// The assumed cost of going round an obstacle in a cell, in addition to the Manhattan distance. In
/// voxels.
const DETOUR: f32 = 2.0;

/// Points are voxel coordinates.
#[derive(Clone, Copy)]
pub(super) struct CostModel<'a> {
    pub goal: Vec3A,
    pub axial: bool,
    pub costs: Option<&'a CostField>,
    pub discount: Option<&'a Discount>,
    /// The view's blocked voxels, if a step should pay for going round them. When every crossing is
    /// tried, this tells the direct crossings from those behind a wall.
    pub blocked: Option<&'a BitGrid>,
}

pub(super) struct PortalStep {
    pub entry: Voxel,
    pub cost: f32,
    /// A lower bound on the length from `entry` to the goal.
    pub rest: f32,
}

impl CostModel<'_> {
    /// The step from `from`, which is in `region`, through one of that region's portals.
    #[inline]
    pub fn way_through(&self, region: RegionId, portal: Portal, from: Vec3A) -> PortalStep {
        let normal = (portal.into.cell.0 - region.cell.0).as_vec3a();
        let (low, high) = (portal.low.0.as_vec3a(), portal.high.0.as_vec3a());
        // Where the shortest route to the goal by way of the portal's plane touches that plane.
        let (before, after) = (
            (low - from).dot(normal),
            (self.goal - low).dot(normal).abs(),
        );
        let on_plane = from + (self.goal - from) * (before / (before + after));
        let mut way = self.way_to(from, Voxel(round_small(on_plane.max(low).min(high))));
        if self.blocked.is_some_and(|blocked| {
            !blocked.is_clear(MapPoint(from + 0.5), way.entry.centre(), MARGIN)
        }) {
            way.cost = (way.entry.0.as_vec3a() - from).abs().element_sum() + DETOUR;
        }
        match self.costs {
            Some(costs) => self.cheapest(costs, way, portal, from),
            None => way,
        }
    }

    /// A lower bound on the cost from a voxel from which the way to the goal has this length.
    #[inline]
    pub fn discounted(&self, from: Voxel, length: f32) -> f32 {
        self.discount
            .map_or(length, |it| it.apply(from.centre().0, length))
    }

    /// The cost of the straight line between two voxels.
    pub fn cost(&self, from: Voxel, to: Voxel) -> f32 {
        self.way_to(from.0.as_vec3a(), to).cost
            * self
                .costs
                .map_or(1.0, |costs| costs.mean_rate(from.centre(), to.centre()))
    }

    #[inline]
    fn way_to(&self, from: Vec3A, entry: Voxel) -> PortalStep {
        let length = |offset: Vec3A| {
            if self.axial {
                offset.abs().element_sum()
            } else {
                offset.length()
            }
        };
        let at = entry.0.as_vec3a();
        PortalStep {
            entry,
            cost: length(at - from),
            rest: length(self.goal - at),
        }
    }

    /// The cheapest step through a portal. If the shortest step runs through a cost, or a cheap area is near,
    /// the portal's corners and midpoints are tried too.
    fn cheapest(
        &self,
        costs: &CostField,
        shortest: PortalStep,
        portal: Portal,
        from: Vec3A,
    ) -> PortalStep {
        let priced = |way: PortalStep| {
            let cost = way.cost * costs.mean_rate(MapPoint(from + 0.5), way.entry.centre());
            PortalStep { cost, ..way }
        };
        let length = shortest.cost;
        let mut best = priced(shortest);
        let (low, high) = (
            portal.low.centre().0.min(from),
            portal.high.centre().0.max(from),
        );
        let is_by_cheap = costs
            .areas
            .as_ref()
            .is_some_and(|it| it.may_be_cheap(low, high));
        if best.cost <= length * 1.001 && !is_by_cheap {
            return best;
        }
        let least = if is_by_cheap { costs.least_rate() } else { 1.0 };
        let rest = |way: &PortalStep| match is_by_cheap {
            true => self.discounted(way.entry, way.rest),
            false => way.rest,
        };
        let mut to_beat = best.cost + rest(&best);
        let size = portal.high.0 - portal.low.0;
        for halves in box_coords(IVec3::ZERO, size.min(IVec3::splat(2))) {
            let way = self.way_to(
                from,
                Voxel(portal.low.0 + size * halves / size.clamp(IVec3::ONE, IVec3::splat(2))),
            );
            let rest = rest(&way);
            if way.cost * least + rest < to_beat
                && let way = priced(way)
                && way.cost + rest < to_beat
            {
                (to_beat, best) = (way.cost + rest, way);
            }
        }
        best
    }
}
