//! One bit a voxel, stored so that empty and solid space cost nothing.
//!
//! Bricks of 8³ voxels sit in chunks of 8³ bricks. Copies of a grid share their chunks.

use std::sync::{Arc, LazyLock};

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::{Brick, Dimensions, Voxel, box_coords};

/// A cube of 64 voxels a side with at least one bit set.
#[derive(Debug, PartialEq, Eq)]
pub struct Chunk {
    occupied: Brick,
    /// Each brick's place in `bricks`, which begins with the empty and the full one.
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

    /// Packs the bricks that `brick_at` gives for each place from (0, 0, 0) to (7, 7, 7).
    /// Equal bits always pack to equal chunks, and no bits to `None`.
    pub fn pack(mut brick_at: impl FnMut(IVec3) -> Brick) -> Option<Arc<Self>> {
        let mut occupied = Brick::EMPTY;
        let mut slots = [0; 512];
        let mut bricks = vec![Brick::EMPTY, Brick::FULL];
        for (index, slot) in slots.iter_mut().enumerate() {
            let brick = brick_at(Brick::coords(index));
            if brick.is_empty() {
                continue;
            }
            occupied.set(Brick::coords(index));
            *slot = if brick.is_full() {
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

    fn memory_bytes(&self) -> usize {
        if self.is_full() {
            return 0;
        }
        size_of::<Self>() + size_of_val(&*self.bricks)
    }
}

/// A box of bits. No bit outside its dimensions is set.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BitGrid {
    dimensions: Dimensions,
    chunk_dimensions: Dimensions,
    chunks: Vec<Option<Arc<Chunk>>>,
}

impl BitGrid {
    pub fn empty(dimensions: Dimensions) -> Self {
        let count = dimensions.coarser(Chunk::SHIFT).count() as usize;
        Self::from_chunks(dimensions, vec![None; count])
    }

    /// Takes one entry for each chunk, in the order of [`Dimensions::index`], with no bit set
    /// outside `dimensions`: see [`Self::inside`].
    pub fn from_chunks(dimensions: Dimensions, chunks: Vec<Option<Arc<Chunk>>>) -> Self {
        let chunk_dimensions = dimensions.coarser(Chunk::SHIFT);
        assert_eq!(chunks.len() as u64, chunk_dimensions.count());
        Self {
            dimensions,
            chunk_dimensions,
            chunks,
        }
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
        self.chunk_dimensions
    }

    /// Every chunk, in the order of [`Dimensions::index`].
    pub fn chunks(&self) -> &[Option<Arc<Chunk>>] {
        &self.chunks
    }

    /// The chunk at these chunk coordinates, unless it is empty or outside.
    #[inline]
    pub fn chunk(&self, at: IVec3) -> Option<&Arc<Chunk>> {
        if !self.chunk_dimensions.contains(at) {
            return None;
        }
        self.chunks[self.chunk_dimensions.index(at)].as_ref()
    }

    /// Replaces the chunk at these chunk coordinates, which must be inside.
    pub fn set_chunk(&mut self, at: IVec3, chunk: Option<Arc<Chunk>>) {
        self.chunks[self.chunk_dimensions.index(at)] = chunk;
    }

    /// The brick at these brick coordinates: empty outside.
    #[inline]
    pub fn brick(&self, at: IVec3) -> &Brick {
        self.chunk(at >> 3)
            .map_or(&Brick::EMPTY, |chunk| chunk.brick(at))
    }

    /// Whether this voxel is set: never outside.
    #[inline]
    pub fn get(&self, Voxel(at): Voxel) -> bool {
        self.brick(at >> Brick::SHIFT).get(at)
    }

    /// The number of set voxels.
    pub fn count(&self) -> u64 {
        let in_chunk = |chunk: &Arc<Chunk>| -> u64 {
            let bricks = chunk.occupied.ones();
            bricks.map(|at| u64::from(chunk.brick(at).count())).sum()
        };
        self.chunks.iter().flatten().map(in_chunk).sum()
    }

    /// Whether every chunk that holds a voxel from `low` to `high` is full.
    pub fn is_full_between(&self, low: IVec3, high: IVec3) -> bool {
        box_coords(low >> Chunk::SHIFT, high >> Chunk::SHIFT)
            .all(|at| self.chunk(at).is_some_and(|chunk| chunk.is_full()))
    }

    /// For each chunk that differs from `other`'s, the lowest and the highest voxel of a box of
    /// bricks round the differences. Both grids must have the same dimensions.
    pub fn differences(&self, other: &Self) -> impl Iterator<Item = (IVec3, IVec3)> {
        let pairs = self.chunks.iter().zip(&other.chunks).enumerate();
        pairs.filter_map(|(index, pair)| {
            let differing = match pair {
                (None, None) => return None,
                (Some(a), Some(b)) if Arc::ptr_eq(a, b) => return None,
                (Some(only), None) | (None, Some(only)) => only.occupied,
                (Some(a), Some(b)) => {
                    let mut differing = Brick::EMPTY;
                    let bricks = (a.occupied | b.occupied).ones();
                    bricks
                        .filter(|at| a.brick(*at) != b.brick(*at))
                        .for_each(|at| differing.set(at));
                    differing
                }
            };
            let (low, high) = differing.bounds()?;
            let origin = self.chunk_dimensions.coords(index) * Chunk::SIDE;
            Some((origin + low * Brick::SIDE, origin + high * Brick::SIDE + 7))
        })
    }

    /// The memory of this grid, without the chunks that it shares with `other`.
    pub fn memory_beyond(&self, other: &Self) -> usize {
        let own = self
            .chunks
            .iter()
            .zip(&other.chunks)
            .filter_map(|pair| match pair {
                (Some(a), Some(b)) if Arc::ptr_eq(a, b) => None,
                (own, _) => own.as_ref(),
            });
        size_of_val(&*self.chunks) + own.map(|chunk| chunk.memory_bytes()).sum::<usize>()
    }

    pub fn memory_bytes(&self) -> usize {
        let chunks = self.chunks.iter().flatten();
        size_of_val(&*self.chunks) + chunks.map(|chunk| chunk.memory_bytes()).sum::<usize>()
    }
}
