//! The cells, and their heights.

use std::sync::Arc;

use glam::{IVec2, Vec2};

/// A rectangle of cells: the lowest and the highest.
pub type Cells = (IVec2, IVec2);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lattice {
    /// The number of cells along each side.
    pub count: i32,
    /// A cell's size along x and z, in metres.
    pub cell: Vec2,
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum GridError {
    #[error("samples_per_dimension can't be {0}: it must be from 1 to {max}", max = Lattice::MAX_COUNT)]
    Count(i64),
    #[error("size can't be {0}: each side must be from 0.01 to 1000000")]
    Size(Vec2),
}

impl Lattice {
    pub const MAX_COUNT: i64 = 4096;

    pub fn new(size: Vec2, count: i64) -> Result<Self, GridError> {
        if !(1..=Self::MAX_COUNT).contains(&count) {
            return Err(GridError::Count(count));
        }
        let is_valid = size
            .to_array()
            .iter()
            .all(|side| (0.01..=1e6).contains(side));
        is_valid
            .then(|| Self {
                count: count as i32,
                cell: size / count as f32,
            })
            .ok_or(GridError::Size(size))
    }

    pub fn size(self) -> Vec2 {
        self.cell * self.count as f32
    }

    pub fn area(self) -> usize {
        self.count as usize * self.count as usize
    }

    pub fn all(self) -> Cells {
        (IVec2::ZERO, IVec2::splat(self.count - 1))
    }

    #[inline]
    pub fn contains(self, cell: IVec2) -> bool {
        (cell.x as u32).max(cell.y as u32) < self.count as u32
    }

    #[inline]
    pub fn index(self, cell: IVec2) -> usize {
        (cell.y * self.count + cell.x) as usize
    }

    /// The cell that is nearest a point.
    #[inline]
    pub fn cell_at(self, point: Vec2) -> IVec2 {
        (point / self.cell)
            .as_ivec2()
            .clamp(IVec2::ZERO, IVec2::splat(self.count - 1))
    }

    #[inline]
    pub fn centre(self, cell: IVec2) -> Vec2 {
        (cell.as_vec2() + 0.5) * self.cell
    }

    /// The cells that a rectangle touches, if any.
    pub fn under(self, low: Vec2, high: Vec2) -> Option<Cells> {
        (high.cmpge(Vec2::ZERO) & low.cmple(self.size()))
            .all()
            .then(|| (self.cell_at(low - self.cell * 1e-3), self.cell_at(high)))
    }
}

/// The highest ground in each cell, or NaN where there is none. Copies share the values.
#[derive(Clone)]
pub struct Heights {
    pub lattice: Lattice,
    pub values: Arc<[f32]>,
    /// `lowest` and `highest` are both 0 if there is no ground at all.
    pub lowest: f32,
    pub highest: f32,
    pub has_holes: bool,
}

impl Heights {
    /// `values` are in row order.
    pub fn new(lattice: Lattice, values: Vec<f32>) -> Self {
        assert_eq!(values.len(), lattice.area());
        let extreme = |pick| {
            Some(values.iter().copied().fold(f32::NAN, pick))
                .filter(|height: &f32| !height.is_nan())
                .unwrap_or(0.0)
        };
        Self {
            lattice,
            lowest: extreme(f32::min as fn(f32, f32) -> f32),
            highest: extreme(f32::max),
            has_holes: values.iter().any(|height| height.is_nan()),
            values: values.into(),
        }
    }

    /// The higher of each cell's two heights. It shares these values if none is higher by more than rounding.
    pub fn raised_to(&self, values: &[f32]) -> Self {
        let pairs = self.values.iter().zip(values);
        match pairs
            .clone()
            .all(|(own, new)| new.is_nan() || *new <= own + 0.01)
        {
            true => self.clone(),
            false => Self::new(
                self.lattice,
                pairs.map(|(own, new)| own.max(*new)).collect(),
            ),
        }
    }

    /// A copy with the heights of a rectangle of cells replaced.
    pub fn patched(&self, (low, high): Cells, values: &[f32]) -> Self {
        let mut all = self.values.to_vec();
        for (z, row) in (low.y..).zip(values.chunks((high.x - low.x + 1) as usize)) {
            all[self.lattice.index(low.with_y(z))..][..row.len()].copy_from_slice(row);
        }
        Self::new(self.lattice, all)
    }

    /// A cell's height, or NaN outside the grid.
    pub fn at(&self, cell: IVec2) -> f32 {
        if self.lattice.contains(cell) {
            self.values[self.lattice.index(cell)]
        } else {
            f32::NAN
        }
    }
}
