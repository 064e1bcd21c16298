//! The immutable state of a map that queries share.

use std::sync::{Arc, PoisonError, RwLock};

use crate::map::{Placement, Revision, Snapshot};
use crate::plan::{LinkNetwork, ManualLink};
use crate::request::AgentMetrics;
use crate::view::{SharedCosts, ViewBuild};

/// The most kinds of agent whose derived data one state remembers.
const MOST_KINDS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MapStatus {
    pub placement: Placement,
    /// Changes with the bake. Points in map space mean nothing across such a change.
    pub bake: Revision,
    /// Changes whenever anything in the map does.
    pub revision: Revision,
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
    pub links: Arc<[ManualLink]>,
    pub links_revision: u64,
    pub derived: RwLock<Vec<(AgentMetrics, Derived)>>,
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
