//! What a bake produces. It never changes: edits and obstacles are layers above it.

use super::Facets;
use crate::voxel::BitGrid;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BakedMap {
    solid: BitGrid,
    facets: Facets,
    has_sources: bool,
}

impl BakedMap {
    pub fn new(solid: BitGrid, facets: Facets) -> Self {
        Self {
            solid,
            facets,
            has_sources: false,
        }
    }

    /// A map whose voxels are all that is known of the level.
    pub fn from_solid(solid: BitGrid) -> Self {
        let facets = Facets::empty(solid.dimensions());
        Self::new(solid, facets).with_sources(true)
    }

    /// Says whether some of its geometry is no collider, so that physics casts can't be trusted alone.
    pub fn with_sources(self, has_sources: bool) -> Self {
        Self {
            has_sources,
            ..self
        }
    }

    pub fn has_sources(&self) -> bool {
        self.has_sources
    }

    /// The blocked voxels.
    #[inline]
    pub fn solid(&self) -> &BitGrid {
        &self.solid
    }

    #[inline]
    pub fn facets(&self) -> &Facets {
        &self.facets
    }

    pub fn memory_bytes(&self) -> usize {
        self.solid.memory_bytes() + self.facets.memory_bytes()
    }
}
