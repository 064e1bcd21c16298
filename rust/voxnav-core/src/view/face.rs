//! The free rectangles on the face between two cells.

use glam::{IVec2, IVec3};

/// The directions to a cell's neighbours. Side `s` lies along axis `s / 2`, and side `s ^ 1` is
/// opposite it.
pub(super) const SIDES: [IVec3; 6] = [
    IVec3::NEG_X,
    IVec3::X,
    IVec3::NEG_Y,
    IVec3::Y,
    IVec3::NEG_Z,
    IVec3::Z,
];

/// A square of `N`² bits. The lower of the square's two axes gives a bit's index in its row, and
/// the higher axis gives the row's index.
#[derive(Clone, Copy)]
pub(super) struct FaceBits<const N: usize>(pub [u16; N]);

impl<const N: usize> FaceBits<N> {
    pub fn overlap(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|row| self.0[row] & other.0[row]))
    }

    /// Rectangles that together cover the set bits, largest first, as their low and high corners.
    pub fn rectangles(mut self) -> impl Iterator<Item = (IVec2, IVec2)> {
        std::iter::from_fn(move || {
            let (low, high) = self.largest()?;
            let taken = (u16::MAX << low.x) & (u16::MAX >> (15 - high.x));
            for row in &mut self.0[low.y as usize..=high.y as usize] {
                *row &= !taken;
            }
            Some((low, high))
        })
    }

    fn largest(&self) -> Option<(IVec2, IVec2)> {
        // Most faces are closed, or one rectangle.
        let columns = self.0.iter().fold(0, |any, row| any | row);
        if columns == 0 {
            return None;
        }
        let rows = |test: fn(u16, u16) -> bool| {
            (0..N).fold(0_u16, |bits, y| {
                bits | u16::from(test(self.0[y], columns)) << y
            })
        };
        let (used, whole) = (rows(|row, _| row != 0), rows(|row, columns| row == columns));
        let is_run =
            |bits: u16| (bits >> bits.trailing_zeros()).trailing_ones() == bits.count_ones();
        if used == whole && is_run(used) && is_run(columns) {
            let low = IVec2::new(
                columns.trailing_zeros() as i32,
                used.trailing_zeros() as i32,
            );
            return Some((low, IVec2::new(columns.ilog2() as i32, used.ilog2() as i32)));
        }
        let (mut best, mut best_area) = (None, 0);
        for top in 0..N {
            // A rectangle that could be made taller is not the largest.
            if top > 0 && self.0[top] & !self.0[top - 1] == 0 {
                continue;
            }
            let mut shared = u16::MAX;
            for bottom in top..N {
                shared &= self.0[bottom];
                if shared == 0 {
                    break;
                }
                if bottom + 1 < N && shared & !self.0[bottom + 1] == 0 {
                    continue;
                }
                let (start, width) = longest_run(shared);
                let area = width * (bottom - top + 1) as i32;
                if area > best_area {
                    let high = IVec2::new(start + width - 1, bottom as i32);
                    (best, best_area) = (Some((IVec2::new(start, top as i32), high)), area);
                }
            }
        }
        best
    }
}

/// The start and length of the longest run of set bits.
fn longest_run(mut bits: u16) -> (i32, i32) {
    let mut length = 1;
    while bits & bits >> 1 != 0 {
        bits &= bits >> 1;
        length += 1;
    }
    (bits.trailing_zeros() as i32, length)
}

/// Converts coordinates on a face to 3D coordinates, at `layer` along `axis`.
pub(super) fn lift(at: IVec2, axis: usize, layer: i32) -> IVec3 {
    match axis {
        0 => IVec3::new(layer, at.x, at.y),
        1 => IVec3::new(at.x, layer, at.y),
        _ => IVec3::new(at.x, at.y, layer),
    }
}
