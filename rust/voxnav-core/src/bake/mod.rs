//! Turns plain shapes into a baked map: solid voxels, the surfaces inside them, and floor heights.
//!
//! [`Collider`]s and a [`Volume`] go into [`rasterise`], and a [`BakedMap`] comes out.
//!
//! A bake has the same bytes on every system. So it takes trigonometry from the `libm` crate: the
//! standard library calls the system's, whose last digits differ.

mod baked_map;
mod detail;
mod digest;
mod facets;
mod floor_samples;
mod limits;
mod link;
mod overlay;
mod patch;
mod progress;
mod raster;
mod shapes;
mod tiles;
mod unknown;
mod volume;

pub use baked_map::BakedMap;
pub use detail::{Detail, DetailChunk, Outline, PackedPolygon};
pub use digest::{digest, is_digested};
pub use facets::{Facet, FacetChunk, FacetKind, Facets};
pub use floor_samples::{Climb, FloorSample, FloorSampleChunk, FloorSamples, WalkablePlane};
pub use limits::{Cancelled, MAX_TRIANGLES, RasteriseError, check_triangles};
pub use link::{
    Link, LinkKind, LinkRules, LinkRulesError, Links, MAX_WALKER_HEIGHT, MAX_WALKER_RADIUS,
};
pub use overlay::Overlay;
pub use patch::{Patch, Region};
pub use progress::Progress;
pub use raster::{
    Cutter, CutterFace, Footprint, PlacedSource, TOUCH, TooLarge, TrueShape, highest,
    lowered_to_floor, rasterise, rasterise_level, rasterise_tiles, resample,
};
pub(crate) use shapes::outline;
pub use shapes::{Bounds, Collider, ConvexPoints, HeightMap, Mesh, Shape, even_out_scales};
pub use tiles::voxels_of_tile;
pub use unknown::Unknown;
pub use volume::{Resolution, Volume, VolumeError, upright_frame};
