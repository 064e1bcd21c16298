//! The result of a bake. It is immutable: edits and obstacles are layers above it.

use std::sync::Arc;

use super::{Climb, Detail, Facets, FloorSamples, Links, Unknown};
use crate::voxel::BitGrid;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BakedMap {
    pub(super) solid: BitGrid,
    pub(super) facets: Facets,
    pub(super) detail: Detail,
    /// `None` for a map that was made from voxels. The floors of such a map are the voxels' tops.
    pub(super) floor_samples: Option<FloorSamples>,
    pub(super) climb: Climb,
    pub(super) links: Arc<Links>,
    pub(super) has_sources: bool,
    /// `None` for a map that was baked whole. Only such a map is saved.
    pub(super) unknown: Option<Unknown>,
}

impl BakedMap {
    pub fn new(solid: BitGrid, facets: Facets) -> Self {
        Self {
            detail: Detail::empty(solid.dimensions()),
            solid,
            facets,
            floor_samples: None,
            climb: Climb::default_for(1.0),
            links: Arc::default(),
            has_sources: false,
            unknown: None,
        }
    }

    /// A map whose voxels are all that is known of the level.
    pub fn from_solid(solid: BitGrid) -> Self {
        let facets = Facets::empty(solid.dimensions());
        Self::new(solid, facets).with_sources(true)
    }

    /// Records whether some of the geometry has no collider. Physics casts can't see such geometry,
    /// so they can't be trusted alone.
    pub fn with_sources(self, has_sources: bool) -> Self {
        Self {
            has_sources,
            ..self
        }
    }

    pub fn with_detail(self, detail: Detail) -> Self {
        Self { detail, ..self }
    }

    #[inline]
    pub fn detail(&self) -> &Detail {
        &self.detail
    }

    pub fn with_floors(self, floor_samples: Option<FloorSamples>, climb: Climb) -> Self {
        Self {
            floor_samples,
            climb,
            ..self
        }
    }

    pub fn with_links(self, links: impl Into<Arc<Links>>) -> Self {
        Self {
            links: links.into(),
            ..self
        }
    }

    #[inline]
    pub fn floor_samples(&self) -> Option<&FloorSamples> {
        self.floor_samples.as_ref()
    }

    #[inline]
    pub fn climb(&self) -> Climb {
        self.climb
    }

    pub fn links(&self) -> &Arc<Links> {
        &self.links
    }

    #[inline]
    pub fn unknown(&self) -> Option<&Unknown> {
        self.unknown.as_ref()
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
        self.solid.memory_bytes()
            + self.facets.memory_bytes()
            + self.detail.memory_bytes()
            + self.floor_samples().map_or(0, FloorSamples::memory_bytes)
            + size_of_val(&*self.links.list)
    }
}
