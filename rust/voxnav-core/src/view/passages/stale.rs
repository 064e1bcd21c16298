//! Which bricks' passages a change of the map makes stale.
//!
//! An obstacle that is under way changes the map in every tick, and the gaps round it don't last. So
//! it makes no node and no edge: it only suspends the edges that it is in the way of.

use glam::{IVec3, Vec3A};

use super::lists::BrickLists;
use super::nodes::{DRIFT, Node};
use super::{Source, edges};
use crate::geometry::{Geometry, Nearby};
use crate::voxel::{Brick, Chunk, Dimensions, MapPoint, Masks};

/// With more changes than this, all nodes in the bricks near them are joined again.
const MOST_COMPARED: usize = 512;

/// The lowest and the highest voxel of a box.
type VoxelBox = (IVec3, IVec3);

/// The bricks whose nodes or edges were made while an obstacle moved near them. They are made again
/// once it has stopped or gone.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Deferred {
    nodes: Masks,
    edges: Masks,
}

/// Boxes that hold every change of the geometry.
pub(super) struct Changes {
    lasting: Vec<VoxelBox>,
    /// Those that may be due to obstacles under way.
    passing: Vec<VoxelBox>,
    dimensions: Dimensions,
}

impl Changes {
    pub fn between(before: Option<&Geometry>, now: &Geometry) -> Self {
        let dimensions = now.voxels.dimensions();
        let Some(before) = before else {
            let chunks = now.voxels.chunks().iter();
            let boxes = chunks.flat_map(|(index, chunk)| {
                let at = now.voxels.chunk_dimensions().coords(index);
                Chunk::boxes_round(at, *chunk.occupied(), |brick| *chunk.brick(brick))
            });
            return Self {
                lasting: boxes.collect(),
                passing: Vec::new(),
                dimensions,
            };
        };
        let meets = |movers: &[VoxelBox], (low, high): &VoxelBox| {
            movers
                .iter()
                .any(|(first, last)| (first.cmple(*high) & last.cmpge(*low)).all())
        };
        let is_at_mover = |it: &VoxelBox| meets(&now.moving, it) || meets(&before.moving, it);
        let cubes = now.cube_differences(before);
        let polygons = now.detail.polygon_differences(&before.detail);
        let (mut passing, mut lasting): (Vec<_>, Vec<_>) =
            cubes.chain(polygons).partition(is_at_mover);
        passing.extend(now.voxels.differences(&before.voxels));
        lasting.extend(now.settled.differences(&before.settled));
        lasting.extend(now.unknown_differences(before));
        // What comes to rest inside other solids changes no voxel.
        lasting.extend(before.moving.iter().filter(|it| !meets(&now.moving, it)));
        Self {
            lasting,
            passing,
            dimensions,
        }
    }

    fn near(&self, boxes: impl IntoIterator<Item = VoxelBox>, reach: f32) -> Masks {
        Masks::near(
            boxes.into_iter(),
            reach.ceil() as i32,
            self.dimensions,
            Brick::SHIFT,
        )
    }

    /// The bricks within `reach` voxels of any change.
    pub fn within(&self, reach: f32) -> Masks {
        self.near(self.lasting.iter().chain(&self.passing).copied(), reach)
    }

    /// The bricks whose nodes must be placed again now.
    pub fn stale_nodes(&self, source: &Source, deferred: &mut Deferred) -> Masks {
        let reach = source.size.clearance() + Nearby::WIDENING_REACH + 1.0;
        let unsettled = self.near(source.map.geometry().moving.iter().copied(), reach);
        let changed = self.near(self.lasting.iter().copied(), reach);
        let due = deferred.nodes.clone().without(&unsettled);
        deferred.nodes = std::mem::take(&mut deferred.nodes)
            .or(&changed)
            .and(&unsettled);
        changed.or(&due)
    }

    /// The bricks whose edges may differ, and which of their nodes must be joined again. Edges depend on
    /// the geometry, on the numbers of the regions at their ends, and on nodes.
    pub fn stale_edges(
        &self,
        source: &Source,
        [before, now]: [&BrickLists<Node>; 2],
        deferred: &Deferred,
    ) -> (Masks, StaleEdges) {
        let mut moved = Vec::new();
        for at in now.0.unshared(&before.0) {
            for (these, others) in [(now, before), (before, now)] {
                let differs =
                    |node: &&Node| !others.brick(node.voxel.0 >> Brick::SHIFT).contains(node);
                moved.extend(
                    these
                        .chunk(at)
                        .iter()
                        .filter(differs)
                        .map(|node| node.point),
                );
            }
        }
        let unsettled = self.edges_near(source, &source.map.geometry().moving);
        let voxels = moved.iter().map(|point| (point.voxel().0, point.voxel().0));
        let bricks = (self.near(voxels, edges::REACH + DRIFT))
            .or(&self.edges_near(source, &self.lasting))
            .or(&self.edges_near(source, &self.passing))
            .or(&deferred.edges.clone().without(&unsettled));
        let corners = |(low, high): &VoxelBox| [low.as_vec3a(), (high + 1).as_vec3a()];
        let is_few = self.lasting.len() + moved.len() <= MOST_COMPARED;
        let stale = StaleEdges {
            changes: is_few.then(|| (self.lasting.iter().map(corners).collect(), moved)),
            deferred: deferred.edges.clone(),
            unsettled,
        };
        (bricks, stale)
    }

    fn edges_near(&self, source: &Source, boxes: &[VoxelBox]) -> Masks {
        let cell = source.regions.layout().lod_ratio() - 1;
        let blocked = source.size.clearance().ceil() as i32 + 1;
        let cells =
            (boxes.iter()).map(|(low, high)| ((low - blocked) & !cell, (high + blocked) | cell));
        self.near(cells, edges::REACH + edges::MOST_BEND + DRIFT)
    }
}

/// Which nodes must be joined again. The edges of the others are only checked.
#[derive(Default)]
pub(super) struct StaleEdges {
    /// The corners of the lasting changes, and the nodes that came or went. `None` if they are many.
    changes: Option<(Vec<[Vec3A; 2]>, Vec<MapPoint>)>,
    deferred: Masks,
    /// The bricks whose edges a moving obstacle may be in the way of.
    unsettled: Masks,
}

impl StaleEdges {
    pub fn has(&self, node: &Node, clearance: f32) -> bool {
        let (at, brick) = (node.point.0, node.voxel.0 >> Brick::SHIFT);
        let Some((boxes, nodes)) = &self.changes else {
            return true;
        };
        let reach = edges::reach_of(node);
        let is_near = |[low, high]: &[Vec3A; 2]| {
            let gap = (low - at).max(at - high).max(Vec3A::ZERO);
            gap.max_element() < edges::GATE_REACH + clearance
                || gap.length() < reach + edges::MOST_BEND + 0.5 + clearance
        };
        (self.deferred.group(brick >> 3) & !self.unsettled.group(brick >> 3)).get(brick)
            || boxes.iter().any(is_near)
            || nodes.iter().any(|other| other.distance(node.point) < reach)
    }

    /// Updates `deferred`, given the bricks in which nodes were `joined` again.
    pub fn defer(&self, joined: Masks, deferred: &mut Deferred) {
        deferred.edges = joined.or(&self.deferred).and(&self.unsettled);
    }
}
