//! The live map, its immutable snapshots, and its place in the world.

mod edits;
mod live;
mod placement;
mod selection;
mod snapshot;

pub use edits::{Edits, Layer};
pub use live::LiveMap;
pub use placement::{Placement, PlacementError};
pub use selection::Selection;
pub use snapshot::Snapshot;
