//! What a request comes back with.

use smallvec::SmallVec;

use super::{End, Outcome};
use crate::area::AreaName;
use crate::bake::LinkKind;
use crate::map::Owner;
use crate::search::Effort;
use crate::voxel::{Voxel, WorldPoint};

/// An end that was outside the map, and where it was put.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clamp {
    pub end: End,
    pub original: WorldPoint,
    pub clamped: WorldPoint,
}

/// A point of a path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Waypoint {
    pub position: WorldPoint,
    pub voxel: Voxel,
    /// Whether the search treated the space round the point as one wholly free cell.
    pub is_coarse: bool,
    /// The cost of the path up to this point, in metres.
    pub cost: f32,
}

/// A link that a path takes, from one of its points to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PathLink {
    /// The index of the link's start in the path.
    pub index: usize,
    /// The index of the link's start in the smoothed path, if there is one.
    pub smoothed_index: usize,
    pub kind: LinkKind,
    /// The owner of a manual link.
    pub owner: Option<Owner>,
}

/// The part of a path that is on one map of an atlas.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Leg {
    /// The index in the path of the first point that an agent on that map heads for.
    pub index: usize,
    /// The number by which the atlas names the map.
    pub map: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Answer {
    pub outcome: Outcome,
    /// Empty if there is no path.
    pub path: Vec<Waypoint>,
    /// Empty unless it was asked for.
    pub smoothed: Vec<WorldPoint>,
    pub links: Vec<PathLink>,
    /// Empty unless the map that was asked has an atlas.
    pub legs: Vec<Leg>,
    /// The names of the areas that the path is in, in order.
    pub areas: Vec<AreaName>,
    /// For a request with several targets, the one that the path leads to.
    pub target_index: Option<usize>,
    /// For a request for places: those that were found, best first.
    pub places: Vec<WorldPoint>,
    /// Where corners were before they were pushed from the walls, and after.
    pub pushes: Vec<[WorldPoint; 2]>,
    /// The length of `path`, in metres.
    pub length: f32,
    pub start_adjusted: bool,
    pub target_adjusted: bool,
    pub clamps: SmallVec<[Clamp; 2]>,
    pub effort: Effort,
    /// Every step of the search: expansions, line-of-sight tests, and voxels tried in snapping.
    pub steps: u64,
    /// Whether the path falls short of the target, and the map has changed since the search.
    pub is_outdated: bool,
}

impl From<Outcome> for Answer {
    fn from(outcome: Outcome) -> Self {
        Self {
            outcome,
            path: Vec::new(),
            smoothed: Vec::new(),
            links: Vec::new(),
            legs: Vec::new(),
            areas: Vec::new(),
            target_index: None,
            places: Vec::new(),
            pushes: Vec::new(),
            length: 0.0,
            start_adjusted: false,
            target_adjusted: false,
            clamps: SmallVec::new(),
            effort: Effort::default(),
            steps: 0,
            is_outdated: false,
        }
    }
}

impl Answer {
    /// Whether the path reaches the target. A path to the border doesn't reach a target outside the map.
    pub fn is_complete(&self) -> bool {
        self.outcome == Outcome::Found && self.clamps.iter().all(|clamp| clamp.end != End::Target)
    }

    /// The cost of the whole path, in metres.
    pub fn cost(&self) -> f32 {
        self.path.last().map_or(0.0, |node| node.cost)
    }

    pub fn points(&self) -> impl ExactSizeIterator<Item = WorldPoint> {
        self.path.iter().map(|node| node.position)
    }
}
