//! Which links a request can get to, and which of them its path takes.

use glam::Vec3A;
use smallvec::{SmallVec, smallvec};

use super::link_graph::{DirectedLink, LinkGraph};
use super::{Anchor, Planner, QueryContext};

use crate::search::{self, LinkEdge, LinkEdges, LinkHeuristic, NoPath};
use crate::view::{ComponentId, Place, RegionId, View};
use crate::voxel::MapPoint;

/// The most alternatives that are tried for one link.
const MOST_TRIES: usize = 2;

/// An alternative is tried only if it might cost less than this share of the current cost.
const WORTHWHILE: f32 = 0.97;

type Stages<'a> = SmallVec<[Stage<'a>; 1]>;

/// Connected components, sorted.
pub(crate) type ComponentIds = SmallVec<[ComponentId; 8]>;

impl<'a> QueryContext<'a> {
    /// The view whose regions and connected components the request searches.
    pub fn grid(&self) -> &'a View {
        self.cell_view.unwrap_or(self.view)
    }

    /// The side of a voxel of [`Self::grid`], in map voxels.
    pub fn grid_side(&self) -> f32 {
        self.cell_view
            .map_or(1.0, |_| self.view.regions().layout().lod_ratio() as f32)
    }

    /// Where an anchor joins [`Self::grid`].
    pub async fn grid_place(&self, anchor: Anchor) -> Option<Place> {
        match self.cells() {
            None => Some(anchor.place),
            Some(cells) => Some(cells.join(anchor).await?.cell),
        }
    }

    /// The components of [`Self::grid`] that are reachable from `from`. Stops early once `wanted`
    /// is found.
    pub async fn reachable(&self, from: ComponentId, wanted: Option<ComponentId>) -> ComponentIds {
        let (mut found, mut open): (ComponentIds, ComponentIds) =
            (smallvec![from], smallvec![from]);
        while let Some(graph) = self.graph
            && wanted.is_none_or(|wanted| found.binary_search(&wanted).is_err())
            && let Some(label) = open.pop()
        {
            let first = graph
                .bridges
                .partition_point(|id| graph.edges[*id as usize].label < label);
            for id in &graph.bridges[first..] {
                let edge = &graph.edges[*id as usize];
                if edge.label != label {
                    break;
                }
                if let Err(index) = found.binary_search(&edge.hop.to.label) {
                    if self.is_open(edge) {
                        found.insert(index, edge.hop.to.label);
                        open.push(edge.hop.to.label);
                    }
                    self.sight.counter.step().await;
                }
            }
        }
        found
    }

    pub async fn leads(&self, from: ComponentId, to: ComponentId) -> bool {
        from == to || self.reachable(from, Some(to)).await.contains(&to)
    }

    /// Whether a flyer can go straight between two anchors. It can even if the view doesn't connect
    /// them, through an opening that has too little to spare to be a passage.
    pub async fn is_straight_flight(&self, start: Anchor, end: Anchor) -> bool {
        self.is_in_flight()
            && self.cell_view.is_none()
            && self.sight.fits(start.point, end.point).await
    }

    pub fn is_open(&self, edge: &DirectedLink) -> bool {
        edge.layers & self.metrics.layers != 0
    }
}

struct OpenLinks<'a> {
    context: QueryContext<'a>,
    graph: &'a LinkGraph,
    bargains: LinkHeuristic,
}

impl LinkEdges for OpenLinks<'_> {
    #[inline]
    fn for_each_from(&self, region: RegionId, mut take: impl FnMut(LinkEdge)) {
        for edge in self
            .graph
            .from(region)
            .filter(|edge| self.context.is_open(edge))
        {
            take(LinkEdge {
                cost: edge.cost / self.context.grid_side(),
                ..edge.hop
            });
        }
    }

    #[inline]
    fn via(&self, from: Vec3A) -> Option<(Vec3A, f32)> {
        self.bargains.via(from)
    }
}

/// A stretch of a path, and the link after it.
pub(crate) struct Stage<'a> {
    start: Anchor,
    end: Anchor,
    pub path: Vec<MapPoint>,
    pub edge: Option<&'a DirectedLink>,
}

impl<'a> Planner<'a> {
    /// The stages between two connected anchors.
    pub async fn journey(&mut self, start: Anchor, end: Anchor) -> Result<Stages<'a>, NoPath> {
        let only = |path| {
            Ok(smallvec![Stage {
                start,
                end,
                path,
                edge: None
            }])
        };
        let (from, to) = (start.place.label, end.place.label);
        if from != to
            && self.context.is_straight_flight(start, end).await
            && !self.context.leads(from, to).await
        {
            return only(vec![start.point, end.point]);
        }
        if self.context.graph.is_none() {
            return only(self.plan(start, end).await?);
        }
        Box::pin(async {
            let edges = self.itinerary(start, end).await?;
            let mut stages = self.stages(start, &edges, end).await?;
            for index in (0..edges.len()).rev() {
                self.reconsider(&mut stages, index).await;
            }
            Ok(stages)
        })
        .await
    }

    async fn stages(
        &mut self,
        mut start: Anchor,
        edges: &[&'a DirectedLink],
        target: Anchor,
    ) -> Result<Stages<'a>, NoPath> {
        let mut stages = Stages::new();
        for index in 0..=edges.len() {
            let edge = edges.get(index).copied();
            let end = edge.map_or(target, |edge| edge.start);
            stages.push(Stage {
                start,
                end,
                path: Box::pin(self.plan(start, end)).await?,
                edge,
            });
            start = edge.map_or(start, |edge| edge.end);
        }
        Ok(stages)
    }

    /// Tries the most promising alternatives to the link after a stage, including no link. Regions
    /// are too coarse to choose well between links.
    async fn reconsider(&mut self, stages: &mut Stages<'a>, index: usize) {
        let (context, start, end) = (self.context, stages[index].start, stages[index + 1].end);
        let cost = |stages: &[Stage]| {
            stages
                .iter()
                .map(|stage| context.sight.cost(&stage.path))
                .sum::<f32>()
                + stages[0].edge.map_or(0.0, |edge| edge.cost)
        };
        let mut best = cost(&stages[index..=index + 1]);
        let fits = |edge: &&DirectedLink| {
            edge.start.place.label == start.place.label
                && edge.end.place.label == end.place.label
                && stages[index]
                    .edge
                    .is_some_and(|taken| !std::ptr::eq(taken, *edge))
        };
        let least = |edge: &'a DirectedLink| {
            (
                start.point.distance(edge.start.point)
                    + edge.cost
                    + edge.end.point.distance(end.point),
                Some(edge),
            )
        };
        let mut others: Vec<_> = context
            .graph
            .iter()
            .flat_map(|graph| &graph.edges)
            .filter(fits)
            .map(least)
            .chain(
                (start.place.label == end.place.label)
                    .then_some((start.point.distance(end.point), None)),
            )
            .filter(|(least, edge)| {
                *least < best * WORTHWHILE && edge.is_none_or(|edge| context.is_open(edge))
            })
            .collect();
        others.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut tries, mut better) = (0, None);
        for (least, edge) in others {
            if tries == MOST_TRIES || least >= best * WORTHWHILE {
                break;
            }
            tries += 1;
            if let Ok(other) = self.stages(start, edge.as_slice(), end).await
                && cost(&other) < best
            {
                (best, better) = (cost(&other), Some(other));
            }
        }
        if let Some(mut better) = better {
            let last = better.len() - 1;
            better[last].edge = stages[index + 1].edge;
            stages.drain(index..=index + 1);
            stages.insert_many(index, better);
        }
    }

    /// The links that the path between two connected anchors takes.
    async fn itinerary(
        &mut self,
        start: Anchor,
        end: Anchor,
    ) -> Result<Vec<&'a DirectedLink>, NoPath> {
        let (context, sight) = (self.context, self.context.sight);
        let Some(graph) = context.graph.filter(|graph| !graph.edges.is_empty()) else {
            return Ok(Vec::new());
        };
        let from = context.grid_place(start).await.ok_or(NoPath::Exhausted)?;
        let to = context.grid_place(end).await.ok_or(NoPath::Exhausted)?;
        let cheap = graph
            .cheap
            .iter()
            .map(|id| &graph.edges[*id as usize])
            .filter(|edge| context.is_open(edge));
        let bargains = LinkHeuristic::new(cheap.map(|edge| edge.hop), to.voxel);
        if from.label == to.label
            && bargains.via(from.voxel.0.as_vec3a()).is_none()
            && sight.costs.is_none()
            && sight.fits(start.point, end.point).await
        {
            return Ok(Vec::new());
        }
        let how = (
            self.options(context.grid().regions().cell_dimensions()),
            sight.costs.filter(|_| context.cell_view.is_none()),
        );
        let edges = OpenLinks {
            context,
            graph,
            bargains,
        };
        let taken = search::search_links(
            context.grid(),
            (from, to),
            how,
            &edges,
            self.effort,
            sight.counter,
        )
        .await?;
        Ok(taken
            .into_iter()
            .map(|id| &graph.edges[id as usize])
            .collect())
    }
}
