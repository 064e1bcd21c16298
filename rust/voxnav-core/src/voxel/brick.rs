//! A cube of 8 × 8 × 8 bits: one cache line.

use std::ops::{BitAnd, BitOr, BitOrAssign, BitXor, Not};

use glam::{IVec3, UVec3};

/// Word `z` is a layer, in which byte `y` is a row, in which bit `x` is a voxel.
#[derive(Clone, Copy, Debug, Default, Eq)]
#[repr(align(64))]
pub struct Brick(pub [u64; 8]);

impl Brick {
    pub const SHIFT: u32 = 3;
    pub const SIDE: i32 = 8;
    pub const EMPTY: Self = Self([0; 8]);
    pub const FULL: Self = Self([u64::MAX; 8]);

    /// The bits from `low` to `high`, both included, clipped to the brick.
    pub fn filled(low: IVec3, high: IVec3) -> Self {
        let (low, high) = (low.max(IVec3::ZERO), high.min(IVec3::splat(7)));
        let mut brick = Self::EMPTY;
        if low.cmple(high).all() {
            let layer = Self::rectangle(low.x, high.x, low.y, high.y);
            brick.0[low.z as usize..=high.z as usize].fill(layer);
        }
        brick
    }

    /// The bits of one layer within these inclusive bounds, each from 0 to 7.
    #[inline]
    pub const fn rectangle(x0: i32, x1: i32, y0: i32, y1: i32) -> u64 {
        let row = (0xff_u64 << x0) & (0xff >> (7 - x1));
        (row * 0x0101_0101_0101_0101) & (u64::MAX << (8 * y0)) & (u64::MAX >> (56 - 8 * y1))
    }

    /// The number, 0 to 511, of the bit for the low three bits of each coordinate.
    #[inline]
    pub fn index(at: IVec3) -> usize {
        ((at.x & 7) | (at.y & 7) << 3 | (at.z & 7) << 6) as usize
    }

    /// The inverse of [`Self::index`].
    #[inline]
    pub fn coords(index: usize) -> IVec3 {
        let index = index as i32;
        IVec3::new(index & 7, index >> 3 & 7, index >> 6 & 7)
    }

    /// Reads the bit for the low three bits of each coordinate.
    #[inline]
    pub fn get(&self, at: IVec3) -> bool {
        let index = Self::index(at);
        self.0[index >> 6] >> (index & 63) & 1 != 0
    }

    /// Sets the bit for the low three bits of each coordinate.
    #[inline]
    pub fn set(&mut self, at: IVec3) {
        let index = Self::index(at);
        self.0[index >> 6] |= 1 << (index & 63);
    }

    /// Sets or clears the bit for the low three bits of each coordinate.
    pub fn put(&mut self, at: IVec3, bit: bool) {
        let index = Self::index(at);
        self.0[index >> 6] =
            self.0[index >> 6] & !(1 << (index & 63)) | u64::from(bit) << (index & 63);
    }

    /// The row along x, for the low three bits of `y` and `z`.
    #[inline]
    pub fn row(&self, y: i32, z: i32) -> u8 {
        (self.0[(z & 7) as usize] >> (8 * (y & 7))) as u8
    }

    /// Adds `bits` to the row along x, for the low three bits of `y` and `z`.
    #[inline]
    pub fn add_row(&mut self, y: i32, z: i32, bits: u8) {
        self.0[(z & 7) as usize] |= u64::from(bits) << (8 * (y & 7));
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        (!*self).is_empty()
    }

    /// The brick shifted along x. Bits that leave the brick are dropped.
    #[inline]
    pub fn shifted_x(&self, by: i32) -> Self {
        match by {
            0..8 => Self(self.0.map(|word| word << by & Self::rectangle(by, 7, 0, 7))),
            -7..0 => Self(
                self.0
                    .map(|word| word >> -by & Self::rectangle(0, 7 + by, 0, 7)),
            ),
            _ => Self::EMPTY,
        }
    }

    /// The brick shifted by up to 7 along y and z. Bits that leave the brick are dropped.
    #[inline]
    pub fn shifted_yz(&self, y: i32, z: i32) -> Self {
        Self(std::array::from_fn(|layer| {
            let word = self
                .0
                .get((layer as i32 - z) as usize)
                .copied()
                .unwrap_or(0);
            word << (8 * y.max(0)) >> (8 * (-y).max(0))
        }))
    }

    /// The set bits and their six face neighbours.
    #[inline]
    pub fn widened(&self) -> Self {
        *self
            | self.shifted_x(1)
            | self.shifted_x(-1)
            | self.shifted_yz(1, 0)
            | self.shifted_yz(-1, 0)
            | self.shifted_yz(0, 1)
            | self.shifted_yz(0, -1)
    }

    /// The set bits that are face-connected to the bit at `seed`.
    pub fn flooded_from(&self, seed: IVec3) -> Self {
        let mut filled = Self::EMPTY;
        let first = seed.z as usize & 7;
        filled.0[first] = flood_layer(1 << (Self::index(seed) & 63), self.0[first]);
        loop {
            let mut has_grown = false;
            // Sweep up and then down, so that one pass carries the flood through every layer.
            for (z, from) in (1..8)
                .map(|z| (z, z - 1))
                .chain((0..7).rev().map(|z| (z, z + 1)))
            {
                let seeds = filled.0[from] & self.0[z] & !filled.0[z];
                if seeds != 0 {
                    filled.0[z] = flood_layer(filled.0[z] | seeds, self.0[z]);
                    has_grown = true;
                }
            }
            if !has_grown || filled == *self {
                return filled;
            }
        }
    }

    pub fn count(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// The number of set bits before the bit for the low three bits of each coordinate.
    #[inline]
    pub fn count_before(&self, at: IVec3) -> u32 {
        let index = Self::index(at);
        let layers = self.0[..index >> 6].iter().map(|word| word.count_ones());
        layers.sum::<u32>() + (self.0[index >> 6] & !(u64::MAX << (index & 63))).count_ones()
    }

    /// The lowest and the highest corner of the set bits' bounding box.
    pub fn bounds(&self) -> Option<(IVec3, IVec3)> {
        let first_z = self.0.iter().position(|layer| *layer != 0)?;
        let last_z = self.0.iter().rposition(|layer| *layer != 0)?;
        let layer = self.0.iter().fold(0, |any, layer| any | layer);
        let row = layer.to_le_bytes().iter().fold(0, |any, row| any | row);
        let low = UVec3::new(
            row.trailing_zeros(),
            layer.trailing_zeros() / 8,
            first_z as u32,
        );
        let high = UVec3::new(row.ilog2(), layer.ilog2() / 8, last_z as u32);
        Some((low.as_ivec3(), high.as_ivec3()))
    }

    /// Boxes that together hold exactly the set bits, each as its lowest and highest corner.
    pub fn boxes(mut self) -> impl Iterator<Item = (IVec3, IVec3)> {
        std::iter::from_fn(move || {
            let low = self.ones().next()?;
            let run = (self.row(low.y, low.z) >> low.x).trailing_ones() as i32;
            let mut high = low.with_x(low.x + run - 1);
            let has = |z: i32, top: i32, x: i32| {
                Self::rectangle(low.x, x, low.y, top) & !self.0[z as usize] == 0
            };
            while high.y < 7 && has(low.z, high.y + 1, high.x) {
                high.y += 1;
            }
            while high.z < 7 && has(high.z + 1, high.y, high.x) {
                high.z += 1;
            }
            self = self & !Self::filled(low, high);
            Some((low, high))
        })
    }

    /// The set bits whose coordinates pass `test`.
    pub fn filtered(mut self, mut test: impl FnMut(IVec3) -> bool) -> Self {
        self.ones().for_each(|at| self.put(at, test(at)));
        self
    }

    /// The coordinates of the set bits, in index order.
    #[inline]
    pub fn ones(self) -> impl Iterator<Item = IVec3> {
        let (mut z, mut word) = (0, self.0[0]);
        std::iter::from_fn(move || {
            while word == 0 {
                word = *self.0.get(z + 1)?;
                z += 1;
            }
            let bit = word.trailing_zeros() as usize;
            word &= word - 1;
            Some(Self::coords(z << 6 | bit))
        })
    }
}

/// The bits of `free` that are 4-connected to those of `filled`, within one layer.
#[inline]
fn flood_layer(mut filled: u64, free: u64) -> u64 {
    const FIRST_COLUMN: u64 = Brick::rectangle(0, 0, 0, 7);
    while filled != free {
        let along_x = filled << 1 & !FIRST_COLUMN | (filled & !FIRST_COLUMN) >> 1;
        let next = (filled | along_x | filled << 8 | filled >> 8) & free;
        if next == filled {
            break;
        }
        filled = next;
    }
    filled
}

impl PartialEq for Brick {
    /// Written out because the derived comparison compiles to a function call.
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        (*self ^ *other).is_empty()
    }
}

impl Not for Brick {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}

impl BitAnd for Brick {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|z| self.0[z] & other.0[z]))
    }
}

impl BitOr for Brick {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|z| self.0[z] | other.0[z]))
    }
}

impl BitXor for Brick {
    type Output = Self;

    #[inline]
    fn bitxor(self, other: Self) -> Self {
        Self(std::array::from_fn(|z| self.0[z] ^ other.0[z]))
    }
}

impl BitOrAssign for Brick {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}
