//! Which links a request can get to, and which of them its path takes.

use glam::Vec3A;
use smallvec::{SmallVec, smallvec};

use super::network::{Graph, Way};
use super::plan::Planner;
use super::snap::{Anchor, QueryContext};
use crate::bake::LinkKind;
use crate::search::{self, LinkEdge, LinkEdges, LinkHeuristic, NoPath};
use crate::view::{ComponentId, Place, RegionId, View};
use crate::voxel::MapPoint;

/// The most other links that are tried in the place of one.
const MOST_TRIES: usize = 2;

/// Another link is tried only if it might cost less than this share.
const WORTHWHILE: f32 = 0.97;

type Stages<'a> = SmallVec<[Stage<'a>; 1]>;

/// In order.
pub(super) type Labels = SmallVec<[ComponentId; 8]>;

impl<'a> QueryContext<'a> {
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
    pub async fn reachable(&self, from: ComponentId, wanted: Option<ComponentId>) -> Labels {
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
                    self.sight.counter.step().await;
                }
            }
        }
        found
    }

    pub async fn leads(&self, from: ComponentId, to: ComponentId) -> bool {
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
    context: QueryContext<'a>,
    graph: &'a Graph,
    bargains: LinkHeuristic,
}

impl LinkEdges for OpenWays<'_> {
    #[inline]
    fn for_each_from(&self, region: RegionId, mut take: impl FnMut(LinkEdge)) {
        for way in self
            .graph
            .from(region)
            .filter(|way| way.is_open(&self.context))
        {
            take(LinkEdge {
                cost: self.context.price(way) / self.context.grid_side(),
                ..way.hop
            });
        }
    }

    #[inline]
    fn via(&self, from: Vec3A) -> Option<(Vec3A, f32)> {
        self.bargains.via(from)
    }
}

/// A stretch of a path, and the link after it.
pub(super) struct Stage<'a> {
    start: Anchor,
    end: Anchor,
    pub path: Vec<MapPoint>,
    pub way: Option<&'a Way>,
}

impl<'a> Planner<'a> {
    /// The stages between two connected anchors.
    pub async fn journey(&mut self, start: Anchor, end: Anchor) -> Result<Stages<'a>, NoPath> {
        if self.context.graph.is_none() {
            return Ok(smallvec![Stage {
                start,
                end,
                path: self.plan(start, end).await?,
                way: None
            }]);
        }
        Box::pin(async {
            let ways = self.itinerary(start, end).await?;
            let mut stages = self.stages(start, &ways, end).await?;
            for index in (0..ways.len()).rev() {
                self.reconsider(&mut stages, index).await;
            }
            Ok(stages)
        })
        .await
    }

    async fn stages(
        &mut self,
        mut start: Anchor,
        ways: &[&'a Way],
        target: Anchor,
    ) -> Result<Stages<'a>, NoPath> {
        let mut stages = Stages::new();
        for index in 0..=ways.len() {
            let way = ways.get(index).copied();
            let end = way.map_or(target, |way| way.start);
            stages.push(Stage {
                start,
                end,
                path: Box::pin(self.plan(start, end)).await?,
                way,
            });
            start = way.map_or(start, |way| way.end);
        }
        Ok(stages)
    }

    /// Regions are too coarse to choose well between links, so the likeliest others are tried in the place
    /// of the one after a stage, and so is none.
    async fn reconsider(&mut self, stages: &mut Stages<'a>, index: usize) {
        let (context, start, end) = (self.context, stages[index].start, stages[index + 1].end);
        let cost = |stages: &[Stage]| {
            stages
                .iter()
                .map(|stage| context.sight.cost(&stage.path))
                .sum::<f32>()
                + stages[0].way.map_or(0.0, |way| context.price(way))
        };
        let mut best = cost(&stages[index..=index + 1]);
        let fits = |way: &&Way| {
            way.start.place.label == start.place.label
                && way.end.place.label == end.place.label
                && stages[index]
                    .way
                    .is_some_and(|taken| !std::ptr::eq(taken, *way))
        };
        let least = |way: &'a Way| {
            (
                start.point.distance(way.start.point)
                    + way.cost
                    + way.end.point.distance(end.point),
                Some(way),
            )
        };
        let mut others: Vec<_> = context
            .graph
            .iter()
            .flat_map(|graph| &graph.ways)
            .filter(fits)
            .map(least)
            .chain(
                (start.place.label == end.place.label)
                    .then_some((start.point.distance(end.point), None)),
            )
            .filter(|(least, way)| {
                *least < best * WORTHWHILE
                    && way.is_none_or(|way| way.layers & context.body.layers != 0)
            })
            .collect();
        others.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut tries, mut better) = (0, None);
        for (least, way) in others {
            if tries == MOST_TRIES || least >= best * WORTHWHILE {
                break;
            }
            if way.is_none_or(|way| way.is_open(&context)) {
                tries += 1;
                if let Ok(other) = self.stages(start, way.as_slice(), end).await
                    && cost(&other) < best
                {
                    (best, better) = (cost(&other), Some(other));
                }
            }
        }
        if let Some(mut better) = better {
            let last = better.len() - 1;
            better[last].way = stages[index + 1].way;
            stages.drain(index..=index + 1);
            stages.insert_many(index, better);
        }
    }

    /// The links on the way between two connected anchors.
    async fn itinerary(&mut self, start: Anchor, end: Anchor) -> Result<Vec<&'a Way>, NoPath> {
        let (context, sight) = (self.context, self.context.sight);
        let Some(graph) = context.graph.filter(|graph| !graph.ways.is_empty()) else {
            return Ok(Vec::new());
        };
        let from = context.grid_place(start).await.ok_or(NoPath::Exhausted)?;
        let to = context.grid_place(end).await.ok_or(NoPath::Exhausted)?;
        let cheap = graph
            .cheap
            .iter()
            .map(|id| &graph.ways[*id as usize])
            .filter(|way| way.is_open(&context));
        let bargains = LinkHeuristic::new(cheap.map(|way| way.hop), to.voxel);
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
        let ways = OpenWays {
            context,
            graph,
            bargains,
        };
        let taken = search::search_links(
            context.grid(),
            (from, to),
            how,
            &ways,
            self.effort,
            sight.counter,
        )
        .await?;
        Ok(taken
            .into_iter()
            .map(|id| &graph.ways[id as usize])
            .collect())
    }
}
