//! The points of gates and cells at which a walker's search puts its nodes.

use std::sync::Arc;

use glam::{Vec2, Vec3A};

use super::Walker;
use crate::floor::{Cell, Gate};
use crate::view::CostField;
use crate::voxel::MapPoint;

pub(super) fn point_key(at: Vec2) -> u32 {
    (at.x.to_bits().wrapping_mul(0x9e37_79b1)).rotate_left(13)
        ^ at.y.to_bits().wrapping_mul(0x85eb_ca6b)
}

pub(super) fn is_costly(cell: Cell, costs: &CostField) -> bool {
    let ((low, high), (bottom, top)) = (cell.bounds(), cell.heights());
    costs.blocking.as_ref().is_some_and(|it| {
        it.may_cost(
            MapPoint::new(low.x, bottom, low.y),
            MapPoint::new(high.x, top + 1.0, high.y),
        )
    })
}

/// About the range of a gate that keeps `clearance` from its ends, measured from its best point.
#[inline]
pub(super) fn usable(gate: &Gate, clearance: f32) -> (f32, f32) {
    (
        (gate.extent.0 + clearance).min(0.0),
        (gate.extent.1 - clearance).max(0.0),
    )
}

/// The place along a gate that makes the way from one point to another shortest.
#[inline]
pub(super) fn crossing(gate: &Gate, from: Vec2, to: Vec2, clearance: f32) -> f32 {
    let (from, to, (first, last)) = (from - gate.best, to - gate.best, usable(gate, clearance));
    let (before, after) = (
        gate.way.perp_dot(from).abs(),
        gate.way.perp_dot(to).abs() + 1e-6,
    );
    let place = (gate.way.dot(from) * after + gate.way.dot(to) * before) / (before + after);
    place.max(first).min(last)
}

/// The points of a grid in a cell at which the body fits, and that have a costlier neighbour.
pub(super) fn rim_points(walker: Walker, cell: Cell, costs: &CostField) -> Arc<[Vec3A]> {
    let (low, high) = cell.bounds();
    let [first, last] = [low, high].map(|at| (at / 2.0).as_ivec2().extend(0));
    let grid = crate::voxel::box_coords(first, last).map(|at| at.truncate().as_vec2() * 2.0 + 0.5);
    let on_rim = grid.filter(|at| cell.holds(*at)).filter_map(|at| {
        let point = Vec3A::new(at.x, cell.ground(at).height, at.y);
        let rate = |by: Vec2| costs.blocking_rate(point + Vec3A::new(by.x, 0.0, by.y));
        let own = rate(Vec2::ZERO);
        // A shortest path bends only where a costly area juts out: diagonally next to it.
        let is_corner = |by: Vec2| {
            rate(by) > own && (rate(by.with_x(0.0)) <= own) == (rate(by.with_y(0.0)) <= own)
        };
        let mut diagonals = [(2.0, 2.0), (2.0, -2.0), (-2.0, 2.0), (-2.0, -2.0)].into_iter();
        (diagonals.any(|by| is_corner(by.into())) && walker.floors.fits(cell, at, walker.keep()))
            .then_some(point)
    });
    on_rim.collect()
}
