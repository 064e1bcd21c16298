//! Which links a request can get to, and which of them its path takes.

use glam::Vec3A;
use smallvec::{SmallVec, smallvec};

use super::network::{Graph, Way};
use super::plan::Planner;
use super::snap::{Anchor, Snapper};
use crate::bake::LinkKind;
use crate::search::{self, Bargains, Hop, Hops, NoPath};
use crate::view::{Label, Place, RegionId, View};

/// In order.
pub(super) type Labels = SmallVec<[Label; 8]>;

impl<'a> Snapper<'a> {
    /// The view whose regions and labels the request's grid has.
    pub fn grid(&self) -> &'a View {
        self.cell_view.unwrap_or(self.view)
    }

    /// The side of that view's voxels, in the map's.
    pub fn grid_side(&self) -> f32 {
        self.cell_view
            .map_or(1.0, |_| self.view.regions().layout().lod_ratio() as f32)
    }

    /// Where an anchor joins that view.
    pub async fn grid_place(&self, anchor: Anchor) -> Option<Place> {
        match self.cells() {
            None => Some(anchor.place),
            Some(cells) => Some(cells.join(anchor).await?.cell),
        }
    }

    /// The components of that view that can be reached from one, or enough of them to include `wanted`.
    pub async fn reachable(&self, from: Label, wanted: Option<Label>) -> Labels {
        let (mut found, mut open): (Labels, Labels) = (smallvec![from], smallvec![from]);
        while let Some(graph) = self.graph
            && wanted.is_none_or(|wanted| found.binary_search(&wanted).is_err())
            && let Some(label) = open.pop()
        {
            let first = graph
                .bridges
                .partition_point(|id| graph.ways[*id as usize].label < label);
            for id in &graph.bridges[first..] {
                let way = &graph.ways[*id as usize];
                if way.label != label {
                    break;
                }
                if let Err(index) = found.binary_search(&way.hop.to.label) {
                    if way.is_open(self) {
                        found.insert(index, way.hop.to.label);
                        open.push(way.hop.to.label);
                    }
                    self.sight.meter.step().await;
                }
            }
        }
        found
    }

    pub async fn leads(&self, from: Label, to: Label) -> bool {
        from == to || self.reachable(from, Some(to)).await.contains(&to)
    }

    /// What a way costs, in voxels. A manual link has its own price, whatever it passes through.
    pub fn price(&self, way: &Way) -> f32 {
        let costs = self.sight.costs.filter(|_| way.kind != LinkKind::Manual);
        way.cost
            * costs.map_or(1.0, |costs| {
                costs.mean_rate(way.start.place.voxel.centre(), way.end.place.voxel.centre())
            })
    }
}

struct OpenWays<'a> {
    snapper: Snapper<'a>,
    graph: &'a Graph,
    bargains: Bargains,
}

impl Hops for OpenWays<'_> {
    #[inline]
    fn for_each_from(&self, region: RegionId, mut take: impl FnMut(Hop)) {
        for way in self
            .graph
            .from(region)
            .filter(|way| way.is_open(&self.snapper))
        {
            take(Hop {
                cost: self.snapper.price(way) / self.snapper.grid_side(),
                ..way.hop
            });
        }
    }

    #[inline]
    fn via(&self, from: Vec3A) -> Option<(Vec3A, f32)> {
        self.bargains.via(from)
    }
}

impl<'a> Planner<'a> {
    /// The links on the way between two connected anchors.
    pub async fn itinerary(&mut self, start: Anchor, end: Anchor) -> Result<Vec<&'a Way>, NoPath> {
        let (snapper, sight) = (self.snapper, self.snapper.sight);
        let Some(graph) = snapper.graph.filter(|graph| !graph.ways.is_empty()) else {
            return Ok(Vec::new());
        };
        let from = snapper.grid_place(start).await.ok_or(NoPath::Exhausted)?;
        let to = snapper.grid_place(end).await.ok_or(NoPath::Exhausted)?;
        let cheap = graph
            .cheap
            .iter()
            .map(|id| &graph.ways[*id as usize])
            .filter(|way| way.is_open(&snapper));
        let bargains = Bargains::new(cheap.map(|way| way.hop), to.voxel);
        if from.label == to.label
            && bargains.via(from.voxel.0.as_vec3a()).is_none()
            && sight.costs.is_none()
            && sight.fits(start.point, end.point).await
        {
            return Ok(Vec::new());
        }
        let how = (
            self.options(snapper.grid().regions().cell_dimensions()),
            sight.costs.filter(|_| snapper.cell_view.is_none()),
        );
        let ways = OpenWays {
            snapper,
            graph,
            bargains,
        };
        let taken = search::search_hops(
            snapper.grid(),
            (from, to),
            how,
            &ways,
            self.effort,
            sight.meter,
        )
        .await?;
        Ok(taken
            .into_iter()
            .map(|id| &graph.ways[id as usize])
            .collect())
    }
}
