//! Builds or updates a view's passages, in pieces that any thread can take.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::IVec3;

use super::edges::Joiner;
use super::lists::BrickLists;
use super::nodes::Node;
use super::passage::Edge;
use super::stale::{Changes, StaleEdges};
use super::{Passages, Source, edges, nodes, seeds, shut};
use crate::geometry::Geometry;
use crate::voxel::{BitGrid, Brick, Chunk, Masks};

/// The most bricks of one piece.
const PIECE: usize = 24;

/// A piece that has taken this long leaves its other bricks to a new piece.
const PIECE_TIME: Duration = Duration::from_micros(300);

/// A stage is heavy if it has more pieces than this, or a brick with more words of polygons. One such
/// brick can take many milliseconds.
const MANY_PIECES: usize = 64;
const MANY_WORDS: usize = 800;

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
    changes: Changes,
    stale_edges: Arc<StaleEdges>,
    /// The bricks in which nodes were joined again.
    joined: Masks,
    earlier: Passages,
    passages: Passages,
}

/// What a piece has made, and the bricks that it left undone.
pub(in crate::view) struct Made(Part, Brick);

enum Part {
    Shut(Option<Arc<Chunk>>),
    Nodes(Vec<Node>),
    /// With the bricks in which nodes were joined again.
    Edges(Vec<Arc<Edge>>, Brick),
}

impl PassageBuild {
    /// Begins to update the `earlier` passages of the geometry `before`. Also returns the first pieces.
    pub fn new(source: Source, earlier: Passages, before: Option<&Geometry>) -> (Self, Vec<Piece>) {
        let clearance = source.size.clearance();
        let mut this = Self {
            changes: Changes::between(before, source.map.geometry()),
            stale_edges: Arc::default(),
            joined: Masks::default(),
            source: Arc::new(source),
            stage: Stage::Shut,
            passages: earlier.clone(),
            earlier,
        };
        let geometry = this.source.map.geometry();
        let pieces = match shut::dilation(clearance).reach() {
            0 if !shut::may_enter_solid_voxels(clearance) || geometry.detail.is_empty() => {
                this.passages.shut = Arc::new(geometry.voxels.clone());
                Vec::new()
            }
            0 => split(this.changes.within(0.0), |brick| {
                !(*geometry.voxels.brick(brick) | *this.earlier.shut.brick(brick)).is_empty()
            }),
            reach => this.changes.within(reach as f32).into_groups(),
        };
        (this, pieces)
    }

    /// The work of a piece, which needs no lock.
    pub fn job(&self, (at, bricks): Piece) -> impl FnOnce() -> Made + use<> {
        let (source, stage) = (self.source.clone(), self.stage);
        // Only what the stage doesn't write, so that it need not be copied for writing.
        let shut = (stage != Stage::Shut).then(|| self.passages.shut.clone());
        let nodes = (stage == Stage::Edges).then(|| self.passages.nodes.clone());
        let (old_edges, stale) = (
            self.earlier.edges.0.at(at).cloned(),
            self.stale_edges.clone(),
        );
        move || {
            let (geometry, clearance) = (source.map.geometry(), source.size.clearance());
            let (began, mut left) = (Instant::now(), bricks);
            let each = bricks.ones().map_while(|brick| {
                (left == bricks || began.elapsed() < PIECE_TIME).then(|| {
                    left.put(brick, false);
                    at * 8 + brick
                })
            });
            let part = match (shut, nodes) {
                (Some(shut), Some(nodes)) => {
                    let (mut made, mut joined) = (Vec::new(), Brick::EMPTY);
                    let mut joiner = Joiner::new(&source, &shut, &nodes);
                    for node in each.flat_map(|brick| nodes.brick(brick)) {
                        let old = (old_edges.iter().flat_map(|it| it.iter()))
                            .filter(|it| it.ends[0].voxel == node.voxel);
                        if stale.has(node, clearance) {
                            joined.set(node.voxel.0 >> Brick::SHIFT);
                            joiner.join(node, &mut made);
                        } else {
                            made.extend(old.map(|edge| edges::checked(&source, edge)));
                        }
                    }
                    Part::Edges(made, joined)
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
            };
            Made(
                part,
                if stage == Stage::Shut {
                    Brick::EMPTY
                } else {
                    left
                },
            )
        }
    }

    /// Takes in what a piece has made, and returns what is left of the piece.
    pub fn take(&mut self, (at, bricks): Piece, Made(part, left): Made) -> Option<Piece> {
        let bricks = bricks & !left;
        match part {
            Part::Shut(new) => {
                let shut: &mut BitGrid = Arc::make_mut(&mut self.passages.shut);
                let brick = |brick| new.as_ref().map_or(Brick::EMPTY, |new| *new.brick(brick));
                shut.set_chunk(at, Chunk::patched(shut.chunk(at), bricks, brick));
            }
            Part::Nodes(new) => Arc::make_mut(&mut self.passages.nodes).replace(at, bricks, new),
            Part::Edges(new, joined) => {
                self.passages.edges.replace(at, bricks, new);
                self.joined.add_group(at, joined);
            }
        }
        (!left.is_empty()).then_some((at, left))
    }

    /// Whether the work from this stage's `pieces` on could make a frame late.
    pub fn is_heavy(&self, pieces: &[Piece]) -> bool {
        let detail = &self.source.map.geometry().detail;
        let is_dense = |(at, bricks): &Piece| {
            bricks
                .ones()
                .any(|brick| detail.words(at * 8 + brick).len() > MANY_WORDS)
        };
        self.stage == Stage::Nodes && (pieces.len() > MANY_PIECES || pieces.iter().any(is_dense))
    }

    /// The pieces of the next stage, or `None` after the last.
    pub fn next_stage(&mut self) -> Option<Vec<Piece>> {
        let (source, earlier) = (&self.source, &self.earlier);
        let Passages {
            shut,
            nodes,
            deferred,
            ..
        } = &mut self.passages;
        let has_nodes = |of: &BrickLists<Node>, brick| !of.brick(brick).is_empty();
        let (stage, pieces) = match self.stage {
            Stage::Shut => {
                let may_have_nodes = |brick| {
                    !seeds::unsure(source, shut, brick).is_empty()
                        || has_nodes(&earlier.nodes, brick)
                };
                (
                    Stage::Nodes,
                    split(self.changes.stale_nodes(source, deferred), may_have_nodes),
                )
            }
            Stage::Nodes if nodes.0.is_empty() && earlier.nodes.0.is_empty() => return None,
            Stage::Nodes => {
                let (stale, edges) =
                    self.changes
                        .stale_edges(source, [&earlier.nodes, nodes], deferred);
                self.stale_edges = Arc::new(edges);
                let had_nodes = |brick| has_nodes(nodes, brick) || has_nodes(&earlier.nodes, brick);
                (Stage::Edges, split(stale, had_nodes))
            }
            Stage::Edges => return None,
        };
        self.stage = stage;
        Some(pieces)
    }

    pub fn finish(mut self) -> (Arc<Source>, Passages) {
        self.stale_edges
            .defer(self.joined, &mut self.passages.deferred);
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
