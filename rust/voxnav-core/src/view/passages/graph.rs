//! The roadmap of a view's passages, and how searches read it.

use std::sync::Arc;

use glam::{IVec3, Vec3A};
use rustc_hash::FxHashSet;

use super::components::LocalGroups;
use super::nodes::{DRIFT, Node};
use super::stale::Deferred;
use crate::view::{Layout, RegionId};
use crate::voxel::{BitGrid, Brick, Chunk, Dimensions, MapPoint, Table, Voxel, box_coords};

/// A node, or a free voxel's centre.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PassageEnd {
    pub region: RegionId,
    pub voxel: Voxel,
    pub point: MapPoint,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Edge {
    /// The first is the node that owns the edge.
    pub ends: [PassageEnd; 2],
    /// From the first end to the second, both included.
    pub points: Box<[MapPoint]>,
    pub length: f32,
    /// For an edge that the flyer is too wide for: where it is stopped.
    pub closed_at: Option<MapPoint>,
    /// Whether a moving obstacle is in its way. The region at its end may then no longer exist.
    pub is_suspended: bool,
}

impl Edge {
    pub fn open(ends: [PassageEnd; 2], corners: Vec<MapPoint>) -> Self {
        let points: Box<[_]> = [ends[0].point]
            .into_iter()
            .chain(corners)
            .chain([ends[1].point])
            .collect();
        Self {
            ends,
            length: points.windows(2).map(|leg| leg[0].distance(leg[1])).sum(),
            points,
            closed_at: None,
            is_suspended: false,
        }
    }

    fn is_open(&self) -> bool {
        self.closed_at.is_none() && !self.is_suspended
    }

    pub fn closed(ends: [PassageEnd; 2], at: MapPoint) -> Self {
        Self {
            closed_at: Some(at),
            ..Self::open(ends, Vec::new())
        }
    }
}

/// Something that belongs to the brick of one voxel.
pub(super) trait InBrick: Clone + PartialEq {
    fn voxel(&self) -> Voxel;

    /// Its brick's [`Brick::index`].
    fn brick_index(&self) -> usize {
        Brick::index(self.voxel().0 >> Brick::SHIFT)
    }
}

impl InBrick for Node {
    fn voxel(&self) -> Voxel {
        self.voxel
    }
}

impl InBrick for Arc<Edge> {
    fn voxel(&self) -> Voxel {
        self.ends[0].voxel
    }
}

/// A list for each chunk, in the order of its bricks. Copies share their chunks.
#[derive(Clone, PartialEq)]
pub(super) struct BrickLists<T>(pub Table<Vec<T>>);

impl<T: InBrick> BrickLists<T> {
    pub fn empty(dimensions: Dimensions) -> Self {
        Self(Table::empty(dimensions.coarser(Chunk::SHIFT)))
    }

    pub fn chunk(&self, at: IVec3) -> &[T] {
        self.0.get(at).map_or(&[], |list| list)
    }

    pub fn brick(&self, at: IVec3) -> &[T] {
        let (list, index) = (self.chunk(at >> 3), Brick::index(at));
        let list = &list[list.partition_point(|it| it.brick_index() < index)..];
        &list[..list.partition_point(|it| it.brick_index() == index)]
    }

    /// The items whose bricks overlap a box.
    pub fn between(&self, low: Vec3A, high: Vec3A) -> impl Iterator<Item = &T> {
        let last = (self.0.dimensions().size() * Chunk::SIDE - 1).as_vec3a();
        let [low, high] =
            [low, high].map(|at| at.clamp(Vec3A::ZERO, last).as_ivec3() >> Brick::SHIFT);
        box_coords(low >> 3, high >> 3).flat_map(move |at| {
            let (list, wanted) = (self.chunk(at), Brick::filled(low - at * 8, high - at * 8));
            let layer = |z: i32| list.partition_point(|it| (it.voxel().0.z >> Brick::SHIFT) < z);
            (list[layer(low.z)..layer(high.z + 1)].iter())
                .filter(move |it| wanted.get(it.voxel().0 >> Brick::SHIFT))
        })
    }

    /// Replaces the items of some `bricks` of a chunk by `new`, which is in the order of its bricks.
    /// The chunk stays shared if they are the same.
    pub fn replace(&mut self, at: IVec3, bricks: Brick, mut new: Vec<T>) {
        let is_replaced = |it: &&T| bricks.get(it.voxel().0 >> Brick::SHIFT);
        if !self.chunk(at).iter().filter(is_replaced).eq(&new) {
            new.extend(self.chunk(at).iter().filter(|it| !is_replaced(it)).cloned());
            new.sort_by_key(T::brick_index);
            new.shrink_to_fit();
            self.0.set(at, (!new.is_empty()).then(|| Arc::new(new)));
        }
    }
}

/// One direction of an open edge.
#[derive(Clone, Debug, PartialEq)]
pub struct Passage {
    /// The [`RegionId::key`] of its start.
    key: u64,
    edge: Arc<Edge>,
    is_reversed: bool,
}

impl Passage {
    #[inline]
    pub fn from(&self) -> &PassageEnd {
        &self.edge.ends[usize::from(self.is_reversed)]
    }

    #[inline]
    pub fn to(&self) -> &PassageEnd {
        &self.edge.ends[usize::from(!self.is_reversed)]
    }

    #[inline]
    pub fn length(&self) -> f32 {
        self.edge.length
    }

    /// From its start to its end, both included. The flyer fits all the way.
    pub fn points(&self) -> impl DoubleEndedIterator<Item = MapPoint> {
        let (points, last) = (&self.edge.points, self.edge.points.len() - 1);
        (0..=last).map(move |index| {
            points[if self.is_reversed {
                last - index
            } else {
                index
            }]
        })
    }
}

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

    /// The points of each open edge.
    pub fn lines(&self) -> impl Iterator<Item = &[MapPoint]> {
        let edges = self.edges.0.iter().flat_map(|(_, list)| list.iter());
        edges
            .filter(|edge| edge.is_open())
            .map(|edge| &*edge.points)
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
