//! Adds missing colliders to a NavigationMapper3D's map while the game runs.
//!
//! A saved map is compared with the whole level once. After that, only the static colliders that
//! enter the tree are read, and any that the map lacks are added. An absent collider may simply not
//! be loaded yet, so a saved map is baked again only if all of its colliders are present.

mod check;
mod joined_level;
mod neighbours;
mod state;
mod watch;

pub use joined_level::JoinedLevel;
pub use neighbours::{Arrival, Levels};
pub use state::Upkeep;
pub use watch::vacated_by;
