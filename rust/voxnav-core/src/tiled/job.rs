//! Background work that is cancelled when it is dropped.

use std::sync::Arc;

use crate::bake::Progress;
use crate::exec::{Background, Failed, WorkersHandle};

pub(super) struct Job<T> {
    work: Background<T>,
    progress: Arc<Progress>,
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

impl<T: Send + 'static> Job<T> {
    pub fn spawn(
        workers: &WorkersHandle,
        work: impl FnOnce(&Progress) -> T + Send + 'static,
    ) -> Self {
        let progress = Arc::<Progress>::default();
        let shared = progress.clone();
        Self {
            work: Background::spawn(workers, move || work(&shared)),
            progress,
        }
    }

    /// Takes the result out of a slot whose job has ended.
    pub fn collect(slot: &mut Option<Self>, waits: bool) -> Option<Result<T, Failed>> {
        let result = slot.as_ref()?.work.result(waits)?;
        *slot = None;
        Some(result)
    }
}
