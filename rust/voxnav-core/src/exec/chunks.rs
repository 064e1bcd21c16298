//! Work on the pieces of a slice, in parallel where that pays.

use super::parallel::{
    IndexedParallelIterator, ParallelIterator, ParallelSliceMut, current_thread_index,
};

/// Calls `work` with each chunk and the index of its first item.
///
/// It runs in parallel only inside [`Workers::run`](super::Workers::run), so it never starts a pool.
#[inline]
pub fn for_each_chunk<T: Send>(
    items: &mut [T],
    size: usize,
    work: impl Fn(usize, &mut [T]) + Sync,
) {
    let work = |(index, chunk): (usize, &mut [T])| work(index * size, chunk);
    match items.len() > size && current_thread_index().is_some() {
        true => items.par_chunks_mut(size).enumerate().for_each(work),
        false => items.chunks_mut(size).enumerate().for_each(work),
    }
}
