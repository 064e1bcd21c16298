//! Finds the set voxels that a box touches while it moves along a segment.
//!
//! The walk is the same at each level (chunks, a chunk's bricks, a brick's voxels): narrow the
//! segment to a layer, then to a row, and mask the bits that remain in reach.

use glam::{IVec3, Vec3A};

use super::{BitGrid, Brick, Chunk, MapPoint, Voxel, round_small};

/// The part of the segment, from 0 at its start to 1 at its end, that is still in question.
#[derive(Clone, Copy)]
struct Span(f32, f32);

/// The moving box, in units of one level's cubes.
#[derive(Clone, Copy)]
struct Motion {
    from: Vec3A,
    delta: Vec3A,
    inverse: Vec3A,
    reach: Vec3A,
    /// The coordinates at which the box's centre begins and ends touching cube 0.
    near: Vec3A,
    far: Vec3A,
}

impl Motion {
    #[inline]
    fn new(from: Vec3A, to: Vec3A, reach: Vec3A) -> Self {
        // A tiny step stands in for none, which keeps infinities and NaNs out of the spans.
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

    /// The part of `span` in which the box touches layer `layer` along `AXIS`.
    #[inline]
    fn narrow<const AXIS: usize>(&self, span: Span, layer: i32) -> Span {
        let offset = layer as f32 - self.from[AXIS];
        let enter = (self.near[AXIS] + offset) * self.inverse[AXIS];
        let leave = (self.far[AXIS] + offset) * self.inverse[AXIS];
        Span(
            if enter > span.0 { enter } else { span.0 },
            if leave < span.1 { leave } else { span.1 },
        )
    }

    /// The cubes, clamped to `0..=last`, that the box touches during `span`.
    #[inline]
    fn cubes(&self, span: Span, last: Vec3A) -> (IVec3, IVec3) {
        let (a, b) = (
            self.from + self.delta * span.0,
            self.from + self.delta * span.1,
        );
        let index = |at: Vec3A| round_small((at - 0.5).max(Vec3A::ZERO).min(last));
        (index(a.min(b) - self.reach), index(a.max(b) + self.reach))
    }

    /// Offers `test` each set bit that the box touches during `span`, until it says yes.
    #[inline]
    fn any_bit(&self, bits: &Brick, span: Span, mut test: impl FnMut(IVec3, Span) -> bool) -> bool {
        let last = Vec3A::splat(7.0);
        let (low, high) = self.cubes(span, last);
        let footprint = Brick::rectangle(low.x, high.x, low.y, high.y);
        for z in low.z..high.z + 1 {
            let mut layer = bits.0[(z & 7) as usize] & footprint;
            if layer == 0 {
                continue;
            }
            let span = self.narrow::<2>(span, z);
            let (low, high) = self.cubes(span, last);
            layer &= Brick::rectangle(low.x, high.x, low.y, high.y);
            while layer != 0 {
                let y = layer.trailing_zeros() as i32 >> 3;
                let span = self.narrow::<1>(span, y);
                let (low, high) = self.cubes(span, last);
                let mut row = (layer >> (8 * y)) & (0xff << low.x) & (0xff >> (7 - high.x));
                layer &= !(0xff << (8 * y));
                while row != 0 {
                    let x = row.trailing_zeros() as i32;
                    row &= row - 1;
                    if test(IVec3::new(x, y, z), self.narrow::<0>(span, x)) {
                        return true;
                    }
                }
            }
        }
        false
    }
}

impl BitGrid {
    /// Offers `test` every set voxel that a box of half extents `reach` touches on its way from
    /// `from` to `to`, in no particular order, until it says yes. It may be offered a few more.
    #[inline]
    pub fn any_in_sweep(
        &self,
        from: MapPoint,
        to: MapPoint,
        reach: Vec3A,
        mut test: impl FnMut(Voxel) -> bool,
    ) -> bool {
        let voxels = Motion::new(from.0, to.0, reach);
        let bricks = voxels.coarser();
        self.any_chunk(&bricks.coarser(), |chunk, at, span| {
            let origin = at * 8;
            bricks
                .within(origin)
                .any_bit(chunk.occupied(), span, |at, span| {
                    let origin = (origin + at) * Brick::SIDE;
                    let test = |at, _| test(Voxel(origin + at));
                    voxels.within(origin).any_bit(chunk.brick(at), span, test)
                })
        })
    }

    #[inline]
    fn any_chunk(
        &self,
        motion: &Motion,
        mut test: impl FnMut(&Chunk, IVec3, Span) -> bool,
    ) -> bool {
        let dimensions = self.chunk_dimensions();
        let last = (dimensions.size() - 1).as_vec3a();
        let whole = Span(0.0, 1.0);
        let (low, high) = motion.cubes(whole, last);
        let single = low == high;
        for z in low.z..high.z + 1 {
            let span = motion.narrow::<2>(whole, z);
            let (low, high) = if single {
                (low, high)
            } else {
                motion.cubes(span, last)
            };
            for y in low.y..high.y + 1 {
                let span = motion.narrow::<1>(span, y);
                let (low, high) = if single {
                    (low, high)
                } else {
                    motion.cubes(span, last)
                };
                for x in low.x..high.x + 1 {
                    let at = IVec3::new(x, y, z);
                    if let Some(chunk) = &self.chunks()[dimensions.index(at)]
                        && test(chunk, at, motion.narrow::<0>(span, x))
                    {
                        return true;
                    }
                }
            }
        }
        false
    }
}
