//! Coordinates, sparse bit bricks, and sweep tests against them.

mod brick;
mod coords;
mod dimensions;
mod grid;
mod line_of_sight;
mod masks;
mod nearest;
mod polygon;
mod sets;
mod sweep;
mod table;
mod walk;

pub use brick::Brick;
pub use coords::{Cell, MapPoint, Voxel, WorldPoint, box_coords, round_small};
pub use dimensions::{Dimensions, DimensionsError};
pub use grid::{BitGrid, Chunk};
pub use line_of_sight::{HALF_DIAGONAL, box_approach, distance_squared};
pub use masks::Masks;
pub use nearest::{NearestFirst, VoxelSet};
pub use polygon::{Polygon, between_segments};
pub use sets::{SetVoxels, UnsetVoxels};
pub use table::Table;
pub use walk::{for_each_brick, walk};
