//! The floors that a walker of one size can stand on, and how steps and slopes connect them.
//!
//! A *span* is the floor under one voxel of air, with headroom for the walker's height. A span's
//! *hazards* are the nearby columns that the body must keep out of: walls, ledges and low ceilings.
//! Floor that steps and slopes connect to the span is no hazard, so stairs stay open.
//!
//! Spans and hazards are computed in tiles of one brick, on first use, so they never wait for a
//! view.

mod build;
mod floors;
mod hazard_table;
mod hazards;
mod line;
mod open;
mod places;
mod span;
mod tile;
mod walk;
mod walker;

pub use floors::Floors;
pub use open::OpenPoint;
pub use tile::{SIDES, SpanRef};
pub use walker::WalkerSize;
