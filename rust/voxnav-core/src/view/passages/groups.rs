//! Which of one chunk's passages are connected within it.

use super::passage::Passage;
use crate::view::RegionId;
use crate::view::union_find::UnionFind;
use crate::voxel::Chunk;

/// The groups of the regions and nodes of one chunk at which passages start.
#[derive(PartialEq)]
pub(super) struct LocalGroups {
    pub count: u32,
    /// The group of each passage's start.
    pub of_passage: Vec<u32>,
    /// Each region with its group.
    pub regions: Vec<(u32, RegionId)>,
    /// A group, and a region or node in another chunk that it leads to.
    pub exits: Vec<(u32, RegionId)>,
}

impl LocalGroups {
    /// `list` is sorted by the keys of the passages' starts.
    pub fn of(list: &[Passage]) -> Self {
        let first_from = |region: RegionId| {
            list.partition_point(|it| it.from().region.key() < region.key()) as u32
        };
        let is_local =
            |it: &Passage| it.from().voxel.0 >> Chunk::SHIFT == it.to().voxel.0 >> Chunk::SHIFT;
        let mut groups = UnionFind::new(list.len());
        for (index, passage) in (0..).zip(list) {
            groups.join(index, first_from(passage.from().region));
            if is_local(passage) {
                groups.join(index, first_from(passage.to().region));
            }
        }
        let (of_passage, count) = groups.into_groups();
        let with_groups = || of_passage.iter().copied().zip(list);
        let mut regions: Vec<_> = with_groups()
            .map(|(group, it)| (group, it.from().region))
            .collect();
        regions.retain(|(_, region)| !region.is_node());
        regions.dedup();
        let exits = with_groups()
            .filter(|(_, it)| !is_local(it) && it.from().region.key() < it.to().region.key());
        Self {
            count,
            exits: exits.map(|(group, it)| (group, it.to().region)).collect(),
            regions,
            of_passage,
        }
    }
}
