//! Whether an agent may go straight from one point to another.

use crate::map::Snapshot;
use crate::steps::Meter;
use crate::voxel::MapPoint;

#[derive(Clone, Copy)]
pub struct Sight<'a> {
    pub map: &'a Snapshot,
    /// The agent's radius and the margin, in voxels.
    pub clearance: f32,
    pub meter: &'a Meter,
}

impl Sight<'_> {
    pub async fn is_clear(&self, from: MapPoint, to: MapPoint) -> bool {
        self.meter.step().await;
        self.map.solid().is_clear(from, to, self.clearance)
    }
}
