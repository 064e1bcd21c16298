//! A link that the game has put in the world.

use crate::bake::{Link, LinkKind};
use crate::links::Traversal;
use crate::map::{Owner, Placement};
use crate::voxel::{Dimensions, WorldPoint};

/// The navigation layers of drops and jumps.
pub(super) const GENERATED_LAYERS: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ManualLink {
    pub owner: Owner,
    pub start: WorldPoint,
    pub end: WorldPoint,
    pub is_two_way: bool,
    /// In metres.
    pub enter_cost: f32,
    /// The cost of each metre of the link.
    pub travel_cost: f32,
    pub layers: u32,
    pub traversal: Traversal,
}

impl ManualLink {
    /// Whether both ends are in a map, or less than a voxel outside.
    pub fn is_on(&self, placement: &Placement, dimensions: Dimensions) -> bool {
        [self.start, self.end]
            .map(|end| placement.to_map(end))
            .iter()
            .all(|end| dimensions.clamp(*end).distance(*end) < 1.0)
    }

    /// How it is crossed. A link that costs nothing to cross is a portal, unless it says otherwise.
    pub fn traversal(&self) -> Traversal {
        match self.traversal {
            Traversal::Auto if self.travel_cost == 0.0 => Traversal::Teleport,
            other => other,
        }
    }

    pub(super) fn in_map(&self, placement: &Placement) -> Link {
        Link {
            kind: LinkKind::Manual,
            start: placement.to_map(self.start),
            end: placement.to_map(self.end),
            is_two_way: self.is_two_way,
        }
    }

    /// The cost for a length between the snapped ends. Both are in voxels.
    pub(super) fn cost(&self, length: f32, placement: &Placement) -> f32 {
        placement.to_voxels(self.enter_cost) + self.travel_cost * length
    }
}
