//! The voxels of some components, as a set for nearest-voxel queries.

use glam::IVec3;
use smallvec::SmallVec;

use super::cell_bits::CellBits;
use super::layout::with_cell_side;
use super::{ComponentId, RegionId, View};
use crate::voxel::{Brick, Cell, VoxelSet, box_coords};

/// The free voxels of a view that belong to one of some components.
pub struct ComponentVoxels<'a>(&'a View, SmallVec<[ComponentId; 8]>);

impl<'a> ComponentVoxels<'a> {
    /// The components must be sorted.
    pub fn new(view: &'a View, labels: &[ComponentId]) -> Self {
        let own = labels
            .iter()
            .copied()
            .filter(|label| view.labels.has(*label));
        let mut parts: SmallVec<_> = own.chain(view.joined.joined_to(labels)).collect();
        parts.sort_unstable();
        Self(view, parts)
    }

    fn has(&self, region: RegionId) -> bool {
        self.1
            .binary_search(&self.0.labels.of(&self.0.regions, region))
            .is_ok()
    }
    fn has_cell(&self, cell: Cell) -> bool {
        self.0.regions.in_cell(cell).any(|region| self.has(region))
    }
}

impl VoxelSet for ComponentVoxels<'_> {
    fn may_have(&self, origin: IVec3, shift: u32) -> bool {
        let Self(view, labels) = self;
        let cell_shift = view.regions.layout().shift();
        let block_shift = cell_shift + 3;
        let (first, last) = (
            origin >> block_shift,
            (origin + (1 << shift) - 1) >> block_shift,
        );
        if shift > block_shift {
            let mut bounds = labels.iter().map(|label| view.labels.block_bounds(*label));
            bounds.any(|(low, high)| first.cmple(high).all() && last.cmpge(low).all())
        } else if shift == block_shift {
            view.labels
                .block_has(view.regions.blocks.dimensions().index(first), labels)
        } else {
            shift > cell_shift || self.has_cell(Cell(origin >> cell_shift))
        }
    }

    fn members(&self, brick: IVec3) -> Brick {
        let view = self.0;
        let layout = view.regions.layout();
        let low = brick * Brick::SIDE;
        let high = (low + Brick::SIDE).min(view.dimensions().size()) - 1;
        let mut members = Brick::EMPTY;
        for cell in box_coords(low >> layout.shift(), high >> layout.shift()).map(Cell) {
            if !self.has_cell(cell) {
                continue;
            }
            with_cell_side!(layout, N => {
                let free = CellBits::<N>::free(&view.blocked, cell);
                if view.regions.in_cell(cell).len() == 1 {
                    free.add_to_brick(cell, brick, &mut members);
                    continue;
                }
                for (region, part) in view.regions.in_cell(cell).zip(free.parts()) {
                    if self.has(region) {
                        part.add_to_brick(cell, brick, &mut members);
                    }
                }
            });
        }
        members
    }
}
