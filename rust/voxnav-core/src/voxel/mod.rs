//! Coordinates, sparse bit bricks, and sweep tests against them.

mod brick;
mod coords;
mod dimensions;
mod grid;

pub use brick::Brick;
pub use coords::{Cell, MapPoint, Voxel, WorldPoint, box_coords};
pub use dimensions::{Dimensions, DimensionsError};
pub use grid::{BitGrid, Chunk};
