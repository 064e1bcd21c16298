//! Turns plain shapes into a baked map: solid voxels, and the flat faces inside them.

mod baked_map;
mod facets;

pub use baked_map::BakedMap;
pub use facets::{Facet, FacetChunk, FacetKind, Facets};
