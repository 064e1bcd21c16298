//! Keeps a NavigationMapper3D's map from lacking a collider while the game runs.
//!
//! A saved map is compared with the whole level once. After that, only the static colliders that enter the
//! tree are read. What the map lacks is added to it. A collider that is absent may only not be loaded, so a
//! saved map is baked anew only if every collider in it is there.

mod check;
mod state;
mod watch;

pub use state::Upkeep;
