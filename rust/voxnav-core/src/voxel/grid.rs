//! One bit per voxel, stored sparsely so that empty and solid space take almost no memory.
//!
//! Bricks of 8³ voxels sit in chunks of 8³ bricks. Copies of a grid share their chunks.

use std::sync::{Arc, LazyLock};

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::{Brick, Dimensions, Table, Voxel, box_coords};

/// A cube of 64 voxels a side with at least one bit set.
#[derive(Debug, PartialEq, Eq)]
pub struct Chunk {
    occupied: Brick,
    /// Each brick's index in `bricks`. Index 0 is the empty brick, and index 1 the full brick.
    slots: [u16; 512],
    bricks: Box<[Brick]>,
}

static FULL_CHUNK: LazyLock<Arc<Chunk>> = LazyLock::new(|| {
    Arc::new(Chunk {
        occupied: Brick::FULL,
        slots: [1; 512],
        bricks: Box::new([Brick::EMPTY, Brick::FULL]),
    })
});

impl Chunk {
    pub const SHIFT: u32 = 6;
    pub const SIDE: i32 = 64;

    pub fn full() -> Arc<Self> {
        FULL_CHUNK.clone()
    }

    /// Packs the bricks that `brick_at` returns for each coordinate from (0, 0, 0) to (7, 7, 7).
    /// Equal bits always pack to equal chunks. Returns `None` if no bit is set.
    pub fn pack(brick_at: impl FnMut(IVec3) -> Brick) -> Option<Arc<Self>> {
        Self::pack_among(Brick::FULL, brick_at)
    }

    /// `old`, with the bricks of `mask` replaced by those that `brick_at` gives.
    pub fn patched(
        old: Option<&Arc<Self>>,
        mask: Brick,
        mut brick_at: impl FnMut(IVec3) -> Brick,
    ) -> Option<Arc<Self>> {
        let Some(old) = old else {
            return Self::pack_among(mask, brick_at);
        };
        Self::pack_among(old.occupied | mask, |at| match mask.get(at) {
            true => brick_at(at),
            false => *old.brick(at),
        })
    }

    /// As [`Self::pack`], where all the bricks outside `mask` are empty.
    pub fn pack_among(mask: Brick, mut brick_at: impl FnMut(IVec3) -> Brick) -> Option<Arc<Self>> {
        let mut occupied = Brick::EMPTY;
        let mut slots = [0; 512];
        let mut bricks = Vec::with_capacity(mask.count() as usize + 2);
        bricks.extend([Brick::EMPTY, Brick::FULL]);
        for at in mask.ones() {
            let brick = brick_at(at);
            if brick.is_empty() {
                continue;
            }
            occupied.set(at);
            slots[Brick::index(at)] = if brick.is_full() {
                1
            } else {
                bricks.push(brick);
                bricks.len() as u16 - 1
            };
        }
        if occupied.is_empty() {
            None
        } else if occupied.is_full() && bricks.len() == 2 {
            Some(FULL_CHUNK.clone())
        } else {
            Some(Arc::new(Self {
                occupied,
                slots,
                bricks: bricks.into(),
            }))
        }
    }

    /// Bounding boxes, in voxels, for some `bricks` of the chunk at chunk coordinates `at`. Each
    /// brick gets a box round its `voxels`, unless there are more than 128 bricks: those share one
    /// box.
    pub fn boxes_round(
        at: IVec3,
        bricks: Brick,
        voxels: impl Fn(IVec3) -> Brick,
    ) -> impl Iterator<Item = (IVec3, IVec3)> {
        const MANY: u32 = 128;
        let origin = move |brick: IVec3| (at * 8 + brick) * Brick::SIDE;
        let all = bricks.bounds().filter(|_| bricks.count() > MANY);
        let each = all
            .map_or(bricks, |_| Brick::EMPTY)
            .ones()
            .filter_map(move |brick| {
                let (low, high) = voxels(brick).bounds()?;
                Some((origin(brick) + low, origin(brick) + high))
            });
        each.chain(all.map(|(low, high)| (origin(low), origin(high) + 7)))
    }

    /// One bit for each brick that is not empty.
    #[inline]
    pub fn occupied(&self) -> &Brick {
        &self.occupied
    }

    /// The brick for the low three bits of each of a brick's coordinates.
    #[inline]
    pub fn brick(&self, at: IVec3) -> &Brick {
        &self.bricks[usize::from(self.slots[Brick::index(at)])]
    }

    pub fn is_full(&self) -> bool {
        self.bricks.len() == 2 && self.occupied.is_full()
    }

    pub fn memory_bytes(&self) -> usize {
        if self.is_full() {
            return 0;
        }
        size_of::<Self>() + size_of_val(&*self.bricks)
    }
}

/// A sparse 3D array of bits. No bit outside its dimensions is set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BitGrid {
    dimensions: Dimensions,
    chunks: Table<Chunk>,
}

impl BitGrid {
    pub fn empty(dimensions: Dimensions) -> Self {
        let chunks = Table::empty(dimensions.coarser(Chunk::SHIFT));
        Self { dimensions, chunks }
    }

    /// Every side must be a whole number of chunks.
    pub fn full(dimensions: Dimensions) -> Self {
        let chunks = Table::filled(dimensions.coarser(Chunk::SHIFT), Chunk::full());
        Self { dimensions, chunks }
    }

    /// Takes one entry for each chunk, in the order of [`Dimensions::index`], with no bit set
    /// outside `dimensions`: see [`Self::inside`].
    pub fn from_chunks(dimensions: Dimensions, chunks: Vec<Option<Arc<Chunk>>>) -> Self {
        let chunks = Table::from_entries(dimensions.coarser(Chunk::SHIFT), chunks);
        Self { dimensions, chunks }
    }

    /// A grid with these voxels set. Those outside `dimensions` are left out.
    pub fn from_voxels(dimensions: Dimensions, voxels: impl IntoIterator<Item = Voxel>) -> Self {
        let mut bricks = FxHashMap::<IVec3, Brick>::default();
        let mut touched = rustc_hash::FxHashSet::default();
        for Voxel(at) in voxels {
            if dimensions.contains(at) {
                let brick = bricks.entry(at >> Brick::SHIFT).or_insert_with(|| {
                    touched.insert(at >> Chunk::SHIFT);
                    Brick::EMPTY
                });
                brick.set(at);
            }
        }
        let mut grid = Self::empty(dimensions);
        for chunk in touched {
            let brick_at = |local| bricks.get(&(chunk * 8 + local)).copied();
            grid.set_chunk(chunk, Chunk::pack(|at| brick_at(at).unwrap_or_default()));
        }
        grid
    }

    /// The voxels of the brick at these brick coordinates that lie inside `dimensions`.
    #[inline]
    pub fn inside(dimensions: Dimensions, brick: IVec3) -> Brick {
        let origin = brick * Brick::SIDE;
        Brick::filled(-origin, dimensions.size() - 1 - origin)
    }

    #[inline]
    pub fn dimensions(&self) -> Dimensions {
        self.dimensions
    }

    #[inline]
    pub fn chunk_dimensions(&self) -> Dimensions {
        self.chunks.dimensions()
    }

    #[inline]
    pub fn chunks(&self) -> &Table<Chunk> {
        &self.chunks
    }

    /// The chunk at these chunk coordinates, or `None` if it is empty or outside the grid.
    #[inline]
    pub fn chunk(&self, at: IVec3) -> Option<&Arc<Chunk>> {
        self.chunks.get(at)
    }

    /// Replaces the chunk at these chunk coordinates, which must be inside.
    pub fn set_chunk(&mut self, at: IVec3, chunk: Option<Arc<Chunk>>) {
        self.chunks.set(at, chunk);
    }

    /// The brick at these brick coordinates. Bricks outside the grid are empty.
    #[inline]
    pub fn brick(&self, at: IVec3) -> &Brick {
        self.chunk(at >> 3)
            .map_or(&Brick::EMPTY, |chunk| chunk.brick(at))
    }

    /// Whether this voxel is set. Voxels outside the grid are not.
    #[inline]
    pub fn get(&self, Voxel(at): Voxel) -> bool {
        self.brick(at >> Brick::SHIFT).get(at)
    }

    /// The y of the first set voxel at or above `from`, if that is below `limit`.
    #[inline]
    pub fn first_above(&self, Voxel(mut from): Voxel, limit: i32) -> Option<i32> {
        while from.y < limit.min(self.dimensions.size().y) {
            let layer = self.brick(from >> Brick::SHIFT).0[from.z as usize & 7];
            let column = layer >> (8 * (from.y & 7) + (from.x & 7)) & Brick::rectangle(0, 0, 0, 7);
            if column != 0 {
                return Some(from.y + column.trailing_zeros() as i32 / 8).filter(|y| *y < limit);
            }
            from.y = (from.y | 7) + 1;
        }
        None
    }

    /// Whether every voxel that is set in `other`, which has the same dimensions, is set here too.
    pub fn includes(&self, other: &Self) -> bool {
        other.chunks.unshared(&self.chunks).all(|at| {
            other.chunk(at).is_none_or(|chunk| {
                let is_included =
                    |brick| (*chunk.brick(brick) & !*self.brick(at * 8 + brick)).is_empty();
                chunk.occupied.ones().all(is_included)
            })
        })
    }

    /// The number of set voxels.
    pub fn count(&self) -> u64 {
        let in_chunk = |chunk: &Arc<Chunk>| -> u64 {
            let bricks = chunk.occupied.ones();
            bricks.map(|at| u64::from(chunk.brick(at).count())).sum()
        };
        self.chunks.iter().map(|(_, chunk)| in_chunk(chunk)).sum()
    }

    /// Whether every chunk that holds a voxel from `low` to `high` is full.
    pub fn is_full_between(&self, low: IVec3, high: IVec3) -> bool {
        box_coords(low >> Chunk::SHIFT, high >> Chunk::SHIFT)
            .all(|at| self.chunk(at).is_some_and(|chunk| chunk.is_full()))
    }

    /// Boxes that contain every difference from `other`, each as its lowest and highest voxel. Both
    /// grids must have the same dimensions.
    pub fn differences(&self, other: &Self) -> impl Iterator<Item = (IVec3, IVec3)> {
        self.chunks.unshared(&other.chunks).flat_map(move |at| {
            let pair = [self.chunks.at(at), other.chunks.at(at)];
            let differing = match pair {
                [Some(a), Some(b)] => {
                    (a.occupied | b.occupied).filtered(|at| a.brick(at) != b.brick(at))
                }
                [a, b] => a.or(b).map_or(Brick::EMPTY, |only| only.occupied),
            };
            Chunk::boxes_round(at, differing, move |brick| {
                *self.brick(at * 8 + brick) ^ *other.brick(at * 8 + brick)
            })
        })
    }

    /// The memory of this grid in bytes, without the chunks that it shares with `other`.
    pub fn memory_beyond(&self, other: &Self) -> usize {
        let own = self
            .chunks
            .unshared(&other.chunks)
            .filter_map(|at| self.chunks.at(at));
        self.chunks.memory_bytes(|_| 0) + own.map(|chunk| chunk.memory_bytes()).sum::<usize>()
    }

    pub fn memory_bytes(&self) -> usize {
        self.chunks.memory_bytes(Chunk::memory_bytes)
    }
}
