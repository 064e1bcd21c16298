//! What walkers read from a map.

use super::NavMap;
use super::floor_cache::{FloorCache, build_on};
use super::published::Published;
use crate::exec::StepCounter;
use crate::floor::{Body, Floors};
use crate::map::Revision;
use crate::plan::Medium;
use crate::request::{AgentMetrics, Outcome, Settings};
use crate::voxel::MapPoint;

/// Which floor a walker gets. See [`FloorCache`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Freshness {
    Newest,
    Ready,
}

impl NavMap {
    /// Runs `work` on the cache for a state's bake. Agents are told if their floor has changed.
    fn with_floors<T>(
        &self,
        state: &Published,
        body: &Body,
        work: impl FnOnce(&mut FloorCache) -> T,
    ) -> T {
        let mut cache = self.floor_cache();
        if cache.take_if(|cache| !cache.serves(state, body)).is_some() {
            self.outdate();
        }
        self.watching(
            cache.get_or_insert_with(|| FloorCache::new(state, body, self.workers())),
            work,
        )
    }

    fn watching<T>(&self, cache: &mut FloorCache, work: impl FnOnce(&mut FloorCache) -> T) -> T {
        let before = cache.ready_revision();
        let outcome = work(cache);
        if cache.ready_revision() != before {
            self.outdate();
        }
        outcome
    }

    /// The floors that a walker moves on, and the newest revision of the map that they are right for.
    pub(super) fn ready_floors(&self, settings: &Settings) -> Option<(Floors, Revision)> {
        let state = self.published().ok()?;
        let body = settings.metrics(&state.status.placement).ok()?.body()?;
        let stage = self.with_floors(&state, &body, |cache| cache.ready(&state).clone());
        Some((Floors::new(stage.floor_map, body), stage.revision))
    }

    /// The newest floors for a walker with these settings. `None` for a flyer.
    pub fn floors(&self, settings: &Settings) -> Result<Option<Floors>, Outcome> {
        let state = self.published().map_err(Outcome::NoMap)?;
        Ok(settings
            .metrics(&state.status.placement)?
            .body()
            .map(|body| {
                let floor_map =
                    self.with_floors(&state, &body, |it| it.newest(&state).floor_map.clone());
                Floors::new(floor_map, body)
            }))
    }

    /// Has the spare threads build the tiles that a search between two points will likely need.
    pub(crate) fn build_floors_between(&self, floors: &Floors, from: MapPoint, to: MapPoint) {
        let jobs = floors
            .floor_map()
            .jobs_along(floors.line(from, to), *floors.body());
        build_on(self.workers(), floors.floor_map(), jobs);
    }

    /// Does a tick's share of the work of bringing the walkers' floor up to date.
    pub fn tick_floors(&self) {
        if let Some(cache) = self.floor_cache().as_mut() {
            self.watching(cache, FloorCache::tick);
        }
    }

    /// What a walker's query searches, and the newest revision of the map that it is right for.
    pub(super) fn floor_medium(
        &self,
        state: &Published,
        metrics: &AgentMetrics,
        body: Body,
        freshness: Freshness,
    ) -> (Medium, Revision) {
        self.note_walker();
        self.with_floors(state, &body, |cache| {
            let stage = match freshness {
                Freshness::Newest => cache.newest(state),
                Freshness::Ready => cache.ready(state),
            };
            let (floors, revision) = (Floors::new(stage.floor_map.clone(), body), stage.revision);
            let links =
                (metrics.layers != 0).then(|| cache.links(state, &floors, metrics.snap_reach));
            let links = links.flatten();
            (Medium::Floor { floors, links }, revision)
        })
    }

    /// Waits until the ready floor has all the changes up to a revision of a bake, and helps with that.
    pub(crate) async fn await_floors(
        &self,
        bake: Revision,
        revision: Revision,
        counter: &StepCounter,
    ) {
        loop {
            let Ok(state) = self.published() else {
                return;
            };
            let has_helped = match self.floor_cache().as_mut() {
                Some(cache) if cache.bake == bake && state.status.bake == bake => {
                    if self.watching(cache, |cache| cache.ready(&state).revision) >= revision {
                        return;
                    }
                    self.watching(cache, FloorCache::help)
                }
                _ => return,
            };
            match has_helped {
                true => counter.yield_now().await,
                false => counter.wait().await,
            }
        }
    }
}
