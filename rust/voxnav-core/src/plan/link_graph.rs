//! The directed graph of links that one kind of agent can use on one view.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Anchor;
use crate::bake::{Link, LinkKind};

use crate::map::Owner;

use crate::search::LinkEdge;

use crate::view::{ComponentId, RegionId};

/// One direction of a link, for one kind of agent.
pub(crate) struct DirectedLink {
    pub owner: Owner,
    pub start: Anchor,
    pub end: Anchor,
    /// In voxels, whatever the link passes through.
    pub cost: f32,
    pub layers: u32,
    /// The link as an edge of the grid that is searched.
    pub hop: LinkEdge,
    /// The connected component in which the link starts.
    pub label: ComponentId,
}

#[derive(Default)]
pub(crate) struct LinkGraph {
    pub edges: Vec<DirectedLink>,
    pub by_region: FxHashMap<u64, SmallVec<[u32; 2]>>,
    /// The edges between different components, sorted by the component in which they start.
    pub bridges: Vec<u32>,
    /// The edges that cost less than their length.
    pub cheap: Vec<u32>,
}

impl LinkGraph {
    pub fn from(&self, region: RegionId) -> impl Iterator<Item = &DirectedLink> {
        self.by_region
            .get(&region.key())
            .into_iter()
            .flatten()
            .map(|id| &self.edges[*id as usize])
    }
}

impl DirectedLink {
    pub fn link(&self) -> Link {
        Link {
            kind: LinkKind::Manual,
            start: self.start.point,
            end: self.end.point,
            is_two_way: false,
        }
    }
}
