//! The regions and crossings of 8 × 8 × 8 cells: the unit in which they are built and shared.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use glam::{I8Vec3, IVec3};

use super::cell_bits::CellBits;
use super::face::{Face, lift};
use super::layout::{Layout, with_cell_side};
use super::union_find::UnionFind;
use crate::voxel::{BitGrid, Brick, Cell};

/// The ways out of a cell. Side `s` lies along axis `s / 2`, and side `s ^ 1` faces it.
pub(super) const SIDES: [IVec3; 6] = [
    IVec3::NEG_X,
    IVec3::X,
    IVec3::NEG_Y,
    IVec3::Y,
    IVec3::NEG_Z,
    IVec3::Z,
];

/// A rectangle of voxels in a neighbouring cell that a region can step into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Crossing {
    /// Its corners, measured from the lowest voxel of the region's own cell.
    pub low: I8Vec3,
    pub high: I8Vec3,
    /// Which of the neighbour's regions it belongs to.
    pub region: u16,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Block {
    /// The cells with no blocked voxel.
    pub whole: Brick,
    /// The whole cells whose neighbours are whole too. Their crossings are not stored.
    pub open: Brick,
    /// Where each cell's regions begin, and where the last one's end.
    first_region: [u32; 513],
    /// Where each region's crossings begin, and where the last one's end.
    first_crossing: Box<[u32]>,
    crossings: Box<[Crossing]>,
    /// For each region, its group: the regions that are connected within this block.
    groups: Box<[u32]>,
    pub group_count: u32,
}

static SOLID: LazyLock<Arc<Block>> = LazyLock::new(|| {
    Arc::new(Block {
        first_crossing: Box::new([0]),
        ..Block::new()
    })
});

impl Block {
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

    /// The block at these block coordinates, or `None` if all its cells are open. Only its `stale`
    /// cells are cut: the others are as in `old`.
    pub fn cut(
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
        let block =
            with_cell_side!(layout, N => Cutter::<N>::new(blocked, layout, at).cut(old, stale));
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
    pub fn crossings(&self, region: usize) -> &[Crossing] {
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

/// A cell's regions, as a range of [`Cutter::faces`].
#[derive(Clone)]
struct Parts {
    whole: bool,
    range: Range<usize>,
}

/// Cuts the cells of one block, and the layer of cells round it, each at most once.
struct Cutter<'a, const N: usize> {
    blocked: &'a BitGrid,
    layout: Layout,
    origin: IVec3,
    parts: Vec<Option<Parts>>,
    /// What each region has on each side. The first is a whole cell away from the map's border.
    faces: Vec<[Face<N>; 6]>,
}

impl<'a, const N: usize> Cutter<'a, N> {
    fn new(blocked: &'a BitGrid, layout: Layout, block: IVec3) -> Self {
        Self {
            blocked,
            layout,
            origin: block * 8,
            parts: vec![None; 1000],
            faces: vec![[Face([u16::MAX >> (16 - N); N]); 6]],
        }
    }

    /// The regions of the cell at `local`, from -1 to 8. A cell outside the map has none, and
    /// counts as whole so that it doesn't keep its neighbours from being open.
    fn parts(&mut self, local: IVec3) -> Parts {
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
            let first = self.faces.len();
            let parts = CellBits::<N>::free(self.blocked, cell).parts();
            let faces =
                |part: CellBits<N>| std::array::from_fn(|side| part.face(side / 2, side % 2 == 1));
            self.faces.extend(parts.map(faces));
            first..self.faces.len()
        };
        self.parts[index].insert(Parts { whole, range }).clone()
    }

    fn cut(mut self, old: Option<&Block>, stale: Brick) -> Block {
        let inside = BitGrid::inside(
            self.blocked.dimensions().coarser(self.layout.shift()),
            self.origin / 8,
        );
        let mut block = Block {
            whole: old.map_or(inside, |old| old.whole) & !stale,
            open: old.map_or(inside, |old| old.open) & !stale,
            ..Block::new()
        };
        let mut first_crossing = Vec::with_capacity(old.map_or(512, |old| old.groups.len()) + 16);
        let mut crossings = Vec::with_capacity(old.map_or(0, |old| old.crossings.len()) + 128);
        for index in 0..512 {
            let local = Brick::coords(index);
            if block.open.get(local) {
                first_crossing.push(crossings.len() as u32);
            } else if !stale.get(local) {
                for (old, region) in old
                    .iter()
                    .flat_map(|old| old.regions(Cell(local)).map(move |region| (old, region)))
                {
                    first_crossing.push(crossings.len() as u32);
                    crossings.extend_from_slice(old.crossings(region));
                }
            } else if let own = self.parts(local)
                && !own.range.is_empty()
            {
                let around = SIDES.map(|side| self.parts(local + side));
                let open = own.whole && around.iter().all(|parts| parts.whole);
                if own.whole {
                    block.whole.set(local);
                }
                if open {
                    block.open.set(local);
                }
                for region in own.range {
                    first_crossing.push(crossings.len() as u32);
                    if !open {
                        self.add_crossings(region, &around, &mut crossings);
                    }
                }
            }
            block.first_region[index + 1] = first_crossing.len() as u32;
        }
        first_crossing.push(crossings.len() as u32);
        block.first_crossing = first_crossing.into();
        block.crossings = crossings.into();
        self.group(&mut block);
        block
    }

    fn add_crossings(&self, region: usize, around: &[Parts; 6], crossings: &mut Vec<Crossing>) {
        let most = if self.layout.single_crossings {
            1
        } else {
            usize::MAX
        };
        for (side, parts) in around.iter().enumerate() {
            let layer = if side % 2 == 1 { N as i32 } else { -1 };
            for (number, other) in self.faces[parts.range.clone()].iter().enumerate() {
                let shared = self.faces[region][side].overlap(&other[side ^ 1]);
                crossings.extend(shared.rectangles().take(most).map(|(low, high)| Crossing {
                    low: lift(low, side / 2, layer).as_i8vec3(),
                    high: lift(high, side / 2, layer).as_i8vec3(),
                    region: number as u16,
                }));
            }
        }
    }

    fn group(&self, block: &mut Block) {
        let mut groups = UnionFind::new(block.first_region[512] as usize);
        for local in (0..512).map(Brick::coords) {
            for region in block.regions(Cell(local)) {
                // Every crossing has a twin, so the three directions toward the origin are enough.
                let mut join = |step: IVec3, number: u16| {
                    if step.element_sum() < 0 && (local + step).min_element() >= 0 {
                        let other = block.regions(Cell(local + step)).start + usize::from(number);
                        groups.join(region as u32, other as u32);
                    }
                };
                if block.open.get(local) {
                    SIDES.into_iter().for_each(|step| join(step, 0));
                }
                for crossing in block.crossings(region) {
                    join(
                        crossing.low.as_ivec3() >> self.layout.shift(),
                        crossing.region,
                    );
                }
            }
        }
        let (groups, count) = groups.into_groups();
        (block.groups, block.group_count) = (groups.into(), count);
    }
}
