//! Turns a click into a place to stand.

mod crossings;
mod floor_pick;
mod roof;

pub use floor_pick::{Pick, Picked};
pub use roof::Roof;
