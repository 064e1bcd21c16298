//! Traverses the cubes of a grid along a line, in order.

use std::ops::Range;

use glam::{DVec3, IVec3, Vec3A};

use super::{Brick, MapPoint, round_small};

/// The cubes of side `1 << shift` that `part` of a segment passes through, each with the part that
/// lies in it. Parts run from 0 at the segment's start to 1 at its end.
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
            // Where the line passes through an edge or a corner, skip the cubes that it only
            // touches.
            if at > began {
                return Some((here, began..at));
            }
        }
        None
    })
}

/// Calls `visit` with each brick that a segment passes through. This is several times faster than
/// [`walk`], because it uses single precision and one branch per step.
#[inline]
pub fn for_each_brick(from: MapPoint, to: MapPoint, mut visit: impl FnMut(IVec3)) {
    let side = Brick::SIDE as f32;
    let (origin, delta) = (from.0 / side, (to.0 - from.0) / side);
    let backward = delta.cmplt(Vec3A::ZERO);
    let inverse = delta.abs().max(Vec3A::splat(1e-30)).recip();
    let steps = Vec3A::select(backward, Vec3A::NEG_ONE, Vec3A::ONE);
    let mut brick = origin.floor();
    let first = Vec3A::select(backward, origin - brick, brick + 1.0 - origin);
    let mut taken = Vec3A::ZERO;
    loop {
        visit(round_small(brick));
        let exits = (first + taken) * inverse;
        let exit = exits.min_element();
        if !(..1.0).contains(&exit) {
            return;
        }
        let leaves = exits.cmple(Vec3A::splat(exit));
        taken += Vec3A::select(leaves, Vec3A::ONE, Vec3A::ZERO);
        brick += Vec3A::select(leaves, steps, Vec3A::ZERO);
    }
}
