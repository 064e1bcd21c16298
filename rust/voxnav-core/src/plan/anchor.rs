//! Where a path's end joins the grid.

use crate::view::Place;
use crate::voxel::{MapPoint, Voxel};

/// An end of a path, and the free voxel or the passage's node at which it joins the grid.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Anchor {
    /// The agent fits here, and all the way to the place's point.
    pub point: MapPoint,
    pub place: Place,
    /// Whether `point` is not the point that was asked for.
    pub moved: bool,
}

/// The path from `start` through the centres of `voxels` to `end`.
pub(crate) fn between(start: MapPoint, voxels: &[Voxel], end: MapPoint) -> Vec<MapPoint> {
    let centres = voxels.iter().map(|voxel| voxel.centre());
    [start].into_iter().chain(centres).chain([end]).collect()
}
