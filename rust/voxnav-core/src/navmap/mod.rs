//! A map as agents and queries use it: its newest state, its cached views, and its place in the world.

mod editing;
mod editor;
mod floor_cache;
mod held_places;
mod nav_map;
mod placed_areas;
mod published;
mod reading;
mod restriction;
mod walking;

pub use editor::PlacedBake;
pub use nav_map::{MapKind, NavMap};
pub use placed_areas::WorldArea;
pub use published::MapStatus;
pub(crate) use walking::Freshness;
