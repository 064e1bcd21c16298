//! The options, statistics and failures that all searches share.

#[derive(Clone, Copy, Debug)]
pub struct SearchOptions {
    pub heuristic_weight: f32,
    /// Move along the axes only.
    pub axial: bool,
    /// Between two regions, try every crossing that the view has, not only the largest.
    pub every_crossing: bool,
    pub most_expansions: u64,
}

impl SearchOptions {
    /// Among costs a greedy search runs into them, so the weight is halfway from the request's to 1.
    pub fn weight_among_costs(weight: f32) -> f32 {
        weight.min(weight.midpoint(1.0))
    }
}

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
    /// No path exists, or none within the bound on cost.
    Exhausted,
    /// The search reached its limit on expansions.
    TooManySteps,
    TooMuchMemory,
}
