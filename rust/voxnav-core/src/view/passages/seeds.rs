//! Finds, from the voxels alone, where a passage may be.

use std::sync::PoisonError;

use glam::IVec3;

use super::Source;
use super::shut::may_enter_solid_voxels;
use super::window::Window;
use crate::bake::Unknown;
use crate::voxel::{BitGrid, Brick, box_coords};

/// The voxels of a brick at which a passage may be: those that lie between two parts of the free
/// space, and those that are far from all of it.
pub(super) fn seeds(source: &Source, shut: &BitGrid, brick: IVec3) -> Brick {
    let inside = BitGrid::inside(shut.dimensions(), brick);
    let unsure = unsure(source, shut, brick) & inside;
    if unsure.is_empty() {
        return unsure;
    }
    let (origin, solid) = (brick * Brick::SIDE - 4, &source.map.geometry().voxels);
    let is_small = may_enter_solid_voxels(source.size.clearance());
    // Most bricks lie on a floor or a wall, and look just like others that had no seeds.
    let is_all_known = unknown_near(source, brick).is_none();
    let look = (is_all_known
        && shut.dimensions().contains(origin)
        && shut.dimensions().contains(origin + 15))
    .then(|| {
        fingerprint(
            &[&source.blocked, shut, solid][..2 + usize::from(is_small)],
            brick,
        )
    });
    let barren = || source.barren.lock().unwrap_or_else(PoisonError::into_inner);
    if look.is_some_and(|look| barren().contains(&look)) {
        return Brick::EMPTY;
    }
    let (free, open) = (
        Window::unset(&source.blocked, origin),
        Window::unset(shut, origin),
    );
    // Over a flat wall, this many steps lead from every unsure voxel to a free one.
    let depth = if source.size.clearance() < 1.6 { 2 } else { 3 };
    // The open part of a solid voxel may lie on either side of a thin wall.
    let empty = match is_small {
        true => Window::unset(solid, origin),
        false => open,
    };
    let (mut near, mut once, mut twice) = (Brick::EMPTY, Brick::EMPTY, Brick::EMPTY);
    for part in free.parts() {
        let grown = (0..depth).fold(part, |grown, _| grown.grown(&empty));
        near |= grown.core();
        if part != free {
            let reached = grown.grown(&open).core();
            twice |= once & reached;
            once |= reached;
        }
    }
    let seeds = unsure & (twice | !near);
    if seeds.is_empty() {
        barren().extend(look);
    }
    seeds
}

/// The voxels of a brick that are blocked, but may have room for the flyer off their centres.
pub(super) fn unsure(source: &Source, shut: &BitGrid, brick: IVec3) -> Brick {
    let unsure = *source.blocked.brick(brick) & !*shut.brick(brick);
    match (!unsure.is_empty())
        .then(|| unknown_near(source, brick))
        .flatten()
    {
        None => unsure,
        Some(unknown) if unknown.is_unbaked => Brick::EMPTY,
        Some(unknown) => unsure & !*unknown.voxels.brick(brick),
    }
}

/// What is unknown, if any of that is in a brick or the 26 round it.
fn unknown_near(source: &Source, brick: IVec3) -> Option<&Unknown> {
    let is_near =
        |it: &&Unknown| box_coords(brick - 1, brick + 1).any(|at| !it.voxels.brick(at).is_empty());
    source.map.geometry().unknown.as_ref().filter(is_near)
}

/// A hash of some grids' bits in a brick and the 26 round it.
fn fingerprint(grids: &[&BitGrid], brick: IVec3) -> u64 {
    let mix = |hash: u64, word: u64| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as u64 ^ (product as u64).wrapping_add(1)
    };
    let bricks = box_coords(brick - 1, brick + 1)
        .flat_map(|at| grids.iter().map(move |grid| grid.brick(at)));
    let of_brick = |bits: &Brick| match bits.is_empty() {
        true => 0,
        false => bits.0.into_iter().fold(0x243f_6a88_85a3_08d3, mix),
    };
    bricks.map(of_brick).fold(0x1319_8a2e_0370_7344, mix)
}
