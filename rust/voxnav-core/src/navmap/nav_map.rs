//! The handle to a map, and how threads share it.
//!
//! A change takes the editor's lock, and withdraws the published state. The next query publishes a
//! new state. Until the next change, queries only read the published state, so they run side by
//! side.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::MapStatus;
use super::editor::Editor;
use super::floor_cache::FloorCache;
use super::neighbourhood::Neighbourhood;
use super::published::Published;
use crate::exec::WorkersHandle;
use crate::map::Owner;
use crate::path::Caster;
use crate::request::NoMap;
use crate::voxel::MapPoint;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum MapKind {
    Voxels,
    /// A height grid.
    Terrain,
}

/// A handle that a mapper keeps up to date and that requests hold. Clones share one map.
#[derive(Clone)]
pub struct NavMap(Arc<Shared>);

struct Shared {
    kind: MapKind,
    workers: WorkersHandle,
    caster: Mutex<Option<Arc<dyn Caster>>>,
    neighbourhood: RwLock<Neighbourhood<NavMap>>,
    editor: RwLock<Editor>,
    /// It is written only while the editor is locked for writing.
    published: RwLock<Option<Arc<Published>>>,
    /// The floors of the open map, and of each closure. The editor is never locked while this is held.
    floors: Mutex<Vec<FloorCache>>,
    /// The places that agents hold.
    held: Mutex<Vec<(Owner, MapPoint)>>,
    version: AtomicU64,
    has_walkers: AtomicBool,
    /// Counts the changes of [`NavMap::is_unchecked`], so it is odd while that holds.
    check_state: AtomicU64,
}

impl NavMap {
    /// A voxel map with no bake yet. Without a `caster`, sight by physics falls back on the voxels.
    pub fn new(workers: WorkersHandle, caster: Option<Arc<dyn Caster>>) -> Self {
        Self::of_kind(MapKind::Voxels, workers, caster)
    }

    pub fn for_terrain(caster: Option<Arc<dyn Caster>>) -> Self {
        Self::of_kind(MapKind::Terrain, WorkersHandle::default(), caster)
    }

    fn of_kind(kind: MapKind, workers: WorkersHandle, caster: Option<Arc<dyn Caster>>) -> Self {
        Self(Arc::new(Shared {
            kind,
            workers,
            caster: Mutex::new(caster),
            neighbourhood: RwLock::default(),
            editor: RwLock::new(Editor::new()),
            published: RwLock::default(),
            floors: Mutex::default(),
            held: Mutex::default(),
            version: AtomicU64::new(0),
            has_walkers: AtomicBool::new(false),
            check_state: AtomicU64::new(0),
        }))
    }

    pub fn kind(&self) -> MapKind {
        self.0.kind
    }

    /// Anything read from the map is up to date for as long as this number stays the same.
    #[inline]
    pub fn version(&self) -> u64 {
        self.0.version.load(Acquire)
    }

    /// `None` while there is no map to use.
    pub fn status(&self) -> Option<MapStatus> {
        let published = self
            .0
            .published
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .as_ref()
            .map(|state| state.status);
        published.or_else(|| self.editor().status())
    }

    /// Whether a saved map has yet to be compared with its level. Agents wait for that.
    pub fn is_unchecked(&self) -> bool {
        self.check_state() % 2 == 1
    }

    /// Differs between two calls if the map was unchecked at some time between them, and not all the time.
    pub(crate) fn check_state(&self) -> u64 {
        self.0.check_state.load(SeqCst)
    }

    pub fn set_unchecked(&self, is_unchecked: bool) {
        let changed = |state: u64| ((state % 2 == 1) != is_unchecked).then_some(state + 1);
        _ = self.0.check_state.fetch_update(SeqCst, SeqCst, changed);
    }

    /// Whether a walker has asked for a path.
    pub fn has_walkers(&self) -> bool {
        self.0.has_walkers.load(Relaxed)
    }

    pub(super) fn note_walker(&self) {
        self.0.has_walkers.store(true, Relaxed);
    }

    pub(crate) fn caster(&self) -> Option<Arc<dyn Caster>> {
        self.0
            .caster
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }

    pub(crate) fn set_caster(&self, caster: Option<Arc<dyn Caster>>) {
        *self.0.caster.lock().unwrap_or_else(PoisonError::into_inner) = caster;
    }

    /// Whether both handles are to one map.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    pub(super) fn neighbourhood(&self) -> RwLockReadGuard<'_, Neighbourhood<NavMap>> {
        self.0
            .neighbourhood
            .read()
            .unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn neighbourhood_mut(&self) -> RwLockWriteGuard<'_, Neighbourhood<NavMap>> {
        self.0
            .neighbourhood
            .write()
            .unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn workers(&self) -> &WorkersHandle {
        &self.0.workers
    }

    pub(super) fn editor(&self) -> RwLockReadGuard<'_, Editor> {
        self.0.editor.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// For work that changes no answer, such as filling a cache.
    pub(super) fn editor_mut(&self) -> RwLockWriteGuard<'_, Editor> {
        self.0
            .editor
            .write()
            .unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn editor_for_change(&self) -> RwLockWriteGuard<'_, Editor> {
        let editor = self.editor_mut();
        self.withdraw();
        editor
    }

    /// Drops the published state. The editor must be locked for writing.
    pub(super) fn withdraw(&self) {
        self.0
            .published
            .write()
            .unwrap_or_else(PoisonError::into_inner)
            .take();
        self.outdate();
    }

    /// Changes the [version](Self::version).
    pub(super) fn outdate(&self) {
        self.0.version.fetch_add(1, Release);
    }

    pub(super) fn floor_caches(&self) -> MutexGuard<'_, Vec<FloorCache>> {
        self.0.floors.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn held(&self) -> MutexGuard<'_, Vec<(Owner, MapPoint)>> {
        self.0.held.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn published(&self) -> Result<Arc<Published>, NoMap> {
        let known = self
            .0
            .published
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .clone();
        known.map_or_else(|| self.publish(&mut self.editor_mut()), Ok)
    }

    /// Any number of changes since the last call cost one new snapshot.
    pub(super) fn publish(&self, editor: &mut Editor) -> Result<Arc<Published>, NoMap> {
        let mut published = self
            .0
            .published
            .write()
            .unwrap_or_else(PoisonError::into_inner);
        match &*published {
            Some(state) => Ok(state.clone()),
            None => Ok(published.insert(Arc::new(editor.publish()?)).clone()),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::time::Duration;

    use glam::{IVec3, Vec3};

    use super::*;
    use crate::bake::BakedMap;
    use crate::map::Placement;
    use crate::navmap::PlacedBake;
    use crate::request::{Outcome, Request, Settings};
    use crate::voxel::{BitGrid, Dimensions, Voxel, WorldPoint};

    #[test]
    fn a_query_on_a_prepared_map_does_not_wait_for_the_editor() {
        let nav_map = NavMap::new(WorkersHandle::default(), None);
        let solid = BitGrid::from_voxels(
            Dimensions::new(IVec3::splat(20)).unwrap(),
            [Voxel::new(10, 10, 10)],
        );
        nav_map.update(Ok(PlacedBake {
            baked: Arc::new(BakedMap::from_solid(solid)),
            layout: Default::default(),
            placement: Ok(Placement::IDENTITY),
        }));
        let [from, to] = [2.0, 18.0].map(|at| WorldPoint(Vec3::splat(at)));
        let request = Request {
            from,
            to,
            settings: Settings::default(),
        };
        let expected = request.answer_now(&nav_map);
        assert_eq!(expected.outcome, Outcome::Found);

        let _locked = nav_map.editor_mut();
        let ((sender, receiver), other) = (mpsc::channel(), nav_map.clone());
        std::thread::spawn(move || sender.send(request.answer_now(&other)).is_ok());
        assert_eq!(receiver.recv_timeout(Duration::from_secs(60)), Ok(expected));
    }
}
