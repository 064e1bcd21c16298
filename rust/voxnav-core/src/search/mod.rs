//! Resumable searches over a view, each ending in a raw path or a reason.

mod corridor;
mod fine;
mod moves;
mod pages;

pub use corridor::search_regions;
pub use fine::{FineOptions, search_voxels};
pub use moves::octile_distance;

/// How much work the searches of one request did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effort {
    /// Nodes that were expanded.
    pub closed: u64,
    /// Nodes that had been reached, but not expanded, when their search ended.
    pub open: u64,
}

/// Why a search ended with no path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoPath {
    /// There is none, or none within the bound on length.
    Exhausted,
    /// It reached the most expansions that it was allowed.
    TooManySteps,
    TooMuchMemory,
}
