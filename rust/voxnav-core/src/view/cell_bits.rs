//! The free voxels of one cell, and their connectivity.

use glam::IVec3;
use smallvec::SmallVec;

use super::face::{FaceBits, SIDES};
use crate::voxel::{BitGrid, Brick, Cell, box_coords};

/// The voxels of a walk through a cell. Only a way that winds needs the heap, so a crowd's step doesn't.
pub(super) type Chain<T> = SmallVec<[T; 36]>;

/// A cube of `N`³ bits, as rows along x, indexed by z and then y.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct CellBits<const N: usize>([[u16; N]; N]);

impl<const N: usize> CellBits<N> {
    const EMPTY: Self = Self([[0; N]; N]);
    const ROW: u16 = u16::MAX >> (16 - N);
    /// The side of the part of a cell that lies in one brick.
    const PIECE: i32 = if N < 8 { N as i32 } else { 8 };

    /// The lowest voxel of each part of the cell that lies in one brick.
    fn pieces(cell: Cell) -> impl Iterator<Item = IVec3> {
        let last = IVec3::splat(N as i32 / Self::PIECE - 1);
        box_coords(IVec3::ZERO, last).map(move |piece| cell.0 * N as i32 + piece * Self::PIECE)
    }

    /// Whether no voxel of the cell is blocked.
    pub fn is_whole(blocked: &BitGrid, cell: Cell) -> bool {
        Self::pieces(cell).all(|low| {
            let brick = blocked.brick(low >> Brick::SHIFT);
            match N {
                8.. => brick.is_empty(),
                _ => (*brick & Brick::filled(low & 7, (low & 7) + Self::PIECE - 1)).is_empty(),
            }
        })
    }

    /// The cell's voxels that are inside the map and not blocked.
    pub fn free(blocked: &BitGrid, cell: Cell) -> Self {
        if N == 8 {
            let free = !*blocked.brick(cell.0) & BitGrid::inside(blocked.dimensions(), cell.0);
            return Self::from_brick(free);
        }
        let mut bits = Self::EMPTY;
        for low in Self::pieces(cell) {
            let at = low >> Brick::SHIFT;
            let free = !*blocked.brick(at) & BitGrid::inside(blocked.dimensions(), at);
            let local = low & (N as i32 - 1);
            for z in 0..Self::PIECE {
                for y in 0..Self::PIECE {
                    let row = u16::from(free.row(low.y + y, low.z + z) >> (low.x & 7));
                    bits.0[(local.z + z) as usize][(local.y + y) as usize] |=
                        (row << local.x) & Self::ROW;
                }
            }
        }
        bits
    }

    /// For a cell of up to 8 voxels a side.
    #[inline]
    fn from_brick(brick: Brick) -> Self {
        Self(std::array::from_fn(|z| {
            std::array::from_fn(|y| brick.0[z].to_le_bytes()[y].into())
        }))
    }

    /// Adds to `brick`, the one at `at`, the bits of this cell that lie in it.
    pub fn add_to_brick(&self, cell: Cell, at: IVec3, brick: &mut Brick) {
        for low in Self::pieces(cell).filter(|low| *low >> Brick::SHIFT == at) {
            let local = low & (N as i32 - 1);
            for z in 0..Self::PIECE {
                for y in 0..Self::PIECE {
                    let row = self.0[(local.z + z) as usize][(local.y + y) as usize] >> local.x;
                    brick.add_row(low.y + y, low.z + z, (row as u8) << (low.x & 7));
                }
            }
        }
    }

    /// Reads the bit at `at`, relative to the cell. Bits outside the cell are never set.
    pub fn get(&self, at: IVec3) -> bool {
        let (x, y, z) = (at.x as usize, at.y as usize, at.z as usize);
        ((x | y | z) < N) & (self.0[z % N][y % N] >> (x % N) & 1 != 0)
    }

    fn single(at: IVec3) -> Self {
        let mut bits = Self::EMPTY;
        bits.0[at.z as usize][at.y as usize] = 1 << at.x;
        bits
    }

    /// The connected parts, in the order of their first voxels. Only face neighbours connect: a
    /// diagonal move needs its whole bounding box free, so it connects nothing more.
    pub fn parts(mut self) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let (index, row) = self
                .0
                .as_flattened()
                .iter()
                .enumerate()
                .find(|(_, row)| **row != 0)?;
            let seed = IVec3::new(
                row.trailing_zeros() as i32,
                (index % N) as i32,
                (index / N) as i32,
            );
            let part = self.flood(seed);
            for (left, taken) in self
                .0
                .as_flattened_mut()
                .iter_mut()
                .zip(part.0.as_flattened())
            {
                *left &= !taken;
            }
            Some(part)
        })
    }

    fn flood(&self, seed: IVec3) -> Self {
        if N == 8 {
            let layer = |z: usize| u64::from_le_bytes(std::array::from_fn(|y| self.0[z][y] as u8));
            return Self::from_brick(Brick(std::array::from_fn(layer)).flooded_from(seed));
        }
        let mut filled = Self::single(seed);
        loop {
            let before = filled;
            // Sweep up and then down, so that one pass carries the flood through every layer.
            for z in (0..N).chain((0..N).rev()) {
                filled.0[z] = filled.spread_layer(z, self);
            }
            if filled == *self || filled == before {
                return filled;
            }
        }
    }

    /// Layer `z` after one step into the face neighbours that are set in `free`.
    #[inline]
    fn spread_layer(&self, z: usize, free: &Self) -> [u16; N] {
        let layer = &self.0[z];
        let (below, above) = (&self.0[z.saturating_sub(1)], &self.0[(z + 1).min(N - 1)]);
        // Shifted copies, which compile to one vector instruction each.
        let (mut before, mut after) = ([0; N], [0; N]);
        before[1..].copy_from_slice(&layer[..N - 1]);
        after[..N - 1].copy_from_slice(&layer[1..]);
        std::array::from_fn(|y| {
            let beside = before[y] | after[y];
            (layer[y] | layer[y] << 1 | layer[y] >> 1 | beside | below[y] | above[y]) & free.0[z][y]
        })
    }

    /// A shortest chain of face neighbours from `from` to `to`, which must be connected. Ties are
    /// broken toward the straight line.
    pub fn walk(&self, from: IVec3, to: IVec3) -> Chain<IVec3> {
        let mut waves = Chain::new();
        let mut wave = Self::single(to);
        while !wave.get(from) {
            let next = Self(std::array::from_fn(|z| wave.spread_layer(z, self)));
            assert!(next != wave, "a walk's ends must be in one region");
            waves.push(std::mem::replace(&mut wave, next));
        }
        let mut chain = Chain::new();
        let mut at = from;
        chain.push(at);
        for wave in waves.iter().rev() {
            // Branchless, because a branch here would be mispredicted at every step.
            let keys = std::array::from_fn::<_, 6, _>(|side| {
                let step = at + SIDES[side];
                let off_line = (step - from).cross(to - from).length_squared() as u32;
                u32::from(!wave.get(step)) << 31 | off_line << 3 | side as u32
            });
            at += SIDES[keys.into_iter().fold(u32::MAX, u32::min) as usize & 7];
            chain.push(at);
        }
        chain
    }

    /// Simplifies a chain. A voxel is dropped if the bounding box of the last kept voxel and the
    /// next voxel is free.
    pub fn keep_corners(&self, chain: &mut Chain<IVec3>) {
        let is_free = |a: IVec3, b: IVec3| {
            let (low, high) = (a.min(b).as_usizevec3(), a.max(b).as_usizevec3());
            let layers = self.0[low.z..=high.z].iter();
            let shared = layers
                .flat_map(|layer| &layer[low.y..=high.y])
                .fold(u16::MAX, |all, row| all & row);
            !shared & (u16::MAX << low.x) & (u16::MAX >> (15 - high.x)) == 0
        };
        let mut kept = 1;
        for index in 1..chain.len() {
            if chain
                .get(index + 1)
                .is_none_or(|next| !is_free(chain[kept - 1], *next))
            {
                chain[kept] = chain[index];
                kept += 1;
            }
        }
        chain.truncate(kept);
    }

    /// The bits of the first or the last layer along `axis`.
    pub fn face(&self, axis: usize, last: bool) -> FaceBits<N> {
        let layer = if last { N - 1 } else { 0 };
        FaceBits(match axis {
            0 => self
                .0
                .map(|rows| (0..N).fold(0, |bits, y| bits | (rows[y] >> layer & 1) << y)),
            1 => self.0.map(|rows| rows[layer]),
            _ => self.0[layer],
        })
    }
}
