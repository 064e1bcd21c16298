//! The grid of wholly free cells, and how a path's ends join it.

use super::{Anchor, QueryContext};
use crate::path::{self, Legs};
use crate::search::{self, Corridor, Effort, Goal, SearchOptions};
use crate::view::{ComponentVoxels, Place, View};
use crate::voxel::{Cell, MapPoint, NearestFirst, Voxel};

/// How far an end may travel by voxels to reach a free cell, in cell lengths beyond the snap
/// distance.
const JOIN_CELLS: f32 = 3.0;

#[derive(Clone, Copy)]
pub(crate) struct CellGrid<'a> {
    context: QueryContext<'a>,
    /// The view that has one voxel for each cell of the context's view.
    pub view: &'a View,
}

/// The path from an anchor to the nearest wholly free cell.
pub(crate) struct Join {
    /// From the anchor's place to the cell.
    pub corridor: Corridor,
    pub cell: Place,
}

impl<'a> QueryContext<'a> {
    /// `None` unless the request is for the grid of cells.
    pub fn cells(&self) -> Option<CellGrid<'a>> {
        self.cell_view.map(|view| CellGrid {
            context: *self,
            view,
        })
    }
}

impl CellGrid<'_> {
    pub fn centre(&self, cell: Voxel) -> MapPoint {
        self.context.view.regions().cell_centre(Cell(cell.0))
    }

    pub async fn join(&self, anchor: Anchor) -> Option<Join> {
        let QueryContext {
            view,
            sight,
            metrics,
            ..
        } = self.context;
        let regions = view.regions();
        let goal =
            Goal::WholeCell(metrics.snap_reach + JOIN_CELLS * regions.layout().lod_ratio() as f32);
        let options = SearchOptions {
            heuristic_weight: 0.0,
            axial: false,
            every_crossing: false,
            most_expansions: u64::MAX,
        };
        let uncounted = &mut Effort::default();
        let corridor = search::search_regions(
            view,
            (anchor.place, goal),
            (options, None),
            uncounted,
            sight.counter,
        )
        .await
        .ok()?;
        let cell = self
            .view
            .place(Voxel(regions.cell_of(corridor.points.last()?.voxel()).0));
        Some(Join { corridor, cell })
    }

    /// A safe path from an anchor to the centre of the cell that it joins.
    pub async fn join_path(&self, anchor: Anchor, join: &Join) -> Vec<MapPoint> {
        let corridor = join
            .corridor
            .clone()
            .between(anchor.point, self.centre(join.cell.voxel));
        path::pull_corridor(
            self.context.view,
            self.context.sight,
            corridor,
            Legs::Straight,
        )
        .await
    }

    /// The voxel nearest `to` in the nearest cell that can be reached from `start`.
    pub async fn closest_voxel(&self, start: Anchor, to: MapPoint) -> Option<Voxel> {
        let regions = self.context.view.regions();
        let labels = self
            .context
            .reachable(self.join(start).await?.cell.label, None)
            .await;
        let component = ComponentVoxels::new(self.view, &labels);
        let in_cells = MapPoint(to.0 / regions.layout().lod_ratio() as f32);
        let mut cells =
            NearestFirst::new(component, self.view.dimensions(), in_cells, f32::INFINITY);
        let (cell, _) = cells.next(self.context.sight.counter).await?;
        let (low, high) = regions.cell_bounds(Cell(cell.0));
        Some(Voxel(to.voxel().0.clamp(low.0, high.0)))
    }
}
