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

    /// Does nothing, like a handle that has no pool.
    pub fn enlist(&self, _copies: usize, _job: impl Fn() + Clone + Send + 'static) {}
}

impl Workers {
    pub fn new(_threads: usize) -> Result<Self, Infallible> {
        Ok(Self(()))
    }

    pub fn handle(&self) -> WorkersHandle {
        WorkersHandle(())
    }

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
    use std::slice::{ChunkBy, ChunksMut, Iter, IterMut};

    pub fn current_num_threads() -> usize {
        1
    }

    pub trait ParallelSlice<T>: AsRef<[T]> + AsMut<[T]> {
        fn par_iter(&self) -> Iter<'_, T> {
            self.as_ref().iter()
        }

        fn par_iter_mut(&mut self) -> IterMut<'_, T> {
            self.as_mut().iter_mut()
        }

        fn par_chunks_mut(&mut self, size: usize) -> ChunksMut<'_, T> {
            self.as_mut().chunks_mut(size)
        }

        fn par_chunk_by<F: Fn(&T, &T) -> bool>(&self, is_same: F) -> ChunkBy<'_, T, F> {
            self.as_ref().chunk_by(is_same)
        }

        fn par_sort_unstable(&mut self)
        where
            T: Ord,
        {
            self.as_mut().sort_unstable();
        }
    }

    impl<T> ParallelSlice<T> for [T] {}

    pub trait ParallelIterator: Iterator + Sized {
        fn with_max_len(self, _length: usize) -> Self {
            self
        }

        fn map_init<S, R>(
            self,
            init: impl Fn() -> S,
            map: impl Fn(&mut S, Self::Item) -> R,
        ) -> impl Iterator<Item = R> {
            let mut state = None;
            self.map(move |item| map(state.get_or_insert_with(&init), item))
        }

        fn reduce_with(
            self,
            merge: impl Fn(Self::Item, Self::Item) -> Self::Item,
        ) -> Option<Self::Item> {
            self.reduce(merge)
        }
    }

    impl<I: Iterator> ParallelIterator for I {}

    pub trait IntoParallelIterator: IntoIterator + Sized {
        fn into_par_iter(self) -> Serial<Self::IntoIter> {
            Serial(self.into_iter())
        }
    }

    impl<I: IntoIterator> IntoParallelIterator for I {}

    /// An iterator whose `try_fold` has rayon's signature instead of [`Iterator`]'s.
    pub struct Serial<I>(I);

    impl<I: Iterator> Serial<I> {
        pub fn try_fold<T, E>(
            mut self,
            init: impl Fn() -> T,
            fold: impl Fn(T, I::Item) -> Result<T, E>,
        ) -> impl Iterator<Item = Result<T, E>> {
            std::iter::once(self.0.try_fold(init(), fold))
        }
    }

    impl<I: Iterator> Iterator for Serial<I> {
        type Item = I::Item;

        fn next(&mut self) -> Option<I::Item> {
            self.0.next()
        }
    }
}
