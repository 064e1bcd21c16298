//! Builds tiles on the worker threads.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use glam::Vec2;

use super::floor_map::{FloorMap, TileJob};
use super::floors::Floors;
use super::tile::SIDE;
use crate::exec::{StepCounter, WorkersHandle};

/// How far round a walker the floor of a streamed map is built ahead, in voxels.
const AHEAD: f32 = (4 * SIDE) as f32;

/// Has the spare threads build some tiles, for as long as the floor is in use.
pub(crate) fn build_on(workers: &WorkersHandle, floor_map: &Arc<FloorMap>, jobs: Vec<TileJob>) {
    if jobs.is_empty() {
        return;
    }
    let (floor_map, queue) = (
        Arc::downgrade(floor_map),
        Arc::new((jobs, AtomicUsize::new(0))),
    );
    workers.spawn_copies(workers.spare_threads(), move || {
        while let Some((floor_map, job)) = floor_map
            .upgrade()
            .zip(queue.0.get(queue.1.fetch_add(1, Relaxed)))
        {
            job.run(&floor_map);
        }
    });
}

impl Floors {
    /// A streamed map has no end of new tiles, so its sliced searches leave them to these workers.
    pub(crate) fn with_builders(mut self, workers: &WorkersHandle) -> Self {
        let is_endless = self.map().baked().unknown().is_some() && workers.spare_threads() > 0;
        self.builders = is_endless.then(|| workers.clone());
        self
    }

    /// Has the builders, if there are any, begin on the tiles near a point.
    pub(crate) fn build_ahead(&self, at: Vec2) {
        if let Some(workers) = &self.builders {
            build_on(
                workers,
                &self.floor_map,
                self.floor_map.jobs_in(at - AHEAD, at + AHEAD, self.body),
            );
        }
    }

    /// Waits for the builders, if there are any, to make the tiles of a rectangle and those next to them.
    pub(crate) async fn await_builders(&self, low: Vec2, high: Vec2, counter: &StepCounter) {
        let Some(workers) = &self.builders else {
            return;
        };
        let jobs = self
            .floor_map
            .jobs_in(low - SIDE as f32, high + SIDE as f32, self.body);
        if !jobs.is_empty() {
            build_on(workers, &self.floor_map, jobs.clone());
            self.build_ahead(low.midpoint(high));
        }
        while !jobs.iter().all(|it| self.floor_map.is_done(it))
            && workers.spare_threads() > 0
            && !counter.may_block()
        {
            counter.wait().await;
        }
    }
}
