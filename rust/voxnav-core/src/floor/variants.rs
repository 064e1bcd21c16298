//! A lazily computed value that may differ between ranges of body sizes.

use std::sync::OnceLock;

use super::body::{Body, Sizes};

/// An append-only list. Reading takes no lock. Most lists have one entry, which serves every size.
pub(super) struct Variants<T>(OnceLock<Variant<T>>);

pub(super) struct Variant<T> {
    pub sizes: Sizes,
    pub value: T,
    next: OnceLock<Box<Variants<T>>>,
}

impl<T> Default for Variants<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> Variants<T> {
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = &Variant<T>> {
        std::iter::successors(self.0.get(), |variant| variant.next.get()?.0.get())
    }

    #[inline]
    pub fn get(&self, body: &Body) -> Option<&Variant<T>> {
        let mut variant = self.0.get()?;
        while !variant.sizes.holds(body) {
            variant = variant.next.get()?.0.get()?;
        }
        Some(variant)
    }

    /// `make` gives the value for this body, and the sizes that it is right for.
    #[inline]
    pub fn get_or_make(&self, body: &Body, make: impl Fn() -> (Sizes, T)) -> &Variant<T> {
        match self.get(body) {
            Some(variant) => variant,
            None => self.make(body, &make),
        }
    }

    #[cold]
    fn make(&self, body: &Body, make: &dyn Fn() -> (Sizes, T)) -> &Variant<T> {
        let mut list = self;
        loop {
            // Another thread may have appended a variant for another size.
            let variant = list.0.get_or_init(|| {
                let (sizes, value) = make();
                assert!(sizes.holds(body), "{sizes:?} leave out {body:?}");
                Variant::new(sizes, value)
            });
            if variant.sizes.holds(body) {
                return variant;
            }
            list = variant.rest();
        }
    }

    /// The memory in bytes, with what `of` reports for each value.
    pub fn memory_bytes(&self, of: impl Fn(&T) -> usize) -> usize {
        size_of::<Self>() * self.iter().count().max(1)
            + self.iter().map(|it| of(&it.value)).sum::<usize>()
    }
}

impl<T> Variant<T> {
    fn new(sizes: Sizes, value: T) -> Self {
        Self {
            sizes,
            value,
            next: OnceLock::new(),
        }
    }

    fn rest(&self) -> &Variants<T> {
        self.next.get_or_init(Box::default)
    }
}

impl<T> FromIterator<(Sizes, T)> for Variants<T> {
    fn from_iter<I: IntoIterator<Item = (Sizes, T)>>(entries: I) -> Self {
        let first = Self::default();
        let mut last = None::<&Variant<T>>;
        for (sizes, value) in entries {
            last = Some(
                last.map_or(&first, Variant::rest)
                    .0
                    .get_or_init(|| Variant::new(sizes, value)),
            );
        }
        first
    }
}
