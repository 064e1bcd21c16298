//! Builds a view as a list of small pieces of work that any thread can help with.
//!
//! So a waiting search helps within the frame's budget, workers help in the background, an
//! immediate query helps until it is done, and none of them ever waits behind a bake.
//!
//! A build starts from an earlier view, or from an empty map, and redoes only what differs.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};

use glam::IVec3;

use super::block::RegionBlock;
use super::data::{BuildStage, BuildState};
use super::labels::ComponentLabels;
use super::{Layout, Regions, View, ViewBuild, ViewKind};
use crate::exec::{StepCounter, WorkersHandle};
use crate::floor::Floors;
use crate::map::Snapshot;
use crate::voxel::{BitGrid, Brick, Masks};

/// Marks a piece as no longer in hand, even if it panics: waiting threads must not hang.
struct RunningPiece<'a>(&'a ViewBuild);

impl Drop for RunningPiece<'_> {
    fn drop(&mut self) {
        let mut state = self.0.lock();
        state.running -= 1;
        if std::thread::panicking() {
            state.stage = BuildStage::Over;
        }
        self.0.piece_done.notify_all();
    }
}

impl ViewBuild {
    pub fn new(snapshot: Snapshot, kind: ViewKind, layout: Layout) -> Arc<Self> {
        let floors = match kind {
            ViewKind::Floor(walker_size) => Some(Floors::new(snapshot.clone(), walker_size)),
            _ => None,
        };
        Self::on_top_of(None, snapshot, floors, kind, layout)
    }

    /// The build for a later snapshot of the same bake. It skips this one if that is a mending that
    /// hasn't begun, so a map that changes faster than it is asked about costs nothing more.
    pub fn followed_by(self: &Arc<Self>, snapshot: Snapshot) -> Arc<Self> {
        let base = self.base().unwrap_or_else(|| self.clone());
        let floors = self
            .floors
            .as_ref()
            .map(|floors| floors.updated_for(snapshot.clone()));
        Self::on_top_of(Some(base), snapshot, floors, self.kind, self.layout)
    }

    fn base(&self) -> Option<Arc<Self>> {
        match &self.lock().stage {
            BuildStage::Planning(base) => base.clone(),
            _ => None,
        }
    }

    /// The build that has to finish before this one can begin. It has no such build itself.
    fn unfinished_base(&self) -> Option<Arc<Self>> {
        self.base().filter(|base| base.view().is_none())
    }

    fn on_top_of(
        base: Option<Arc<Self>>,
        snapshot: Snapshot,
        floors: Option<Floors>,
        kind: ViewKind,
        layout: Layout,
    ) -> Arc<Self> {
        Arc::new(Self {
            snapshot,
            kind,
            floors: floors.map(Arc::new),
            layout,
            state: Mutex::new(BuildState {
                stage: BuildStage::Planning(base),
                ..BuildState::default()
            }),
            piece_done: Condvar::new(),
            view: OnceLock::new(),
            is_left_to_workers: AtomicBool::new(false),
        })
    }

    /// Whether its view holds for a later snapshot too.
    pub fn is_for(&self, map: &Snapshot) -> bool {
        match self.floors {
            Some(_) => self.snapshot.has_same_floors(map),
            None => self.snapshot.has_same_solid(map),
        }
    }

    /// A walker's floors, which serve before the view is built.
    #[inline]
    pub fn floors(&self) -> Option<&Arc<Floors>> {
        self.floors.as_ref()
    }

    pub fn room(&self) -> ViewKind {
        self.kind
    }

    #[inline]
    pub fn view(&self) -> Option<&Arc<View>> {
        self.view.get()
    }

    /// Whether one piece could make a frame late: growing a chunk takes time with the radius squared.
    pub(super) fn has_long_pieces(&self) -> bool {
        self.kind.reach() > 8
    }

    /// Has the pool's threads help. They give up once nobody else wants the view.
    pub fn start_on(self: &Arc<Self>, workers: &WorkersHandle) {
        self.is_left_to_workers.store(
            self.has_long_pieces() && workers.spare_threads() > 0,
            Relaxed,
        );
        let build = Arc::downgrade(self);
        workers.spawn_copies(workers.spare_threads(), move || {
            while build.upgrade().is_some_and(|build| build.help_or_wait()) {}
        });
    }

    /// The view, once it is built. Sliced work helps a piece at a time, and immediate work to the end.
    pub async fn finished(&self, counter: &StepCounter) -> &Arc<View> {
        loop {
            if let Some(view) = self.view() {
                return view;
            } else if counter.is_immediate() {
                return self.finish();
            }
            let base = self.unfinished_base();
            let next = base.as_deref().unwrap_or(self);
            if !next.is_left_to_workers.load(Relaxed) && next.help() {
                counter.yield_now().await;
            } else if next.view().is_none() {
                next.assert_not_failed();
                counter.wait().await;
            }
        }
    }

    /// Helps until the view is there.
    pub fn finish(&self) -> &Arc<View> {
        while self.view().is_none() && self.help_or_wait() {}
        self.view()
            .expect("building a view failed on another thread")
    }

    /// Does one piece of work, if one is waiting.
    fn help(&self) -> bool {
        self.work(self.lock()).is_none()
    }

    /// Passes on the panic of a piece that another thread had, so that nobody waits for ever.
    fn assert_not_failed(&self) {
        let is_over = matches!(self.lock().stage, BuildStage::Over);
        assert!(
            !is_over || self.view().is_some(),
            "building a view failed on another thread"
        );
    }

    /// Does one piece of work or waits for another thread's. False once the build is over.
    fn help_or_wait(&self) -> bool {
        if let Some(base) = self.unfinished_base() {
            return base.help_or_wait() || base.view().is_some();
        }
        match self.work(self.lock()) {
            Some(state) if matches!(state.stage, BuildStage::Over) => return false,
            Some(state) => drop(self.piece_done.wait(state)),
            None => {}
        }
        true
    }

    fn lock(&self) -> MutexGuard<'_, BuildState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Does a piece outside the lock, or gives the lock back if there is none to do.
    fn work<'a>(
        &'a self,
        mut state: MutexGuard<'a, BuildState>,
    ) -> Option<MutexGuard<'a, BuildState>> {
        if matches!(state.stage, BuildStage::Over) || state.waiting.is_empty() && state.running > 0
        {
            return Some(state);
        }
        state.running += 1;
        let _running = RunningPiece(self);
        match (state.waiting.pop(), &state.stage) {
            (
                Some((at, stale)),
                BuildStage::Partitioning {
                    blocked, regions, ..
                },
            ) => {
                let (blocked, old) = (blocked.clone(), regions.blocks.at(at).cloned());
                drop(state);
                let block =
                    RegionBlock::partition(&blocked, self.layout, at, old.as_deref(), stale);
                if let BuildStage::Partitioning { regions, .. } = &mut self.lock().stage {
                    regions.blocks.set(at, block);
                }
            }
            (Some((at, stale)), BuildStage::Dilating { blocked, .. }) => {
                let old = blocked.chunk(at).cloned();
                drop(state);
                let chunk = match &self.floors {
                    Some(floors) => floors.blocked_chunk(at, old.as_ref(), stale),
                    None => self
                        .kind
                        .blocked_chunk(self.snapshot.solid(), at, old.as_ref(), stale),
                };
                if let BuildStage::Dilating { blocked, .. } = &mut self.lock().stage {
                    blocked.set_chunk(at, chunk);
                }
            }
            _ => {
                let stage = std::mem::take(&mut state.stage);
                drop(state);
                let (stage, waiting) = self.next_stage(stage);
                let mut state = self.lock();
                (state.stage, state.waiting) = (stage, waiting);
            }
        }
        None
    }

    fn next_stage(&self, finished: BuildStage) -> (BuildStage, Vec<(IVec3, Brick)>) {
        let (solid, dimensions) = (self.snapshot.solid(), self.snapshot.dimensions());
        let empty = || BitGrid::empty(dimensions);
        match finished {
            BuildStage::Planning(base) => {
                let earlier = base.and_then(|base| base.view().cloned());
                let blocked = earlier
                    .as_ref()
                    .map_or_else(empty, |view| view.blocked.clone());
                let near = |boxes: &mut dyn Iterator<Item = _>, reach| {
                    Masks::near(boxes, reach, dimensions, Brick::SHIFT)
                };
                let stale = match (&earlier, &self.floors, self.kind) {
                    (Some(view), Some(floors), _) => {
                        near(&mut floors.differences(&view.snapshot), 0)
                    }
                    (Some(view), None, kind) => {
                        near(&mut solid.differences(view.snapshot.solid()), kind.reach())
                    }
                    (None, _, ViewKind::Open(_)) => {
                        near(&mut solid.differences(&blocked), self.kind.reach())
                    }
                    // On an empty map a crawler or a walker is free nowhere, so every chunk differs from an empty one.
                    (None, ..) => near(
                        &mut std::iter::once((IVec3::ZERO, dimensions.size() - 1)),
                        0,
                    ),
                };
                (
                    BuildStage::Dilating { earlier, blocked },
                    stale.into_groups(),
                )
            }
            BuildStage::Dilating { earlier, blocked } => {
                let (before, regions) = match &earlier {
                    Some(view) => (&view.blocked, view.regions.clone()),
                    None => (&empty(), Regions::open(dimensions, self.layout)),
                };
                // A cell's crossings name its neighbours' regions, so those are stale too.
                let changed = Masks::near(
                    blocked.differences(before),
                    0,
                    dimensions,
                    self.layout.shift(),
                );
                let stale = changed.widened(regions.cell_dimensions());
                let blocked = Arc::new(blocked);
                (
                    BuildStage::Partitioning {
                        earlier,
                        blocked,
                        regions,
                    },
                    stale.into_groups(),
                )
            }
            BuildStage::Partitioning {
                earlier,
                blocked,
                regions,
            } => {
                let earlier = earlier.as_deref().map(|view| (&view.regions, &view.labels));
                self.view.get_or_init(|| {
                    Arc::new(View {
                        snapshot: self.snapshot.clone(),
                        floors: self.floors.clone(),
                        blocked: Arc::unwrap_or_clone(blocked),
                        labels: ComponentLabels::new(&regions, earlier),
                        regions,
                        cells: OnceLock::new(),
                    })
                });
                (BuildStage::Over, Vec::new())
            }
            BuildStage::Between | BuildStage::Over => (BuildStage::Over, Vec::new()),
        }
    }
}
