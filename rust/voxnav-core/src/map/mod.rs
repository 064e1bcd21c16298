//! The live map, its immutable snapshots, and its place in the world.

mod placement;
mod snapshot;

pub use placement::{Placement, PlacementError};
pub use snapshot::Snapshot;
