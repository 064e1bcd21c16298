//! What a request comes back with.

use smallvec::SmallVec;

use super::Outcome;
use crate::map::Placement;
use crate::search::Effort;
use crate::voxel::WorldPoint;

/// An end that was outside the map, and where it was put.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clamp {
    pub original: WorldPoint,
    pub clamped: WorldPoint,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub outcome: Outcome,
    /// Empty, or at least two points.
    pub path: Vec<WorldPoint>,
    /// In metres.
    pub length: f32,
    pub start_adjusted: bool,
    pub target_adjusted: bool,
    pub clamps: SmallVec<[Clamp; 2]>,
    pub effort: Effort,
    /// Where the map was when the path was put into the world.
    pub placement: Placement,
}

impl From<Outcome> for Answer {
    fn from(outcome: Outcome) -> Self {
        Self {
            outcome,
            path: Vec::new(),
            length: 0.0,
            start_adjusted: false,
            target_adjusted: false,
            clamps: SmallVec::new(),
            effort: Effort::default(),
            placement: Placement::IDENTITY,
        }
    }
}
