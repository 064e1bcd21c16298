//! The voxels of a map about which nothing is known: those between joined maps, and those that a
//! streaming map has not baked. No path leads through them. They hide nothing from a ray.

use glam::{IVec3, Vec3A};

use crate::voxel::{BitGrid, MapPoint, Voxel};

/// The radius of a line that has no thickness, in voxels.
const HAIR: f32 = 1e-3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unknown {
    pub voxels: BitGrid,
    /// Whether this is land that a streaming map has yet to bake. A body must then stay wholly out
    /// of it. Otherwise only its centre must, as the maps know what lies just beyond their borders.
    pub is_unbaked: bool,
}

impl Unknown {
    /// The farthest that [`Self::depth`] looks, in voxels.
    const DEEPEST: i32 = 9;

    #[inline]
    pub fn holds(&self, point: MapPoint) -> bool {
        self.voxels.get(self.voxels.dimensions().voxel_of(point))
    }

    /// Whether a body that keeps `clearance` from walls may go straight from one point to the other.
    #[inline]
    pub fn lets_pass(&self, from: MapPoint, to: MapPoint, clearance: f32) -> bool {
        match self.is_unbaked && clearance > HAIR {
            true => self.voxels.is_clear(from, to, clearance),
            false => !(self.voxels).any_in_sweep(from, to, Vec3A::splat(HAIR), |_| true),
        }
    }

    /// About how far a point is from the nearest known voxel. `None` if it is in one.
    pub fn depth(&self, point: MapPoint) -> Option<f32> {
        let dimensions = self.voxels.dimensions();
        let own = dimensions.voxel_of(point);
        let to_known = |step: IVec3| {
            let mut line = (1..Self::DEEPEST).map(|count| Voxel(own.0 + step * count));
            let known = line.find(|it| dimensions.contains(it.0) && !self.voxels.get(*it))?;
            Some((known.centre().0 - point.0).dot(step.as_vec3a()) - 0.5)
        };
        let steps = IVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        (self.voxels.get(own)).then(|| {
            steps
                .filter_map(to_known)
                .fold(Self::DEEPEST as f32, f32::min)
        })
    }
}
