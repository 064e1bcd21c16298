//! The live map, its immutable snapshots, and its transform in the world.

mod carving;
mod changes;
mod journal;
mod layered_geometry;
mod layers;
mod live;
mod obstacle;
mod placement;
mod selection;
mod snapshot;

pub use changes::{Change, Changes, Revision};
pub use journal::{Edit, Journal};
pub use layers::{Layer, Layers};
pub use live::LiveMap;
pub use obstacle::{Effect, Obstacle, Owner};
pub use placement::{Placement, PlacementError};
pub use selection::Selection;
pub use snapshot::{AREA_HALO, Snapshot};
