//! Links, as the region search sees them.

use glam::Vec3A;

use crate::view::{Place, RegionId};
use crate::voxel::Voxel;

/// One direction of travel through a link.
#[derive(Clone, Copy)]
pub struct LinkEdge {
    pub id: u32,
    pub from: Voxel,
    pub to: Place,
    pub cost: f32,
}

/// The link edges that a search may take.
pub trait LinkEdges {
    /// Whether there are surely none.
    fn is_empty(&self) -> bool {
        false
    }

    /// Calls `take` with each edge that starts in a region.
    fn for_each_from(&self, region: RegionId, take: impl FnMut(LinkEdge));

    /// The start of the first link on the cheapest conceivable route from a point to the goal, and
    /// a lower bound on the cost from there. `None` if the straight line is cheapest.
    fn via(&self, from: Vec3A) -> Option<(Vec3A, f32)>;
}

/// No links.
impl LinkEdges for () {
    fn is_empty(&self) -> bool {
        true
    }

    #[inline]
    fn for_each_from(&self, _: RegionId, _: impl FnMut(LinkEdge)) {}

    #[inline]
    fn via(&self, _: Vec3A) -> Option<(Vec3A, f32)> {
        None
    }
}

/// A heuristic that accounts for links that are cheaper than the straight line to the goal, so that
/// a search heads for them wherever they are.
pub struct LinkHeuristic {
    goal: Vec3A,
    starts: Vec<(Vec3A, f32)>,
}

impl LinkHeuristic {
    /// `edges` must include every edge that costs less than its length.
    pub fn new(edges: impl Iterator<Item = LinkEdge>, goal: Voxel) -> Self {
        let (goal, at) = (goal.0.as_vec3a(), |voxel: Voxel| voxel.0.as_vec3a());
        let mut open: Vec<_> = edges
            .map(|edge| (edge.cost + at(edge.to.voxel).distance(goal), edge))
            .collect();
        let mut starts = Vec::new();
        // Dijkstra's algorithm from the goal, with straight lines between the links.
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
