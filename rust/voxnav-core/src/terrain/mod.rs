//! The height grid: a flat array of cells over a terrain, and flight above it.
//!
//! Points are in metres from the grid's corner.

mod airspace;
mod grid;
mod guide;
mod profile;
mod relief;
mod sampling;
mod search;
mod snapshot;

pub use airspace::Airspace;
pub use grid::{Cells, GridError, Heights, Lattice};
pub use guide::{Slopes, Weights};
pub use profile::{Corner, lifted};
pub use relief::Relief;
pub use sampling::Sampling;
pub use search::{pulled, search};
pub use snapshot::{MAX_REACH, Terrain};
