//! A body's trajectory through a link, and whether it is clear.
//!
//! A drop goes out horizontally and then straight down. A jump is a parabola, and the straight line
//! under it must be clear too.

use glam::{Vec3A, Vec3Swizzles};

use crate::area::Reach;
use crate::bake::{Link, LinkKind};
use crate::floor::Floors;
use crate::voxel::MapPoint;

/// The number of line segments that approximate a parabola.
const ARC_PIECES: u32 = 8;
/// A sphere that stands on a slope of 45° is this share of its radius over the floor, and a little less.
const ON_SLOPE: f32 = 0.45;

/// How far over the straight line a jump of this length rises.
pub fn jump_apex(length: f32) -> f32 {
    length / 6.0
}

/// Whether the walker of these floors has floor at both ends of a link, and touches nothing between.
/// `clearance` is the walker's radius plus the margin, in voxels.
pub fn is_clear(floors: &Floors, link: &Link, clearance: f32) -> bool {
    let (start, end) = (link.start, link.end);
    if floors.cell_at(start).is_none() || floors.cell_at(end).is_none() {
        return false;
    }
    let fits = |from: MapPoint, to: MapPoint| {
        let (closure, reach) = (floors.map().closure(), Reach::walker(floors.body().height));
        has_room(floors, from, to, clearance)
            && !closure.is_some_and(|it| it.meets([from.0, to.0], reach))
    };
    if link.kind == LinkKind::Drop {
        let over = MapPoint(end.0.with_y(start.0.y));
        return fits(start, over) && fits(over, end);
    }
    let apex = jump_apex(start.0.xz().distance(end.0.xz()));
    let arc = |piece: u32| {
        let share = piece as f32 / ARC_PIECES as f32;
        MapPoint(start.lerp(end, share).0 + Vec3A::Y * 4.0 * apex * share * (1.0 - share))
    };
    fits(start, end) && (0..ARC_PIECES).all(|piece| fits(arc(piece), arc(piece + 1)))
}

/// Whether a capsule whose feet move from `from` to `to` touches nothing that is higher than a step.
fn has_room(floors: &Floors, from: MapPoint, to: MapPoint, clearance: f32) -> bool {
    // A little less, so that a ceiling at exactly the walker's height is not touched.
    let (height, clearance) = (floors.body().height - 0.05, clearance - 0.01);
    let lift = floors
        .step_height()
        .max(ON_SLOPE * clearance)
        .min(height / 2.0);
    let radius = clearance.min((height - lift) / 2.0);
    let (lowest, axis) = (lift + radius, height - lift - 2.0 * radius);
    let gaps = (axis / (radius / 2.0).max(0.25)).ceil().max(1.0);
    (0..=gaps as u32).all(|index| {
        let up = Vec3A::Y * (lowest + axis * index as f32 / gaps);
        (floors.map().geometry()).is_clear(MapPoint(from.0 + up), MapPoint(to.0 + up), radius)
    })
}
