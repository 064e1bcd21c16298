//! The flat faces that pass through each brick.
//!
//! An endpoint often lies inside a blocked voxel: on a floor, or a centimetre from a thin wall.
//! Bits can't tell which side of that wall it is on. Facets can: see [`Facets::separates`].

mod facet;
mod separates;

use std::sync::Arc;

use glam::IVec3;

pub use facet::{Facet, FacetKind};

use crate::voxel::{Brick, Chunk, Dimensions};

/// The facets of one chunk's bricks, of which there is at least one.
#[derive(Debug, PartialEq, Eq)]
pub struct FacetChunk {
    /// Brick `i` has `facets[starts[i]..starts[i + 1]]`.
    starts: [u16; 513],
    facets: Box<[Facet]>,
}

impl FacetChunk {
    pub const MAX_PER_BRICK: usize = 16;

    /// Packs the first [`Self::MAX_PER_BRICK`] facets that `facets_of` gives for each
    /// [`Brick::index`], in order. No facets pack to `None`.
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
}

/// The facets of a whole map. Copies share their chunks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Facets {
    chunk_dimensions: Dimensions,
    chunks: Vec<Option<Arc<FacetChunk>>>,
}

impl Facets {
    pub fn empty(dimensions: Dimensions) -> Self {
        let count = dimensions.coarser(Chunk::SHIFT).count() as usize;
        Self::from_chunks(dimensions, vec![None; count])
    }

    /// Takes one entry for each chunk, in the order of [`Dimensions::index`].
    pub fn from_chunks(dimensions: Dimensions, chunks: Vec<Option<Arc<FacetChunk>>>) -> Self {
        let chunk_dimensions = dimensions.coarser(Chunk::SHIFT);
        assert_eq!(chunks.len() as u64, chunk_dimensions.count());
        Self {
            chunk_dimensions,
            chunks,
        }
    }

    /// Every chunk, in the order of [`Dimensions::index`].
    pub fn chunks(&self) -> &[Option<Arc<FacetChunk>>] {
        &self.chunks
    }

    /// The facets of the brick at these brick coordinates: none outside.
    #[inline]
    pub fn brick(&self, at: IVec3) -> &[Facet] {
        let chunk = at >> (Chunk::SHIFT - Brick::SHIFT);
        if !self.chunk_dimensions.contains(chunk) {
            return &[];
        }
        let chunk = self.chunks[self.chunk_dimensions.index(chunk)].as_ref();
        chunk.map_or(&[], |chunk| chunk.brick(Brick::index(at)))
    }

    pub fn memory_bytes(&self) -> usize {
        let of = |chunk: &Arc<FacetChunk>| size_of::<FacetChunk>() + size_of_val(&*chunk.facets);
        size_of_val(&*self.chunks) + self.chunks.iter().flatten().map(of).sum::<usize>()
    }
}
