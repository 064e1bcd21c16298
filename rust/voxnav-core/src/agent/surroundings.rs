//! The sight tests that an agent makes between searches.

use glam::Vec3;

use crate::query::Site;
use crate::voxel::WorldPoint;

/// Kept beyond the radius, in voxels, so that an agent doesn't graze what it passes. It is far
/// less than a path's margin, which leaves room to round a corner without hitting its waypoint.
const GRAZE: f32 = 0.02;

/// An agent of some radius on the newest map of a site. With no map, nothing is in the way.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub site: Option<&'a Site>,
    /// `None` for an agent whose paths are not meant to keep off the voxels.
    pub radius: Option<f32>,
}

impl Surroundings<'_> {
    /// Whether the agent can go straight from one point to the other.
    pub fn can_move(&self, from: Vec3, to: Vec3) -> bool {
        let Some(((map, placement), radius)) =
            self.site.and_then(|site| site.snapshot()).zip(self.radius)
        else {
            return true;
        };
        let clearance = placement.to_voxels(radius) + GRAZE;
        let near = placement.clip(
            WorldPoint(from),
            WorldPoint(to),
            map.dimensions(),
            clearance,
        );
        near.is_none_or(|(from, to)| map.solid().is_clear(from, to, clearance))
    }

    /// Whether no wall is between two points.
    pub fn can_see(&self, from: Vec3, to: Vec3) -> bool {
        Self {
            radius: self.radius.map(|_| 0.0),
            ..*self
        }
        .can_move(from, to)
    }
}
