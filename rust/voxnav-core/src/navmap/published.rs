//! The immutable state of a map that queries share.

use std::sync::{Arc, PoisonError, RwLock};

use glam::{DAffine3, IVec3};

use crate::area::{Access, AreaRates};
use crate::map::{Placement, Revision, Snapshot};
use crate::plan::{LinkNetwork, ManualLink};
use crate::request::AgentMetrics;
use crate::view::{SharedCosts, ViewBuild};

/// The most kinds of agent whose derived data one state remembers.
pub(super) const MOST_KINDS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MapStatus {
    pub placement: Placement,
    /// Changes with the bake. Points in map space mean nothing across such a change.
    pub bake: Revision,
    /// Changes whenever anything in the map does.
    pub revision: Revision,
    /// Identifies the grid, and gives the map's first voxel on it. A map of tiles keeps its grid from bake to bake.
    pub(super) grid: (Revision, IVec3),
}

impl MapStatus {
    /// Where the map begins on its grid.
    pub fn first_voxel(&self) -> IVec3 {
        self.grid.1
    }

    /// How the level has moved in the world since an earlier status, if both are of one grid and it has.
    pub fn motion_since(&self, before: &Self) -> Option<DAffine3> {
        (self.is_on_grid_of(before) && self.placement != before.placement)
            .then(|| self.world_from_grid() * before.world_from_grid().inverse())
    }

    pub fn is_on_grid_of(&self, other: &Self) -> bool {
        self.grid.0 == other.grid.0
    }

    pub fn world_from_grid(&self) -> DAffine3 {
        self.placement.world_from_map() * DAffine3::from_translation(-self.grid.1.as_dvec3())
    }
}

/// What one kind of flyer needs besides the snapshot.
#[derive(Clone)]
pub(super) struct Derived {
    pub build: Arc<ViewBuild>,
    pub costs: Option<Arc<SharedCosts>>,
    pub network: Option<Arc<LinkNetwork>>,
}

/// A usable voxel map between two changes.
pub(super) struct Published {
    pub status: MapStatus,
    pub snapshot: Snapshot,
    /// The same map with nothing closed.
    pub open: Snapshot,
    pub links: Arc<[ManualLink]>,
    pub links_revision: u64,
    pub derived: RwLock<Vec<(AgentMetrics, Derived)>>,
    /// What each kind of agent sees, by its access and by whether it walks.
    pub seen: RwLock<Vec<(Access, bool, Seen)>>,
}

/// A state for one kind of agent.
#[derive(Clone)]
pub(super) struct Seen {
    /// `None` if nothing is closed to it.
    pub restricted: Option<Arc<Published>>,
    pub rates: Option<Arc<AreaRates>>,
}

impl Published {
    pub fn derived_for(&self, metrics: &AgentMetrics) -> Option<Derived> {
        let known = self.derived.read().unwrap_or_else(PoisonError::into_inner);
        let is_alike = |other: &AgentMetrics| {
            other.snaps_like(metrics)
                && other.overlap == metrics.overlap
                && (other.layers == 0) == (metrics.layers == 0)
        };
        known
            .iter()
            .find(|(other, _)| is_alike(other))
            .map(|(_, derived)| derived.clone())
    }

    pub fn remember(&self, metrics: AgentMetrics, derived: Derived) {
        let mut known = self.derived.write().unwrap_or_else(PoisonError::into_inner);
        known.truncate(MOST_KINDS - 1);
        known.insert(0, (metrics, derived));
    }
}
