//! The floors that a walker of one size can stand on, and how steps and slopes join them.
//!
//! A *spot* is the floor under one voxel of air, with room for the walker's height. Its *hazards*
//! are the nearby columns that the body must keep out of: walls, ledges and low ceilings. Floor that
//! is joined to the spot is none, or stairs would close.
//!
//! Both are worked out a brick at a time, when first needed, so they never wait for a view.

mod build;
mod floors;
mod hazard_table;
mod hazards;
mod line;
mod places;
mod span;
mod tile;
mod walk;
mod walker;

pub use floors::Floors;
pub use tile::{SIDES, SpanRef};
pub use walker::WalkerSize;
