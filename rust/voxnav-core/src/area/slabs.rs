//! Finds which of many boxes meet another, with a few operations on bit sets.
//!
//! Each axis is divided into slabs. For each slab, one set has the boxes that have begun by it, and one
//! those that have not ended before it. Searches ask so often that a tree is several times too slow.

use glam::{UVec3, Vec3A};

const SLABS: usize = 128;

#[derive(Default)]
pub(super) struct Slabs {
    origin: Vec3A,
    per_unit: Vec3A,
    /// For each 64 boxes and each axis, the two sets of each slab.
    sets: Vec<[[[u64; 2]; SLABS]; 3]>,
}

impl Slabs {
    pub fn new(boxes: &[(Vec3A, Vec3A)]) -> Self {
        let (low, high) = (boxes.iter()).fold((Vec3A::MAX, Vec3A::MIN), |all, it| {
            (all.0.min(it.0), all.1.max(it.1))
        });
        // The first and the last slab hold no box, and stand for all that is beyond.
        let width = (high - low).max(Vec3A::ONE) / (SLABS - 3) as f32;
        let mut this = Self {
            origin: low - 1.5 * width,
            per_unit: width.recip(),
            sets: vec![[[[0; 2]; SLABS]; 3]; boxes.len().div_ceil(64)],
        };
        for (index, &(low, high)) in boxes.iter().enumerate() {
            let ends = [this.slabs(low), this.slabs(high)];
            for (axis, sets) in this.sets[index / 64].iter_mut().enumerate() {
                for (end, slabs) in ends.iter().enumerate() {
                    sets[slabs[axis] as usize][end] |= 1 << (index % 64);
                }
            }
        }
        for sets in this.sets.iter_mut().flatten() {
            for slab in 1..SLABS {
                sets[slab][0] |= sets[slab - 1][0];
                sets[SLABS - 1 - slab][1] |= sets[SLABS - slab][1];
            }
        }
        this
    }

    #[inline]
    fn slabs(&self, at: Vec3A) -> UVec3 {
        let slabs = ((at - self.origin) * self.per_unit).max(Vec3A::ZERO);
        slabs.min(Vec3A::splat((SLABS - 1) as f32)).as_uvec3()
    }

    /// Visits the index of each box that meets this one, and of some that nearly do.
    #[inline]
    pub fn for_each_meeting(&self, (low, high): (Vec3A, Vec3A), mut visit: impl FnMut(usize)) {
        let (first, last) = (self.slabs(low), self.slabs(high));
        for (word, sets) in self.sets.iter().enumerate() {
            let mut bits = (0..3).fold(u64::MAX, |bits, axis| {
                let set = |slabs: UVec3| &sets[axis][slabs[axis] as usize % SLABS];
                bits & set(last)[0] & set(first)[1]
            });
            while bits != 0 {
                visit(64 * word + bits.trailing_zeros() as usize);
                bits &= bits - 1;
            }
        }
    }
}
