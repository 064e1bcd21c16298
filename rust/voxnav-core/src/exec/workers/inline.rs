//! Stand-ins for a build without threads. Everything runs at once, on the calling thread.

use std::convert::Infallible;

/// A pool with no threads.
pub struct Workers(());

/// A handle to a pool with no threads.
#[derive(Clone, Default)]
pub struct WorkersHandle(());

impl WorkersHandle {
    /// Always 0, which tells callers to do the work themselves.
    pub fn spare_threads(&self) -> usize {
        0
    }

    pub fn run<R: Send>(&self, job: impl FnOnce() -> R + Send) -> R {
        job()
    }

    /// Does nothing, like a handle that has no pool.
    pub fn spawn_copies(&self, _copies: usize, _job: impl Fn() + Clone + Send + 'static) {}
}

impl Workers {
    pub fn new(_threads: usize) -> Result<Self, Infallible> {
        Ok(Self(()))
    }

    pub fn handle(&self) -> WorkersHandle {
        WorkersHandle(())
    }

    /// There is no thread to run `job`.
    pub fn spawn_on_each(&self, _job: fn()) {}

    /// Runs `job` before returning. As on a worker thread, a panic ends only the job.
    pub fn spawn(&self, job: impl FnOnce() + Send + 'static) {
        // The panic hook has already reported a panic.
        let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(job));
    }

    pub fn run<R: Send>(&self, job: impl FnOnce() -> R + Send) -> R {
        job()
    }
}

/// The part of rayon's interface that this crate uses, on plain iterators.
pub mod parallel {
    use std::slice::{ChunkBy, ChunksMut, Iter};

    pub fn current_num_threads() -> usize {
        1
    }

    pub fn current_thread_index() -> Option<usize> {
        None
    }

    /// Not an [`Iterator`], so that callers need the same trait imports as with rayon.
    pub struct Serial<I>(I);

    impl<I: Iterator> IntoIterator for Serial<I> {
        type Item = I::Item;
        type IntoIter = I;

        fn into_iter(self) -> I {
            self.0
        }
    }

    pub trait IntoParallelIterator: IntoIterator + Sized {
        fn into_par_iter(self) -> Serial<Self::IntoIter> {
            Serial(self.into_iter())
        }
    }

    impl<I: IntoIterator> IntoParallelIterator for I {}

    pub trait IntoParallelRefIterator<T>: AsRef<[T]> {
        fn par_iter(&self) -> Serial<Iter<'_, T>> {
            Serial(self.as_ref().iter())
        }
    }

    impl<T> IntoParallelRefIterator<T> for [T] {}

    pub trait ParallelSlice<T>: AsRef<[T]> {
        fn par_chunk_by<F: Fn(&T, &T) -> bool>(&self, is_same: F) -> Serial<ChunkBy<'_, T, F>> {
            Serial(self.as_ref().chunk_by(is_same))
        }
    }

    impl<T> ParallelSlice<T> for [T] {}

    pub trait ParallelSliceMut<T>: AsMut<[T]> {
        fn par_chunks_mut(&mut self, size: usize) -> Serial<ChunksMut<'_, T>> {
            Serial(self.as_mut().chunks_mut(size))
        }

        fn par_sort_unstable(&mut self)
        where
            T: Ord,
        {
            self.as_mut().sort_unstable();
        }
    }

    impl<T> ParallelSliceMut<T> for [T] {}

    pub trait ParallelIterator: IntoIterator + Sized {
        fn map<R>(self, map: impl Fn(Self::Item) -> R) -> Serial<impl Iterator<Item = R>> {
            Serial(self.into_iter().map(map))
        }

        fn map_init<S, R>(
            self,
            init: impl Fn() -> S,
            map: impl Fn(&mut S, Self::Item) -> R,
        ) -> Serial<impl Iterator<Item = R>> {
            let mut state = None;
            Serial(
                self.into_iter()
                    .map(move |item| map(state.get_or_insert_with(&init), item)),
            )
        }

        fn filter(
            self,
            keep: impl Fn(&Self::Item) -> bool,
        ) -> Serial<impl Iterator<Item = Self::Item>> {
            Serial(self.into_iter().filter(keep))
        }

        fn filter_map<R>(
            self,
            map: impl Fn(Self::Item) -> Option<R>,
        ) -> Serial<impl Iterator<Item = R>> {
            Serial(self.into_iter().filter_map(map))
        }

        fn try_fold<T, E>(
            self,
            init: impl Fn() -> T,
            fold: impl Fn(T, Self::Item) -> Result<T, E>,
        ) -> Serial<impl Iterator<Item = Result<T, E>>> {
            Serial(std::iter::once(self.into_iter().try_fold(init(), fold)))
        }

        fn for_each(self, visit: impl Fn(Self::Item)) {
            self.into_iter().for_each(visit);
        }

        fn try_for_each<E>(self, visit: impl Fn(Self::Item) -> Result<(), E>) -> Result<(), E> {
            self.into_iter().try_for_each(visit)
        }

        fn reduce_with(
            self,
            merge: impl Fn(Self::Item, Self::Item) -> Self::Item,
        ) -> Option<Self::Item> {
            self.into_iter().reduce(merge)
        }

        fn sum<S: std::iter::Sum<Self::Item>>(self) -> S {
            self.into_iter().sum()
        }

        fn collect<C: FromIterator<Self::Item>>(self) -> C {
            self.into_iter().collect()
        }
    }

    impl<I: Iterator> ParallelIterator for Serial<I> {}

    pub trait IndexedParallelIterator: ParallelIterator {
        fn enumerate(self) -> Serial<impl Iterator<Item = (usize, Self::Item)>> {
            Serial(self.into_iter().enumerate())
        }

        fn with_max_len(self, _length: usize) -> Self {
            self
        }
    }

    impl<I: Iterator> IndexedParallelIterator for Serial<I> {}
}
