//! A lazily computed value that may differ between ranges of body sizes.

use std::sync::OnceLock;

use super::body::{Body, Sizes};

/// An append-only list. Reading takes no lock. Most lists have one entry, which serves every size.
pub(super) struct Variants<T>(OnceLock<Box<Variant<T>>>);

pub(super) struct Variant<T> {
    pub sizes: Sizes,
    pub value: T,
    next: Variants<T>,
}

impl<T> Default for Variants<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> Variants<T> {
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = &Variant<T>> {
        std::iter::successors(self.0.get(), |variant| variant.next.0.get()).map(|it| &**it)
    }

    #[inline]
    pub fn get(&self, body: &Body) -> Option<&Variant<T>> {
        self.iter().find(|variant| variant.sizes.holds(body))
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
                Variant::boxed(sizes, value)
            });
            if variant.sizes.holds(body) {
                return variant;
            }
            list = &variant.next;
        }
    }

    /// The memory of the entries in bytes, with what `of` reports for each value.
    pub fn memory_bytes(&self, of: impl Fn(&T) -> usize) -> usize {
        self.iter().map(|it| size_of_val(it) + of(&it.value)).sum()
    }
}

impl<T> Variant<T> {
    fn boxed(sizes: Sizes, value: T) -> Box<Self> {
        Box::new(Self {
            sizes,
            value,
            next: Variants::default(),
        })
    }
}

impl<T> FromIterator<(Sizes, T)> for Variants<T> {
    fn from_iter<I: IntoIterator<Item = (Sizes, T)>>(entries: I) -> Self {
        let first = Self::default();
        entries.into_iter().fold(&first, |list, (sizes, value)| {
            &list.0.get_or_init(|| Variant::boxed(sizes, value)).next
        });
        first
    }
}
