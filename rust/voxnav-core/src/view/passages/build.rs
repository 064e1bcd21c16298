//! Builds or updates a view's passages, in pieces that any thread can take.

use std::sync::Arc;

use glam::IVec3;

use super::graph::{BrickLists, Edge};
use super::nodes::{DRIFT, Node};
use super::{Passages, Source, edges, nodes, shut};
use crate::geometry::Nearby;
use crate::voxel::{BitGrid, Brick, Chunk, Masks};

/// The most bricks of one piece. A brick full of passages takes a fraction of a millisecond.
const PIECE: usize = 24;

/// Some bricks of the chunk at some chunk coordinates.
type Piece = (IVec3, Brick);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Shut,
    Nodes,
    Edges,
}

pub(in crate::view) struct PassageBuild {
    source: Arc<Source>,
    stage: Stage,
    /// Boxes of voxels that hold every change of the geometry.
    changes: Vec<(IVec3, IVec3)>,
    earlier: Passages,
    passages: Passages,
}

/// What a piece has made.
pub(in crate::view) struct Made(Part);

enum Part {
    Shut(Option<Arc<Chunk>>),
    Nodes(Vec<Node>),
    Edges(Vec<Arc<Edge>>),
}

impl PassageBuild {
    /// Begins to update the `earlier` passages for some changes. Also returns the first pieces.
    pub fn new(
        source: Source,
        earlier: Passages,
        changes: Vec<(IVec3, IVec3)>,
    ) -> (Self, Vec<Piece>) {
        let clearance = source.size.clearance();
        let mut this = Self {
            source: Arc::new(source),
            stage: Stage::Shut,
            changes,
            passages: earlier.clone(),
            earlier,
        };
        let geometry = this.source.map.geometry();
        let pieces = match shut::dilation(clearance).reach() {
            0 if !shut::may_enter_solid_voxels(clearance) || geometry.detail.is_empty() => {
                this.passages.shut = Arc::new(geometry.voxels.clone());
                Vec::new()
            }
            0 => split(this.near_changes(0.0), |brick| {
                !(*geometry.voxels.brick(brick) | *this.earlier.shut.brick(brick)).is_empty()
            }),
            reach => this.near_changes(reach as f32).into_groups(),
        };
        (this, pieces)
    }

    fn near_changes(&self, reach: f32) -> Masks {
        let dimensions = self.source.map.dimensions();
        Masks::near(
            self.changes.iter().copied(),
            reach.ceil() as i32,
            dimensions,
            Brick::SHIFT,
        )
    }

    /// The work of a piece, which needs no lock.
    pub fn job(&self, (at, bricks): Piece) -> impl FnOnce() -> Made + use<> {
        let (source, stage) = (self.source.clone(), self.stage);
        // Only what the stage doesn't write, so that it need not be copied for writing.
        let shut = (stage != Stage::Shut).then(|| self.passages.shut.clone());
        let nodes = (stage == Stage::Edges).then(|| self.passages.nodes.clone());
        move || {
            let (geometry, clearance) = (source.map.geometry(), source.size.clearance());
            let each = bricks.ones().map(|brick| at * 8 + brick);
            Made(match (shut, nodes) {
                (Some(shut), Some(nodes)) => {
                    let mut made = Vec::new();
                    each.for_each(|brick| edges::join(&source, (&shut, &nodes), brick, &mut made));
                    Part::Edges(made)
                }
                (Some(shut), None) => {
                    let mut made = Vec::new();
                    each.for_each(|brick| nodes::place(&source, &shut, brick, &mut made));
                    Part::Nodes(made)
                }
                _ if shut::may_enter_solid_voxels(clearance) => {
                    Part::Shut(Chunk::pack_among(bricks, |brick| {
                        shut::shut_in(geometry, at * 8 + brick, clearance)
                    }))
                }
                _ => Part::Shut(shut::dilation(clearance).grow_chunk(&geometry.voxels, at, bricks)),
            })
        }
    }

    pub fn take(&mut self, (at, bricks): Piece, Made(part): Made) {
        match part {
            Part::Shut(new) => {
                let shut: &mut BitGrid = Arc::make_mut(&mut self.passages.shut);
                let brick = |brick| new.as_ref().map_or(Brick::EMPTY, |new| *new.brick(brick));
                shut.set_chunk(at, Chunk::patched(shut.chunk(at), bricks, brick));
            }
            Part::Nodes(new) => Arc::make_mut(&mut self.passages.nodes).replace(at, bricks, new),
            Part::Edges(new) => self.passages.edges.replace(at, bricks, new),
        }
    }

    /// The pieces of the next stage, or `None` after the last.
    pub fn next_stage(&mut self) -> Option<Vec<Piece>> {
        let (source, passages) = (&self.source, &self.passages);
        let (clearance, earlier) = (source.size.clearance(), &self.earlier);
        let has_nodes = |of: &BrickLists<Node>, brick| !of.brick(brick).is_empty();
        let (stage, pieces) = match self.stage {
            Stage::Shut => {
                let stale = self.near_changes(clearance + Nearby::WIDENING_REACH + 1.0);
                let may_have_nodes = |brick| {
                    !(*source.blocked.brick(brick) & !*passages.shut.brick(brick)).is_empty()
                        || has_nodes(&earlier.nodes, brick)
                };
                (Stage::Nodes, split(stale, may_have_nodes))
            }
            Stage::Nodes => {
                let stale = self.with_stale_edges();
                let had_nodes =
                    |brick| has_nodes(&passages.nodes, brick) || has_nodes(&earlier.nodes, brick);
                (Stage::Edges, split(stale, had_nodes))
            }
            Stage::Edges => return None,
        };
        self.stage = stage;
        Some(pieces)
    }

    /// The bricks whose edges may differ: those near a change, near a cell whose regions it has
    /// numbered anew, or near a node that differs.
    fn with_stale_edges(&self) -> Masks {
        let (source, now, before) = (&self.source, &self.passages.nodes, &self.earlier.nodes);
        let cell = source.regions.layout().lod_ratio() - 1;
        let blocked = source.size.clearance().ceil() as i32 + 1;
        let cells = (self.changes.iter())
            .map(|(low, high)| ((low - blocked) & !cell, (high + blocked) | cell));
        let moved = now.0.unshared(&before.0).flat_map(|at| {
            let differs = move |node: &&Node| {
                let brick = node.voxel.0 >> Brick::SHIFT;
                now.brick(brick) != before.brick(brick)
            };
            let nodes = now.chunk(at).iter().chain(before.chunk(at)).filter(differs);
            nodes.map(|node| (node.point.voxel().0, node.point.voxel().0))
        });
        let reach = (edges::REACH + DRIFT) as i32;
        Masks::near(
            cells.chain(moved),
            reach,
            source.map.dimensions(),
            Brick::SHIFT,
        )
    }

    pub fn finish(mut self) -> (Arc<Source>, Passages) {
        self.passages.index(&self.earlier.edges);
        (self.source, self.passages)
    }
}

/// The `stale` bricks that pass a test, as small pieces.
fn split(stale: Masks, has_work: impl Fn(IVec3) -> bool) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for (at, bricks) in stale.into_groups() {
        for (index, brick) in bricks.ones().filter(|it| has_work(at * 8 + it)).enumerate() {
            if index % PIECE == 0 {
                pieces.push((at, Brick::EMPTY));
            }
            pieces
                .last_mut()
                .into_iter()
                .for_each(|(_, bricks)| bricks.set(brick));
        }
    }
    pieces
}
