//! What an agent must not touch, exactly: polygons where a map has them, and whole cubes elsewhere.

mod nearby;
mod piece;
mod rays;
mod solids;
mod widen;

pub use nearby::{Contact, Nearby};
pub use solids::Geometry;
pub(crate) use solids::{LIFT, ON_SURFACE};
pub use widen::{Bottleneck, Gap, Widened};
