//! The live map, its immutable snapshots, and its place in the world.

mod placement;

pub use placement::{Placement, PlacementError};
