//! Landmarks: a guide for searches in levels where the straight line is a poor one.
//!
//! Each region knows its distance from a few far places. The difference between two regions'
//! distances from one of them estimates the way between the two, round every wall.
//!
//! They are measured once, on the bake. Obstacles and costs only lengthen paths, so they never make
//! the estimates too high. A change that frees baked voxels could, and turns the landmarks off.

mod survey;

use rustc_hash::FxHashMap;
pub(super) use survey::Survey;

use super::{RegionId, Regions};
use crate::voxel::{BitGrid, Voxel};

const COUNT: usize = 8;

/// The distances from each landmark, in [`STEPS`] to a cell's side.
pub type Distances = [u16; COUNT];

const STEPS: f32 = 16.0;

/// The distance of a region whose component has no landmark.
const UNKNOWN: u16 = u16::MAX;

pub struct Landmarks {
    /// What the distances were measured on.
    solid: BitGrid,
    blocked: BitGrid,
    regions: Regions,
    /// The first region of each cell, by the cell's index, and then all other regions and nodes.
    distances: Vec<Distances>,
    /// The index in `distances` of each of those others, by its key.
    others: FxHashMap<u64, u32>,
}

impl Landmarks {
    /// Whether the landmarks are of use on a later map, which has these solid voxels.
    pub(super) fn hold_for(&self, solid: &BitGrid) -> bool {
        solid.includes(&self.solid)
    }

    #[inline]
    fn index(&self, region: RegionId) -> Option<usize> {
        match region.number {
            0 => Some(self.regions.cell_dimensions().index(region.cell.0)),
            _ => self.others.get(&region.key()).map(|index| *index as usize),
        }
    }

    /// The distances of one of a later view's `regions`, given a voxel of it.
    #[inline]
    pub fn distances(
        &self,
        regions: &Regions,
        mut region: RegionId,
        voxel: Voxel,
    ) -> Option<&Distances> {
        if !region.is_node() && !regions.shares_block_with(&self.regions, region.cell) {
            region = self.regions.region_of(&self.blocked, voxel);
        }
        Some(&self.distances[self.index(region)?]).filter(|it| it[0] != UNKNOWN)
    }

    /// About the least length, in voxels, of a path between two regions of one component.
    #[inline]
    pub fn estimate(&self, a: &Distances, b: &Distances) -> f32 {
        let most = a
            .iter()
            .zip(b)
            .fold(0, |most, (a, b)| a.abs_diff(*b).max(most));
        f32::from(most) * (self.regions.layout().lod_ratio() as f32 / STEPS)
    }

    pub(super) fn memory_bytes(&self) -> usize {
        size_of_val(&*self.distances) + self.others.capacity() * 16
    }
}
