//! Connected components: which regions can reach each other.
//!
//! Each block knows the groups of regions that are connected within it, so labelling the components
//! only joins groups across the blocks' faces. A change that affects none of those joins keeps the
//! existing labels.

use std::sync::Arc;

use glam::IVec3;
use smallvec::{SmallVec, smallvec};

use super::block::RegionBlock;
use super::regions::{RegionId, Regions};
use super::union_find::UnionFind;
use crate::voxel::{BitGrid, Brick, Cell, Table, box_coords};

/// A connected component of a view's free voxels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ComponentId(pub(super) u32);

/// The sorted pairs of a block's group and a neighbouring block's group that are connected.
type GroupPairs = SmallVec<[(u32, u32); 2]>;

/// How a block connects to its lower neighbour along each axis.
#[derive(PartialEq, Eq)]
struct BlockJoins {
    groups: u32,
    face_pairs: [GroupPairs; 3],
}

#[derive(PartialEq, Eq)]
pub(super) struct ComponentLabels {
    /// `None` for a block that has one group, which connects to group 0 of each lower neighbour.
    joins: Table<BlockJoins>,
    components: Arc<ComponentTable>,
}

#[derive(PartialEq, Eq)]
struct ComponentTable {
    /// The index in `of_group` of each block's first group, followed by the total count.
    first_group: Vec<u32>,
    of_group: Vec<u32>,
    /// For each component, the lowest and the highest block of its bounding box.
    bounds: Vec<(IVec3, IVec3)>,
}

impl ComponentLabels {
    /// Updates the labels of `earlier` regions. Without `earlier`, it starts from those of an empty
    /// map.
    pub fn new(regions: &Regions, earlier: Option<(&Regions, &Self)>) -> Self {
        let blocks = regions.blocks.dimensions();
        let (before, mut joins) = match earlier {
            Some((regions, labels)) => (regions.blocks.clone(), labels.joins.clone()),
            None => (Table::empty(blocks), Table::empty(blocks)),
        };
        let mut stale: Vec<_> = (regions.blocks.unshared(&before))
            .flat_map(|at| [at, at + IVec3::X, at + IVec3::Y, at + IVec3::Z])
            .filter(|at| blocks.contains(*at))
            .collect();
        stale.sort_unstable_by_key(|at| blocks.index(*at));
        stale.dedup();
        let mut kept = earlier.map(|(_, labels)| labels.components.clone());
        for at in stale {
            let old = joins.at(at).map(|old| &**old);
            let is_new =
                |at| regions.blocks.get(at).map(Arc::as_ptr) != before.get(at).map(Arc::as_ptr);
            let new = BlockJoins::of(regions, at, old, is_new);
            if new.as_ref() != old {
                joins.set(at, new.map(Arc::new));
                kept = None;
            }
        }
        Self {
            components: kept.unwrap_or_else(|| Arc::new(ComponentTable::new(&joins))),
            joins,
        }
    }

    #[inline]
    pub fn of(&self, regions: &Regions, region: RegionId) -> ComponentId {
        let first = self.components.first_group[regions.block_index(region.cell)];
        ComponentId(self.components.of_group[(first + regions.group(region)) as usize])
    }

    pub fn block_has(&self, block: usize, labels: &[ComponentId]) -> bool {
        let first = &self.components.first_group;
        self.components.of_group[first[block] as usize..first[block + 1] as usize]
            .iter()
            .any(|label| labels.binary_search(&ComponentId(*label)).is_ok())
    }

    /// Whether this is the label of any free voxel.
    pub fn has(&self, label: ComponentId) -> bool {
        (label.0 as usize) < self.components.bounds.len()
    }

    pub fn block_bounds(&self, label: ComponentId) -> (IVec3, IVec3) {
        self.components.bounds[label.0 as usize]
    }

    pub fn is_shared_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.components, &other.components)
    }

    pub fn memory_bytes(&self) -> usize {
        let components = &*self.components;
        self.joins.memory_bytes(|_| size_of::<BlockJoins>())
            + size_of_val(&*components.first_group)
            + size_of_val(&*components.of_group)
            + size_of_val(&*components.bounds)
    }
}

impl BlockJoins {
    /// Reuses the pairs of `old` for each face that has no new block on either side.
    fn of(
        regions: &Regions,
        at: IVec3,
        old: Option<&Self>,
        is_new: impl Fn(IVec3) -> bool,
    ) -> Option<Self> {
        let face_pairs = [0, 1, 2].map(|axis| {
            let before = at - IVec3::AXES[axis];
            match at[axis] > 0 && (is_new(at) || is_new(before)) {
                true => pairs_across(regions, at, axis),
                false => old.map_or_else(|| smallvec![(0, 0)], |old| old.face_pairs[axis].clone()),
            }
        });
        let groups = regions.group_count(at);
        let is_plain = groups == 1
            && face_pairs
                .iter()
                .all(|pairs_across| pairs_across[..] == [(0, 0)]);
        (!is_plain).then_some(Self { groups, face_pairs })
    }
}

fn pairs_across(regions: &Regions, at: IVec3, axis: usize) -> GroupPairs {
    let side = -IVec3::AXES[axis];
    let [own, other] = [at, at + side].map(|at| regions.blocks.at(at).map(|block| &**block));
    let most = u64::from(regions.group_count(at)) * u64::from(regions.group_count(at + side));
    let group_of = |block: Option<&RegionBlock>, cell, number| {
        block.map_or(0, |block| {
            block.group(block.regions(Cell(cell)).start + number)
        })
    };
    let face = Brick::filled(IVec3::ZERO, IVec3::splat(7) + side * 7)
        & BitGrid::inside(regions.cell_dimensions(), at);
    let mut pairs_across = GroupPairs::new();
    let mut add = |pair| {
        if pairs_across.last() != Some(&pair) {
            pairs_across.push(pair);
        }
    };
    for cell in face.ones().take_while(|_| most > 0) {
        let mut meets = false;
        match own.filter(|own| !own.open.get(cell)) {
            None => {
                add((group_of(own, cell, 0), group_of(other, cell + side, 0)));
                meets = true;
            }
            Some(own) => {
                for region in own.regions(Cell(cell)) {
                    for crossing in own.crossings(region).iter().filter(|it| it.low[axis] < 0) {
                        add((
                            own.group(region),
                            group_of(other, cell + side, crossing.region.into()),
                        ));
                        meets = true;
                    }
                }
            }
        }
        if meets && most == 1 {
            break;
        }
    }
    pairs_across.sort_unstable();
    pairs_across.dedup();
    pairs_across
}

impl ComponentTable {
    fn new(joins: &Table<BlockJoins>) -> Self {
        let blocks = joins.dimensions();
        let places = || box_coords(IVec3::ZERO, blocks.size() - 1).enumerate();
        let mut first_group = Vec::with_capacity(blocks.count() as usize + 1);
        first_group.push(0);
        for (index, _) in places() {
            let groups = joins.at_index(index).map_or(1, |joins| joins.groups);
            first_group.push(first_group[index] + groups);
        }
        let mut groups = UnionFind::new(first_group[first_group.len() - 1] as usize);
        for (index, at) in places() {
            for axis in (0..3).filter(|axis| at[*axis] > 0) {
                let other = blocks.index(at - IVec3::AXES[axis]);
                let pairs_across = joins
                    .at_index(index)
                    .map(|joins| &joins.face_pairs[axis][..]);
                for (own, theirs) in pairs_across.unwrap_or(&[(0, 0)]) {
                    groups.join(first_group[index] + own, first_group[other] + theirs);
                }
            }
        }
        let (of_group, count) = groups.into_groups();
        let mut bounds = vec![(IVec3::MAX, IVec3::MIN); count as usize];
        for (index, at) in places() {
            for &label in &of_group[first_group[index] as usize..first_group[index + 1] as usize] {
                let (low, high) = &mut bounds[label as usize];
                (*low, *high) = (low.min(at), high.max(at));
            }
        }
        Self {
            first_group,
            of_group,
            bounds,
        }
    }
}
