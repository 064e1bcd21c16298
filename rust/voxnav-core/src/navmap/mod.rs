//! A map as agents and queries use it: its newest state, its cached views, and its place in the world.

mod coverage;
mod editing;
mod editor;
mod floor_cache;
mod held_places;
mod nav_map;
mod neighbourhood;
mod placed_areas;
mod published;
mod reading;
mod restriction;
mod serving;
mod terrain;
mod terrain_state;
mod tiled;
mod walking;

pub use coverage::Coverage;
pub use editor::PlacedBake;
pub use nav_map::{MapKind, NavMap};
pub(crate) use neighbourhood::{Awaited, PortalKey};
pub use placed_areas::WorldArea;
pub use published::MapStatus;
pub(crate) use serving::{Atlas, Chart};
pub(crate) use tiled::Prebuilt;
pub(crate) use walking::Freshness;
