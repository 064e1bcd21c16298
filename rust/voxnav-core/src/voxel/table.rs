//! A copy-on-write 3D array of shared values, which is cheap to copy, change and compare.

use std::sync::Arc;

use glam::IVec3;

use super::Dimensions;

const PAGE: usize = 32;

type TablePage<T> = [Option<Arc<T>>; PAGE];

/// Copies share their pages, so the cost of a change depends on its own size and hardly on the
/// table's.
#[derive(Debug, PartialEq, Eq)]
pub struct Table<T> {
    dimensions: Dimensions,
    pages: Vec<Arc<TablePage<T>>>,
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

    /// A table with one value at every coordinate.
    pub fn filled(dimensions: Dimensions, value: Arc<T>) -> Self {
        let filled = dimensions.count() as usize;
        let page = |count| {
            Arc::new(std::array::from_fn(|index| {
                (index < count).then(|| value.clone())
            }))
        };
        let mut pages = vec![page(PAGE); filled / PAGE];
        pages.extend((!filled.is_multiple_of(PAGE)).then(|| page(filled % PAGE)));
        Self {
            dimensions,
            pages,
            filled,
        }
    }

    /// Takes one entry for each coordinate, in the order of [`Dimensions::index`].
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

    /// The value at `at`, which must be inside the table.
    #[inline]
    pub fn at(&self, at: IVec3) -> Option<&Arc<T>> {
        self.at_index(self.dimensions.index(at))
    }

    /// The value at `at`, or `None` outside the table.
    #[inline]
    pub fn get(&self, at: IVec3) -> Option<&Arc<T>> {
        self.dimensions.contains(at).then(|| self.at(at))?
    }

    /// Replaces the value at `at`, which must be inside the table, and returns the old value.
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

    /// The coordinates whose values are not shared with `other`, which must have the same
    /// dimensions.
    pub fn unshared(&self, other: &Self) -> impl Iterator<Item = IVec3> {
        let pairs = self.pages.iter().zip(&other.pages).enumerate();
        pairs
            .filter(|(_, (a, b))| !Arc::ptr_eq(a, b))
            .flat_map(|(page, _)| page * PAGE..(page + 1) * PAGE)
            .filter(|index| !is_same(self.at_index(*index), other.at_index(*index)))
            .map(|index| self.dimensions.coords(index))
    }

    /// The table's memory in bytes, including each value's as `of` reports it.
    pub fn memory_bytes(&self, of: impl Fn(&T) -> usize) -> usize {
        let is_used = |page: &&Arc<TablePage<T>>| page.iter().any(Option::is_some);
        size_of_val(&*self.pages)
            + self.pages.iter().filter(is_used).count() * size_of::<TablePage<T>>()
            + self.iter().map(|(_, value)| of(value)).sum::<usize>()
    }
}

fn is_same<T>(a: Option<&Arc<T>>, b: Option<&Arc<T>>) -> bool {
    a.map(Arc::as_ptr) == b.map(Arc::as_ptr)
}
