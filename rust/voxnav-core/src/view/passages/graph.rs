//! The roadmap of a view's passages, and how searches read it.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::groups::LocalGroups;
use super::lists::BrickLists;
use super::nodes::{DRIFT, Node};
use super::passage::{Edge, Passage, PassageEnd};
use super::stale::Deferred;
use crate::view::{Layout, RegionId};
use crate::voxel::{BitGrid, Brick, Chunk, Dimensions, MapPoint, Table, box_coords};

/// The passages that start in one chunk.
#[derive(PartialEq)]
pub(super) struct Departures {
    /// The bricks that hold the lowest voxel of a cell in which one starts.
    bricks: Brick,
    /// By key.
    pub list: Vec<Passage>,
    pub groups: LocalGroups,
}

impl Departures {
    /// The index of the first passage from a region or a node.
    pub fn first_from(&self, region: RegionId) -> usize {
        self.list.partition_point(|it| it.key < region.key())
    }
}

#[derive(Clone, PartialEq)]
pub struct Passages {
    pub(super) layout: Layout,
    pub(super) shut: Arc<BitGrid>,
    pub(super) nodes: Arc<BrickLists<Node>>,
    pub(super) edges: BrickLists<Arc<Edge>>,
    pub(super) departures: Table<Departures>,
    pub(super) deferred: Deferred,
}

impl Passages {
    pub(in crate::view) fn none(dimensions: Dimensions, layout: Layout) -> Self {
        Self {
            layout,
            deferred: Deferred::default(),
            shut: Arc::new(BitGrid::empty(dimensions)),
            nodes: Arc::new(BrickLists::empty(dimensions)),
            edges: BrickLists::empty(dimensions),
            departures: Table::empty(dimensions.coarser(Chunk::SHIFT)),
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.departures.is_empty()
    }

    /// The passages that start in a region, or at a node.
    #[inline]
    pub fn from(&self, region: RegionId) -> &[Passage] {
        let brick = (region.cell.0 << self.layout.shift()) >> Brick::SHIFT;
        let Some(here) = self
            .departures
            .at(brick >> 3)
            .filter(|it| it.bricks.get(brick))
        else {
            return &[];
        };
        let list = &here.list[here.first_from(region)..];
        &list[..list.iter().take_while(|it| it.key == region.key()).count()]
    }

    /// The nodes within `reach` of a point that have a passage, nearest first.
    pub fn nodes_near(&self, point: MapPoint, reach: f32) -> Vec<PassageEnd> {
        let near = self
            .nodes
            .between(point.0 - reach - DRIFT, point.0 + reach + DRIFT);
        let near = near.filter(|node| node.point.distance(point) <= reach);
        let end = |node: &Node| Some(*self.from(self.layout.node_id(node.voxel)).first()?.from());
        let mut ends: Vec<_> = near.filter_map(end).collect();
        ends.sort_by_key(|end| end.point.distance(point).to_bits());
        ends
    }

    /// The ends of each edge that the flyer is too wide for, and where it is stopped.
    pub fn closed(&self) -> impl Iterator<Item = ([PassageEnd; 2], MapPoint)> {
        let edges = self.edges.0.iter().flat_map(|(_, list)| list.iter());
        edges
            .filter(|edge| !edge.is_suspended)
            .filter_map(|edge| Some((edge.ends, edge.closed_at?)))
    }

    /// Lists the departures again, in the chunks where the edges that differ from `earlier` end.
    pub(super) fn index(&mut self, earlier: &BrickLists<Arc<Edge>>) {
        let mut stale = FxHashSet::default();
        for at in self.edges.0.unshared(&earlier.0) {
            for edge in self.edges.chunk(at).iter().chain(earlier.chunk(at)) {
                stale.extend(edge.ends.map(|end| end.voxel.0 >> Chunk::SHIFT));
            }
        }
        for at in stale {
            let (mut list, mut bricks) = (Vec::new(), Brick::EMPTY);
            let edges = box_coords(at - 1, at + 1).flat_map(|at| self.edges.chunk(at));
            for edge in edges.filter(|edge| edge.is_open()) {
                for (end, is_reversed) in edge.ends.iter().zip([false, true]) {
                    if end.voxel.0 >> Chunk::SHIFT == at {
                        bricks.set((end.region.cell.0 << self.layout.shift()) >> Brick::SHIFT);
                        list.push(Passage {
                            key: end.region.key(),
                            edge: edge.clone(),
                            is_reversed,
                        });
                    }
                }
            }
            list.sort_by_key(|it| it.key);
            list.shrink_to_fit();
            let departures = (!list.is_empty()).then(|| Departures {
                bricks,
                groups: LocalGroups::of(&list),
                list,
            });
            self.departures.set(at, departures.map(Arc::new));
        }
    }

    pub(in crate::view) fn memory_beyond(&self, solid: &BitGrid) -> usize {
        let edge = |edge: &Arc<Edge>| size_of::<Edge>() + 24 + size_of_val(&*edge.points);
        self.shut.memory_beyond(solid)
            + self.nodes.0.memory_bytes(|list| size_of_val(&list[..]))
            + self
                .edges
                .0
                .memory_bytes(|list| list.iter().map(edge).sum())
            + (self.departures).memory_bytes(|it| {
                size_of::<Departures>() + it.list.len() * (size_of::<Passage>() + 4)
            })
    }
}
