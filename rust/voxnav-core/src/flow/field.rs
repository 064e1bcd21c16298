//! A flow field on one snapshot of a map, for one kind of agent and one target.

use std::sync::Arc;

use glam::{Vec3A, Vec3Swizzles};
use smallvec::SmallVec;

use super::graph::{Graph, Guidance, Key, Sink};
use super::{air, floor};
use crate::exec::StepCounter;
use crate::floor::{CellId, Floors};
use crate::plan::{Medium, PreparedMap, Searcher};
use crate::request::Settings;
use crate::view::{ComponentId, Place};
use crate::voxel::MapPoint;

/// What has come of growing a field toward a point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Growth {
    Covered,
    /// The work that was allowed is used up.
    Paused,
    /// No way leads from the point to a sink.
    CutOff,
    /// The agent fits nowhere near the point.
    Nowhere,
}

/// Where a point is in a field.
#[derive(Clone, Copy)]
pub(super) struct Location {
    pub key: Key,
    /// For a flyer.
    pub place: Option<Place>,
}

impl Location {
    fn in_air(place: Place) -> Self {
        Self {
            key: air::key_of(place.region),
            place: Some(place),
        }
    }
}

pub(crate) struct FlowField {
    pub prepared: PreparedMap,
    /// The point that was asked for. The first sink is the nearest point at which the agent fits.
    pub target: MapPoint,
    pub(super) settings: Settings,
    pub(super) graph: Graph,
    /// The components that have a sink.
    components: SmallVec<[ComponentId; 2]>,
}

impl FlowField {
    /// A field that covers nothing yet. Its search is drawn toward the box round the agents.
    pub async fn begin(
        prepared: PreparedMap,
        settings: Settings,
        target: MapPoint,
        agents: (Vec3A, Vec3A),
        counter: &StepCounter,
    ) -> Self {
        let mut graph = Graph::default();
        let (inside, is_target) = (prepared.map.clamp(target), prepared.map.holds(target));
        let (placement, mut components) = (|| prepared.placement, SmallVec::new());
        let sight = prepared.sight(&placement, counter);
        let searcher = prepared.searcher(&settings, sight).await;
        let sink = match &searcher {
            Searcher::Walker(walker) => {
                let (floors, spot) = (walker.floors, walker.anchor(inside).await);
                let key = spot.map(|it| floor::key_at(floors, floors.cell(it.cell), it.plan()));
                key.zip(spot.map(|it| it.point.0))
            }
            Searcher::Flyer(context) => {
                let anchor = context.anchor(inside).await;
                components.extend(anchor.map(|it| it.place.label));
                anchor.map(|it| (air::key_of(it.place.region), it.point.0))
            }
        };
        // Where a way can cost less than its length, distance is no lower bound.
        graph.toward = Some(agents).filter(|_| searcher.least_rate() == 1.0);
        if let Some((key, point)) = sink {
            graph.add_sink(key, Sink { point, is_target });
        }
        Self {
            prepared,
            target,
            settings,
            graph,
            components,
        }
    }

    /// `known` is the cell that a walker stands in, with the floors that it belongs to.
    #[inline]
    pub(super) fn locate(
        &self,
        at: MapPoint,
        known: Option<(&Floors, CellId)>,
    ) -> Option<Location> {
        let place = match &self.prepared.medium {
            Medium::Floor { floors, .. } => {
                let known = known.filter(|it| Arc::ptr_eq(it.0.floor_map(), floors.floor_map()));
                let cell = known
                    .map(|it| floors.cell(it.1))
                    .or_else(|| floors.cell_at(at))?;
                let mut key = floor::key_at(floors, cell, at.0.xz());
                if !self.graph.is_closed(key) {
                    key = floor::key_beside(floors, cell, at.0.xz());
                }
                return Some(Location { key, place: None });
            }
            Medium::Air { build, .. } => {
                air::place_near(build.view()?, self.prepared.map.geometry(), at)
            }
        };
        let is_joined = |place: &Place| {
            self.components.contains(&place.label)
                || self.graph.find(air::key_of(place.region)).is_some()
        };
        let place = place.filter(is_joined).or_else(|| {
            let sink = self.graph.sinks.first().map_or(at, |it| MapPoint(it.point));
            Some(self.join_in_air(at, sink)?[0])
        });
        place.map(Location::in_air)
    }

    /// The places for two points, as a flyer's search between them would choose.
    fn join_in_air(&self, from: MapPoint, to: MapPoint) -> Option<[Place; 2]> {
        self.prepared
            .probe(&self.settings, async |searcher| match searcher {
                Searcher::Flyer(context) => {
                    let ends = context.endpoints(from, to).await.ok()?;
                    Some([ends.start.place, ends.target.place])
                }
                Searcher::Walker(_) => None,
            })
    }

    /// `None` if the field doesn't reach the point yet.
    #[inline]
    pub fn guide(&self, at: MapPoint, known: Option<(&Floors, CellId)>) -> Option<Guidance> {
        let Location { key, place } = self.locate(at, known)?;
        let Some(node) = self.graph.find(key) else {
            return place.and_then(|_| self.straight_flight(at));
        };
        Some(
            match place.zip(self.prepared.build().and_then(|it| it.view())) {
                None => self
                    .graph
                    .guide_on_floor(node, at.0, self.prepared.floors()?.needed()),
                Some((place, view)) => {
                    let air = (
                        &**view,
                        self.prepared.map.geometry(),
                        self.prepared.metrics.clearance,
                    );
                    self.graph
                        .guide_in_air(air, self.prepared.costs.as_ref(), (node, place), at)
                }
            },
        )
    }

    /// A flyer that sees its target needs no field. That spares a search through open air.
    fn straight_flight(&self, at: MapPoint) -> Option<Guidance> {
        let PreparedMap { map, costs, .. } = &self.prepared;
        let sink = *self.graph.sinks.first().filter(|it| it.is_target)?;
        let (end, clearance) = (MapPoint(sink.point), self.prepared.metrics.clearance);
        let is_best = self.graph.toward.is_some()
            && map
                .geometry()
                .is_clear(at, end, (clearance - air::GRAZE).max(0.02))
            && map.geometry().is_known(at, end, 0.0)
            && costs
                .as_ref()
                .is_none_or(|it| it.mean_rate(at, end) <= 1.0001);
        is_best.then(|| Guidance {
            aim: sink.point,
            left: at.distance(end),
            sink,
            other_side: None,
            link: None,
            is_final: true,
        })
    }

    /// Grows the field until it covers a point, for as long as `may_go_on`.
    pub fn grow(&mut self, at: MapPoint, mut may_go_on: impl FnMut() -> bool) -> Growth {
        let Some(Location { key, place }) = self.locate(at, None) else {
            return Growth::Nowhere;
        };
        let is_unknown = place.is_some() && self.graph.find(key).is_none();
        if self.graph.is_closed(key) || is_unknown && self.straight_flight(at).is_some() {
            return Growth::Covered;
        }
        let (graph, components) = (&mut self.graph, &self.components);
        self.prepared.probe(&self.settings, async |searcher| {
            if let Searcher::Flyer(context) = &searcher
                && context.graph.is_none()
                && place.is_some_and(|it| !components.contains(&it.label))
            {
                return Growth::CutOff;
            }
            while let Some(node) = graph.pop() {
                match &searcher {
                    Searcher::Walker(walker) => graph.expand_on_floor(walker, node),
                    Searcher::Flyer(context) => graph.expand_in_air(context, node),
                }
                if graph.nodes[node as usize].key == key {
                    return Growth::Covered;
                } else if !may_go_on() {
                    return Growth::Paused;
                }
            }
            Growth::CutOff
        })
    }

    /// Gives an agent at `from`, which is [cut off](Growth::CutOff), a point to go to. Returns false if the field has
    /// no new place for it.
    pub fn add_sink(&mut self, [from, point]: [MapPoint; 2], is_target: bool) -> bool {
        let location = match self.prepared.floors() {
            Some(_) => self.locate(point, None),
            None => self
                .join_in_air(from, point)
                .map(|[_, end]| Location::in_air(end)),
        };
        let location = location.filter(|it| self.graph.find(it.key).is_none());
        if let Some(Location { key, place }) = location {
            let point = point.0;
            self.components.extend(place.map(|it| it.label));
            self.graph.add_sink(key, Sink { point, is_target });
        }
        location.is_some()
    }

    pub fn memory_bytes(&self) -> usize {
        self.graph.memory_bytes()
    }
}
