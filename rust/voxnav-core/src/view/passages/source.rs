//! What passages are derived from.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashSet;

use crate::air::FlyerSize;
use crate::map::Snapshot;
use crate::view::Regions;
use crate::voxel::BitGrid;

pub(in crate::view) struct Source {
    pub map: Snapshot,
    pub size: FlyerSize,
    pub blocked: Arc<BitGrid>,
    pub regions: Regions,
    /// The fingerprints of the surroundings of bricks that had no seeds.
    pub barren: Mutex<FxHashSet<u64>>,
}

impl Source {
    /// How far apart the nodes along a passage lie, in voxels. A line between two of them must not
    /// cut through the inner wall of a bend.
    pub(super) fn spacing(&self) -> f32 {
        (1.3 * self.size.clearance()).clamp(1.2, 3.0)
    }
}
