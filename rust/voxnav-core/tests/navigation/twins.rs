//! Slow and obvious versions of the fast routines.

use std::collections::BinaryHeap;

use glam::{DVec3, IVec3, Vec3};
use rustc_hash::FxHashMap;
use voxnav_core::voxel::{BitGrid, Voxel, box_coords};

use crate::support::voxels;

fn point_to_voxel(point: DVec3, voxel: IVec3) -> f64 {
    point.distance(point.clamp(voxel.as_dvec3(), voxel.as_dvec3() + 1.0))
}

/// The distance from a segment to the nearest solid voxel, or `most` if that is less.
pub fn clearance(solid: &BitGrid, from: Vec3, to: Vec3, most: f32) -> f32 {
    let (low, high) = ((from.min(to) - most).floor(), (from.max(to) + most).floor());
    let near = box_coords(low.as_ivec3(), high.as_ivec3()).filter(|at| solid.get(Voxel(*at)));
    near.fold(most, |least, voxel| {
        let at = |t: f64| point_to_voxel(from.as_dvec3().lerp(to.as_dvec3(), t), voxel);
        if at(0.5) - f64::from(from.distance(to)) / 2.0 > f64::from(least) {
            return least;
        }
        // The distance to a convex shape is convex along a line.
        let (mut low, mut high) = (0.0, 1.0);
        for _ in 0..if from == to { 0 } else { 40 } {
            let third = (high - low) / 3.0;
            match at(low + third) < at(high - third) {
                true => high -= third,
                false => low += third,
            }
        }
        least.min(at(low) as f32)
    })
}

/// Panics unless the whole polyline keeps `radius` and the margin from every solid voxel.
pub fn assert_touches_nothing(solid: &BitGrid, path: &[Vec3], radius: f32) {
    for leg in path.windows(2) {
        let clearance = clearance(solid, leg[0], leg[1], radius + 1.0);
        assert!(
            clearance >= radius + 0.099,
            "{leg:?} is {clearance} from a wall, for radius {radius}"
        );
    }
}

/// A number for each free voxel, equal for those that faces connect.
pub fn components(blocked: &BitGrid) -> FxHashMap<Voxel, usize> {
    let mut numbers = FxHashMap::default();
    for (number, seed) in voxels(blocked.dimensions()).enumerate() {
        let mut open = vec![seed];
        while let Some(voxel) = open.pop() {
            if is_free(blocked, voxel.0) && !numbers.contains_key(&voxel) {
                numbers.insert(voxel, number);
                open.extend(
                    IVec3::AXES
                        .iter()
                        .flat_map(|axis| [voxel.0 + axis, voxel.0 - axis])
                        .map(Voxel),
                );
            }
        }
    }
    numbers
}

fn is_free(blocked: &BitGrid, at: IVec3) -> bool {
    blocked.dimensions().contains(at) && !blocked.get(Voxel(at))
}

/// The least cost of every voxel from `start`, over the moves whose box is free and that
/// `price` gives a cost for.
pub fn dijkstra(
    blocked: &BitGrid,
    start: Voxel,
    price: impl Fn(IVec3, IVec3) -> Option<f64>,
) -> FxHashMap<Voxel, f64> {
    let mut costs = FxHashMap::default();
    let mut open = BinaryHeap::from([(!0.0_f64.to_bits(), start.0.to_array())]);
    while let Some((key, at)) = open.pop() {
        let (cost, at) = (f64::from_bits(!key), IVec3::from(at));
        if costs.contains_key(&Voxel(at)) {
            continue;
        }
        costs.insert(Voxel(at), cost);
        for next in box_coords(at - 1, at + 1).filter(|next| !costs.contains_key(&Voxel(*next))) {
            if box_coords(at.min(next), at.max(next)).all(|voxel| is_free(blocked, voxel))
                && let Some(price) = price(at, next)
            {
                open.push((!(cost + price).to_bits(), next.to_array()));
            }
        }
    }
    costs
}
