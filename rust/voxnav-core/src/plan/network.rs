//! The manual links of one flyer's view: where their ends join it, and which components they lead
//! between.

use std::sync::{Arc, OnceLock, Weak};

use super::link_graph::{DirectedLink, LinkGraph};
use super::{Anchor, ManualLink, QueryContext};
use crate::area::Reach;
use crate::map::Placement;
use crate::request::AgentMetrics;
use crate::search::LinkEdge;
use crate::view::{Place, ViewBuild};
use crate::voxel::WorldPoint;

/// The most networks that a map keeps. Each serves one kind of agent.
const MOST_KEPT: usize = 8;

type Ends = Option<[(Anchor, Place); 2]>;

/// A view's links, built on demand. The requests that need the network share the work of building
/// it.
pub(crate) struct LinkNetwork {
    build: Weak<ViewBuild>,
    metrics: AgentMetrics,
    links: Arc<[ManualLink]>,
    /// The map's placement when the links were read.
    placement: Placement,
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
        links: &Arc<[ManualLink]>,
        placement: Placement,
    ) -> Option<Arc<LinkNetwork>> {
        if links.is_empty() {
            return None;
        }
        let known = self
            .0
            .iter()
            .position(|known| known.metrics.snaps_like(&metrics))
            .map(|index| self.0.remove(index));
        let is_current = |known: &Arc<LinkNetwork>| {
            known.build.as_ptr() == Arc::as_ptr(build)
                && Arc::ptr_eq(&known.links, links)
                && known.placement == placement
        };
        let network = known.filter(is_current).unwrap_or_else(|| {
            Arc::new(LinkNetwork {
                build: Arc::downgrade(build),
                metrics,
                links: links.clone(),
                placement,
                ends: links.iter().map(|_| OnceLock::new()).collect(),
                graph: OnceLock::new(),
            })
        });
        self.0.truncate(MOST_KEPT - 1);
        self.0.insert(0, network.clone());
        Some(network)
    }
}

impl LinkNetwork {
    pub async fn graph(&self, context: QueryContext<'_>) -> &LinkGraph {
        if let Some(graph) = self.graph.get() {
            return graph;
        }
        for (link, slot) in self.links.iter().zip(&self.ends) {
            if slot.get().is_none() {
                let ends = match self.join(context, link.start).await {
                    Some(start) => self.join(context, link.end).await.map(|end| [start, end]),
                    None => None,
                };
                slot.get_or_init(|| ends);
            }
        }
        self.graph.get_or_init(|| self.connect(context.grid_side()))
    }

    async fn join(&self, context: QueryContext<'_>, end: WorldPoint) -> Option<(Anchor, Place)> {
        let point = self.placement.to_map(end);
        let point = Some(context.view.dimensions().clamp(point))
            .filter(|inside| inside.distance(point) < 1.0)?;
        if (context.sight.map.closure()).is_some_and(|it| it.holds(point.0, Reach::POINT)) {
            return None;
        }
        let anchor = context.anchor(point).await?;
        Some((anchor, context.grid_place(anchor).await?))
    }

    /// `side` is the side of a voxel of the searched grid.
    fn connect(&self, side: f32) -> LinkGraph {
        let mut graph = LinkGraph::default();
        for (link, slot) in self.links.iter().zip(&self.ends) {
            let Some(Some([first, last])) = slot.get().copied() else {
                continue;
            };
            let length = first.0.point.distance(last.0.point);
            let cost = link.cost(length, &self.placement);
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
                    owner: link.owner,
                    start,
                    end,
                    cost,
                    layers: link.layers,
                    hop: LinkEdge {
                        id,
                        from: from.voxel,
                        to,
                        cost: cost / side,
                    },
                    label: from.label,
                });
            }
        }
        graph
            .bridges
            .sort_by_key(|id| graph.edges[*id as usize].label);
        graph
    }
}
