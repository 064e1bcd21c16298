//! Follows a line through the cubes of a grid, in order.

use std::ops::Range;

use glam::{DVec3, IVec3};

use super::MapPoint;

/// The cubes of side `1 << shift` that a part of a segment passes through, each with its own part.
/// Parts run from 0 at the segment's start to 1 at its end.
pub fn walk(
    from: MapPoint,
    to: MapPoint,
    part: Range<f64>,
    shift: u32,
) -> impl Iterator<Item = (IVec3, Range<f64>)> {
    let side = f64::from(1 << shift);
    let origin = from.0.as_dvec3() / side;
    let delta = to.0.as_dvec3() / side - origin;
    let moves = delta.cmpne(DVec3::ZERO);
    let ahead = DVec3::select(delta.cmpgt(DVec3::ZERO), DVec3::ONE, DVec3::ZERO);
    let mut cube = (origin + delta * part.start).floor();
    let mut at = part.start;
    std::iter::from_fn(move || {
        while at < part.end {
            let exits = DVec3::select(moves, (cube + ahead - origin) / delta, DVec3::INFINITY);
            let (axis, here, began) = (exits.min_position(), cube.as_ivec3(), at);
            cube[axis] += delta[axis].signum();
            at = exits[axis].clamp(at, part.end);
            // Through an edge or a corner, the cubes beside it get no part.
            if at > began {
                return Some((here, began..at));
            }
        }
        None
    })
}
