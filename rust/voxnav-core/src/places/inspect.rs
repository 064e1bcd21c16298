//! Shows how a voxel belongs to the coarse grid.

use std::sync::Arc;

use glam::Vec3Swizzles;

use crate::floor::Floors;
use crate::navmap::{Freshness, NavMap};
use crate::request::{AgentType, Outcome, Settings};
use crate::view::{Layout, Portal, RegionId, View};
use crate::voxel::{Cell, Voxel, box_coords};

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
    /// The view for a flyer with these settings, whatever their agent type. It is built now if needed.
    pub fn view(&self, settings: &Settings) -> Result<Arc<View>, Outcome> {
        let flyer = Settings {
            agent_type: AgentType::Flyer,
            ..*settings
        };
        let prepared = self.prepared(&flyer, Freshness::Newest)?;
        prepared
            .build()
            .map(|build| build.finish().clone())
            .ok_or(Outcome::Fault)
    }

    /// The cell of a voxel as an agent sees it, or `None` for a voxel outside the map.
    pub fn cell_info(
        &self,
        voxel: Voxel,
        settings: &Settings,
    ) -> Result<Option<CellInfo>, Outcome> {
        let prepared = self.prepared(settings, Freshness::Newest)?;
        if !prepared.map.dimensions().contains(voxel.0) {
            return Ok(None);
        }
        if let Some(floors) = prepared.floors() {
            return Ok(Some(floor_info(floors, voxel, self.layout())));
        }
        let view = self.view(settings)?;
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

/// A walker has no regions and portals in a cell of voxels. It fits in a voxel if it can stand on the floor
/// under that voxel's centre.
fn floor_info(floors: &Floors, voxel: Voxel, layout: Layout) -> CellInfo {
    let fits = |voxel: Voxel| {
        let (centre, at) = (voxel.centre(), voxel.centre().0.xz());
        let cell = floors
            .cell_under(centre, 1.0)
            .filter(|cell| floors.height(*cell, at) <= centre.0.y);
        cell.is_some_and(|cell| floors.fits(cell, at, floors.keep()))
    };
    let cell = Cell(voxel.0 >> layout.shift());
    let mut voxels = box_coords(
        cell.0 << layout.shift(),
        ((cell.0 + 1) << layout.shift()) - 1,
    )
    .map(Voxel);
    CellInfo {
        cell,
        state: if voxels.any(fits) {
            CellState::Mixed
        } else {
            CellState::Solid
        },
        region: fits(voxel).then_some(0),
        portals: Vec::new(),
    }
}
