//! Which voxels the peer can travel between, by a flood fill that uses nothing of VoxNav's.

use std::collections::VecDeque;

use glam::IVec3;
use voxnav_core::voxel::{BitGrid, Dimensions, Voxel, box_coords};

const BLOCKED: u32 = 0;
const UNREACHED: u32 = u32::MAX;

pub struct Components {
    dimensions: Dimensions,
    labels: Vec<u32>,
}

impl Components {
    /// Joins free voxels that share a face. The peer's diagonal moves join no others, because they
    /// cut no corner.
    pub fn new(blocked: &BitGrid) -> Self {
        let dimensions = blocked.dimensions();
        let mut labels = vec![BLOCKED; dimensions.count() as usize];
        for at in box_coords(IVec3::ZERO, dimensions.size() - 1) {
            if !blocked.get(Voxel(at)) {
                labels[dimensions.index(at)] = UNREACHED;
            }
        }
        let (mut label, mut front) = (BLOCKED, VecDeque::new());
        for seed in 0..labels.len() {
            if labels[seed] != UNREACHED {
                continue;
            }
            label += 1;
            labels[seed] = label;
            front.push_back(dimensions.coords(seed));
            while let Some(at) = front.pop_front() {
                for next in IVec3::AXES
                    .map(|axis| [at - axis, at + axis])
                    .as_flattened()
                {
                    if dimensions.contains(*next) && labels[dimensions.index(*next)] == UNREACHED {
                        labels[dimensions.index(*next)] = label;
                        front.push_back(*next);
                    }
                }
            }
        }
        Self { dimensions, labels }
    }

    /// Whether both voxels are free, and a path joins them.
    pub fn connect(&self, start: Voxel, goal: Voxel) -> bool {
        let label = |Voxel(at)| match self.dimensions.contains(at) {
            true => self.labels[self.dimensions.index(at)],
            false => BLOCKED,
        };
        label(start) != BLOCKED && label(start) == label(goal)
    }
}
