//! A map at one moment, with all that one agent's query needs from it.

use std::sync::Arc;

use glam::Vec3Swizzles;

use super::{FloorLinks, LinkNetwork, NoEndpoints, QueryContext, Walker};
use crate::exec::{self, StepCounter};
use crate::floor::Floors;
use crate::map::{Placement, Revision, Snapshot};
use crate::path::{Caster, Constraint, Physics, Sight};
use crate::request::{AgentMetrics, Clamp, End, GridType, Outcome, Settings};
use crate::space::Space;
use crate::view::{CostField, ViewBuild};
use crate::voxel::{MapPoint, WorldPoint};

/// What a query searches, with the links there if it takes any.
#[derive(Clone)]
pub(crate) enum Medium {
    Air {
        build: Arc<ViewBuild>,
        network: Option<Arc<LinkNetwork>>,
    },
    Floor {
        floors: Floors,
        links: Option<Arc<FloorLinks>>,
    },
}

/// What the stages of a query work with.
pub(crate) enum Searcher<'a> {
    Flyer(QueryContext<'a>),
    Walker(Walker<'a>),
}

impl<'a> Searcher<'a> {
    pub fn sight(&self) -> &Sight<'a> {
        match self {
            Self::Flyer(context) => &context.sight,
            Self::Walker(walker) => &walker.sight,
        }
    }

    /// Where an end of a path is put.
    pub async fn snap(&self, point: MapPoint) -> Option<MapPoint> {
        match self {
            Self::Flyer(context) => Some(context.anchor(point).await?.point),
            Self::Walker(walker) => Some(walker.anchor(point).await?.point),
        }
    }

    /// The nearest point at which the agent fits, whatever lies between.
    pub async fn anywhere(&self, point: MapPoint) -> Option<MapPoint> {
        match self {
            Self::Flyer(context) => Some(context.anywhere(point).await?.point),
            Self::Walker(walker) => Some(walker.anywhere(point, |_| true).await?.point),
        }
    }

    /// No unit of distance between two points costs less. It is 0 if a link costs less than its length.
    pub fn least_rate(&self) -> f32 {
        let has_bargains = match self {
            Self::Flyer(context) => context.graph.is_some_and(|it| !it.cheap.is_empty()),
            Self::Walker(walker) => walker.links.is_some_and(|it| !it.cheap().is_empty()),
        };
        match has_bargains {
            true => 0.0,
            false => self.sight().costs.map_or(1.0, CostField::least_rate),
        }
    }
}

#[derive(Clone)]
pub(crate) struct PreparedMap {
    pub map: Snapshot,
    /// The same map with nothing closed, if anything is.
    pub open: Option<Snapshot>,
    pub medium: Medium,
    pub costs: Option<CostField>,

    pub caster: Option<Arc<dyn Caster>>,
    pub placement: Placement,
    pub metrics: AgentMetrics,
    pub bake: Revision,
    pub revision: Revision,
    pub links_revision: u64,
}

impl PreparedMap {
    pub fn space(&self) -> &dyn Space {
        match self.floors() {
            Some(floors) => floors,
            None => &self.map,
        }
    }

    /// The map as eyes see it, to which no area is a wall.
    pub fn as_seen(&self) -> &Snapshot {
        self.open.as_ref().unwrap_or(&self.map)
    }

    /// `None` for a flyer.
    pub fn floors(&self) -> Option<&Floors> {
        match &self.medium {
            Medium::Floor { floors, .. } => Some(floors),
            Medium::Air { .. } => None,
        }
    }

    /// `None` for a walker.
    pub fn build(&self) -> Option<&Arc<ViewBuild>> {
        match &self.medium {
            Medium::Air { build, .. } => Some(build),
            Medium::Floor { .. } => None,
        }
    }

    /// Whether a path that was found here is also valid on a later state of the same bake.
    pub fn is_like(&self, later: &Self) -> bool {
        match self.floors().zip(later.floors()) {
            Some((own, its)) => Arc::ptr_eq(own.floor_map(), its.floor_map()),
            None => self.build().is_some_and(|build| build.is_for(&later.map)),
        }
    }

    /// Runs a query at once.
    pub fn probe<T>(&self, settings: &Settings, work: impl AsyncFnOnce(Searcher<'_>) -> T) -> T {
        let placement = || self.placement;
        exec::finish(async |counter| {
            work(
                self.searcher(settings, self.sight(&placement, counter))
                    .await,
            )
            .await
        })
    }

    /// An end in map space, inside the volume, and how it had to be clamped for that.
    pub fn locate(
        &self,
        end: End,
        original: WorldPoint,
        settings: &Settings,
    ) -> Result<(MapPoint, Option<Clamp>), Outcome> {
        let point = self.placement.to_map(original);
        let inside = self.map.clamp(point);
        if inside.distance(point) <= 0.01 {
            Ok((inside, None))
        } else if self.is_streamed() {
            Err(Outcome::NotBakedAt {
                end,
                at: original.0,
            })
        } else if settings.clamp_out_of_bounds {
            let clamped = self.placement.to_world(inside);
            Ok((
                inside,
                Some(Clamp {
                    end,
                    original,
                    clamped,
                }),
            ))
        } else {
            Err(Outcome::OutOfBounds {
                end,
                at: original.0,
            })
        }
    }

    fn is_streamed(&self) -> bool {
        self.map.baked().unknown().is_some_and(|it| it.is_unbaked)
    }

    /// For a target in land that is not baked: the last point of the straight line to it at which the
    /// agent is well within what is.
    pub fn frontier(&self, from: MapPoint, target: WorldPoint) -> MapPoint {
        const STEP: f32 = 4.0;
        let (way, size) = (
            self.placement.to_map(target).0 - from.0,
            self.map.dimensions().size().as_vec3a(),
        );
        let (count, step) = (
            (way.length().min(size.length()) / STEP) as u32,
            way.normalize_or_zero() * STEP,
        );
        let is_known = |at: &MapPoint| {
            self.map.dimensions().holds(*at)
                && self
                    .map
                    .geometry()
                    .is_known(*at, *at, self.metrics.clearance + STEP)
        };
        let mut line = (0..=count)
            .rev()
            .map(|index| MapPoint(from.0 + step * index as f32));
        let last = line.find(is_known).unwrap_or(from);
        let on_floor = self.floors().and_then(|floors| {
            let under =
                |height: f32| floors.cell_under(MapPoint(last.0.with_y(height)), f32::INFINITY);
            let cell = under(last.0.y + floors.body().height).or_else(|| under(size.y))?;
            Some(floors.spot(cell, last.0.xz()).point)
        });
        on_floor.unwrap_or(last)
    }

    /// `placement` gives the map's placement at the time of a cast.
    pub fn sight<'a>(
        &'a self,
        placement: &'a (dyn Fn() -> Placement + Sync),
        counter: &'a StepCounter,
    ) -> Sight<'a> {
        let physics = self.caster.as_deref().zip(self.metrics.cast);
        Sight {
            map: &self.map,
            clearance: self.metrics.clearance,
            constraint: Constraint::Anywhere,
            space: self.space(),
            half_extents: self.metrics.half_extents,
            costs: self.costs.as_ref(),
            physics: physics.map(|(caster, cast)| Physics {
                caster,
                cast,
                placement,
            }),
            counter,
        }
    }

    /// Waits for the views that the grid needs.
    pub async fn searcher<'a>(
        &'a self,
        settings: &'a Settings,
        mut sight: Sight<'a>,
    ) -> Searcher<'a> {
        let (build, network) = match &self.medium {
            Medium::Air { build, network } => (build, network),
            Medium::Floor { floors, links } => {
                return Searcher::Walker(Walker {
                    floors,
                    sight,
                    metrics: &self.metrics,
                    settings,
                    links: links.as_deref(),
                });
            }
        };
        let view = &**build.finished(sight.counter).await;
        let mut cell_view = None;
        match settings.grid_type {
            GridType::Surface => sight.constraint = Constraint::Surface(view),
            GridType::LowLod => cell_view = Some(&**view.cells().finished(sight.counter).await),
            GridType::Normal | GridType::Hybrid => {}
        }
        let mut context = QueryContext {
            view,
            cell_view,
            sight,
            metrics: self.metrics,
            graph: None,
        };
        if let Some(network) = network {
            context.graph = Some(Box::pin(network.graph(context)).await);
        }
        Searcher::Flyer(context)
    }

    /// Says why there is no path between two points.
    pub fn explain(
        &self,
        reason: NoEndpoints,
        (from, to): (WorldPoint, WorldPoint),
        grid: GridType,
    ) -> Outcome {
        match reason {
            NoEndpoints::NoWholeCell => Outcome::NoWholeCell { at: from.0 },
            NoEndpoints::BlockedStart => self.explain_blocked(End::Start, from, grid),
            NoEndpoints::BlockedTarget(_) => self.explain_blocked(End::Target, to, grid),
        }
    }

    /// Says why the agent fits nowhere near an end.
    pub fn explain_blocked(&self, end: End, WorldPoint(at): WorldPoint, grid: GridType) -> Outcome {
        let reach = self.placement.to_metres(self.metrics.snap_reach);
        match grid {
            GridType::Surface => Outcome::NoSurface { end, at, reach },
            _ if self.floors().is_some() => Outcome::NoFloor { end, at, reach },
            _ => Outcome::Blocked { end, at, reach },
        }
    }
}
