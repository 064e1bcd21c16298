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

    /// In voxels.
    pub fn new(radius: f32, height: f32) -> Self {
        Self {
            // With a little more, so that rounding never makes a sight test refuse a free centre.
            clearance: ((radius + MARGIN + 0.005) * Self::STEPS).ceil() as u32,
            height: (height.max(1.0) * Self::STEPS - 0.25).ceil() as u32,
        }
    }

    /// How many columns away a hazard can matter.
    pub(crate) fn reach(self) -> i32 {
        (self.clearance as f32 / Self::STEPS).ceil() as i32
    }
}

/// A walker's measures on one map, in voxels.
#[derive(Clone, Copy)]
pub(super) struct WalkerMetrics {
    pub(super) clearance: f32,
    pub(super) height: f32,
    pub(super) step: f32,
    /// The most that two joined spots differ by. It is at most the height, so that a spot is joined
    /// to one floor of a neighbouring column at most.
    pub(super) rise: f32,
    /// The same in layers of voxels.
    pub(super) layers: i32,
    pub(super) reach: i32,
    /// The most that the floor within reach can be above or below a spot.
    pub(super) vertical_reach: i32,
}
