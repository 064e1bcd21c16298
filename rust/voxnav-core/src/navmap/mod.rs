//! A map as agents and queries use it: its newest state, its cached views, and its place in the world.

mod editing;
mod editor;
mod nav_map;
mod published;
mod reading;

pub use editor::PlacedBake;
pub use nav_map::{MapKind, NavMap};
pub use published::MapStatus;
