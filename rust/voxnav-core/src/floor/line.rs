//! Steps through the columns that a straight line crosses, never diagonally.

use glam::{IVec2, Vec2};

use super::SIDES;
use super::tile::column_bit;

pub(super) struct ColumnWalk {
    pub column: IVec2,
    /// The steps that remain along each axis.
    left: IVec2,
    /// Where the line leaves the current column along each axis, from 0 at its start to 1 at its
    /// end.
    exits: Vec2,
    stride: Vec2,
    sides: [usize; 2],
}

impl ColumnWalk {
    /// `first` and `last` are the columns of `from` and `to`, clamped to the map.
    #[inline]
    pub fn new(first: IVec2, last: IVec2, from: Vec2, to: Vec2) -> Self {
        let ahead = last.cmpgt(first);
        let stride = (to - from).abs().max(Vec2::splat(1e-9)).recip();
        let corner = first.as_vec2() + Vec2::select(ahead, Vec2::ONE, Vec2::ZERO);
        Self {
            column: first,
            left: (last - first).abs(),
            exits: (corner - from).abs() * stride,
            stride,
            sides: [usize::from(ahead.x), 2 + usize::from(ahead.y)],
        }
    }

    #[inline]
    fn is_along_z(&self) -> bool {
        (self.left.x == 0) | (self.left.y != 0) & (self.exits.y < self.exits.x)
    }

    /// Moves to the next column. Returns the side that was crossed, and where along the line that
    /// was.
    #[inline]
    pub fn advance(&mut self) -> Option<(usize, f32)> {
        if self.left == IVec2::ZERO {
            return None;
        }
        let axis = usize::from(self.is_along_z());
        let (side, exit) = (self.sides[axis], self.exits[axis]);
        // Branchless, because a branch here would be mispredicted at most steps.
        let unit = IVec2::new(1 - axis as i32, axis as i32);
        self.column += SIDES[side];
        self.left -= unit;
        self.exits += self.stride * unit.as_vec2();
        Some((side, exit))
    }

    /// Advances until the line is about to leave its tile, or is in a column of the mask `stops`.
    #[inline]
    pub fn skip_to(&mut self, stops: u64) {
        while stops & column_bit(self.column) == 0 {
            let next = self.column + SIDES[self.sides[usize::from(self.is_along_z())]];
            let moved = next ^ self.column;
            if (moved.x | moved.y) > 7 || next.min_element() < 0 || self.advance().is_none() {
                return;
            }
        }
    }
}
