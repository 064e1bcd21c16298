//! The floors of one bake, as they follow its changes.
//!
//! Immediate queries use the floor of the newest snapshot, and build what they need of it. Agents and
//! sliced searches use the *ready* floor, which replaces the one before it only when all the tiles that
//! were in use have been built and measured again. So no frame waits for that, and a map that changes in
//! every tick still has a floor to search.
//!
//! With no frame budget and no search threads, searches may block, and use the newest floor. The ready floor
//! is then the newest too, or agents would follow paths that lead through the solids of an older floor.

use std::sync::Arc;

use super::published::Published;
use crate::exec::WorkersHandle;
use crate::floor::{Body, FloorMap, Floors, TileJob, build_on};
use crate::map::{Revision, Snapshot};
use crate::plan::{FloorLinks, LinkIndex};

/// The work on tiles that the main thread may do in a tick, in units of about 100 ns.
const WORK_PER_TICK: usize = 10_000;
/// On a map of up to this many tiles, workers build them all for the first walker.
const MOST_BUILT_AHEAD: usize = 1024;
/// The most bodies whose links are kept.
const MOST_LINKED: usize = 256;

/// A floor, and the newest revision of the map that it is right for.
#[derive(Clone)]
pub(super) struct Stage {
    pub floor_map: Arc<FloorMap>,
    pub revision: Revision,
}

pub(super) struct FloorCache {
    pub bake: Revision,
    newest: Stage,
    ready: Stage,
    /// The floor that will be ready next, and the tiles that it still lacks.
    coming: Option<(Stage, Vec<TileJob>)>,
    /// Whether the coming floor has yet to take on the tiles that have come into use since it was begun.
    /// It does so only once, or walkers that explore would keep it from ever being ready.
    is_behind: bool,
    /// What is left of this tick's work.
    allowance: usize,
    /// Whether searches may block, so that each floor is ready at once.
    may_block: bool,
    index: Option<Arc<LinkIndex>>,
    links: Vec<Arc<FloorLinks>>,
    workers: WorkersHandle,
}

impl FloorCache {
    /// It shares most of its tiles with the floor of any `other` closure.
    pub fn new(
        state: &Published,
        body: &Body,
        other: Option<&Self>,
        workers: &WorkersHandle,
    ) -> Self {
        let floor_map = Arc::new(match other {
            Some(other) => other.newest.floor_map.updated_for(state.snapshot.clone()),
            None => FloorMap::new(state.snapshot.clone(), body),
        });
        let tiles: Vec<_> = floor_map.tiles().take(MOST_BUILT_AHEAD + 1).collect();
        if tiles.len() <= MOST_BUILT_AHEAD {
            let jobs = tiles.into_iter().map(|tile| TileJob::first(tile, *body));
            build_on(
                workers,
                &floor_map,
                jobs.filter(|it| !floor_map.is_done(it)).collect(),
            );
        }
        Self::of(floor_map, state.status.bake, state.status.revision, workers)
    }

    /// A cache whose floor is right for one revision of a bake.
    pub fn of(
        floor_map: Arc<FloorMap>,
        bake: Revision,
        revision: Revision,
        workers: &WorkersHandle,
    ) -> Self {
        let stage = Stage {
            floor_map,
            revision,
        };
        Self {
            bake,
            newest: stage.clone(),
            ready: stage,
            coming: None,
            is_behind: false,
            allowance: WORK_PER_TICK,
            may_block: false,
            index: None,
            links: Vec::new(),
            workers: workers.clone(),
        }
    }

    pub fn map(&self) -> &Snapshot {
        self.newest.floor_map.map()
    }

    pub fn serves(&self, state: &Published, body: &Body) -> bool {
        self.bake == state.status.bake && self.newest.floor_map.serves(body)
    }

    pub fn newest(&mut self, state: &Published) -> &Stage {
        if state.status.revision > self.newest.revision {
            let Stage {
                floor_map,
                revision,
            } = &mut self.newest;
            if !floor_map.map().has_same_floors(&state.snapshot) {
                *floor_map = Arc::new(floor_map.updated_for(state.snapshot.clone()));
            }
            *revision = state.status.revision;
        }
        &self.newest
    }

    /// A change that takes little work is ready at once.
    pub fn ready(&mut self, state: &Published) -> &Stage {
        if self.may_block {
            (self.ready, self.coming) = (self.newest(state).clone(), None);
        } else if self.coming.is_none() && state.status.revision > self.ready.revision {
            let stage = self.newest(state).clone();
            let mut jobs = stage.floor_map.jobs_to_match(&self.ready.floor_map);
            let builds = jobs.iter().filter(|job| !job.measures);
            if builds.map(|job| job.work).sum::<usize>() <= self.allowance {
                jobs.retain(|job| !job.measures);
                self.coming = Some((stage, jobs));
                while self.coming.is_some() && self.work(usize::MAX) {}
            } else {
                build_on(&self.workers, &stage.floor_map, jobs.clone());
                (self.coming, self.is_behind) = (Some((stage, jobs)), true);
            }
        }
        &self.ready
    }

    pub fn ready_floor(&self) -> Arc<FloorMap> {
        self.ready.floor_map.clone()
    }

    pub fn ready_revision(&self) -> Revision {
        self.ready.revision
    }

    /// Does a tick's share of the work.
    pub fn tick(&mut self, may_block: bool) {
        (self.allowance, self.may_block) = (WORK_PER_TICK, may_block);
        while self.allowance > 0 && self.help_within(self.allowance) {}
    }

    /// Does one job of the coming floor. Returns false if there is none, or those that are left would
    /// make a frame late and the workers have them.
    pub fn help(&mut self) -> bool {
        self.help_within(WORK_PER_TICK)
    }

    fn help_within(&mut self, most: usize) -> bool {
        self.work(match self.workers.spare_threads() {
            0 => usize::MAX,
            _ => most,
        })
    }

    fn work(&mut self, most: usize) -> bool {
        let Some((stage, jobs)) = &mut self.coming else {
            return false;
        };
        jobs.retain(|job| !stage.floor_map.is_done(job));
        // The workers begin at the other end. To measure a tile is to build those round it.
        let measures = jobs.first().is_some_and(|job| job.measures);
        let job = jobs
            .iter()
            .rposition(|job| job.work <= most && job.measures == measures)
            .map(|index| jobs.remove(index));
        if let Some(job) = &job {
            self.allowance = self.allowance.saturating_sub(job.run(&stage.floor_map));
        }
        if jobs.is_empty() && std::mem::take(&mut self.is_behind) {
            *jobs = stage.floor_map.jobs_to_match(&self.ready.floor_map);
            build_on(&self.workers, &stage.floor_map, jobs.clone());
        }
        if jobs.is_empty() {
            (self.ready, self.coming) = (stage.clone(), None);
        }
        job.is_some() || self.coming.is_none()
    }

    /// The links for a body on one of this cache's floors. `None` if the map has none.
    pub fn links(
        &mut self,
        state: &Published,
        floors: &Floors,
        snap_reach: f32,
    ) -> Option<Arc<FloorLinks>> {
        let (generated, placement) = (state.snapshot.baked().links(), state.status.placement);
        let may_have_platforms = generated.rules.makes_any() && floors.map().added().is_some();
        if generated.list.is_empty() && state.links.is_empty() && !may_have_platforms {
            return None;
        }
        self.index
            .take_if(|index| !index.is_for(generated, &state.links, placement));
        let index = self.index.get_or_insert_with(|| {
            Arc::new(LinkIndex::new(
                floors.floor_map(),
                generated,
                &state.links,
                placement,
            ))
        });
        let is_on = |links: &FloorLinks, map| Arc::ptr_eq(links.floors.floor_map(), map);
        let known = self.links.iter().find(|it| {
            it.floors.body() == floors.body()
                && it.snap_reach == snap_reach
                && is_on(it, floors.floor_map())
                && Arc::ptr_eq(&it.index, index)
        });
        if known.is_some() {
            return known.cloned();
        }
        let earlier = self
            .links
            .iter()
            .find(|it| it.floors.body() == floors.body());
        let links = FloorLinks::new(
            floors.clone(),
            index.clone(),
            snap_reach,
            earlier.map(Arc::as_ref),
        );
        self.links.truncate(MOST_LINKED - 1);
        self.links.retain(|it| {
            Arc::ptr_eq(&it.index, index)
                && (is_on(it, &self.newest.floor_map) || is_on(it, &self.ready.floor_map))
        });

        self.links.insert(0, Arc::new(links));
        self.links.first().cloned()
    }
}
