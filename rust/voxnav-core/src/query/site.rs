//! A mapper as queries see it: its newest map, that map's views, and where it lies.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::ground::Ground;
use super::{NoMap, Outcome, Settings};
use crate::bake::BakedMap;
use crate::map::{LiveMap, Placement, PlacementError, Selection, Snapshot};
use crate::path::Caster;
use crate::view::{Layout, Views};
use crate::voxel::Voxel;
use crate::workers::WorkersHandle;

/// What a mapper has to offer now.
pub struct SiteMap {
    pub baked: Arc<BakedMap>,
    pub layout: Layout,
    pub placement: Result<Placement, PlacementError>,
}

/// A handle that the mapper keeps up to date and that requests hold. It is locked only to look
/// something up, never during a search.
#[derive(Clone)]
pub struct Site(Arc<Mutex<State>>);

struct State {
    workers: WorkersHandle,
    caster: Option<Arc<dyn Caster>>,
    /// Kept while the map is misplaced, for when that is put right.
    map: Option<(LiveMap, Views)>,
    placement: Result<Placement, NoMap>,
    bake: Stamp,
    revision: Stamp,
}

/// A value that no other moment of any site has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp(u64);

impl Stamp {
    fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Relaxed))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SiteStatus {
    pub placement: Placement,
    /// Changes with the bake. Points in map space mean nothing across such a change.
    pub bake: Stamp,
    /// Changes whenever anything in the map does.
    pub revision: Stamp,
}

impl Site {
    /// Without a `caster`, sight by physics falls back on the voxels.
    pub fn new(workers: WorkersHandle, caster: Option<Arc<dyn Caster>>) -> Self {
        Self(Arc::new(Mutex::new(State {
            workers,
            caster,
            map: None,
            placement: Err(NoMap::NotBaked),
            bake: Stamp::new(),
            revision: Stamp::new(),
        })))
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A new bake drops the edits.
    pub fn update(&self, map: Result<SiteMap, NoMap>) {
        let state = &mut *self.lock();
        let SiteMap {
            baked,
            layout,
            placement,
        } = match map {
            Ok(map) => map,
            Err(reason) => return (state.map, state.placement) = (None, Err(reason)),
        };
        state.placement = placement.map_err(NoMap::Misplaced);
        match &mut state.map {
            Some((live, views)) if Arc::ptr_eq(live.baked(), &baked) => {
                if views.layout() != layout {
                    (*views, state.revision) = (Views::new(layout), Stamp::new());
                }
            }
            map => {
                *map = Some((LiveMap::new(baked), Views::new(layout)));
                (state.bake, state.revision) = (Stamp::new(), Stamp::new());
            }
        }
    }

    /// Gives voxels a blocking value from 0 to 1, or with `None` their baked one again. It returns
    /// whether anything may have changed.
    pub fn edit(&self, selection: &Selection, value: Option<f32>) -> bool {
        let state = &mut *self.lock();
        let changed = state
            .map
            .as_mut()
            .is_some_and(|(live, _)| live.edit(selection, value));
        if changed {
            state.revision = Stamp::new();
        }
        changed
    }

    /// From 0, free, to 1, solid. Outside the map, and with none, it is 0.
    pub fn blocking(&self, voxel: Voxel) -> f32 {
        self.lock()
            .map
            .as_ref()
            .map_or(0.0, |(live, _)| live.blocking(voxel))
    }

    /// Lets time pass, for dropping the views that go unused.
    pub fn age(&self, seconds: f32) {
        if let Some((_, views)) = &mut self.lock().map {
            views.age(seconds);
        }
    }

    /// `None` while there is no map to use.
    pub fn status(&self) -> Option<SiteStatus> {
        let state = self.lock();
        Some(SiteStatus {
            placement: state.placement.ok()?,
            bake: state.bake,
            revision: state.revision,
        })
    }

    /// `None` while there is no map to use.
    pub fn snapshot(&self) -> Option<(Snapshot, Placement)> {
        let state = &mut *self.lock();
        Some((
            state.map.as_mut()?.0.snapshot().clone(),
            state.placement.ok()?,
        ))
    }

    pub(super) fn ground(&self, settings: &Settings) -> Result<Ground, Outcome> {
        let state = &mut *self.lock();
        let placement = state.placement.map_err(Outcome::NoMap)?;
        let body = settings.body(&placement)?;
        let (live, views) = state.map.as_mut().ok_or(Outcome::NoMap(NoMap::NotBaked))?;
        let map = live.snapshot().clone();
        Ok(Ground {
            build: views.get(&map, body.room, &state.workers).clone(),
            costs: views.costs(&map, body.overlap),
            caster: body.cast.and_then(|_| state.caster.clone()),
            map,
            placement,
            body,
            bake: state.bake,
        })
    }
}
