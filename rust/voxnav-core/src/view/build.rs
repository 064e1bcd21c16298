//! Builds a view as a list of small pieces of work that any thread can take.
//!
//! A waiting search works on the build within the frame's budget, workers do so in the background,
//! and an immediate query does so until the build is done. So none of them waits behind a bake that
//! occupies the workers. Only work that would make a frame late is left to the workers alone.
//!
//! A build starts from an earlier view, or from an empty map, and recomputes only what differs.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};

use super::block::RegionBlock;
use super::data::{BuildStage, BuildState};
use super::{Layout, View, ViewBuild, ViewKind};
use crate::exec::{StepCounter, WorkersHandle};

use crate::map::Snapshot;

/// Counts a piece as ended when dropped, even after a panic, so that waiting threads don't hang.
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
        Self::on_top_of(None, snapshot, kind, layout)
    }

    /// The build for a later snapshot of the same bake. If this build is an update that hasn't
    /// started, it is skipped. So changes that no query observes cost no extra work.
    pub fn followed_by(self: &Arc<Self>, snapshot: Snapshot) -> Arc<Self> {
        let base = self.base().unwrap_or_else(|| self.clone());
        Self::on_top_of(Some(base), snapshot, self.kind, self.layout)
    }

    fn base(&self) -> Option<Arc<Self>> {
        match &self.lock().stage {
            BuildStage::Planning(base) => base.clone(),
            _ => None,
        }
    }

    /// The build that must finish before this build can start. A base never has an unfinished base
    /// of its own.
    fn unfinished_base(&self) -> Option<Arc<Self>> {
        self.base().filter(|base| base.view().is_none())
    }

    fn on_top_of(
        base: Option<Arc<Self>>,
        snapshot: Snapshot,

        kind: ViewKind,
        layout: Layout,
    ) -> Arc<Self> {
        Arc::new(Self {
            snapshot,
            kind,

            layout,
            state: Mutex::new(BuildState {
                stage: BuildStage::Planning(base),
                ..BuildState::default()
            }),
            piece_done: Condvar::new(),
            view: OnceLock::new(),
            workers: OnceLock::new(),
            is_left_to_workers: AtomicBool::new(false),
        })
    }

    /// Whether this build's view is also valid for a later snapshot.
    pub fn is_for(&self, map: &Snapshot) -> bool {
        self.snapshot.has_same_geometry(map)
    }

    pub fn room(&self) -> ViewKind {
        self.kind
    }

    #[inline]
    pub fn view(&self) -> Option<&Arc<View>> {
        self.view.get()
    }

    /// Whether one piece could make a frame late. The time to dilate a chunk grows with the square
    /// of the radius.
    fn has_long_pieces(&self) -> bool {
        self.kind.reach() > 8
    }

    /// Gives the build a pool of threads. They begin now if `is_large` or its pieces are long, and
    /// otherwise only if the work turns out to be heavy.
    pub fn start_on(self: &Arc<Self>, workers: &WorkersHandle, is_large: bool) {
        self.workers
            .get_or_init(|| (workers.clone(), Arc::downgrade(self)));
        if is_large || self.has_long_pieces() {
            self.start_workers(self.has_long_pieces());
        }
    }

    /// Starts the pool's spare threads on the build. They stop once all other references to the
    /// build are dropped. If the work `is_theirs`, a sliced task only waits for it.
    fn start_workers(&self, is_theirs: bool) {
        if let Some((workers, build)) = self.workers.get().cloned() {
            self.is_left_to_workers
                .fetch_or(is_theirs && workers.spare_threads() > 0, Relaxed);
            workers.spawn_copies(workers.spare_threads(), move || {
                while build.upgrade().is_some_and(|build| build.help_or_wait()) {}
            });
        }
    }

    /// Waits for the view. A task with a budget builds one piece at a time meanwhile, and one with
    /// none builds to the end.
    pub async fn finished(&self, counter: &StepCounter) -> &Arc<View> {
        loop {
            if let Some(view) = self.view() {
                return view;
            } else if counter.may_block() {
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

    /// Works on the build until the view is ready.
    pub fn finish(&self) -> &Arc<View> {
        while self.view().is_none() && self.help_or_wait() {}
        self.view()
            .expect("building a view failed on another thread")
    }

    /// Does one piece of work, if one is waiting.
    fn help(&self) -> bool {
        self.work(self.lock()).is_none()
    }

    /// Panics if a piece panicked on another thread, so that no task waits forever.
    fn assert_not_failed(&self) {
        let is_over = matches!(self.lock().stage, BuildStage::Over);
        assert!(
            !is_over || self.view().is_some(),
            "building a view failed on another thread"
        );
    }

    /// Does one piece of work, or waits for another thread's piece to end. Returns false once the
    /// build is over.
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

    /// Does one piece of work outside the lock. Returns the lock if there is no piece to do.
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
                let chunk = self
                    .kind
                    .blocked_chunk(&self.snapshot, at, old.as_ref(), stale);
                if let BuildStage::Dilating { blocked, .. } = &mut self.lock().stage {
                    blocked.set_chunk(at, chunk);
                }
            }
            (Some(piece), BuildStage::FindingPassages { build, .. }) => {
                let job = build.job(piece);
                drop(state);
                let made = job();
                let state = &mut *self.lock();
                if let BuildStage::FindingPassages { build, .. } = &mut state.stage {
                    state.waiting.extend(build.take(piece, made));
                }
            }
            _ => {
                let stage = std::mem::take(&mut state.stage);
                drop(state);
                let (stage, waiting) = self.next_stage(stage);
                if matches!(&stage, BuildStage::FindingPassages { build, .. } if build.is_heavy(&waiting))
                {
                    self.start_workers(true);
                }
                let mut state = self.lock();
                (state.stage, state.waiting) = (stage, waiting);
            }
        }
        None
    }
}
