//! The coarse graph. A region is a connected part of one cell's free voxels.

use glam::IVec3;

use super::block::RegionBlock;
use super::cell_bits::CellBits;
use super::face::SIDES;
use super::layout::{Layout, with_cell_side};
use crate::voxel::{BitGrid, Brick, Cell, Chunk, Dimensions, MapPoint, Table, Voxel, box_coords};

/// A region, or a node of a passage, which a search treats as a region of one point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegionId {
    pub cell: Cell,
    /// The region's index within its cell.
    pub number: u16,
}

impl Layout {
    /// The id of the node that is named by this voxel.
    pub(super) fn node_id(self, Voxel(at): Voxel) -> RegionId {
        RegionId {
            cell: Cell(at >> self.shift()),
            number: RegionId::NODE | (at & 15).dot(IVec3::new(1, 16, 256)) as u16,
        }
    }
}

impl RegionId {
    /// The bit that marks the number of a node.
    const NODE: u16 = 1 << 15;

    #[inline]
    pub fn is_node(self) -> bool {
        self.number >= Self::NODE
    }

    /// The region that has this [key](Self::key).
    pub fn from_key(key: u64) -> Self {
        Self {
            cell: Cell(IVec3::from(
                [0, 16, 32].map(|by| i32::from((key >> by) as u16)),
            )),
            number: (key >> 48) as u16,
        }
    }

    /// A hash key that is unique to this region.
    #[inline]
    pub fn key(self) -> u64 {
        let at = self.cell.0.as_u64vec3();
        at.x | at.y << 16 | at.z << 32 | u64::from(self.number) << 48
    }
}

/// An entrance to a neighbouring region: a rectangle of that region's voxels, each one step from
/// the region that is being left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Portal {
    pub low: Voxel,
    pub high: Voxel,
    pub into: RegionId,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RegionStats {
    /// Cells with no blocked voxel.
    pub free_cells: u64,
    /// Cells with both free and blocked voxels.
    pub mixed_cells: u64,
    pub regions: u64,
    pub crossings: u64,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Regions {
    layout: Layout,
    voxels: Dimensions,

    /// `None` stands for a block of open cells.
    pub(super) blocks: Table<RegionBlock>,
}

impl Regions {
    /// The regions of an empty map.
    pub(super) fn open(voxels: Dimensions, layout: Layout) -> Self {
        Self {
            layout,
            voxels,
            blocks: Table::empty(voxels.coarser(layout.shift() + 3)),
        }
    }

    /// The regions of a map that is solid all through.
    pub(super) fn solid(voxels: Dimensions, layout: Layout) -> Self {
        let blocks = Table::filled(voxels.coarser(layout.shift() + 3), RegionBlock::solid());
        Self {
            layout,
            voxels,
            blocks,
        }
    }

    #[inline]
    pub fn layout(&self) -> Layout {
        self.layout
    }

    pub fn cell_dimensions(&self) -> Dimensions {
        self.voxels.coarser(self.layout.shift())
    }

    #[inline]
    pub fn cell_of(&self, voxel: Voxel) -> Cell {
        Cell(voxel.0 >> self.layout.shift())
    }

    /// The lowest and the highest of a cell's voxels that are in the map.
    #[inline]
    pub fn cell_bounds(&self, cell: Cell) -> (Voxel, Voxel) {
        let low = cell.0 << self.layout.shift();
        let high = (low + self.layout.lod_ratio()).min(self.voxels.size()) - 1;
        (Voxel(low), Voxel(high))
    }

    #[inline]
    pub(super) fn block_index(&self, cell: Cell) -> usize {
        self.blocks.dimensions().index(cell.0 >> 3)
    }

    #[inline]
    fn block(&self, cell: Cell) -> Option<&RegionBlock> {
        self.blocks.at(cell.0 >> 3).map(|block| &**block)
    }

    /// Whether a cell's regions are known to be the same in other regions of the same layout.
    #[inline]
    pub(super) fn shares_block_with(&self, other: &Self, cell: Cell) -> bool {
        self.block(cell).map(std::ptr::from_ref) == other.block(cell).map(std::ptr::from_ref)
    }

    /// The number of cells that have both free and blocked voxels, or are beside one that has.
    pub(super) fn cells_near_walls(&self) -> u64 {
        let near = |block: &RegionBlock| {
            let closed = (!block.open).filtered(|cell| !block.regions(Cell(cell)).is_empty());
            u64::from(closed.count())
        };
        self.blocks.iter().map(|(_, block)| near(block)).sum()
    }

    /// How many groups the block at these block coordinates has.
    pub(super) fn group_count(&self, at: IVec3) -> u32 {
        self.blocks.at(at).map_or(1, |block| block.group_count)
    }

    /// Whether a cell of the map has no blocked voxel.
    #[inline]
    pub fn is_whole(&self, cell: Cell) -> bool {
        self.block(cell).is_none_or(|block| block.whole.get(cell.0))
    }

    /// A grid with one bit per cell, set if the cell has a blocked voxel. Each block becomes one
    /// brick.
    pub(super) fn cells_not_whole(&self) -> BitGrid {
        let cells = self.cell_dimensions();
        let brick = |at: IVec3| {
            self.blocks.get(at).map_or(Brick::EMPTY, |block| {
                !block.whole & BitGrid::inside(cells, at)
            })
        };
        let chunks = box_coords(IVec3::ZERO, cells.coarser(Chunk::SHIFT).size() - 1);
        BitGrid::from_chunks(
            cells,
            chunks
                .map(|at| Chunk::pack(|local| brick(at * 8 + local)))
                .collect(),
        )
    }

    /// The middle of the box of a cell's voxels.
    pub fn cell_centre(&self, cell: Cell) -> MapPoint {
        let (low, high) = self.cell_bounds(cell);
        low.centre().lerp(high.centre(), 0.5)
    }

    /// The regions of a cell of the map.
    #[inline]
    pub fn in_cell(&self, cell: Cell) -> impl ExactSizeIterator<Item = RegionId> + use<> {
        let count = self
            .block(cell)
            .map_or(1, |block| block.regions(cell).len());
        (0..count as u16).map(move |number| RegionId { cell, number })
    }

    /// The number, within its block, of the group that a region is in.
    #[inline]
    pub(super) fn group(&self, region: RegionId) -> u32 {
        self.block(region.cell).map_or(0, |block| {
            block.group(block.regions(region.cell).start + usize::from(region.number))
        })
    }

    /// Calls `visit` with every portal out of a region.
    #[inline]
    pub fn for_each_portal(&self, region: RegionId, mut visit: impl FnMut(Portal)) {
        let RegionId { cell, number } = region;
        let (Voxel(low), Voxel(high)) = self.cell_bounds(cell);
        let mut portal = |low: IVec3, high: IVec3, number| {
            let (low, high) = (Voxel(low), Voxel(high));
            let cell = self.cell_of(low);
            let into = RegionId { cell, number };
            visit(Portal { low, high, into });
        };
        match self.block(cell).filter(|block| !block.open.get(cell.0)) {
            Some(block) => {
                for crossing in block.crossings(block.regions(cell).start + usize::from(number)) {
                    let (from, to) = (crossing.low.as_ivec3(), crossing.high.as_ivec3());
                    portal(low + from, low + to, crossing.region);
                }
            }
            None => {
                for side in SIDES {
                    let beyond = IVec3::select(side.cmpgt(IVec3::ZERO), high, low) + side;
                    if self.voxels.contains(beyond) {
                        portal(
                            beyond,
                            IVec3::select(side.cmpeq(IVec3::ZERO), high, beyond),
                            0,
                        );
                    }
                }
            }
        }
    }

    /// The region of a free voxel. Regions' voxels are not stored, so a cell with several regions
    /// is partitioned again.
    pub(super) fn region_of(&self, blocked: &BitGrid, voxel: Voxel) -> RegionId {
        let cell = self.cell_of(voxel);
        let local = voxel.0 & (self.layout.lod_ratio() - 1);
        let last = self.in_cell(cell).len().saturating_sub(1);
        let number = match last {
            0 => None,
            _ => with_cell_side!(self.layout, N => {
                let parts = CellBits::<N>::free(blocked, cell).parts();
                parts.take(last).position(|part| part.get(local))
            }),
        };
        let number = number.unwrap_or(last) as u16;
        RegionId { cell, number }
    }

    pub(super) fn walk(
        &self,
        blocked: &BitGrid,
        from: Voxel,
        to: Voxel,
        is_axial: bool,
    ) -> impl DoubleEndedIterator<Item = Voxel> + Clone + use<> {
        let cell = self.cell_of(from);
        let origin = cell.0 << self.layout.shift();
        let chain = with_cell_side!(self.layout, N => {
            let free = CellBits::<N>::free(blocked, cell);
            let mut chain = free.walk(from.0 - origin, to.0 - origin);
            if !is_axial {
                free.keep_corners(&mut chain);
            }
            chain
        });
        chain.into_iter().map(move |at| Voxel(origin + at))
    }

    pub fn stats(&self) -> RegionStats {
        let mut stats = RegionStats::default();
        let cells = self.cell_dimensions().size();
        for at in box_coords(IVec3::ZERO, self.blocks.dimensions().size() - 1) {
            let low = at * 8;
            let high = (low + 8).min(cells) - 1;
            if self.blocks.at(at).is_none() {
                let size = (high - low + 1).as_u64vec3();
                let count = size.element_product();
                let on_border =
                    low.cmpeq(IVec3::ZERO).bitmask() | high.cmpeq(cells - 1).bitmask() << 3;
                let missing = (0..6).filter(|side| on_border >> side & 1 != 0);
                stats.crossings +=
                    6 * count - missing.map(|side| count / size[side % 3]).sum::<u64>();
                stats.free_cells += count;
                stats.regions += count;
                continue;
            }
            for cell in box_coords(low, high).map(Cell) {
                let whole = self.is_whole(cell);
                stats.free_cells += u64::from(whole);
                stats.mixed_cells += u64::from(!whole && self.in_cell(cell).len() > 0);
                for region in self.in_cell(cell) {
                    stats.regions += 1;
                    self.for_each_portal(region, |_| stats.crossings += 1);
                }
            }
        }
        // Each crossing was counted from both sides.
        stats.crossings /= 2;
        stats
    }

    pub(super) fn memory_bytes(&self) -> usize {
        self.blocks.memory_bytes(RegionBlock::memory_bytes)
    }
}
