//! Resumable searches over a view, each ending in a raw path or a reason.

mod common;
mod corridor;
mod fine;
mod hops;
mod moves;
mod pages;
mod queue;
mod ruler;

pub use common::{Effort, NoPath, SearchOptions};
pub use corridor::{Goal, search_hops, search_regions};
pub use fine::{FineOptions, Rate, search_voxels};
pub use hops::{Bargains, Hop, Hops};
pub use moves::octile_distance;
