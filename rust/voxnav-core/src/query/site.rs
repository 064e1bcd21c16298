//! A mapper as queries see it: its newest map, that map's views, and where it lies.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::settings::Body;
use super::{NoMap, Outcome, Settings};
use crate::bake::BakedMap;
use crate::map::{Placement, PlacementError, Snapshot};
use crate::steps::Meter;
use crate::view::{Layout, View, ViewBuild, Views};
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
    /// Kept while the map is misplaced, for when that is put right.
    views: Option<Views>,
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

/// All that one agent's query needs from a site, at one moment.
pub(super) struct Ground {
    pub build: Arc<ViewBuild>,
    pub placement: Placement,
    pub body: Body,
    pub revision: Stamp,
}

impl Site {
    pub fn new(workers: WorkersHandle) -> Self {
        Self(Arc::new(Mutex::new(State {
            workers,
            views: None,
            placement: Err(NoMap::NotBaked),
            bake: Stamp::new(),
            revision: Stamp::new(),
        })))
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn update(&self, map: Result<SiteMap, NoMap>) {
        let mut state = self.lock();
        let placement = match map {
            Ok(SiteMap {
                baked,
                layout,
                placement,
            }) => {
                let is_current =
                    |views: &Views| views.snapshot().is_of(&baked) && views.layout() == layout;
                if !state.views.as_ref().is_some_and(is_current) {
                    state.views = Some(Views::new(Snapshot::new(baked), layout));
                    state.bake = Stamp::new();
                    state.revision = state.bake;
                }
                placement.map_err(NoMap::Misplaced)
            }
            Err(reason) => {
                state.views = None;
                Err(reason)
            }
        };
        state.placement = placement;
    }

    /// Lets time pass, for dropping the views that go unused.
    pub fn age(&self, seconds: f32) {
        if let Some(views) = &mut self.lock().views {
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

    /// The map, wherever it lies.
    pub fn content(&self) -> Option<Snapshot> {
        Some(self.lock().views.as_ref()?.snapshot().clone())
    }

    pub fn snapshot(&self) -> Result<(Snapshot, Placement), NoMap> {
        let state = self.lock();
        let placement = state.placement?;
        let views = state.views.as_ref().ok_or(NoMap::NotBaked)?;
        Ok((views.snapshot().clone(), placement))
    }

    pub(super) fn ground(&self, settings: &Settings) -> Result<Ground, Outcome> {
        let state = &mut *self.lock();
        let placement = state.placement.map_err(Outcome::NoMap)?;
        let body = settings.body(&placement)?;
        let views = state
            .views
            .as_mut()
            .ok_or(Outcome::NoMap(NoMap::NotBaked))?;
        Ok(Ground {
            build: views.get(body.growth, &state.workers).clone(),
            placement,
            body,
            revision: state.revision,
        })
    }
}

impl Ground {
    /// The agent's view, once it is built.
    pub async fn view(&self, meter: &Meter) -> &View {
        loop {
            if let Some(view) = self.build.view() {
                return view;
            } else if meter.is_immediate() {
                return self.build.finish();
            } else if self.build.help() {
                meter.long_step().await;
            } else if self.build.view().is_none() {
                meter.wait().await;
            }
        }
    }
}
