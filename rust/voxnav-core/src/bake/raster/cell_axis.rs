//! Which voxels, bricks or chunks an interval of an axis enters.
//!
//! A shape must enter a voxel by more than [`TOUCH`] to block it, which leaves a thin gap between
//! layers. Geometry that lies entirely in that gap is assigned to the layer on one side of it.

use glam::IVec3;

use crate::bake::Bounds;
use crate::voxel::{Brick, Chunk};

/// How deep, in voxels, a shape may reach into a voxel without blocking it. This is twice the
/// rounding error of an `f32` position 10 km from the origin, at 0.25 m per voxel.
pub const TOUCH: f64 = 1.0 / 128.0;

/// The interval from `low` to `high`. It is empty if `low` is the greater.
#[derive(Clone, Copy, Debug)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub const EMPTY: Self = Self::new(f64::INFINITY, f64::NEG_INFINITY);

    #[inline]
    pub const fn new(low: f64, high: f64) -> Self {
        Self { low, high }
    }

    #[inline]
    pub fn of(bounds: Bounds, axis: usize) -> Self {
        Self::new(bounds.low[axis], bounds.high[axis])
    }

    #[inline]
    pub fn contains(self, value: f64) -> bool {
        self.low <= value && value <= self.high
    }

    #[inline]
    pub fn with(self, value: f64) -> Self {
        Self::new(lesser(value, self.low), greater(value, self.high))
    }

    #[inline]
    pub fn intersection(self, other: Self) -> Self {
        Self::new(greater(other.low, self.low), lesser(other.high, self.high))
    }

    #[inline]
    pub fn centre_and_half(self) -> (f64, f64) {
        ((self.low + self.high) / 2.0, (self.high - self.low) / 2.0)
    }
}

/// One instruction, unlike [`f64::min`]. Gives `b` if `a` is NaN.
#[inline]
pub fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// One instruction, unlike [`f64::max`]. Gives `b` if `a` is NaN.
#[inline]
pub fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// A box of cells from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CellBox {
    pub low: IVec3,
    pub high: IVec3,
}

impl CellBox {
    #[inline]
    pub fn new(low: IVec3, high: IVec3) -> Self {
        Self { low, high }
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.low.cmpgt(self.high).any()
    }

    #[inline]
    pub fn intersection(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.min(other.high))
    }

    pub fn union(self, other: Self) -> Self {
        Self::new(self.low.min(other.low), self.high.max(other.high))
    }

    pub fn contains(self, at: IVec3) -> bool {
        (self.low.cmple(at) & self.high.cmpge(at)).all()
    }

    /// The bricks that these voxels lie in.
    #[inline]
    pub fn bricks(self) -> Self {
        Self::new(self.low >> Brick::SHIFT, self.high >> Brick::SHIFT)
    }
}

/// Cells along an axis. Cell `i` is entered between `i * step + from` and `i * step + to`.
#[derive(Clone, Copy, Debug)]
pub struct CellAxis {
    step: f64,
    per_step: f64,
    from: f64,
    to: f64,
}

impl CellAxis {
    pub const BRICKS: Self = Self::new(Brick::SIDE as f64, TOUCH, Brick::SIDE as f64 - TOUCH);

    const fn new(step: f64, from: f64, to: f64) -> Self {
        Self {
            step,
            per_step: 1.0 / step,
            from,
            to,
        }
    }

    /// An axis of voxels, each tested by a box of side `probe` at its centre.
    pub fn voxels(probe: f64) -> Self {
        Self::new(1.0, 0.5 - probe / 2.0 + TOUCH, 0.5 + probe / 2.0 - TOUCH)
    }

    /// An axis of chunks, each extended by the margin from which a shape can give it a voxel or a
    /// facet.
    pub fn chunks(probe: f64) -> Self {
        let (side, margin) = (
            f64::from(Chunk::SIDE),
            (probe / 2.0 - 0.5).max(0.0) + 2.0 * TOUCH,
        );
        Self::new(side, -margin, side + margin)
    }

    /// The same cells, each extended over the gap above it.
    #[inline]
    pub fn closed(self) -> Self {
        Self {
            to: self.to + 2.0 * TOUCH,
            ..self
        }
    }

    /// Whether the gaps between cells are wider than [`TOUCH`] explains, as with a small probe.
    #[inline]
    pub fn is_sparse(self) -> bool {
        self.to - self.from < self.step - 2.5 * TOUCH
    }

    /// The interval that the cells from `first` to `last` cover.
    #[inline]
    pub fn extent_of(self, first: i32, last: i32) -> Interval {
        Interval::new(
            f64::from(first) * self.step + self.from,
            f64::from(last) * self.step + self.to,
        )
    }

    /// The first and last cell that `interval` enters. If it enters none, the first is the greater.
    #[inline]
    pub fn cells(self, interval: Interval) -> (i32, i32) {
        (
            floor((interval.low - self.to) * self.per_step) + 1,
            floor((interval.high - self.from) * self.per_step),
        )
    }

    /// As [`Self::cells`], but an interval that lies in a gap is assigned to a cell: the lower cell
    /// if `below` is set, and otherwise the upper.
    #[inline]
    pub fn cells_or_beside(self, interval: Interval, below: bool) -> (i32, i32) {
        match self.cells(interval) {
            (first, last) if first <= last => (first, last),
            _ if below => self.cells(Interval::new(interval.low - 2.0 * TOUCH, interval.high)),
            _ => self.cells(Interval::new(interval.low, interval.high + 2.0 * TOUCH)),
        }
    }

    /// The cells that a box enters, given the cells along x, y and z.
    #[inline]
    pub fn block(cell_axes: [Self; 3], bounds: Bounds) -> CellBox {
        let [x, y, z] = [0, 1, 2].map(|axis| cell_axes[axis].cells(Interval::of(bounds, axis)));
        CellBox::new(IVec3::new(x.0, y.0, z.0), IVec3::new(x.1, y.1, z.1))
    }
}

/// Rounds down, and clamps to well outside any map. [`f64::floor`] is a function call on baseline
/// x86-64.
#[inline]
fn floor(value: f64) -> i32 {
    const LIMIT: f64 = 65_536.0;
    (lesser(greater(value, -LIMIT), LIMIT) + LIMIT) as i32 - LIMIT as i32
}
