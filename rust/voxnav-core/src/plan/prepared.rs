//! A map at one moment, with all that one agent's query needs from it.

use std::sync::Arc;

use super::{LinkNetwork, NoEndpoints, QueryContext};
use crate::exec::{self, StepCounter};
use crate::map::{Placement, Revision, Snapshot};
use crate::path::{Caster, Constraint, Physics, Sight};
use crate::request::{AgentMetrics, Clamp, End, GridType, Outcome, Settings};
use crate::space::Space;
use crate::view::{CostField, ViewBuild};
use crate::voxel::{MapPoint, WorldPoint};

pub(crate) struct PreparedMap {
    pub map: Snapshot,
    pub build: Arc<ViewBuild>,
    pub costs: Option<CostField>,
    pub network: Option<Arc<LinkNetwork>>,
    pub caster: Option<Arc<dyn Caster>>,
    pub placement: Placement,
    pub metrics: AgentMetrics,
    pub bake: Revision,
    pub revision: Revision,
    pub links_revision: u64,
}

impl PreparedMap {
    pub fn space(&self) -> &dyn Space {
        match self.build.floors() {
            Some(floors) => &**floors,
            None => &self.map,
        }
    }

    /// Runs a query that needs no search, at once.
    pub fn probe<T>(
        &self,
        settings: &Settings,
        work: impl AsyncFnOnce(QueryContext<'_>) -> T,
    ) -> T {
        let placement = || self.placement;
        exec::finish(async |counter| {
            work(
                self.context(settings.grid_type, self.sight(&placement, counter))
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
        let inside = self.map.dimensions().clamp(point);
        if self.map.dimensions().holds(point) {
            Ok((inside, None))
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
    pub async fn context<'a>(&'a self, grid: GridType, mut sight: Sight<'a>) -> QueryContext<'a> {
        let view = &**self.build.finished(sight.counter).await;
        let mut cell_view = None;
        match grid {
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
        if let Some(network) = &self.network {
            context.graph = Some(Box::pin(network.graph(context)).await);
        }
        context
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
            _ if self.build.floors().is_some() => Outcome::NoFloor { end, at, reach },
            _ => Outcome::Blocked { end, at, reach },
        }
    }
}
