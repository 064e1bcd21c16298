//! What walkers read from a map.

use super::NavMap;
use super::floor_cache::FloorCache;
use super::published::{MOST_KINDS, Published};
use crate::exec::StepCounter;
use crate::floor::{Body, Floors, build_on};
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
        let caches = &mut *self.floor_caches();
        let find =
            |caches: &[FloorCache], key| caches.iter().position(|it| it.map().closure_key() == key);
        let key = state.snapshot.closure_key();
        if let Some(index) = find(caches, key).filter(|it| caches[*it].serves(state, body)) {
            caches[..=index].rotate_right(1);
        } else {
            if let Some(index) = find(caches, key) {
                caches.remove(index);
                self.outdate();
            }
            let other = caches.iter().find(|it| it.serves(state, body));
            let cache = FloorCache::new(state, body, other, self.workers());
            caches.truncate(MOST_KINDS - 1);
            caches.insert(0, cache);
        }
        self.watching(&mut caches[0], work)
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
        let (state, _) = self.seen_by(&self.published().ok()?, &settings.access(), true);
        let body = settings.metrics(&state.status.placement).ok()?.body()?;
        let stage = self.with_floors(&state, &body, |cache| cache.ready(&state).clone());
        Some((Floors::new(stage.floor_map, body), stage.revision))
    }

    /// The newest floors for a walker with these settings. `None` for a flyer.
    pub fn floors(&self, settings: &Settings) -> Result<Option<Floors>, Outcome> {
        let open = self.published().map_err(Outcome::NoMap)?;
        let (state, _) = self.seen_by(&open, &settings.access(), true);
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

    /// Does a tick's share of the work of bringing the walkers' floor up to date. If searches
    /// `may_block`, walkers get each change at once until the next tick.
    pub fn tick_floors(&self, may_block: bool) {
        for cache in self.floor_caches().iter_mut() {
            self.watching(cache, |cache| cache.tick(may_block));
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
            let (floors, revision) = (
                Floors::new(stage.floor_map.clone(), body).with_builders(self.workers()),
                stage.revision,
            );
            let links =
                (metrics.layers != 0).then(|| cache.links(state, &floors, metrics.snap_reach));
            let links = links.flatten();
            (Medium::Floor { floors, links }, revision)
        })
    }

    /// Waits until the ready floor has all the changes up to a revision of a bake, and helps with that.
    pub(crate) async fn await_floors(
        &self,
        settings: &Settings,
        (bake, revision): (Revision, Revision),
        counter: &StepCounter,
    ) {
        loop {
            let Ok(open) = self.published() else {
                return;
            };
            let (state, _) = self.seen_by(&open, &settings.access(), true);
            let is_own =
                |it: &&mut FloorCache| it.map().closure_key() == state.snapshot.closure_key();
            let has_helped = match self.floor_caches().iter_mut().find(is_own) {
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
