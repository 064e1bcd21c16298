//! Which regions can reach each other.
//!
//! Each block knows the groups of regions that are connected within it, so labelling only joins
//! groups across the blocks' faces.

use glam::IVec3;

use super::block::SIDES;
use super::regions::{RegionId, Regions};
use super::union_find::UnionFind;
use crate::voxel::{Cell, box_coords};

/// A connected component of a view's free voxels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(u32);

#[derive(PartialEq, Eq)]
pub(super) struct Labels {
    /// Where each block's groups begin in `of_group`, and where the last one's end.
    first_group: Vec<u32>,
    of_group: Vec<u32>,
    /// For each label, the lowest and the highest block that has it.
    bounds: Vec<(IVec3, IVec3)>,
}

impl Labels {
    pub fn new(regions: &Regions) -> Self {
        let mut first_group = Vec::with_capacity(regions.blocks.len() + 1);
        let mut total = 0;
        first_group.push(0);
        for block in &regions.blocks {
            total += block.as_ref().map_or(1, |block| block.group_count);
            first_group.push(total);
        }
        let mut groups = UnionFind::new(total as usize);
        for index in 0..regions.blocks.len() {
            join_to_earlier_blocks(regions, index, &first_group, &mut groups);
        }
        let (of_group, count) = groups.into_groups();
        let mut bounds = vec![(IVec3::MAX, IVec3::MIN); count as usize];
        for (index, range) in first_group.windows(2).enumerate() {
            let at = regions.block_dimensions.coords(index);
            for &label in &of_group[range[0] as usize..range[1] as usize] {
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

    #[inline]
    pub fn of(&self, regions: &Regions, region: RegionId) -> Label {
        let first = self.first_group[regions.block_index(region.cell)];
        Label(self.of_group[(first + regions.group(region)) as usize])
    }

    pub fn block_has(&self, block: usize, label: Label) -> bool {
        let groups = self.first_group[block] as usize..self.first_group[block + 1] as usize;
        self.of_group[groups].contains(&label.0)
    }

    pub fn block_bounds(&self, label: Label) -> (IVec3, IVec3) {
        self.bounds[label.0 as usize]
    }

    pub fn memory_bytes(&self) -> usize {
        size_of_val(&*self.first_group) + size_of_val(&*self.of_group) + size_of_val(&*self.bounds)
    }
}

fn join_to_earlier_blocks(regions: &Regions, index: usize, first: &[u32], groups: &mut UnionFind) {
    let at = regions.block_dimensions.coords(index);
    let last_cell = (at * 8 + 8).min(regions.cell_dimensions().size()) - 1;
    for side in SIDES.into_iter().step_by(2) {
        if !regions.block_dimensions.contains(at + side) {
            continue;
        }
        let other = regions.block_dimensions.index(at + side);
        let counts = [index, other].map(|block| first[block + 1] - first[block]);
        if counts.contains(&0) {
            continue;
        }
        let face_end = IVec3::select(side.cmpeq(IVec3::ZERO), last_cell, at * 8);
        for cell in box_coords(at * 8, face_end) {
            let mut joined = false;
            for region in regions.in_cell(Cell(cell)) {
                regions.for_each_gate(region, |gate| {
                    if gate.into.cell.0 == cell + side {
                        let own = first[index] + regions.group(region);
                        groups.join(own, first[other] + regions.group(gate.into));
                        joined = true;
                    }
                });
            }
            if joined && counts == [1, 1] {
                break;
            }
        }
    }
}
