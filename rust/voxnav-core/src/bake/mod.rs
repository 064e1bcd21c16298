//! Turns plain shapes into a baked map: solid voxels, and the flat faces inside them.
//!
//! [`Collider`]s and a [`Volume`] go into [`rasterise`], and a [`BakedMap`] comes out.

mod baked_map;
mod facets;
mod patch;
mod progress;
mod raster;
mod shapes;
mod volume;

pub use baked_map::BakedMap;
pub use facets::{Facet, FacetChunk, FacetKind, Facets};
pub use patch::{Patch, Region};
pub use progress::{Cancelled, Progress};
pub use raster::{Footprint, TOUCH, TooLarge, rasterise};
pub use shapes::{Bounds, Collider, ConvexPoints, HeightMap, Mesh, Shape};
pub use volume::{Resolution, Volume, VolumeError};
