//! A cube of 16³ bits at any place of a grid, for floods that look beyond one brick.

use std::ops::{BitAnd, BitOr, Not};

use glam::IVec3;

use crate::voxel::{BitGrid, Brick, Dimensions, box_coords};

/// Rows along x, by y.
type Layer = [u16; 16];

/// Layers by z.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Window([Layer; 16]);

/// A layer's bits, each also moved one row up and one down.
#[inline]
fn spread_y(layer: &Layer) -> Layer {
    let (mut before, mut after) = ([0; 16], [0; 16]);
    before[1..].copy_from_slice(&layer[..15]);
    after[..15].copy_from_slice(&layer[1..]);
    std::array::from_fn(|y| layer[y] | before[y] | after[y])
}

#[inline]
fn any(layer: &Layer) -> bool {
    layer.iter().fold(0, |any, row| any | row) != 0
}

impl Window {
    pub const EMPTY: Self = Self([[0; 16]; 16]);

    /// The voxels from `origin` on that are in the map, and not set in `grid`.
    pub fn unset(grid: &BitGrid, origin: IVec3) -> Self {
        // Three bricks along each axis, with rows of 24 bits.
        let mut rows = [[0_u32; 24]; 24];
        for at in box_coords(IVec3::ZERO, ((origin & 7) + 15) >> Brick::SHIFT) {
            let brick = grid.brick((origin >> Brick::SHIFT) + at);
            if brick.is_empty() {
                continue;
            }
            let (x, y, z) = (at.x * 8, at.y as usize * 8, at.z as usize * 8);
            for (layer, word) in rows[z..z + 8].iter_mut().zip(brick.0) {
                for (row, bits) in layer[y..y + 8].iter_mut().zip(word.to_le_bytes()) {
                    *row |= u32::from(bits) << x;
                }
            }
        }
        let first = (origin & 7).as_usizevec3();
        let mut unset = Self::EMPTY;
        for (layer, rows) in unset.0.iter_mut().zip(&rows[first.z..]) {
            for (row, bits) in layer.iter_mut().zip(&rows[first.y..first.y + 16]) {
                *row = !(bits >> first.x) as u16;
            }
        }
        unset.inside(grid.dimensions(), origin)
    }

    fn inside(self, dimensions: Dimensions, origin: IVec3) -> Self {
        if dimensions.contains(origin) && dimensions.contains(origin + 15) {
            return self;
        }
        let (low, high) = (-origin, dimensions.size() - 1 - origin);
        let mut inside = Self::EMPTY;
        let (low, high) = (low.max(IVec3::ZERO), high.min(IVec3::splat(15)));
        for at in box_coords(low, high.with_x(low.x)) {
            inside.0[at.z as usize][at.y as usize] = u16::MAX << low.x & u16::MAX >> (15 - high.x);
        }
        self & inside
    }

    pub fn single(at: IVec3) -> Self {
        let mut bits = Self::EMPTY;
        bits.0[at.z as usize][at.y as usize] = 1 << at.x;
        bits
    }

    /// The 8³ bits in the middle.
    pub fn core(&self) -> Brick {
        let layer = |z: usize| std::array::from_fn(|y| (self.0[z + 4][y + 4] >> 4) as u8);
        Brick(std::array::from_fn(|z| u64::from_le_bytes(layer(z))))
    }

    pub fn is_empty(&self) -> bool {
        self.0.as_flattened().iter().fold(0, |any, row| any | row) == 0
    }

    /// The coordinates of the set bits.
    pub fn ones(&self) -> impl Iterator<Item = IVec3> {
        let layers = (0..).zip(&self.0).filter(|(_, layer)| any(layer));
        layers.flat_map(|(z, layer)| {
            (0..).zip(layer).flat_map(move |(y, &row)| {
                let rests = std::iter::successors(Some(row), |row| Some(row & row.wrapping_sub(1)));
                (rests.take_while(|row| *row != 0))
                    .map(move |row| IVec3::new(row.trailing_zeros() as i32, y, z))
            })
        })
    }

    /// The set bits after one step along each axis in turn, within `open`.
    pub fn grown(&self, open: &Self) -> Self {
        let mut flat = Self::EMPTY;
        for ((flat, layer), open) in flat.0.iter_mut().zip(&self.0).zip(&open.0) {
            let wide =
                std::array::from_fn(|y| (layer[y] | layer[y] << 1 | layer[y] >> 1) & open[y]);
            let tall = spread_y(&wide);
            *flat = std::array::from_fn(|y| tall[y] & open[y]);
        }
        let mut grown = *self;
        for z in 0..16_usize {
            let [before, own, after] = [z.max(1) - 1, z, (z + 1).min(15)].map(|z| &flat.0[z]);
            for y in 0..16 {
                grown.0[z][y] |= (before[y] | own[y] | after[y]) & open.0[z][y];
            }
        }
        grown
    }

    /// The set bits that are face-connected to the one at `seed`.
    pub fn flooded_from(&self, seed: IVec3) -> Self {
        let mut filled = Self::single(seed);
        let first = seed.z as usize;
        filled.0[first] = flood_layer(filled.0[first], &self.0[first]);
        loop {
            let mut has_grown = false;
            let (up, down) = (
                (1..16).map(|z| (z, z - 1)),
                (0..15).rev().map(|z| (z, z + 1)),
            );
            for (z, from) in up.chain(down) {
                let (own, beside, free) = (&filled.0[z], &filled.0[from], &self.0[z]);
                let seeds: Layer = std::array::from_fn(|y| beside[y] & free[y] & !own[y]);
                if any(&seeds) {
                    filled.0[z] = flood_layer(std::array::from_fn(|y| own[y] | seeds[y]), free);
                    has_grown = true;
                }
            }
            if !has_grown {
                return filled;
            }
        }
    }

    /// The connected parts.
    pub fn parts(mut self) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let part = self.flooded_from(self.ones().next()?);
            self = self & !part;
            Some(part)
        })
    }

    #[inline]
    fn zipped(mut self, other: &Self, with: impl Fn(u16, u16) -> u16) -> Self {
        for (row, other) in self
            .0
            .as_flattened_mut()
            .iter_mut()
            .zip(other.0.as_flattened())
        {
            *row = with(*row, *other);
        }
        self
    }
}

/// The bits of `free` that are 4-connected to those of `filled`.
#[inline]
fn flood_layer(mut filled: Layer, free: &Layer) -> Layer {
    loop {
        let tall = spread_y(&filled);
        let next: Layer = std::array::from_fn(|y| {
            // The carry of a sum runs through a row's free bits, and so fills it upward at once.
            let carried = filled[y].wrapping_add(free[y]) ^ free[y];
            (tall[y] | carried | filled[y] >> 1) & free[y]
        });
        if !any(&std::array::from_fn(|y| next[y] ^ filled[y])) {
            return next;
        }
        filled = next;
    }
}

impl Not for Window {
    type Output = Self;

    #[inline]
    fn not(self) -> Self {
        self.zipped(&Self::EMPTY, |row, _| !row)
    }
}

impl BitAnd for Window {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        self.zipped(&other, |a, b| a & b)
    }
}

impl BitOr for Window {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        self.zipped(&other, |a, b| a | b)
    }
}
