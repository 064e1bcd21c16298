//! Places the nodes of one brick: points in the middle of tight places.

use glam::{IVec3, Vec3A};
use smallvec::SmallVec;

use super::Source;
use super::seeds::seeds;
use super::shut::OFF_CENTRE;
use crate::geometry::{Contact, Nearby, Widened};
use crate::voxel::{BitGrid, Brick, MapPoint, Voxel, box_coords};

/// A point that gains room faster than this is in a corner or before a wall, and no passage.
const TIGHT_RATE: f32 = 0.67;

/// A flyer with less clearance than this fits openings that one start in each voxel would miss.
const SMALL: f32 = 1.0;

/// A place with this much more room than the flyer needs has free voxels, however it is turned.
const WIDEST: f32 = 2.0;

/// A place with this much room, in voxels, holds a voxel that is not solid.
const SOLID_ROOM: f32 = 1.5;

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
    /// The normal of the flat walls that it lies between, or zero if it has no room along them.
    across: Vec3A,
    /// How far from it are the points that it stands for, in voxels.
    pub spacing: f32,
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
        let Some(wall) = nearby
            .nearest(centre, least, clearance + WIDEST)
            .filter(|it| it.distance >= least)
        else {
            continue;
        };
        let covers = |node: &&mut Node| {
            let offset = centre.0 - node.point.0;
            if node.across.dot(wall.away).abs() > FLAT {
                // Between two flat walls, one node serves for all of their middle that it can see.
                let middle = MapPoint(node.point.0 + offset.reject_from_normalized(node.across));
                offset.length() < SLAB_SPACING
                    && (middle.distance(centre) < wall.distance
                        || nearby.is_clear(middle, centre, 0.02))
                    && nearby.is_clear(node.point, middle, clearance)
            } else {
                offset.length() < spacing / 2.0 && nearby.is_clear(node.point, centre, 0.02)
            }
        };
        if let Some(node) = nodes[first..].iter_mut().rev().find(covers) {
            node.spacing = node.spacing.max(node.point.distance(centre));
            continue;
        }
        // An opening that has a whole voxel in it has other seeds than the solid voxels at its rim.
        let widest = 2.0
            * match source.map.geometry().voxels.get(voxel) {
                true => SOLID_ROOM.max(clearance + 0.3),
                false => clearance + WIDEST,
            };
        let opposite =
            |at: MapPoint, wall: Contact| nearby.opposite(at, wall, widest - wall.distance);
        let is_tiny = clearance < SMALL && wall.distance < SMALL;
        let found = starts(voxel, is_tiny).into_iter().find_map(|start| {
            let least = least + OFF_CENTRE / 2.0;
            let wall = match is_tiny {
                true => nearby
                    .nearest(start, least, widest)
                    .filter(|it| it.distance >= least)?,
                false => wall,
            };
            let other = opposite(start, wall)?;
            if wall.away.dot(other.away) < -FLAT && wall.distance + other.distance < 2.0 * clearance
            {
                return None;
            }
            let Widened { point, room, rate } = nearby.widen(start, clearance, Vec3A::ZERO);
            let covers = |node: &Node| {
                node.point.distance(point) < 0.8 * spacing
                    && nearby.is_clear(node.point, point, clearance)
            };
            (rate < TIGHT_RATE
                && room >= clearance
                && point.distance(centre) <= DRIFT
                && shut.dimensions().clamp(point) == point
                && source.map.geometry().is_known(point, point, clearance)
                && !nodes[first..].iter().any(covers))
            .then_some((point, wall.away))
        });
        if let Some((point, across)) = found.filter(|it| !source.map.geometry().is_buried(it.0)) {
            let (u, v) = across.any_orthonormal_pair();
            let is_wide = [u, v].into_iter().all(|along| {
                let [from, to] = [-1.5, 1.5].map(|by| MapPoint(point.0 + along * by));
                nearby.is_clear(from, to, clearance)
            });
            nodes.push(Node {
                voxel,
                point,
                across: if is_wide { across } else { Vec3A::ZERO },
                spacing,
            });
        }
    }
}

/// The points of a voxel from which to look for the middle of a passage.
fn starts(voxel: Voxel, is_tiny: bool) -> SmallVec<[MapPoint; 8]> {
    let parts = if is_tiny { 2 } else { 1 };
    let centre = |part: IVec3| voxel.0.as_vec3a() + (part.as_vec3a() + 0.5) / parts as f32;
    box_coords(IVec3::ZERO, IVec3::splat(parts - 1))
        .map(centre)
        .map(MapPoint)
        .collect()
}
