//! The connected components of a view, once passages have joined those of its free voxels.
//!
//! Each chunk knows the groups that its own passages connect, so labelling only joins those groups.

use std::sync::Arc;

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::Passages;
use crate::view::union_find::UnionFind;
use crate::view::{ComponentId, RegionId};
use crate::voxel::Chunk;

/// A component that has free voxels is named after the first of their components. The others are
/// numbered down from the highest number.
#[derive(Default, PartialEq)]
pub(in crate::view) struct JoinedLabels {
    /// The index in `of_group` of each chunk's first group.
    first_group: FxHashMap<IVec3, u32>,
    of_group: Vec<ComponentId>,
    /// The components of free voxels that have another name now.
    renamed: FxHashMap<ComponentId, ComponentId>,
}

impl JoinedLabels {
    /// `label_of` gives the component of a region's free voxels.
    pub fn new(passages: &Passages, label_of: impl Fn(RegionId) -> ComponentId) -> Arc<Self> {
        let (mut this, mut count) = (Self::default(), 0);
        let chunks: Vec<_> = passages.departures.iter().collect();
        for (index, departures) in &chunks {
            this.first_group
                .insert(passages.departures.dimensions().coords(*index), count);
            count += departures.groups.count;
        }
        let (mut groups, mut group_of_label) =
            (UnionFind::new(count as usize), FxHashMap::default());
        let mut first = 0;
        for (_, departures) in chunks {
            for &(group, region) in &departures.groups.regions {
                let known = *group_of_label
                    .entry(label_of(region))
                    .or_insert(first + group);
                groups.join(first + group, known);
            }
            for &(group, region) in &departures.groups.exits {
                groups.join(
                    first + group,
                    this.group(passages, region)
                        .expect("an edge is listed at both ends"),
                );
            }
            first += departures.groups.count;
        }
        let (of_group, count) = groups.into_groups();
        let mut names: Vec<_> = (0..count)
            .map(|index| ComponentId(u32::MAX - index))
            .collect();
        for (label, group) in &group_of_label {
            let name = &mut names[of_group[*group as usize] as usize];
            *name = (*name).min(*label);
        }
        this.of_group = of_group.into_iter().map(|it| names[it as usize]).collect();
        let named = group_of_label
            .into_iter()
            .map(|(label, group)| (label, this.of_group[group as usize]));
        this.renamed = named.filter(|(old, new)| old != new).collect();
        Arc::new(this)
    }

    fn group(&self, passages: &Passages, region: RegionId) -> Option<u32> {
        let at = (region.cell.0 << passages.layout.shift()) >> Chunk::SHIFT;
        let departures = passages.departures.at(at)?;
        let index = departures.first_from(region);
        (departures.list.get(index)?.from().region == region)
            .then(|| self.first_group[&at] + departures.groups.of_passage[index])
    }

    /// The component of a node, if it has any passage.
    pub fn of_node(&self, passages: &Passages, node: RegionId) -> Option<ComponentId> {
        Some(self.of_group[self.group(passages, node)? as usize])
    }

    /// The component that a component of free voxels is a part of.
    #[inline]
    pub fn of_voxels(&self, label: ComponentId) -> ComponentId {
        self.renamed.get(&label).copied().unwrap_or(label)
    }

    /// The components of free voxels that were joined to one of some sorted components.
    pub fn joined_to(&self, labels: &[ComponentId]) -> impl Iterator<Item = ComponentId> {
        let joined = self
            .renamed
            .iter()
            .filter(|(_, new)| labels.binary_search(new).is_ok());
        joined.map(|(old, _)| *old)
    }
}

impl Passages {
    /// Whether the labels of `earlier` still hold: the passages are the same, and so is the
    /// component of each region that has one, in the `changed` chunks.
    pub(in crate::view) fn joins_like(
        &self,
        earlier: &Self,
        mut changed: impl Iterator<Item = IVec3>,
        is_unchanged: impl Fn(RegionId) -> bool,
    ) -> bool {
        self.departures
            .unshared(&earlier.departures)
            .next()
            .is_none()
            && changed.all(|at| {
                let regions = self
                    .departures
                    .get(at)
                    .map_or(&[][..], |it| &it.groups.regions);
                regions.iter().all(|(_, region)| is_unchanged(*region))
            })
    }
}
