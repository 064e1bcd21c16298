//! Stores a voxel search's nodes in one page per brick, so that memory grows with the search and
//! not with the map.

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::moves::{STAY, STEPS};
use crate::voxel::{BitGrid, Brick, Voxel};

const UNKNOWN: u32 = u32::MAX;

/// A page's number times 512, plus the voxel's index in its brick.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct NodeId(u32);

impl NodeId {
    #[inline]
    fn split(self) -> (usize, usize) {
        (self.0 as usize >> 9, self.0 as usize & 511)
    }
}

/// The move that led to a node, and whether the node has been expanded.
#[derive(Clone, Copy)]
pub(super) struct NodeFlags(u8);

impl NodeFlags {
    const CLOSED: u8 = 0x80;

    #[inline]
    pub fn open(arrival: usize) -> Self {
        Self(arrival as u8)
    }

    #[inline]
    pub fn close(&mut self) {
        self.0 |= Self::CLOSED;
    }

    #[inline]
    pub fn is_closed(self) -> bool {
        self.0 & Self::CLOSED != 0
    }

    #[inline]
    pub fn arrival(self) -> usize {
        usize::from(self.0 & !Self::CLOSED)
    }
}

struct NodePage {
    brick: IVec3,
    costs: [u32; 512],
    flags: [NodeFlags; 512],
    /// The numbers of the neighbouring pages, or `UNKNOWN` until they are looked up.
    around: [u32; 27],
    /// The blocked voxels of the brick and the layer round it: 10 × 10 rows of 10 bits.
    rows: Option<[u16; 100]>,
}

#[derive(Default)]
pub(super) struct NodePages {
    numbers: FxHashMap<IVec3, u32>,
    #[expect(
        clippy::vec_box,
        reason = "growing must not copy every page within one step"
    )]
    pages: Vec<Box<NodePage>>,
}

impl NodePages {
    fn number(&mut self, brick: IVec3) -> u32 {
        *self.numbers.entry(brick).or_insert_with(|| {
            self.pages.push(Box::new(NodePage {
                brick,
                costs: [u32::MAX; 512],
                flags: [NodeFlags::open(STAY); 512],
                around: [UNKNOWN; 27],
                rows: None,
            }));
            self.pages.len() as u32 - 1
        })
    }

    pub fn node(&mut self, Voxel(at): Voxel) -> NodeId {
        NodeId(self.number(at >> Brick::SHIFT) << 9 | Brick::index(at) as u32)
    }

    #[inline]
    pub fn voxel(&self, node: NodeId) -> Voxel {
        let (page, index) = node.split();
        Voxel(self.pages[page].brick * Brick::SIDE + Brick::coords(index))
    }

    /// The node one move from `node`.
    #[inline]
    pub fn neighbour(&mut self, node: NodeId, step: usize) -> NodeId {
        let (mut page, index) = node.split();
        let local = Brick::coords(index) + STEPS[step];
        if (local.x | local.y | local.z) & 8 != 0 {
            let offset = local >> Brick::SHIFT;
            let slot = (offset + 1).dot(IVec3::new(1, 3, 9)) as usize;
            if self.pages[page].around[slot] == UNKNOWN {
                self.pages[page].around[slot] = self.number(self.pages[page].brick + offset);
            }
            page = self.pages[page].around[slot] as usize;
        }
        NodeId((page << 9 | Brick::index(local)) as u32)
    }

    /// A node's cost from the start, which is `u32::MAX` until the node is reached, and its flags.
    #[inline]
    pub fn state(&mut self, node: NodeId) -> (&mut u32, &mut NodeFlags) {
        let (page, index) = node.split();
        let page = &mut *self.pages[page];
        (&mut page.costs[index], &mut page.flags[index])
    }

    /// A mask of the voxels round a node that are blocked or outside the map.
    #[inline]
    pub fn blocked_around(&mut self, node: NodeId, blocked: &BitGrid) -> u32 {
        let (page, index) = node.split();
        let page = &mut *self.pages[page];
        let rows = page
            .rows
            .get_or_insert_with(|| padded_rows(blocked, page.brick));
        let (x, y, z) = (index & 7, index >> 3 & 7, index >> 6);
        (0..9).fold(0, |bits, row| {
            bits | u32::from(rows[(z + row / 3) * 10 + y + row % 3] >> x & 7) << (3 * row)
        })
    }

    /// Frees one batch of pages, because freeing a large search at once would make a frame late.
    /// Returns whether the batch was full, so that more pages may remain. No node may be used
    /// afterwards.
    pub fn free_some(&mut self) -> bool {
        let left = self.pages.len().checked_sub(256);
        self.pages.truncate(left.unwrap_or(0));
        left.is_some()
    }

    pub fn memory_bytes(&self) -> usize {
        self.pages.len() * size_of::<NodePage>()
    }
}

fn padded_rows(blocked: &BitGrid, brick: IVec3) -> [u16; 100] {
    let around = STEPS.map(|step| {
        *blocked.brick(brick + step) | !BitGrid::inside(blocked.dimensions(), brick + step)
    });
    std::array::from_fn(|row| {
        let (y, z) = (row as i32 % 10 + 7, row as i32 / 10 + 7);
        let bits = |x: i32| u16::from(around[(x + (y >> 3) * 3 + (z >> 3) * 9) as usize].row(y, z));
        bits(0) >> 7 | bits(1) << 1 | (bits(2) & 1) << 9
    })
}
