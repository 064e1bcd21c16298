//! The regions and crossings of a block of 8 × 8 × 8 cells. Blocks are the unit in which they are
//! built and shared.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use glam::{I8Vec3, IVec3};

use super::cell_bits::CellBits;
use super::face::{FaceBits, SIDES, lift};
use super::layout::{Layout, with_cell_side};
use super::union_find::UnionFind;
use crate::voxel::{BitGrid, Brick, Cell};

/// A crossing, or stored portal: a rectangle of voxels in a neighbouring cell that can be entered
/// from a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct PackedPortal {
    /// The rectangle's corners, relative to the lowest voxel of the region's own cell.
    pub low: I8Vec3,
    pub high: I8Vec3,
    /// The number of the neighbouring cell's region that the rectangle belongs to.
    pub region: u16,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct RegionBlock {
    /// The cells with no blocked voxel.
    pub whole: Brick,
    /// The whole cells whose neighbours are whole too. Their crossings are not stored.
    pub open: Brick,
    /// The index of each cell's first region, followed by the total count.
    first_region: [u32; 513],
    /// The index of each region's first crossing, followed by the total count.
    first_crossing: Box<[u32]>,
    crossings: Box<[PackedPortal]>,
    /// Each region's group. A group is a set of regions that are connected within this block.
    groups: Box<[u32]>,
    pub group_count: u32,
}

static SOLID: LazyLock<Arc<RegionBlock>> = LazyLock::new(|| {
    Arc::new(RegionBlock {
        first_crossing: Box::new([0]),
        ..RegionBlock::new()
    })
});

static OPEN: LazyLock<RegionBlock> = LazyLock::new(|| RegionBlock::open(Brick::FULL));

impl RegionBlock {
    pub fn solid() -> Arc<Self> {
        SOLID.clone()
    }

    /// A block in which `cells` are open and all other cells are solid.
    fn open(cells: Brick) -> Self {
        let mut block = Self {
            whole: cells,
            open: cells,
            first_crossing: vec![0; cells.count() as usize + 1].into(),
            ..Self::new()
        };
        for index in 0..512 {
            block.first_region[index + 1] =
                block.first_region[index] + u32::from(cells.get(Brick::coords(index)));
        }
        block
    }

    fn new() -> Self {
        Self {
            whole: Brick::EMPTY,
            open: Brick::EMPTY,
            first_region: [0; 513],
            first_crossing: Box::default(),
            crossings: Box::default(),
            groups: Box::default(),
            group_count: 0,
        }
    }

    /// Builds the block at these block coordinates, or returns `None` if all its cells are open.
    /// Only the `stale` cells are partitioned into regions; the others come from `old`.
    pub fn partition(
        blocked: &BitGrid,
        layout: Layout,
        at: IVec3,
        old: Option<&Self>,
        stale: Brick,
    ) -> Option<Arc<Self>> {
        let side = 8 * layout.lod_ratio();
        let low = at * side;
        if blocked.is_full_between(low, low + side - 1) {
            return Some(SOLID.clone());
        }
        let block = with_cell_side!(layout, N => RegionBuilder::<N>::new(blocked, layout, at).partition(old, stale));
        match block.groups.len() {
            0 => Some(SOLID.clone()),
            _ if block.open
                == BitGrid::inside(blocked.dimensions().coarser(layout.shift()), at) =>
            {
                None
            }
            _ => Some(Arc::new(block)),
        }
    }

    /// The numbers, within the block, of a cell's regions.
    #[inline]
    pub fn regions(&self, cell: Cell) -> Range<usize> {
        let index = Brick::index(cell.0);
        self.first_region[index] as usize..self.first_region[index + 1] as usize
    }

    #[inline]
    pub fn crossings(&self, region: usize) -> &[PackedPortal] {
        &self.crossings
            [self.first_crossing[region] as usize..self.first_crossing[region + 1] as usize]
    }

    #[inline]
    pub fn group(&self, region: usize) -> u32 {
        self.groups[region]
    }

    pub fn memory_bytes(&self) -> usize {
        match self.groups.len() {
            0 => 0,
            regions => size_of::<Self>() + regions * 8 + size_of_val(&*self.crossings),
        }
    }
}

/// A cell's regions, as a range of [`RegionBuilder::faces`].
#[derive(Clone)]
struct CellRegions {
    whole: bool,
    range: Range<u32>,
}

/// Partitions the cells of one block, and the layer of cells round it, into regions. Each cell is
/// partitioned at most once.
struct RegionBuilder<'a, const N: usize> {
    blocked: &'a BitGrid,
    layout: Layout,
    origin: IVec3,
    parts: Vec<Option<CellRegions>>,
    /// Each region's voxels on the six sides of its cell. Index 0 is shared by all whole cells that
    /// the map's border doesn't cut.
    faces: Vec<[FaceBits<N>; 6]>,
}

impl<'a, const N: usize> RegionBuilder<'a, N> {
    fn new(blocked: &'a BitGrid, layout: Layout, block: IVec3) -> Self {
        Self {
            blocked,
            layout,
            origin: block * 8,
            parts: vec![None; 1000],
            faces: vec![[FaceBits([u16::MAX >> (16 - N); N]); 6]],
        }
    }

    /// The regions of the cell at `local`, whose coordinates are from -1 to 8. A cell outside the
    /// map has no regions, and counts as whole so that its neighbours can be open.
    fn parts(&mut self, local: IVec3) -> CellRegions {
        let index = (local + 1).dot(IVec3::new(1, 10, 100)) as usize;
        if let Some(parts) = &self.parts[index] {
            return parts.clone();
        }
        let cell = Cell(self.origin + local);
        let dimensions = self.blocked.dimensions();
        let whole = CellBits::<N>::is_whole(self.blocked, cell);
        let range = if !dimensions.contains(cell.0 * N as i32) {
            0..0
        } else if whole && dimensions.contains((cell.0 + 1) * N as i32 - 1) {
            0..1
        } else {
            let first = self.faces.len() as u32;
            let parts = CellBits::<N>::free(self.blocked, cell).parts();
            let faces =
                |part: CellBits<N>| std::array::from_fn(|side| part.face(side / 2, side % 2 == 1));
            self.faces.extend(parts.map(faces));
            first..self.faces.len() as u32
        };
        self.parts[index]
            .insert(CellRegions { whole, range })
            .clone()
    }

    fn partition(mut self, old: Option<&RegionBlock>, stale: Brick) -> RegionBlock {
        let inside = BitGrid::inside(
            self.blocked.dimensions().coarser(self.layout.shift()),
            self.origin / 8,
        );
        let old = match old {
            Some(old) => old,
            None if inside.is_full() => &OPEN,
            None => &RegionBlock::open(inside),
        };
        let mut block = RegionBlock {
            whole: old.whole & !stale,
            open: old.open & !stale,
            ..RegionBlock::new()
        };
        let mut lists = CrossingLists {
            first_crossing: Vec::with_capacity(old.groups.len() + 16),
            crossings: Vec::with_capacity(old.crossings.len() + 128),
        };
        let mut next = 0;
        for local in stale.ones() {
            let index = Brick::index(local);
            lists.copy(old, next..index, &mut block);
            let own = self.parts(local);
            if !own.range.is_empty() {
                let around = SIDES.map(|side| self.parts(local + side));
                let open = own.whole && around.iter().all(|parts| parts.whole);
                block.whole.put(local, own.whole);
                block.open.put(local, open);
                for region in own.range {
                    lists.first_crossing.push(lists.crossings.len() as u32);
                    if !open {
                        self.add_crossings(region as usize, &around, &mut lists.crossings);
                    }
                }
            }
            next = index + 1;
            block.first_region[next] = lists.first_crossing.len() as u32;
        }
        lists.copy(old, next..512, &mut block);
        lists.first_crossing.push(lists.crossings.len() as u32);
        block.first_crossing = lists.first_crossing.into();
        block.crossings = lists.crossings.into();
        self.group(&mut block);
        block
    }

    fn add_crossings(
        &self,
        region: usize,
        around: &[CellRegions; 6],
        crossings: &mut Vec<PackedPortal>,
    ) {
        let most = if self.layout.single_crossings {
            1
        } else {
            usize::MAX
        };
        for (side, parts) in around.iter().enumerate() {
            let layer = if side % 2 == 1 { N as i32 } else { -1 };
            for (number, other) in self.faces[parts.range.start as usize..parts.range.end as usize]
                .iter()
                .enumerate()
            {
                let shared = self.faces[region][side].overlap(&other[side ^ 1]);
                crossings.extend(
                    shared
                        .rectangles()
                        .take(most)
                        .map(|(low, high)| PackedPortal {
                            low: lift(low, side / 2, layer).as_i8vec3(),
                            high: lift(high, side / 2, layer).as_i8vec3(),
                            region: number as u16,
                        }),
                );
            }
        }
    }

    /// Finds the block's groups. Whole cells that share a face are connected, so a flood fill of
    /// their mask joins them.
    fn group(&self, block: &mut RegionBlock) {
        let mut groups = UnionFind::new(block.first_region[512] as usize);
        let mut unjoined = block.whole;
        while let Some(seed) = unjoined.ones().next() {
            let (part, root) = (
                unjoined.flooded_from(seed),
                block.first_region[Brick::index(seed)],
            );
            part.ones()
                .for_each(|cell| groups.attach(block.first_region[Brick::index(cell)], root));
            unjoined = unjoined & !part;
        }
        for local in (!block.whole).ones() {
            for region in block.regions(Cell(local)) {
                for crossing in block.crossings(region) {
                    let other = local + (crossing.low.as_ivec3() >> self.layout.shift());
                    if (other.x | other.y | other.z) & 8 == 0 {
                        let other = block.regions(Cell(other)).start + usize::from(crossing.region);
                        groups.join(region as u32, other as u32);
                    }
                }
            }
        }
        let (groups, count) = groups.into_groups();
        (block.groups, block.group_count) = (groups.into(), count);
    }
}

/// A block's crossings, while the block is being built.
struct CrossingLists {
    first_crossing: Vec<u32>,
    crossings: Vec<PackedPortal>,
}

impl CrossingLists {
    /// Copies the regions of a range of cells from `old` to `block`.
    fn copy(&mut self, old: &RegionBlock, cells: Range<usize>, block: &mut RegionBlock) {
        let regions = old.first_region[cells.start] as usize..old.first_region[cells.end] as usize;
        let crossings =
            old.first_crossing[regions.start] as usize..old.first_crossing[regions.end] as usize;
        let shift = self.first_crossing.len().wrapping_sub(regions.start) as u32;
        let ends = cells.start + 1..cells.end + 1;
        for (new, old) in block.first_region[ends.clone()]
            .iter_mut()
            .zip(&old.first_region[ends])
        {
            *new = old.wrapping_add(shift);
        }
        let shift = self.crossings.len().wrapping_sub(crossings.start) as u32;
        self.first_crossing.extend(
            old.first_crossing[regions]
                .iter()
                .map(|first| first.wrapping_add(shift)),
        );
        self.crossings.extend_from_slice(&old.crossings[crossings]);
    }
}
