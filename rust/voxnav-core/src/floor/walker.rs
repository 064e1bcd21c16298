//! A walker's dimensions.

use crate::air::MARGIN;

/// A walker's size, rounded so that equal walkers share their floors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WalkerSize {
    pub(super) clearance: u32,
    pub(super) height: u32,
}

impl WalkerSize {
    pub(super) const STEPS: f32 = 64.0;

    /// `radius` and `height` are in voxels.
    pub fn new(radius: f32, height: f32) -> Self {
        Self {
            // Add a little, so that rounding never makes a line-of-sight test reject a free voxel's
            // centre.
            clearance: ((radius + MARGIN + 0.005) * Self::STEPS).ceil() as u32,
            height: (height.max(1.0) * Self::STEPS - 0.25).ceil() as u32,
        }
    }

    /// How many columns away a hazard can matter.
    pub(crate) fn reach(self) -> i32 {
        (self.clearance as f32 / Self::STEPS).ceil() as i32
    }
}

/// A walker's dimensions and limits on one map, in voxels.
#[derive(Clone, Copy)]
pub(super) struct WalkerMetrics {
    pub(super) clearance: f32,
    pub(super) height: f32,
    pub(super) step: f32,
    /// The greatest height difference between two connected spans. It is at most the walker's
    /// height, so a span connects to at most one span of a neighbouring column.
    pub(super) rise: f32,
    /// `rise`, in whole layers of voxels.
    pub(super) layers: i32,
    pub(super) reach: i32,
    /// How far the floor within `reach` columns can be above or below a span.
    pub(super) vertical_reach: i32,
}
