//! Links, as the region search sees them.

use glam::Vec3A;

use crate::view::{Place, RegionId};
use crate::voxel::Voxel;

/// One way through a link.
#[derive(Clone, Copy)]
pub struct LinkEdge {
    pub id: u32,
    pub from: Voxel,
    pub to: Place,
    pub cost: f32,
}

/// The hops that a search may take.
pub trait LinkEdges {
    /// Offers those that start in a region.
    fn for_each_from(&self, region: RegionId, take: impl FnMut(LinkEdge));

    /// Where the cheapest conceivable way from a point to the goal leads first, unless that is straight
    /// there, and the least that it costs from that place on.
    fn via(&self, from: Vec3A) -> Option<(Vec3A, f32)>;
}

/// None at all.
impl LinkEdges for () {
    #[inline]
    fn for_each_from(&self, _: RegionId, _: impl FnMut(LinkEdge)) {}

    #[inline]
    fn via(&self, _: Vec3A) -> Option<(Vec3A, f32)> {
        None
    }
}

/// The hops that beat the straight line to a goal, so that a search heads for them wherever they are.
pub struct LinkHeuristic {
    goal: Vec3A,
    starts: Vec<(Vec3A, f32)>,
}

impl LinkHeuristic {
    /// `edges` must have each that costs less than its length.
    pub fn new(edges: impl Iterator<Item = LinkEdge>, goal: Voxel) -> Self {
        let (goal, at) = (goal.0.as_vec3a(), |voxel: Voxel| voxel.0.as_vec3a());
        let mut open: Vec<_> = edges
            .map(|edge| (edge.cost + at(edge.to.voxel).distance(goal), edge))
            .collect();
        let mut starts = Vec::new();
        // Dijkstra's, from the goal, over straight lines.
        while let Some(index) = (0..open.len()).min_by(|a, b| open[*a].0.total_cmp(&open[*b].0)) {
            let (rest, edge) = open.swap_remove(index);
            if rest < at(edge.from).distance(goal) {
                starts.push((at(edge.from), rest));
                for (known, other) in &mut open {
                    *known =
                        known.min(other.cost + at(other.to.voxel).distance(at(edge.from)) + rest);
                }
            }
        }
        Self { goal, starts }
    }

    /// As [`LinkEdges::via`].
    pub fn via(&self, from: Vec3A) -> Option<(Vec3A, f32)> {
        let total = |(start, rest): &(Vec3A, f32)| from.distance(*start) + rest;
        let best = self
            .starts
            .iter()
            .min_by(|a, b| total(a).total_cmp(&total(b)))?;
        (total(best) < from.distance(self.goal)).then_some(*best)
    }
}
