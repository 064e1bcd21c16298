//! Shows how a voxel belongs to the coarse grid.

use std::sync::Arc;

use crate::navmap::NavMap;
use crate::request::{Outcome, Settings};
use crate::view::{Portal, RegionId, View};
use crate::voxel::{Cell, Voxel};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellState {
    Free,
    Mixed,
    Solid,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CellInfo {
    pub cell: Cell,
    pub state: CellState,
    /// Which of the cell's regions the voxel is in, if the agent fits there.
    pub region: Option<u16>,
    /// Every portal out of the cell, with the region that it leaves.
    pub portals: Vec<(RegionId, Portal)>,
}

impl NavMap {
    /// The view for an agent with these settings. It is built now if needed.
    pub fn view(&self, settings: &Settings) -> Result<Arc<View>, Outcome> {
        Ok(self.prepared(settings)?.build.finish().clone())
    }

    /// The cell of a voxel as an agent sees it, or `None` for a voxel outside the map.
    pub fn cell_info(
        &self,
        voxel: Voxel,
        settings: &Settings,
    ) -> Result<Option<CellInfo>, Outcome> {
        let prepared = self.prepared(settings)?;
        if !prepared.map.dimensions().contains(voxel.0) {
            return Ok(None);
        }
        let view = prepared.build.finish();
        let (regions, cell) = (view.regions(), view.regions().cell_of(voxel));
        let mut portals = Vec::new();
        for region in regions.in_cell(cell) {
            regions.for_each_portal(region, |portal| portals.push((region, portal)));
        }
        let state = match regions.in_cell(cell).len() {
            0 => CellState::Solid,
            _ if regions.is_whole(cell) => CellState::Free,
            _ => CellState::Mixed,
        };
        let region = view.is_free(voxel).then(|| view.place(voxel).region.number);
        Ok(Some(CellInfo {
            cell,
            state,
            region,
            portals,
        }))
    }
}
