//! The map at one moment.

use std::sync::Arc;

use crate::bake::{BakedMap, Facets};
use crate::voxel::{BitGrid, Dimensions};

/// An immutable map that searches on any thread can hold. Copies are cheap.
#[derive(Clone)]
pub struct Snapshot {
    baked: Arc<BakedMap>,
}

impl Snapshot {
    pub fn new(baked: Arc<BakedMap>) -> Self {
        Self { baked }
    }

    #[inline]
    pub fn solid(&self) -> &BitGrid {
        self.baked.solid()
    }

    pub fn facets(&self) -> &Facets {
        self.baked.facets()
    }

    #[inline]
    pub fn dimensions(&self) -> Dimensions {
        self.solid().dimensions()
    }

    pub fn is_of(&self, baked: &Arc<BakedMap>) -> bool {
        Arc::ptr_eq(&self.baked, baked)
    }
}
