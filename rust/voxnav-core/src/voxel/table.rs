//! A box of shared values that is cheap to copy, change and compare.

use std::sync::Arc;

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::{BitGrid, Brick, Dimensions, box_coords};

const PAGE: usize = 32;

type Page<T> = [Option<Arc<T>>; PAGE];

/// Copies share their pages, so a change takes time with its own size and hardly with the box's.
#[derive(Debug, PartialEq, Eq)]
pub struct Table<T> {
    dimensions: Dimensions,
    pages: Vec<Arc<Page<T>>>,
    filled: usize,
}

impl<T> Clone for Table<T> {
    fn clone(&self) -> Self {
        Self {
            pages: self.pages.clone(),
            ..*self
        }
    }
}

impl<T> Table<T> {
    pub fn empty(dimensions: Dimensions) -> Self {
        let pages = (dimensions.count() as usize).div_ceil(PAGE);
        let page = Arc::new([const { None }; PAGE]);
        Self {
            dimensions,
            pages: vec![page; pages],
            filled: 0,
        }
    }

    /// Takes one entry for each place, in the order of [`Dimensions::index`].
    pub fn from_entries(dimensions: Dimensions, entries: Vec<Option<Arc<T>>>) -> Self {
        assert_eq!(entries.len() as u64, dimensions.count());
        let mut table = Self::empty(dimensions);
        for (index, entry) in entries.into_iter().enumerate() {
            table.set(dimensions.coords(index), entry);
        }
        table
    }

    #[inline]
    pub fn dimensions(&self) -> Dimensions {
        self.dimensions
    }

    pub fn is_empty(&self) -> bool {
        self.filled == 0
    }

    /// The value at a [`Dimensions::index`].
    #[inline]
    pub fn at_index(&self, index: usize) -> Option<&Arc<T>> {
        self.pages[index / PAGE][index % PAGE].as_ref()
    }

    /// The value at a place that is inside.
    #[inline]
    pub fn at(&self, at: IVec3) -> Option<&Arc<T>> {
        self.at_index(self.dimensions.index(at))
    }

    /// The value at any place: none outside.
    #[inline]
    pub fn get(&self, at: IVec3) -> Option<&Arc<T>> {
        self.dimensions.contains(at).then(|| self.at(at))?
    }

    /// Replaces the value at a place that is inside, and returns the one that was there.
    pub fn set(&mut self, at: IVec3, value: Option<Arc<T>>) -> Option<Arc<T>> {
        let index = self.dimensions.index(at);
        if is_same(self.at_index(index), value.as_ref()) {
            return value;
        }
        self.filled += usize::from(value.is_some());
        let slot = &mut Arc::make_mut(&mut self.pages[index / PAGE])[index % PAGE];
        let before = std::mem::replace(slot, value);
        self.filled -= usize::from(before.is_some());
        before
    }

    /// The values with their [`Dimensions::index`], in that order.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &Arc<T>)> {
        let entries = self.pages.iter().flat_map(|page| page.iter()).enumerate();
        entries.filter_map(|(index, entry)| Some((index, entry.as_ref()?)))
    }

    /// The places whose values are not shared with `other`, which has the same dimensions.
    pub fn unshared(&self, other: &Self) -> impl Iterator<Item = IVec3> {
        let pairs = self.pages.iter().zip(&other.pages).enumerate();
        pairs
            .filter(|(_, (a, b))| !Arc::ptr_eq(a, b))
            .flat_map(|(page, _)| page * PAGE..(page + 1) * PAGE)
            .filter(|index| !is_same(self.at_index(*index), other.at_index(*index)))
            .map(|index| self.dimensions.coords(index))
    }

    /// The memory of the table itself, with that of each value as `of` gives it.
    pub fn memory_bytes(&self, of: impl Fn(&T) -> usize) -> usize {
        let is_used = |page: &&Arc<Page<T>>| page.iter().any(Option::is_some);
        size_of_val(&*self.pages)
            + self.pages.iter().filter(is_used).count() * size_of::<Page<T>>()
            + self.iter().map(|(_, value)| of(value)).sum::<usize>()
    }
}

fn is_same<T>(a: Option<&Arc<T>>, b: Option<&Arc<T>>) -> bool {
    a.map(Arc::as_ptr) == b.map(Arc::as_ptr)
}

/// Some cubes of a grid, as one mask for each group of 8 × 8 × 8 of them that has any.
#[derive(Default)]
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

    /// These cubes, and those of a grid of such `cubes` that share a face with one.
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

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each group's coordinates and mask, in no particular order.
    pub fn into_groups(self) -> Vec<(IVec3, Brick)> {
        self.0.into_iter().collect()
    }
}
