//! The map at one moment.

use std::sync::Arc;

use super::Edits;
use crate::bake::{BakedMap, Facets};
use crate::voxel::{BitGrid, Dimensions};

/// An immutable map that searches on any thread can hold. Copies are cheap.
#[derive(Clone)]
pub struct Snapshot {
    pub(super) baked: Arc<BakedMap>,
    /// `None` until an edit makes it differ from the bake's.
    pub(super) solid: Option<Arc<BitGrid>>,
    pub(super) added: Option<Arc<BitGrid>>,
    pub(super) costs: Option<Arc<Edits>>,
}

impl Snapshot {
    pub fn new(baked: Arc<BakedMap>) -> Self {
        Self {
            baked,
            solid: None,
            added: None,
            costs: None,
        }
    }

    #[inline]
    pub fn solid(&self) -> &BitGrid {
        self.solid.as_deref().unwrap_or(self.baked.solid())
    }

    /// The solid voxels that edits made.
    pub fn added(&self) -> Option<&BitGrid> {
        self.added.as_deref()
    }

    /// The edits, if any of them is a cost.
    pub fn costs(&self) -> Option<&Arc<Edits>> {
        self.costs.as_ref()
    }

    /// Whether the bake has geometry that a physics engine doesn't know of.
    pub fn has_sources(&self) -> bool {
        self.baked.has_sources()
    }

    pub fn facets(&self) -> &Facets {
        self.baked.facets()
    }

    #[inline]
    pub fn dimensions(&self) -> Dimensions {
        self.solid().dimensions()
    }

    /// Whether no edit between the two changed which voxels are solid.
    pub fn has_same_solid(&self, other: &Self) -> bool {
        std::ptr::eq(self.solid(), other.solid())
    }
}
