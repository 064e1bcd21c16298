//! Which regions can reach each other.
//!
//! Each block knows the groups of regions that are connected within it, so labelling only joins
//! groups across the blocks' faces. A change that leaves those joins alone leaves the labels alone.

use std::sync::Arc;

use glam::IVec3;
use smallvec::{SmallVec, smallvec};

use super::regions::{RegionId, Regions};
use super::union_find::UnionFind;
use crate::voxel::{Cell, Table, box_coords};

/// A connected component of a view's free voxels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(u32);

/// Pairs of a block's group and a neighbour's that meet, in order.
type Seam = SmallVec<[(u32, u32); 2]>;

/// How a block hangs together with the ones before it along each axis.
#[derive(PartialEq, Eq)]
struct Joins {
    groups: u32,
    seams: [Seam; 3],
}

#[derive(PartialEq, Eq)]
pub(super) struct Labels {
    /// None for a block of one group that meets the first group of each of those neighbours.
    joins: Table<Joins>,
    components: Arc<Components>,
}

#[derive(PartialEq, Eq)]
struct Components {
    /// Where each block's groups begin in `of_group`, and where the last one's end.
    first_group: Vec<u32>,
    of_group: Vec<u32>,
    /// For each label, the lowest and the highest block that has it.
    bounds: Vec<(IVec3, IVec3)>,
}

impl Labels {
    /// `earlier` has other regions and their labels: by default, those of an empty map.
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
            let new = Joins::of(regions, at);
            if new.as_ref() != joins.at(at).map(|old| &**old) {
                joins.set(at, new.map(Arc::new));
                kept = None;
            }
        }
        Self {
            components: kept.unwrap_or_else(|| Arc::new(Components::new(&joins))),
            joins,
        }
    }

    #[inline]
    pub fn of(&self, regions: &Regions, region: RegionId) -> Label {
        let first = self.components.first_group[regions.block_index(region.cell)];
        Label(self.components.of_group[(first + regions.group(region)) as usize])
    }

    pub fn block_has(&self, block: usize, label: Label) -> bool {
        let first = &self.components.first_group;
        self.components.of_group[first[block] as usize..first[block + 1] as usize]
            .contains(&label.0)
    }

    pub fn block_bounds(&self, label: Label) -> (IVec3, IVec3) {
        self.components.bounds[label.0 as usize]
    }

    pub fn is_shared_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.components, &other.components)
    }

    pub fn memory_bytes(&self) -> usize {
        let components = &*self.components;
        self.joins.memory_bytes(|_| size_of::<Joins>())
            + size_of_val(&*components.first_group)
            + size_of_val(&*components.of_group)
            + size_of_val(&*components.bounds)
    }
}

impl Joins {
    fn of(regions: &Regions, at: IVec3) -> Option<Self> {
        let seams = IVec3::AXES.map(
            |axis| match regions.blocks.dimensions().contains(at - axis) {
                true => seam(regions, at, -axis),
                false => smallvec![(0, 0)],
            },
        );
        let groups = regions.group_count(at);
        let is_plain = groups == 1 && seams.iter().all(|seam| seam[..] == [(0, 0)]);
        (!is_plain).then_some(Self { groups, seams })
    }
}

fn seam(regions: &Regions, at: IVec3, side: IVec3) -> Seam {
    let (mut seam, most) = (
        Seam::new(),
        u64::from(regions.group_count(at)) * u64::from(regions.group_count(at + side)),
    );
    let last_cell = (at * 8 + 8).min(regions.cell_dimensions().size()) - 1;
    let face_end = IVec3::select(side.cmpeq(IVec3::ZERO), last_cell, at * 8);
    for cell in box_coords(at * 8, face_end) {
        if most <= 1 && seam.len() as u64 == most {
            break;
        }
        for region in regions.in_cell(Cell(cell)) {
            regions.for_each_gate(region, |gate| {
                if gate.into.cell.0 == cell + side {
                    let pair = (regions.group(region), regions.group(gate.into));
                    if seam.last() != Some(&pair) {
                        seam.push(pair);
                    }
                }
            });
        }
    }
    seam.sort_unstable();
    seam.dedup();
    seam
}

impl Components {
    fn new(joins: &Table<Joins>) -> Self {
        let blocks = joins.dimensions();
        let places = || box_coords(IVec3::ZERO, blocks.size() - 1).enumerate();
        let mut first_group = vec![0];
        for (index, _) in places() {
            let groups = joins.at_index(index).map_or(1, |joins| joins.groups);
            first_group.push(first_group[index] + groups);
        }
        let mut groups = UnionFind::new(first_group[first_group.len() - 1] as usize);
        for (index, at) in places() {
            for axis in (0..3).filter(|axis| at[*axis] > 0) {
                let other = blocks.index(at - IVec3::AXES[axis]);
                let seam = joins.at_index(index).map(|joins| &joins.seams[axis][..]);
                for (own, theirs) in seam.unwrap_or(&[(0, 0)]) {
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
