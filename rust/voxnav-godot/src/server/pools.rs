//! The thread pools, which are started when first needed.

use std::sync::Arc;

use voxnav_core::exec::Workers;

/// Each kind of work has its own pool, so that none waits for a long bake or a long queue.
#[derive(Clone, Copy)]
pub enum Pool {
    Baking,
    Searching,
    Crowds,
}

#[derive(Default)]
pub struct Pools([Option<Arc<Workers>>; 3]);

impl Pools {
    /// `None` if the system starts no threads.
    pub fn get(&mut self, pool: Pool) -> Option<Arc<Workers>> {
        let workers = &mut self.0[pool as usize];
        if workers.is_none() {
            *workers = Workers::new(0).ok().map(Arc::new);
            #[cfg(target_os = "linux")]
            if let (Pool::Baking, Some(workers)) = (pool, &workers) {
                workers.spawn_on_each(yield_to_frames);
            }
        }
        workers.clone()
    }
}

/// Linux shares a core equally, so a bake that keeps all cores busy would hold up the main thread for milliseconds.
#[cfg(target_os = "linux")]
fn yield_to_frames() {
    // SAFETY: it takes no pointer. On Linux it changes only the calling thread, and a refusal changes nothing.
    unsafe { libc::nice(10) };
}
