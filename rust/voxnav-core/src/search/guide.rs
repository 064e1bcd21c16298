//! Raises the straight-line estimate of what is left of a path, by a view's landmarks.

use crate::view::{Distances, Landmarks, Place, RegionId, View};
use crate::voxel::Voxel;

/// How much too long the landmarks' estimate may be: a share of it, and some cells' sides.
const TRUSTED_SHARE: f32 = 0.92;
const DOUBTED_CELLS: f32 = 1.0;

#[derive(Clone, Copy)]
pub(super) struct Guide<'a> {
    view: &'a View,
    landmarks: &'a Landmarks,
    goal: &'a Distances,
    doubt: f32,
}

impl<'a> Guide<'a> {
    pub fn new(view: &'a View, goal: Place) -> Option<Self> {
        let landmarks = view.landmarks()?;
        Some(Self {
            view,
            landmarks,
            goal: landmarks.distances(view.regions(), goal.region, goal.voxel)?,
            doubt: DOUBTED_CELLS * view.regions().layout().lod_ratio() as f32,
        })
    }

    /// The estimate from a voxel of a region, given the `straight` one.
    #[inline]
    pub fn raise(&self, straight: f32, region: RegionId, voxel: Voxel) -> f32 {
        let own = self.landmarks.distances(self.view.regions(), region, voxel);
        own.map_or(straight, |own| {
            straight.max(self.landmarks.estimate(own, self.goal) * TRUSTED_SHARE - self.doubt)
        })
    }
}
