//! A body's trajectory through a link, and whether it is clear.
//!
//! A drop goes out horizontally and then straight down. A jump is a parabola, and the straight line
//! under it must be clear too.

use glam::{Vec3A, Vec3Swizzles};

use crate::bake::{Link, LinkKind};
use crate::floor::{Floors, SpanRef};
use crate::voxel::{MapPoint, Voxel};

/// The number of line segments that approximate a parabola.
const ARC_PIECES: u32 = 8;

/// How far over the straight line a jump of this length rises.
pub fn jump_apex(length: f32) -> f32 {
    length / 6.0
}

/// Whether the walker of these floors touches nothing along the link, except the floors at its two
/// ends. `clearance` is the walker's radius plus the margin, in voxels.
pub fn is_clear(floors: &Floors, link: &Link, clearance: f32) -> bool {
    let (start, end) = (link.start, link.end);
    let (Some(first), Some(last)) = (floors.span_at(start), floors.span_at(end)) else {
        return false;
    };
    let fits = |from, to, grounds: &[SpanRef]| has_room(floors, from, to, clearance, grounds);
    if link.kind == LinkKind::Drop {
        let over = MapPoint(end.0.with_y(start.0.y));
        return fits(start, over, &[first]) && fits(over, end, &[last]);
    }
    let apex = jump_apex(start.0.xz().distance(end.0.xz()));
    let arc = |piece: u32| {
        let share = piece as f32 / ARC_PIECES as f32;
        MapPoint(start.lerp(end, share).0 + Vec3A::Y * 4.0 * apex * share * (1.0 - share))
    };
    fits(start, end, &[first, last])
        && (0..ARC_PIECES).all(|piece| fits(arc(piece), arc(piece + 1), &[first, last]))
}

/// Whether a capsule whose feet move from `from` to `to` touches nothing but the floors round
/// `grounds`.
fn has_room(
    floors: &Floors,
    from: MapPoint,
    to: MapPoint,
    clearance: f32,
    grounds: &[SpanRef],
) -> bool {
    let axis = (floors.height() / 2.0 - clearance).max(0.0);
    let [from, to] = [from, to].map(|feet| MapPoint(feet.0 + Vec3A::Y * (clearance + axis)));
    let is_ground = |Voxel(at): Voxel| {
        grounds.iter().any(|ground| {
            let reached = floors.walk(
                *ground,
                (ground.middle(), at.xz().as_vec2() + 0.5),
                |_, _, _| true,
            );
            reached.is_some_and(|span_ref| at.y < span_ref.at.y)
  // The floor's own edge, where it is bevelled or ends within a column.
  || at.y == ground.at.y - 1 && ground.middle().distance(at.xz().as_vec2() + 0.5) < clearance + 2.5
        })
    };
    // Use slightly less clearance, so that a ceiling at exactly the walker's height is not touched.
    !floors
        .map()
        .solid()
        .any_touched(from, to, Vec3A::Y * axis, clearance - 0.01, |voxel| {
            !is_ground(voxel)
        })
}
