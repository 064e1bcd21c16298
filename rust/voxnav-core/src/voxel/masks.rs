//! A sparse set of bricks or cells, such as those that an edit made stale.

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::{BitGrid, Brick, Dimensions, box_coords};

/// A set of cubes of a grid, stored as one bit mask for each non-empty group of 8 × 8 × 8 cubes.
#[derive(Clone, Default, PartialEq)]
pub struct Masks(FxHashMap<IVec3, Brick>);

impl Masks {
    /// The cubes of side `1 << shift` that come within `reach` voxels of one of the boxes.
    pub fn near(
        boxes: impl Iterator<Item = (IVec3, IVec3)>,
        reach: i32,
        dimensions: Dimensions,
        shift: u32,
    ) -> Self {
        let mut masks = Self::default();
        for (low, high) in boxes {
            masks.add(
                (low - reach).max(IVec3::ZERO) >> shift,
                (high + reach).min(dimensions.size() - 1) >> shift,
            );
        }
        masks
    }

    /// These cubes and their face neighbours, within a grid of `cubes`.
    pub fn widened(self, cubes: Dimensions) -> Self {
        let mut wider = Self::default();
        for (at, mask) in self.0 {
            let beyond = [
                (IVec3::ZERO, mask.widened()),
                (IVec3::X, mask.shifted_x(-7)),
                (IVec3::NEG_X, mask.shifted_x(7)),
                (IVec3::Y, mask.shifted_yz(-7, 0)),
                (IVec3::NEG_Y, mask.shifted_yz(7, 0)),
                (IVec3::Z, mask.shifted_yz(0, -7)),
                (IVec3::NEG_Z, mask.shifted_yz(0, 7)),
            ];
            for (step, mask) in beyond {
                wider.add_group(at + step, mask & BitGrid::inside(cubes, at + step));
            }
        }
        wider
    }

    /// Adds the cubes from `low` to `high`.
    fn add(&mut self, low: IVec3, high: IVec3) {
        for at in box_coords(low >> 3, high >> 3) {
            self.add_group(at, Brick::filled(low - at * 8, high - at * 8));
        }
    }

    pub fn add_group(&mut self, at: IVec3, cubes: Brick) {
        if !cubes.is_empty() {
            *self.0.entry(at).or_default() |= cubes;
        }
    }

    /// The cubes of the group at these coordinates.
    pub fn group(&self, at: IVec3) -> Brick {
        self.0.get(&at).copied().unwrap_or_default()
    }

    pub fn or(mut self, other: &Self) -> Self {
        other
            .0
            .iter()
            .for_each(|(at, cubes)| self.add_group(*at, *cubes));
        self
    }

    pub fn and(self, other: &Self) -> Self {
        self.masked(|at| other.group(at))
    }

    pub fn without(self, other: &Self) -> Self {
        self.masked(|at| !other.group(at))
    }

    fn masked(mut self, mask: impl Fn(IVec3) -> Brick) -> Self {
        self.0.retain(|at, cubes| {
            *cubes = *cubes & mask(*at);
            !cubes.is_empty()
        });
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each group's coordinates and mask, in no particular order.
    pub fn into_groups(self) -> Vec<(IVec3, Brick)> {
        self.0.into_iter().collect()
    }
}
