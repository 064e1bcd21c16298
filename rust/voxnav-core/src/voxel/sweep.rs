//! Finds the set voxels that a box touches while it moves along a segment.
//!
//! The traversal is the same for chunks, for a chunk's bricks and for a brick's voxels: clip the
//! segment to a layer, then to a row, and mask the bits that remain in reach.

use glam::{IVec3, Vec3A, Vec4};

use super::coords::ROUNDER;
use super::{BitGrid, Brick, Chunk, MapPoint, Voxel, round_small};

/// A sweep whose bounding box has at most this many bricks tests them one by one.
const FEW_BRICKS: u64 = 18;

/// Masks of a layer's columns (or rows) from `low` to `high`, at index `8 * low + high`.
static COLUMNS: [u64; 64] = ranges(true);
static ROWS: [u64; 64] = ranges(false);

const fn ranges(are_columns: bool) -> [u64; 64] {
    let mut masks = [0; 64];
    let mut index = 0;
    while index < 64 {
        let (low, high) = (index as i32 / 8, index as i32 % 8);
        masks[index] = if are_columns {
            Brick::rectangle(low, high, 0, 7)
        } else {
            Brick::rectangle(0, 7, low, high)
        };
        index += 1;
    }
    masks
}

/// A part of the motion, which runs from 0 at the segment's start to 1 at its end.
#[derive(Clone, Copy)]
struct TimeRange(f32, f32);

/// The moving box, in units of one level's cubes.
#[derive(Clone, Copy)]
struct SweptBox {
    from: Vec3A,
    delta: Vec3A,
    inverse: Vec3A,
    reach: Vec3A,
    /// The coordinates at which the box's centre begins and ends touching cube 0.
    near: Vec3A,
    far: Vec3A,
}

impl SweptBox {
    #[inline]
    fn new(from: Vec3A, to: Vec3A, reach: Vec3A) -> Self {
        // Replace a zero step by a tiny one, to keep infinities and NaNs out of the time ranges.
        let tiny = Vec3A::splat(1e-12);
        let delta = to - from;
        let delta = Vec3A::select(delta.abs().cmplt(tiny), tiny, delta);
        Self::with_inverse(from, delta, delta.recip(), reach)
    }

    #[inline]
    fn with_inverse(from: Vec3A, delta: Vec3A, inverse: Vec3A, reach: Vec3A) -> Self {
        let forward = delta.cmpgt(Vec3A::ZERO);
        Self {
            from,
            delta,
            inverse,
            reach,
            near: Vec3A::select(forward, -reach, reach + 1.0),
            far: Vec3A::select(forward, reach + 1.0, -reach),
        }
    }

    /// The same motion in cubes of eight times the side.
    #[inline]
    fn coarser(&self) -> Self {
        let (from, delta, reach) = (self.from / 8.0, self.delta / 8.0, self.reach / 8.0);
        Self::with_inverse(from, delta, self.inverse * 8.0, reach)
    }

    /// The same motion, measured from the cube at `origin`.
    #[inline]
    fn within(&self, origin: IVec3) -> Self {
        Self {
            from: self.from - origin.as_vec3a(),
            ..*self
        }
    }

    /// The part of `times` in which the box touches layer `layer` along `AXIS`.
    #[inline]
    fn narrow<const AXIS: usize>(&self, times: TimeRange, layer: i32) -> TimeRange {
        let offset = layer as f32 - self.from[AXIS];
        let enter = (self.near[AXIS] + offset) * self.inverse[AXIS];
        let leave = (self.far[AXIS] + offset) * self.inverse[AXIS];
        TimeRange(
            if enter > times.0 { enter } else { times.0 },
            if leave < times.1 { leave } else { times.1 },
        )
    }

    /// The part of the whole motion in which the box touches a cube.
    #[inline]
    fn touching(&self, cube: IVec3) -> TimeRange {
        let offset = cube.as_vec3a() - self.from;
        let enter = ((self.near + offset) * self.inverse).max(Vec3A::ZERO);
        let leave = ((self.far + offset) * self.inverse).min(Vec3A::ONE);
        TimeRange(enter.max_element(), leave.min_element())
    }

    /// The cubes, clamped to `0..=last`, that the box touches during `times`.
    #[inline]
    fn cubes(&self, times: TimeRange, last: Vec3A) -> (IVec3, IVec3) {
        let (a, b) = (
            self.from + self.delta * times.0,
            self.from + self.delta * times.1,
        );
        let index = |at: Vec3A| round_small((at - 0.5).max(Vec3A::ZERO).min(last));
        (index(a.min(b) - self.reach), index(a.max(b) + self.reach))
    }

    /// For each layer, the set bits in the rectangle that the box covers while it touches that
    /// layer. Also returns a mask of the layers that have any. This is branchless, because
    /// mispredictions would cost more than the extra work.
    #[inline(always)]
    fn in_reach(&self, bits: &Brick, times: TimeRange) -> ([u64; 8], u32) {
        let (mut layers, mut wanted) = ([0; 8], 0);
        for half in [0, 4] {
            let offset = Vec4::new(0.0, 1.0, 2.0, 3.0) + (half as f32 - self.from.z);
            let enter = ((offset + self.near.z) * self.inverse.z).max(Vec4::splat(times.0));
            let leave = ((offset + self.far.z) * self.inverse.z).min(Vec4::splat(times.1));
            let range = |axis: usize| {
                let (a, b) = (enter * self.delta[axis], leave * self.delta[axis]);
                let index = |at: Vec4| at.max(Vec4::ZERO).min(Vec4::splat(7.0));
                let low = index(a.min(b) + (self.from[axis] - self.reach[axis] - 0.5)) + ROUNDER;
                let high = index(a.max(b) + (self.from[axis] + self.reach[axis] - 0.5)) + ROUNDER;
                ((low - ROUNDER) * 8.0 + high)
                    .to_array()
                    .map(|sum| sum.to_bits() as usize & 63)
            };
            let (columns, rows) = (range(0), range(1));
            let mut any = 0;
            for lane in 0..4 {
                let layer = bits.0[half + lane] & COLUMNS[columns[lane]] & ROWS[rows[lane]];
                layers[half + lane] = layer;
                any |= u32::from(layer != 0) << lane;
            }
            wanted |= (any & enter.cmple(leave).bitmask()) << half;
        }
        (layers, wanted)
    }

    /// Calls `test` with each set bit that the box touches during `times`, until `test` returns
    /// true.
    #[inline]
    fn any_bit(
        &self,
        bits: &Brick,
        times: TimeRange,
        mut test: impl FnMut(IVec3, TimeRange) -> bool,
    ) -> bool {
        let last = Vec3A::splat(7.0);
        let (layers, mut wanted) = self.in_reach(bits, times);
        while wanted != 0 {
            let z = wanted.trailing_zeros() as i32;
            wanted &= wanted - 1;
            let mut layer = layers[(z & 7) as usize];
            let times = self.narrow::<2>(times, z);
            while layer != 0 {
                let y = layer.trailing_zeros() as i32 >> 3;
                let times = self.narrow::<1>(times, y);
                let (low, high) = self.cubes(times, last);
                let mut row = (layer >> (8 * y)) & (0xff << low.x) & (0xff >> (7 - high.x));
                layer &= !(0xff << (8 * y));
                while row != 0 {
                    let x = row.trailing_zeros() as i32;
                    row &= row - 1;
                    if test(IVec3::new(x, y, z), self.narrow::<0>(times, x)) {
                        return true;
                    }
                }
            }
        }
        false
    }
}

impl BitGrid {
    /// Calls `test` with every set voxel that a box of half extents `reach` touches on its way from
    /// `from` to `to`, until `test` returns true. The order is unspecified, and a few untouched
    /// voxels may be included.
    #[inline]
    pub fn any_in_sweep(
        &self,
        from: MapPoint,
        to: MapPoint,
        reach: Vec3A,
        mut test: impl FnMut(Voxel) -> bool,
    ) -> bool {
        let voxels = SweptBox::new(from.0, to.0, reach);
        let bricks = voxels.coarser();
        let mut in_brick = |bits: &Brick, at: IVec3, times| {
            let origin = at * Brick::SIDE;
            voxels
                .within(origin)
                .any_bit(bits, times, |at, _| test(Voxel(origin + at)))
        };
        // Most sweeps are short, and then it is faster to test each brick of their bounding box.
        let last = (self.chunk_dimensions().size() * 8 - 1).as_vec3a();
        let (low, high) = bricks.cubes(TimeRange(0.0, 1.0), last);
        if (high - low + 1).as_u64vec3().element_product() <= FEW_BRICKS {
            for z in low.z..high.z + 1 {
                for y in low.y..high.y + 1 {
                    for x in low.x..high.x + 1 {
                        let at = IVec3::new(x, y, z);
                        if let Some(chunk) = self.chunks().at(at >> 3)
                            && let times = bricks.touching(at)
                            && (chunk.occupied().get(at) & (times.0 <= times.1))
                            && in_brick(chunk.brick(at), at, times)
                        {
                            return true;
                        }
                    }
                }
            }
            return false;
        }
        self.any_chunk(&bricks.coarser(), |chunk, at, times| {
            let origin = at * 8;
            bricks
                .within(origin)
                .any_bit(chunk.occupied(), times, |at, times| {
                    in_brick(chunk.brick(at), origin + at, times)
                })
        })
    }

    #[inline]
    fn any_chunk(
        &self,
        motion: &SweptBox,
        mut test: impl FnMut(&Chunk, IVec3, TimeRange) -> bool,
    ) -> bool {
        let dimensions = self.chunk_dimensions();
        let last = (dimensions.size() - 1).as_vec3a();
        let whole = TimeRange(0.0, 1.0);
        let (low, high) = motion.cubes(whole, last);
        let single = low == high;
        for z in low.z..high.z + 1 {
            let times = motion.narrow::<2>(whole, z);
            let (low, high) = if single {
                (low, high)
            } else {
                motion.cubes(times, last)
            };
            for y in low.y..high.y + 1 {
                let times = motion.narrow::<1>(times, y);
                let (low, high) = if single {
                    (low, high)
                } else {
                    motion.cubes(times, last)
                };
                for x in low.x..high.x + 1 {
                    let at = IVec3::new(x, y, z);
                    if let Some(chunk) = self.chunks().at(at)
                        && test(chunk, at, motion.narrow::<0>(times, x))
                    {
                        return true;
                    }
                }
            }
        }
        false
    }
}
