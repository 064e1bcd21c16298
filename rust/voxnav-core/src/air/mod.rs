//! Dilates the solid voxels by an agent's radius, one row of 64 voxels at a time.

use std::sync::Arc;

use glam::IVec3;
use smallvec::SmallVec;

use crate::voxel::{BitGrid, Brick, Chunk, box_coords};

/// The clearance that paths keep in addition to the agent's radius, in voxels.
pub const MARGIN: f32 = 0.1;

/// The largest radius, in voxels. The time to dilate grows with the square of the radius.
pub const MAX_RADIUS: f32 = 128.0;

/// Added to the radius, so that rounding never makes a line-of-sight test reject a free voxel's
/// centre.
const ROUNDING: f32 = 0.01;

/// A radius, reduced to the set of voxels that it blocks. Radii with equal dilations share a view.
///
/// A solid voxel blocks the centre at offset `d` if the sum of `axis_term(d)` over the axes is at
/// most `most`. That sum is four times the squared distance between the voxel and the centre.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dilation {
    most: i32,
    /// Extra voxels on every side, added after the dilation by the radius.
    padding: i32,
    /// If not 0, the body is an upright cylinder of this many layers, which also overlaps the floor
    /// voxel that it stands on. Only costs are dilated this way.
    layers: i32,
}

/// A flyer's radius, rounded up to one of the sizes that share a view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FlyerSize {
    pub dilation: Dilation,
    /// The clearance of its passages, in steps.
    clearance: u32,
}

impl FlyerSize {
    const STEPS: f32 = 32.0;

    /// Passages are found for no less clearance than this, in voxels: the voxels are too coarse a
    /// guide to smaller openings.
    const LEAST_CLEARANCE: f32 = 0.46;

    /// The same for a point. Every crack of a level is a passage for the least clearance, and finding
    /// them all takes ten times as long.
    const POINT_CLEARANCE: f32 = 1.3;

    /// The size for a radius in voxels, from 0 to [`MAX_RADIUS`].
    pub fn new(radius: f32) -> Self {
        let least = if radius == 0.0 {
            Self::POINT_CLEARANCE
        } else {
            Self::LEAST_CLEARANCE
        };
        let clearance = (radius + MARGIN + ROUNDING).max(least);
        Self {
            dilation: Dilation::for_radius(radius),
            clearance: (clearance * Self::STEPS).ceil() as u32,
        }
    }

    /// How far its passages keep from every surface, in voxels.
    pub fn clearance(self) -> f32 {
        self.clearance as f32 / Self::STEPS
    }
}

fn axis_term(offset: i32) -> i32 {
    (2 * offset.abs() - 1).max(0).pow(2)
}

/// The largest offset whose [`axis_term`] is at most `room`, which must not be negative.
fn reach_within(room: i32) -> i32 {
    (room.isqrt() + 1) / 2
}

impl Dilation {
    pub const NONE: Self = Self {
        most: 0,
        padding: 0,
        layers: 0,
    };

    /// The dilation for a radius in voxels, from 0 to [`MAX_RADIUS`].
    pub fn for_radius(radius: f32) -> Self {
        Self::up_to((2.0 * (radius + MARGIN + ROUNDING)).powi(2) as i32)
    }

    /// The voxels that a body of this radius overlaps, with no margin.
    pub fn for_overlap(radius: f32) -> Self {
        Self::up_to((2.0 * (radius - ROUNDING).max(0.0)).powi(2) as i32)
    }

    /// The same dilation for an upright walker of this height, in voxels.
    pub fn upright(self, height: f32) -> Self {
        Self {
            layers: (height - 0.5).ceil().max(1.0) as i32,
            ..self
        }
    }

    fn up_to(most: i32) -> Self {
        // Odd squares are 1 modulo 8, so no sum of up to three leaves a remainder above 3.
        Self {
            most: most - (most % 8 - 3).max(0),
            padding: 0,
            layers: 0,
        }
    }

    /// This dilation, extended to the 26 neighbours of each of its voxels.
    pub(crate) fn padded(self) -> Self {
        Self { padding: 1, ..self }
    }

    /// How many voxels along an axis a solid voxel's effect reaches.
    pub fn reach(self) -> i32 {
        (reach_within(self.most) + self.padding).max(self.layers)
    }

    /// How far the dilation reaches along x at an offset of `y` and `z`, or `None` if it doesn't
    /// reach that row.
    fn x_reach(self, y: i32, z: i32) -> Option<i32> {
        let y = match self.layers {
            0 => y,
            layers => (1 - layers..=1).contains(&y).then_some(0)?,
        };
        let [y, z] = [y, z].map(|offset| axis_term((offset.abs() - self.padding).max(0)));
        (y + z <= self.most).then(|| reach_within(self.most - y - z) + self.padding)
    }

    /// The voxels of a brick that are covered by dilating `source`, which lies `offset` voxels from
    /// that brick.
    pub(crate) fn grow_brick(self, source: &Brick, offset: IVec3) -> Brick {
        let reach = self.reach();
        // The shifts along an axis that move some voxel of the source into the brick.
        let moves = |offset: i32| (-reach).max(-7 - offset)..=reach.min(7 - offset);
        let mut widened = SmallVec::<[Brick; 8]>::new();
        let mut last = Brick::EMPTY;
        for by in 0..=reach {
            last |= source.shifted_x(offset.x - by) | source.shifted_x(offset.x + by);
            widened.push(last);
        }
        let mut grown = Brick::EMPTY;
        for z in moves(offset.z) {
            for y in moves(offset.y) {
                if let Some(x) = self.x_reach(y, z) {
                    grown |= widened[x as usize].shifted_yz(y + offset.y, z + offset.z);
                }
            }
        }
        grown
    }

    /// Dilates `solid` into some `bricks` of the chunk at these chunk coordinates. The result's
    /// other bricks are unspecified.
    pub(crate) fn grow_chunk(
        self,
        solid: &BitGrid,
        at: IVec3,
        bricks: Brick,
    ) -> Option<Arc<Chunk>> {
        let own = solid.chunk(at);
        if self == Self::NONE || own.is_some_and(|chunk| chunk.is_full()) {
            return own.cloned();
        }
        let reach = self.reach();
        let kernel = (-reach..=reach).map(|z| {
            let x_reaches = (-reach..=reach).filter_map(|y| self.x_reach(y, z));
            x_reaches.map(|x| x as usize).collect()
        });
        let mut rows = DilatedRows {
            reach,
            kernel: kernel.collect(),
            widened: vec![0; reach as usize + 1],
            rows: Box::new([[0; 64]; 64]),
        };
        let origin = at * Chunk::SIDE;
        let (first, last) = bricks.bounds()?;
        let span = (reach + 7) / 8;
        let is_near = |brick: IVec3| {
            !(bricks & Brick::filled(brick - at * 8 - span, brick - at * 8 + span)).is_empty()
        };
        let low = (origin + first * 8 - reach).max(IVec3::ZERO) >> Brick::SHIFT;
        let high =
            (origin + last * 8 + 7 + reach).min(solid.dimensions().size() - 1) >> Brick::SHIFT;
        let mut line = Vec::new();
        for start in box_coords(low, high.with_x(low.x)) {
            let sources = (low.x..=high.x)
                .map(|x| start.with_x(x))
                .filter(|at| !solid.brick(*at).is_empty() && is_near(*at));
            line.clear();
            line.extend(sources.map(|at| (at.x * 8 - origin.x, solid.brick(at))));
            if !line.is_empty() {
                rows.stamp_bricks(&line, start * Brick::SIDE - origin);
            }
        }
        Chunk::pack_among(bricks, |local| {
            rows.brick(local) & BitGrid::inside(solid.dimensions(), at * 8 + local)
        })
    }
}

/// The solid voxels of a row along x. Outside the chunk, only the distance to the nearest solid
/// voxel on each side is kept.
#[derive(Clone, Copy)]
struct Row {
    bits: u64,
    left: i32,
    right: i32,
}

impl Row {
    fn of(line: &[(i32, &Brick)], y: i32, z: i32) -> Self {
        let (mut bits, mut left, mut right) = (0, i32::MAX, i32::MAX);
        for &(x, brick) in line {
            match (brick.row(y, z), x) {
                (0, _) => {}
                (row, ..0) => left = -(x + row.ilog2() as i32),
                (row, 64..) => right = right.min(x + row.trailing_zeros() as i32 - 63),
                (row, _) => bits |= u64::from(row) << x,
            }
        }
        Self { bits, left, right }
    }

    fn covers(self, other: Self) -> bool {
        other.bits & !self.bits == 0 && self.left <= other.left && self.right <= other.right
    }
}

/// One chunk of the result, as rows along x.
struct DilatedRows {
    reach: i32,
    /// For each z offset, the x reach at each y offset.
    kernel: Vec<Vec<usize>>,
    /// The row being stamped, widened by 0, 1, 2 … voxels.
    widened: Vec<u64>,
    rows: Box<[[u64; 64]; 64]>,
}

impl DilatedRows {
    /// Stamps the 64 rows of a line of bricks, each given with its x relative to the chunk.
    fn stamp_bricks(&mut self, line: &[(i32, &Brick)], start: IVec3) {
        let rows: [[Row; 8]; 8] =
            std::array::from_fn(|z| std::array::from_fn(|y| Row::of(line, y as i32, z as i32)));
        for (z, y) in (0..8).flat_map(|z| (0..8).map(move |y| (z, y))) {
            let row = rows[z][y];
            if row.bits == 0 && row.left.min(row.right) > self.reach {
                continue;
            }
            // Stop at a neighbouring row that contains all of this row: beyond it, that row is
            // nearer and stamps at least as much.
            let reach = |z: usize, y: usize| match rows.get(z).and_then(|layer| layer.get(y)) {
                Some(neighbour) if neighbour.covers(row) => 0,
                _ => self.reach,
            };
            let at = start + IVec3::new(0, y as i32, z as i32);
            let low = at - IVec3::new(0, reach(z, y.wrapping_sub(1)), reach(z.wrapping_sub(1), y));
            let high = at + IVec3::new(0, reach(z, y + 1), reach(z + 1, y));
            let (low, high) = (low.max(IVec3::ZERO), high.min(IVec3::splat(63)));
            if low.y <= high.y && low.z <= high.z {
                self.widen(row);
                self.stamp_row(at, low, high);
            }
        }
    }

    fn widen(
        &mut self,
        Row {
            mut bits,
            left,
            right,
        }: Row,
    ) {
        for (by, widened) in (1..).zip(&mut self.widened) {
            *widened = bits;
            bits |= bits << 1 | bits >> 1 | u64::from(by == left) | u64::from(by == right) << 63;
        }
    }

    /// Stamps the row at `at` onto the rows from `low` to `high`. The x coordinates are ignored.
    fn stamp_row(&mut self, at: IVec3, low: IVec3, high: IVec3) {
        for z in low.z..high.z + 1 {
            let x_reaches = &self.kernel[(z - at.z + self.reach) as usize];
            let first_y = at.y - x_reaches.len() as i32 / 2;
            let from = first_y.max(low.y);
            let targets = self.rows[z as usize][..=high.y as usize]
                .iter_mut()
                .skip(from as usize);
            for (target, &x_reach) in targets.zip(x_reaches.iter().skip((from - first_y) as usize))
            {
                *target |= self.widened[x_reach];
            }
        }
    }

    fn brick(&self, at: IVec3) -> Brick {
        let (x, y, z) = (at.x as usize * 8, at.y as usize * 8, at.z as usize * 8);
        Brick(std::array::from_fn(|layer| {
            let rows = &self.rows[z + layer][y..y + 8];
            u64::from_le_bytes(std::array::from_fn(|row| (rows[row] >> x) as u8))
        }))
    }
}
