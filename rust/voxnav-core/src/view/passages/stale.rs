//! Which bricks' passages a change of the map makes stale.
//!
//! An obstacle that is under way changes the map in every tick, and the gaps round it don't last. So
//! the nodes near it are kept until it has stopped or gone, and the edges near it are only checked,
//! unless it is in the way of one.

use glam::IVec3;

use super::graph::BrickLists;
use super::nodes::{DRIFT, Node};
use super::{Source, edges};
use crate::geometry::{Geometry, Nearby};
use crate::voxel::{Brick, Chunk, Dimensions, Masks};

/// The lowest and the highest voxel of a box.
type VoxelBox = (IVec3, IVec3);

/// The bricks whose passages are to be found again once no obstacle moves near them.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Deferred {
    nodes: Masks,
    /// Those whose edges were made with an obstacle near, which may have been in their way.
    edges: Masks,
}

/// Boxes that hold every change of the geometry.
pub(super) struct Changes {
    lasting: Vec<VoxelBox>,
    /// Those at an obstacle that is or was under way.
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
        let (passing, lasting) = now.differences(before).partition(|(low, high)| {
            let mut moving = now.moving.iter().chain(&before.moving);
            moving.any(|(first, last)| (first.cmple(*high) & last.cmpge(*low)).all())
        });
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
        let all = self.within(reach).or(&deferred.nodes);
        deferred.nodes = all.clone().and(&unsettled);
        all.without(&unsettled)
            .or(&self.near(self.lasting.iter().copied(), reach))
    }

    /// The bricks whose edges may differ, and those of them whose edges may be kept if they are still
    /// clear. Edges depend on the geometry, on the numbers of the regions at their ends, and on nodes.
    pub fn stale_edges(
        &self,
        source: &Source,
        [before, now]: [&BrickLists<Node>; 2],
        deferred: &mut Deferred,
    ) -> (Masks, Masks) {
        let moved_nodes = now.0.unshared(&before.0).flat_map(|at| {
            let differs = move |node: &&Node| {
                let brick = node.voxel.0 >> Brick::SHIFT;
                now.brick(brick) != before.brick(brick)
            };
            let nodes = now.chunk(at).iter().chain(before.chunk(at)).filter(differs);
            nodes.map(|node| (node.point.voxel().0, node.point.voxel().0))
        });
        let lasting = (self.edges_near(source, &self.lasting))
            .or(&self.near(moved_nodes, edges::REACH + DRIFT));
        let passing = self.edges_near(source, &self.passing);
        let unsettled = self.edges_near(source, &source.map.geometry().moving);
        let lasting = lasting.or(&deferred.edges.clone().without(&unsettled));
        let to_check = passing.clone().without(&lasting).without(&deferred.edges);
        deferred.edges = std::mem::take(&mut deferred.edges)
            .or(&lasting)
            .and(&unsettled);
        (lasting.or(&passing), to_check)
    }

    fn edges_near(&self, source: &Source, boxes: &[VoxelBox]) -> Masks {
        let cell = source.regions.layout().lod_ratio() - 1;
        let blocked = source.size.clearance().ceil() as i32 + 1;
        let cells =
            (boxes.iter()).map(|(low, high)| ((low - blocked) & !cell, (high + blocked) | cell));
        self.near(cells, edges::REACH + DRIFT)
    }
}

impl Deferred {
    /// Records that a moving obstacle was in the way of the edges of some `bricks` of a chunk.
    pub fn add_edges(&mut self, at: IVec3, bricks: Brick) {
        self.edges.add_group(at, bricks);
    }
}
