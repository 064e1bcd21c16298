//! Drops a point on to the surface below it.

use glam::Vec3A;

use crate::map::Snapshot;
use crate::voxel::{Brick, MapPoint, Voxel, walk};

/// How deep into the solid voxels to search for the true surface.
const DEPTH: f32 = 2.0;

/// Where a line from `point` along the unit vector `down` meets the level, if it does.
pub fn surface_below(map: &Snapshot, point: MapPoint, down: Vec3A) -> Option<MapPoint> {
    let (solid, reach) = (map.solid(), map.dimensions().size().as_vec3a().length());
    let end = MapPoint(point.0 + down * reach);
    let bricks = walk(point, end, 0.0..1.0, Brick::SHIFT)
        .filter(|(brick, _)| !solid.brick(*brick).is_empty());
    let mut voxels = bricks.flat_map(|(_, part)| walk(point, end, part, 0));
    let (voxel, part) = voxels.find(|(at, _)| solid.get(Voxel(*at)))?;
    let top = MapPoint(point.0 + down * (part.start * f64::from(reach)) as f32);
    if map.added().is_some_and(|added| added.get(Voxel(voxel))) {
        return Some(top);
    }
    let (above, below) = (
        MapPoint(top.0 - down * 0.05),
        MapPoint(top.0 + down * DEPTH),
    );
    Some(
        map.facets()
            .first_hit(above, below)
            .map_or(top, |(share, _)| above.lerp(below, share)),
    )
}
