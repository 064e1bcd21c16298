//! The height grid: a flat array of cells over a terrain, and flight above it.
//!
//! Points are in metres from the grid's corner.

mod airspace;
mod cost_grid;
mod dilated_grid;
mod features;
mod grid;
mod overlay;
mod profile;
mod sampling;
mod search;
mod snapshot;

pub use airspace::Airspace;
pub use cost_grid::{CostGrid, Weights};
pub use dilated_grid::DilatedGrid;
pub use features::{Feature, FeatureKind, Features};
pub use grid::{Cells, GridError, Heights, Lattice};
pub use overlay::Overlay;
pub use profile::{Corner, lifted};
pub use sampling::Sampling;
pub use search::{pulled, search};
pub use snapshot::{MAX_REACH, Terrain};
