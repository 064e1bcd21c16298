//! A map as agents and queries use it: its newest state, its cached views, and its place in the world.

mod editing;
mod editor;
mod floor_cache;
mod nav_map;
mod published;
mod reading;
mod walking;

pub use editor::PlacedBake;
pub use nav_map::{MapKind, NavMap};
pub use published::MapStatus;
pub(crate) use walking::Freshness;
