//! The links of one view: where their ends join it, and which components they lead between.

use std::sync::{Arc, OnceLock, Weak};

use super::link_graph::{DirectedLink, LinkGraph};
use super::{Anchor, QueryContext};
use crate::bake::{Link, LinkKind, Links};
use crate::map::{Owner, Placement};
use crate::request::AgentMetrics;
use crate::search::LinkEdge;
use crate::view::{Place, ViewBuild};
use crate::voxel::{Dimensions, MapPoint, WorldPoint};

/// The most networks that a map keeps. Each serves one kind of agent.
const MOST_KEPT: usize = 8;

/// How far back from a link's end a walker may stand, if it is wider than the links were made for.
/// The limit is the larger of this many voxels and this share of the links' radius.
const STAND_BACK: (f32, f32) = (2.0, 0.5);

/// The navigation layers of drops and jumps.
const GENERATED_LAYERS: u32 = 1;

/// A link that the game has put in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ManualLink {
    pub owner: Owner,
    pub start: WorldPoint,
    pub end: WorldPoint,
    pub is_two_way: bool,
    /// In metres.
    pub enter_cost: f32,
    /// The cost of each metre of the link.
    pub travel_cost: f32,
    pub layers: u32,
}

impl ManualLink {
    /// Whether both ends are in a map, or less than a voxel outside.
    pub fn is_on(&self, placement: &Placement, dimensions: Dimensions) -> bool {
        [self.start, self.end]
            .map(|end| placement.to_map(end))
            .iter()
            .all(|end| dimensions.clamp(*end).distance(*end) < 1.0)
    }
}

type Ends = Option<[(Anchor, Place); 2]>;

/// A view's links, built on demand. The requests that need the network share the work of building
/// it.
pub(crate) struct LinkNetwork {
    build: Weak<ViewBuild>,
    metrics: AgentMetrics,
    generated: Option<Arc<Links>>,
    /// The manual links, and the map's placement when they were read.
    manual: Option<(Arc<[ManualLink]>, Placement)>,
    ends: Box<[OnceLock<Ends>]>,
    graph: OnceLock<LinkGraph>,
}

/// Most recently used first.
#[derive(Default)]
pub(crate) struct LinkNetworks(Vec<Arc<LinkNetwork>>);

impl LinkNetworks {
    /// `None` if there are no links.
    pub fn get(
        &mut self,
        build: &Arc<ViewBuild>,
        metrics: AgentMetrics,
        generated: &Arc<Links>,
        manual: &Arc<[ManualLink]>,
        placement: Placement,
    ) -> Option<Arc<LinkNetwork>> {
        let generated =
            Some(generated).filter(|links| build.floors().is_some() && !links.list.is_empty());
        let manual = (!manual.is_empty()).then_some((manual, placement));
        if generated.is_none() && manual.is_none() {
            return None;
        }
        let known = self
            .0
            .iter()
            .position(|known| known.metrics.snaps_like(&metrics))
            .map(|index| self.0.remove(index));
        let is_current = |known: &Arc<LinkNetwork>| {
            known.build.as_ptr() == Arc::as_ptr(build)
                && known.generated.as_ref().map(Arc::as_ptr) == generated.map(Arc::as_ptr)
                && known
                    .manual
                    .as_ref()
                    .map(|(links, at)| (links.as_ptr(), *at))
                    == manual.map(|(links, at)| (links.as_ptr(), at))
        };
        let network = known.filter(is_current).unwrap_or_else(|| {
            let count = generated.map_or(0, |links| links.list.len())
                + manual.map_or(0, |(links, _)| links.len());
            Arc::new(LinkNetwork {
                build: Arc::downgrade(build),
                metrics,
                generated: generated.cloned(),
                manual: manual.map(|(links, at)| (links.clone(), at)),
                ends: (0..count).map(|_| OnceLock::new()).collect(),
                graph: OnceLock::new(),
            })
        });
        self.0.truncate(MOST_KEPT - 1);
        self.0.insert(0, network.clone());
        Some(network)
    }
}

impl LinkNetwork {
    /// Each link in map space. A manual link comes with its settings and the map's placement.
    fn links(&self) -> impl Iterator<Item = (Link, Option<(ManualLink, Placement)>)> + Send {
        let generated = self.generated.as_ref().map_or(&[][..], |links| &links.list);
        let (manual, placement) = self
            .manual
            .as_ref()
            .map_or((&[][..], Placement::IDENTITY), |(links, at)| (links, *at));
        let mut all: Vec<_> = generated.iter().map(|link| (*link, None)).collect();
        all.extend(manual.iter().map(|link| {
            let [start, end] = [link.start, link.end].map(|end| placement.to_map(end));
            (
                Link {
                    kind: LinkKind::Manual,
                    start,
                    end,
                    is_two_way: link.is_two_way,
                },
                Some((*link, placement)),
            )
        }));
        all.into_iter()
    }

    pub async fn graph(&self, context: QueryContext<'_>) -> &LinkGraph {
        if let Some(graph) = self.graph.get() {
            return graph;
        }
        for ((link, _), slot) in self.links().zip(&self.ends) {
            if slot.get().is_none() {
                let ends = match self.join(context, link.kind, link.start).await {
                    Some(start) => self
                        .join(context, link.kind, link.end)
                        .await
                        .map(|end| [start, end]),
                    None => None,
                };
                slot.get_or_init(|| ends);
            }
        }
        self.graph.get_or_init(|| self.connect(context.grid_side()))
    }

    async fn join(
        &self,
        context: QueryContext<'_>,
        kind: LinkKind,
        point: MapPoint,
    ) -> Option<(Anchor, Place)> {
        let point = Some(context.view.dimensions().clamp(point))
            .filter(|inside| inside.distance(point) < 1.0)?;
        let anchor = match self.generated.as_ref().filter(|_| kind != LinkKind::Manual) {
            None => context.anchor(point).await?,
            Some(links) => {
                context
                    .anchor_on_same_floor(
                        point,
                        STAND_BACK.0.max(STAND_BACK.1 * links.rules.radius),
                    )
                    .await?
            }
        };
        Some((anchor, context.grid_place(anchor).await?))
    }

    /// `side` is the side of a voxel of the searched grid.
    fn connect(&self, side: f32) -> LinkGraph {
        let mut graph = LinkGraph::default();
        for ((link, manual), slot) in self.links().zip(&self.ends) {
            let Some(Some([first, last])) = slot.get().copied() else {
                continue;
            };
            let length = first.0.point.distance(last.0.point);
            let cost = manual.map_or(length, |(manual, placement)| {
                placement.to_voxels(manual.enter_cost) + manual.travel_cost * length
            });
            for ((start, from), (end, to)) in [(first, last)]
                .into_iter()
                .chain(link.is_two_way.then_some((last, first)))
            {
                let id = graph.edges.len() as u32;
                graph
                    .by_region
                    .entry(from.region.key())
                    .or_default()
                    .push(id);
                graph.bridges.extend((from.label != to.label).then_some(id));
                graph.cheap.extend((cost < length).then_some(id));
                graph.edges.push(DirectedLink {
                    kind: link.kind,
                    owner: manual.map(|(manual, _)| manual.owner),
                    start,
                    end,
                    cost,
                    layers: manual.map_or(GENERATED_LAYERS, |(manual, _)| manual.layers),
                    hop: LinkEdge {
                        id,
                        from: from.voxel,
                        to,
                        cost: cost / side,
                    },
                    label: from.label,
                    is_clear: OnceLock::new(),
                });
            }
        }
        graph
            .bridges
            .sort_by_key(|id| graph.edges[*id as usize].label);
        graph
    }
}
