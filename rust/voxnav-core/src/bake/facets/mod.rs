//! The flat faces that pass through each brick.
//!
//! A path's endpoint often lies inside a blocked voxel: on a floor, or a centimetre from a thin
//! wall. Voxels can't tell which side of that wall the point is on, but facets can: see
//! [`Facets::separates`].

mod facet;
mod separates;

use std::sync::Arc;

pub use facet::{Facet, FacetKind};
use glam::IVec3;

use crate::voxel::{Brick, Chunk, Dimensions, Table};

/// The facets of one chunk's bricks. A chunk has at least one facet.
#[derive(Debug, PartialEq, Eq)]
pub struct FacetChunk {
    /// Brick `i` has `facets[starts[i]..starts[i + 1]]`.
    starts: [u16; 513],
    facets: Box<[Facet]>,
}

impl FacetChunk {
    pub const MAX_PER_BRICK: usize = 16;

    /// Packs the first [`Self::MAX_PER_BRICK`] facets that `facets_of` returns for each
    /// [`Brick::index`], in order. Returns `None` if there are no facets.
    pub fn pack<I: IntoIterator<Item = Facet>>(
        mut facets_of: impl FnMut(usize) -> I,
    ) -> Option<Arc<Self>> {
        let mut starts = [0; 513];
        let mut facets = Vec::new();
        for (brick, end) in starts[1..].iter_mut().enumerate() {
            facets.extend(facets_of(brick).into_iter().take(Self::MAX_PER_BRICK));
            *end = facets.len() as u16;
        }
        let facets: Box<[Facet]> = facets.into();
        (!facets.is_empty()).then(|| Arc::new(Self { starts, facets }))
    }

    /// The facets of the brick with this [`Brick::index`].
    #[inline]
    pub fn brick(&self, index: usize) -> &[Facet] {
        &self.facets[usize::from(self.starts[index])..usize::from(self.starts[index + 1])]
    }

    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&*self.facets)
    }
}

/// The facets of a whole map. Copies share their chunks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Facets(Table<FacetChunk>);

impl Facets {
    pub fn empty(dimensions: Dimensions) -> Self {
        Self(Table::empty(dimensions.coarser(Chunk::SHIFT)))
    }

    /// Takes one entry for each chunk, in the order of [`Dimensions::index`].
    pub fn from_chunks(dimensions: Dimensions, chunks: Vec<Option<Arc<FacetChunk>>>) -> Self {
        Self(Table::from_entries(
            dimensions.coarser(Chunk::SHIFT),
            chunks,
        ))
    }

    pub fn chunks(&self) -> &Table<FacetChunk> {
        &self.0
    }

    /// Replaces the chunk at these chunk coordinates, which must be inside.
    pub fn set_chunk(&mut self, at: IVec3, chunk: Option<Arc<FacetChunk>>) {
        self.0.set(at, chunk);
    }

    /// The facets of the brick at these brick coordinates. Bricks outside the map have none.
    #[inline]
    pub fn brick(&self, at: IVec3) -> &[Facet] {
        let chunk = self.0.get(at >> (Chunk::SHIFT - Brick::SHIFT));
        chunk.map_or(&[], |chunk| chunk.brick(Brick::index(at)))
    }

    pub fn memory_bytes(&self) -> usize {
        self.0.memory_bytes(FacetChunk::memory_bytes)
    }
}
