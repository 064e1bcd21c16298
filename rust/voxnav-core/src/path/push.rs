//! Moves a path's corners away from the walls, where there is room.

use glam::Vec3Swizzles;

use super::{Sight, length};
use crate::voxel::SetVoxels;
use crate::voxel::{HALF_DIAGONAL, MapPoint, NearestFirst};

/// The most pushes for one point. In a corner each push clears one wall, and in a passage the
/// pushes converge on the middle.
const PUSHES: usize = 12;

/// A push shorter than this, in voxels, isn't worth making.
const NEGLIGIBLE: f32 = 0.02;

/// Tries to give each inner point `distance` voxels of room beyond the agent's clearance.
pub async fn push_from_walls(sight: Sight<'_>, path: &mut [MapPoint], distance: f32) {
    let wanted = sight.clearance + distance;
    // A push may make the path longer, but must not move it into a costly area.
    let surcharge = |points: &[MapPoint]| sight.cost(points) - length(points);
    for index in 1..path.len() - 1 {
        let mut wall = nearest_wall(sight, path[index], wanted).await;
        let mut share = 1.0;
        for _ in 0..PUSHES {
            let at = path[index];
            let Some((nearest, room)) = wall.map(|wall| (wall, wall.distance(at))) else {
                break;
            };
            let stride = (wanted - room) * share;
            if stride < NEGLIGIBLE {
                break;
            }
            let pushed = MapPoint(at.0 + (at.0 - nearest.0).normalize_or_zero() * stride);
            let new = [
                path[index - 1],
                sight.space.toward(at, sight.map.dimensions().clamp(pushed)),
                path[index + 1],
            ];
            let new_wall = nearest_wall(sight, new[1], wanted).await;
            if new_wall.is_none_or(|wall| wall.distance(new[1]) > room - NEGLIGIBLE)
                && sight.is_clear(new[0], new[1]).await
                && sight.is_clear(new[1], new[2]).await
                && surcharge(&new) <= surcharge(&path[index - 1..=index + 1]) + 1e-3
            {
                (path[index], wall) = (new[1], new_wall);
            } else {
                share /= 2.0;
            }
        }
    }
}

/// The nearest point of a wall, if one is within `limit`.
async fn nearest_wall(sight: Sight<'_>, point: MapPoint, limit: f32) -> Option<MapPoint> {
    if let Some(floors) = sight.space.floors() {
        sight.counter.step().await;
        let nearest = floors.nearest_hazard(floors.cell_at(point)?, point.0.xz(), limit)?;
        return Some(MapPoint::new(nearest.x, point.0.y, nearest.y));
    }
    // Find the nearest solid voxel first, so that a large limit doesn't measure all that is within
    // it. Its surface is at most half a diagonal from its centre.
    let geometry = sight.map.geometry();
    let mut voxels = NearestFirst::new(
        SetVoxels(&geometry.voxels),
        sight.map.dimensions(),
        point,
        limit + HALF_DIAGONAL,
    );
    let (_, distance) = voxels.next(sight.counter).await?;
    let away = geometry.offset_from_nearest(point, limit.min(distance + HALF_DIAGONAL + 0.1))?;
    Some(MapPoint(point.0 - away))
}
