//! Which drops and jumps a walker is able to make.

use glam::Vec3Swizzles;

use crate::bake::{Link, LinkKind, LinkRules};
use crate::floor::Floors;
use crate::voxel::MapPoint;

/// Ends whose heights differ by no more than this, in voxels, are level with each other.
pub(super) const LEVEL: f32 = 1.0;
/// The lengths that are tried for a jump to another height, as multiples of [`hop_length`].
pub(super) const HOP_LENGTHS: [f32; 3] = [1.0, 0.75, 1.4];

/// How far a walker can jump and fall. A limit that is infinite rules nothing out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JumpLimits {
    pub height: f32,
    /// Level, between the places where it stands.
    pub distance: f32,
    pub drop: f32,
}

impl JumpLimits {
    /// The limits within which a bake makes jumps.
    pub(super) fn of(rules: LinkRules) -> Self {
        Self {
            height: rules.jump_height,
            distance: rules.jump_distance,
            drop: match rules.jump_height > 0.0 {
                true => rules.jump_height.max(rules.drop_height),
                false => 0.0,
            },
        }
    }

    /// Whether the ends of a drop or a jump are within the limits, which are in voxels.
    pub fn allow(&self, floors: &Floors, link: &Link) -> bool {
        // So that a ledge of exactly the limit's height is within it.
        const ROUNDING: f32 = 0.02;
        let rise = link.end.0.y - link.start.0.y;
        if link.kind == LinkKind::Drop {
            return -rise <= self.drop + ROUNDING;
        }
        rise <= LEVEL.max(self.height + ROUNDING)
            && -rise <= LEVEL.max(self.drop + ROUNDING)
            && (level_length(link) < self.distance || is_hop(floors, link))
    }
}

pub(crate) fn level_length(link: &Link) -> f32 {
    link.start.0.xz().distance(link.end.0.xz())
}

/// The level length of a comfortable jump on to a ledge from its foot.
pub(super) fn hop_length(clearance: f32) -> f32 {
    2.0 * clearance + 1.5 * clearance.max(1.0)
}

/// Whether a link only goes up or down a ledge: the lower floor reaches to the ledge's foot.
pub(crate) fn is_hop(floors: &Floors, link: &Link) -> bool {
    let (low, high) = match link.start.0.y < link.end.0.y {
        true => (link.start, link.end),
        false => (link.end, link.start),
    };
    let (clearance, length) = (floors.body().clearance, level_length(link));
    let foot = (high.0.with_y(low.0.y)).move_towards(low.0, 1.5 * clearance + 0.75);
    high.0.y - low.0.y > LEVEL
        && length <= (HOP_LENGTHS[2] + 0.05) * hop_length(clearance)
        && floors.toward(low, MapPoint(foot)).is_some()
}
