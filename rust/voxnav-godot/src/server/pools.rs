//! The thread pools, which are started when first needed.

use std::sync::Arc;

use voxnav_core::exec::Workers;

/// Searches have a pool of their own, so that a long bake and a long queue never wait for each other.
#[derive(Clone, Copy)]
pub enum Pool {
    Baking,
    Searching,
}

#[derive(Default)]
pub struct Pools([Option<Arc<Workers>>; 2]);

impl Pools {
    /// `None` if the system starts no threads.
    pub fn get(&mut self, pool: Pool) -> Option<Arc<Workers>> {
        let workers = &mut self.0[pool as usize];
        if workers.is_none() {
            *workers = Workers::new(0).ok().map(Arc::new);
        }
        workers.clone()
    }
}
