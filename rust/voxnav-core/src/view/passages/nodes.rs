//! Places the nodes of one brick: points in the middle of tight places.

use glam::{IVec3, Vec3A};
use smallvec::SmallVec;

use super::Source;
use super::shut::{OFF_CENTRE, may_enter_solid_voxels};
use super::window::Window;
use crate::geometry::{Nearby, Widened};
use crate::voxel::{BitGrid, Brick, MapPoint, Voxel, box_coords};

/// A point that gains room faster than this is in a corner or before a wall, and no passage.
const TIGHT_RATE: f32 = 0.67;

/// A flyer with less clearance than this fits openings that one start in each voxel would miss.
const SMALL: f32 = 1.0;

/// A place with this much more room than the flyer needs has free voxels, however it is turned.
const WIDEST: f32 = 2.0;

/// Walls are parallel if the absolute value of their normals' dot product is above this.
const FLAT: f32 = 0.995;

/// How far apart the nodes between two parallel walls lie, in voxels.
pub(super) const SLAB_SPACING: f32 = 4.5;

/// The farthest that a node lies from its voxel's centre.
pub(super) const DRIFT: f32 = 3.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Node {
    /// The voxel from which the node was found. It has no other, so this names the node.
    pub voxel: Voxel,
    pub point: MapPoint,
    /// The direction away from its nearest wall.
    across: Vec3A,
    /// How far from it are the points that it stands for, in voxels.
    pub spacing: f32,
}

/// The voxels of a brick at which a passage may be: those that lie between two parts of the free
/// space, and those that are far from all of it.
fn seeds(source: &Source, shut: &BitGrid, brick: IVec3) -> Brick {
    let inside = BitGrid::inside(shut.dimensions(), brick);
    let unsure = *source.blocked.brick(brick) & !*shut.brick(brick) & inside;
    if unsure.is_empty() {
        return unsure;
    }
    let origin = brick * Brick::SIDE - 4;
    let (free, open) = (
        Window::unset(&source.blocked, origin),
        Window::unset(shut, origin),
    );
    // Over a flat wall, this many steps lead from every unsure voxel to a free one.
    let depth = if source.size.clearance() < 1.6 { 2 } else { 3 };
    // The open part of a solid voxel may lie on either side of a thin wall.
    let empty = match may_enter_solid_voxels(source.size.clearance()) {
        true => Window::unset(&source.map.geometry().voxels, origin),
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
    unsure & (twice | !near)
}

pub(super) fn place(source: &Source, shut: &BitGrid, brick: IVec3, nodes: &mut Vec<Node>) {
    let (seeds, origin) = (seeds(source, shut, brick), brick * Brick::SIDE);
    let Some((low, high)) = seeds.bounds() else {
        return;
    };
    let (clearance, spacing) = (source.size.clearance(), source.spacing());
    let [low, high] = [low, high].map(|at| Voxel(origin + at).centre());
    let nearby = (source.map.geometry()).nearby(low, high, clearance + Nearby::WIDENING_REACH);
    let first = nodes.len();
    for voxel in seeds.ones().map(|at| Voxel(origin + at)) {
        let (centre, least) = (voxel.centre(), clearance - OFF_CENTRE);
        let Some(wall) = nearby.nearest(centre, least, clearance + WIDEST).filter(|it| it.distance >= least) else {
            continue;
        };
        // Between two flat walls, one node serves for all that it can see.
        let spacing_of = |node: &Node| match node.across.dot(wall.away).abs() > FLAT {
            true => SLAB_SPACING,
            false => 0.8 * spacing,
        };
        let covers = |node: &&mut Node| {
            node.point.distance(centre) < spacing_of(node)
                && nearby.is_clear(node.point, centre, least.max(0.02))
        };
        if let Some(node) = nodes[first..].iter_mut().rev().find(covers) {
            node.spacing = node.spacing.max(node.point.distance(centre));
            continue;
        }
        let found = starts(voxel, clearance).into_iter().find_map(|start| {
            let wall = match start == centre {
                true => wall,
                false => (nearby.nearest(start, least + OFF_CENTRE / 2.0, clearance + WIDEST))
                    .filter(|it| it.distance >= least + OFF_CENTRE / 2.0)?,
            };
            if !nearby.is_opposed(start, wall, 2.0 * (clearance + WIDEST) - wall.distance) {
                return None;
            }
            let Widened { point, room, rate } = nearby.widen(start, clearance, Vec3A::ZERO);
            let covers = |node: &Node| {
                node.point.distance(point) < 0.6 * spacing && nearby.is_clear(node.point, point, clearance)
            };
            (rate < TIGHT_RATE
                && room >= clearance
                && point.distance(centre) <= DRIFT
                && shut.dimensions().clamp(point) == point
                && !nodes[first..].iter().any(covers))
            .then_some((point, wall.away))
        });
        if let Some((point, across)) = found.filter(|it| !source.map.geometry().is_buried(it.0)) {
            nodes.push(Node { voxel, point, across, spacing });
        }
    }
}

/// The points of a voxel from which to look for the middle of a passage.
fn starts(voxel: Voxel, clearance: f32) -> SmallVec<[MapPoint; 8]> {
    let parts = if clearance < SMALL { 2 } else { 1 };
    let centre = |part: IVec3| voxel.0.as_vec3a() + (part.as_vec3a() + 0.5) / parts as f32;
    box_coords(IVec3::ZERO, IVec3::splat(parts - 1))
        .map(centre)
        .map(MapPoint)
        .collect()
}
