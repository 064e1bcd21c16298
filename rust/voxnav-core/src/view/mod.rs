//! Where an agent of one size may be, cut into regions, with reachability labels.
//!
//! A free voxel promises that the agent fits at its centre, and anywhere in the box spanned by
//! neighbouring free centres. Any other point needs the true distance to the solid voxels.

mod block;
mod build;
mod cache;
mod cell_bits;
mod costs;
mod face;

mod labels;
mod layout;
mod rates;
mod regions;
mod room;
mod sets;
mod union_find;

use std::sync::{Arc, OnceLock};

pub use build::ViewBuild;
pub use cache::Views;
pub use costs::{CostField, SharedCosts};
pub use labels::ComponentId;
use labels::Labels;
pub use layout::Layout;
pub use regions::{Portal, RegionId, RegionStats, Regions};
pub use room::ViewKind;
pub use sets::{Components, Set, Unset};

use crate::air::Dilation;
use crate::bake::BakedMap;
use crate::floor::Floors;
use crate::map::Snapshot;
use crate::voxel::{BitGrid, Dimensions, Voxel};

pub struct View {
    snapshot: Snapshot,
    floors: Option<Arc<Floors>>,
    blocked: BitGrid,
    regions: Regions,
    labels: Labels,
    cells: OnceLock<Arc<ViewBuild>>,
}

impl View {
    /// The map that this view was derived from.
    #[inline]
    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// Whether it is a walker's.
    pub fn is_of_floors(&self) -> bool {
        self.floors.is_some()
    }

    /// The voxels at whose centres the agent does not fit.
    #[inline]
    pub fn blocked(&self) -> &BitGrid {
        &self.blocked
    }

    #[inline]
    pub fn regions(&self) -> &Regions {
        &self.regions
    }

    #[inline]
    pub fn dimensions(&self) -> Dimensions {
        self.blocked.dimensions()
    }

    #[inline]
    pub fn is_free(&self, voxel: Voxel) -> bool {
        self.dimensions().contains(voxel.0) && !self.blocked.get(voxel)
    }

    /// The view of a grid that has a voxel for each cell of this one, free if the whole cell is.
    pub fn cells(&self) -> &ViewBuild {
        self.cells.get_or_init(|| {
            let map = Snapshot::new(Arc::new(BakedMap::from_solid(
                self.regions.cells_not_whole(),
            )));
            ViewBuild::new(map, ViewKind::Open(Dilation::NONE), Layout::default())
        })
    }

    /// Where a free voxel belongs.
    pub fn place(&self, voxel: Voxel) -> Place {
        let region = self.regions.region_of(&self.blocked, voxel);
        Place {
            voxel,
            region,
            label: self.labels.of(&self.regions, region),
        }
    }

    /// A chain of voxels from `from` to `to`, both included, that keeps to the cell of `from`. Both
    /// must be in one region. The box between neighbours is free, and if `is_axial` they share a face.
    pub fn walk_in_cell(&self, from: Voxel, to: Voxel, is_axial: bool) -> Vec<Voxel> {
        self.regions.walk(&self.blocked, from, to, is_axial)
    }

    /// What the view adds to the map's own memory.
    pub fn memory_bytes(&self) -> usize {
        let own = self.blocked.memory_beyond(self.snapshot.solid());
        own + self.floors.as_deref().map_or(0, Floors::memory_bytes)
            + self.regions.memory_bytes()
            + self.labels.memory_bytes()
    }

    /// Whether it was mended from `other`, or that from it, with no need to label it again.
    pub fn shares_labels_with(&self, other: &Self) -> bool {
        self.labels.is_shared_with(&other.labels)
    }

    /// Whether both have the same free voxels, regions, crossings and labels.
    pub fn has_same_content(&self, other: &Self) -> bool {
        self.blocked == other.blocked
            && self.regions == other.regions
            && self.labels == other.labels
    }
}

/// A free voxel, with its region and its component. Equal labels mean that a path exists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub voxel: Voxel,
    pub region: RegionId,
    pub label: ComponentId,
}
