//! Builds a view as a list of small pieces of work that any thread can help with.
//!
//! So a waiting search helps within the frame's budget, workers help in the background, an
//! immediate query helps until it is done, and none of them ever waits behind a bake.
//!
//! A build starts from an earlier view, or from an empty map, and redoes only what differs.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};

use glam::IVec3;

use super::block::Block;
use super::labels::Labels;
use super::{Layout, Regions, Room, View};
use crate::map::Snapshot;
use crate::steps::Meter;
use crate::voxel::{BitGrid, Chunk, Dimensions, box_coords};
use crate::workers::WorkersHandle;

pub struct ViewBuild {
    snapshot: Snapshot,
    room: Room,
    layout: Layout,
    state: Mutex<State>,
    piece_done: Condvar,
    view: OnceLock<Arc<View>>,
    is_left_to_workers: AtomicBool,
}

#[derive(Default)]
struct State {
    stage: Stage,
    /// The chunks or blocks of this stage that nobody has begun.
    waiting: Vec<IVec3>,
    in_hand: usize,
}

#[derive(Default)]
enum Stage {
    Planning(Option<Arc<View>>),
    Growing {
        before: BitGrid,
        blocked: BitGrid,
        regions: Regions,
    },
    Cutting {
        blocked: Arc<BitGrid>,
        regions: Regions,
    },
    /// One thread has taken the stage, to make the next of it.
    #[default]
    Between,
    /// Finished, or a piece panicked.
    Over,
}

/// Marks a piece as no longer in hand, even if it panics: waiting threads must not hang.
struct InHand<'a>(&'a ViewBuild);

impl Drop for InHand<'_> {
    fn drop(&mut self) {
        let mut state = self.0.lock();
        state.in_hand -= 1;
        if std::thread::panicking() {
            state.stage = Stage::Over;
        }
        self.0.piece_done.notify_all();
    }
}

impl ViewBuild {
    /// `earlier` must have the same dimensions, room and layout.
    pub fn new(
        snapshot: Snapshot,
        room: Room,
        layout: Layout,
        earlier: Option<Arc<View>>,
    ) -> Arc<Self> {
        Arc::new(Self {
            snapshot,
            room,
            layout,
            state: Mutex::new(State {
                stage: Stage::Planning(earlier),
                ..State::default()
            }),
            piece_done: Condvar::new(),
            view: OnceLock::new(),
            is_left_to_workers: AtomicBool::new(false),
        })
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    pub fn room(&self) -> Room {
        self.room
    }

    #[inline]
    pub fn view(&self) -> Option<&Arc<View>> {
        self.view.get()
    }

    /// Whether one piece could make a frame late: growing a chunk takes time with the radius squared.
    pub(super) fn has_long_pieces(&self) -> bool {
        self.room.reach() > 8
    }

    /// Has the pool's threads help. They give up once nobody else wants the view.
    pub fn start_on(self: &Arc<Self>, workers: &WorkersHandle) {
        self.is_left_to_workers.store(
            self.has_long_pieces() && workers.spare_threads() > 0,
            Relaxed,
        );
        let build = Arc::downgrade(self);
        workers.enlist(workers.spare_threads(), move || {
            while build.upgrade().is_some_and(|build| build.help_or_wait()) {}
        });
    }

    /// The view, once it is built. Sliced work helps a piece at a time, and immediate work to the end.
    pub async fn finished(&self, meter: &Meter) -> &Arc<View> {
        loop {
            if let Some(view) = self.view() {
                return view;
            } else if meter.is_immediate() {
                return self.finish();
            } else if !self.is_left_to_workers.load(Relaxed) && self.help() {
                meter.look_at_clock().await;
            } else if self.view().is_none() {
                self.require_sound();
                meter.wait().await;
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
    fn require_sound(&self) {
        let is_over = matches!(self.lock().stage, Stage::Over);
        assert!(
            !is_over || self.view().is_some(),
            "building a view failed on another thread"
        );
    }

    /// Does one piece of work or waits for another thread's. False once the build is over.
    fn help_or_wait(&self) -> bool {
        match self.work(self.lock()) {
            Some(state) if matches!(state.stage, Stage::Over) => return false,
            Some(state) => drop(self.piece_done.wait(state)),
            None => {}
        }
        true
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Does a piece outside the lock, or gives the lock back if there is none to do.
    fn work<'a>(&'a self, mut state: MutexGuard<'a, State>) -> Option<MutexGuard<'a, State>> {
        if matches!(state.stage, Stage::Over) || state.waiting.is_empty() && state.in_hand > 0 {
            return Some(state);
        }
        state.in_hand += 1;
        let _in_hand = InHand(self);
        match (state.waiting.pop(), &state.stage) {
            (Some(at), Stage::Cutting { blocked, .. }) => {
                let blocked = blocked.clone();
                drop(state);
                let block = Block::cut(&blocked, self.layout, at);
                if let Stage::Cutting { regions, .. } = &mut self.lock().stage {
                    regions.blocks[regions.block_dimensions.index(at)] = block;
                }
            }
            (Some(at), _) => {
                drop(state);
                let chunk = self.room.blocked_chunk(self.snapshot.solid(), at);
                if let Stage::Growing { blocked, .. } = &mut self.lock().stage {
                    blocked.set_chunk(at, chunk);
                }
            }
            (None, _) => {
                let stage = std::mem::take(&mut state.stage);
                drop(state);
                let (stage, waiting) = self.next_stage(stage);
                let mut state = self.lock();
                (state.stage, state.waiting) = (stage, waiting);
            }
        }
        None
    }

    fn next_stage(&self, finished: Stage) -> (Stage, Vec<IVec3>) {
        let (solid, dimensions) = (self.snapshot.solid(), self.snapshot.dimensions());
        match finished {
            Stage::Planning(earlier) => {
                let (before, regions) = match &earlier {
                    Some(view) => (view.blocked.clone(), view.regions.clone()),
                    None => (
                        BitGrid::empty(dimensions),
                        Regions::open(dimensions, self.layout),
                    ),
                };
                let changes = solid.differences(
                    earlier
                        .as_ref()
                        .map_or(&before, |view| view.snapshot.solid()),
                );
                // On an empty map a crawler is free nowhere, so every chunk differs from `before`.
                let is_all_new = earlier.is_none() && matches!(self.room, Room::Surface(_));
                let everywhere = is_all_new.then(|| (IVec3::ZERO, dimensions.size() - 1));
                let chunks = cubes_near(
                    changes.chain(everywhere),
                    self.room.reach(),
                    dimensions,
                    Chunk::SHIFT,
                );
                let blocked = before.clone();
                (
                    Stage::Growing {
                        before,
                        blocked,
                        regions,
                    },
                    chunks,
                )
            }
            Stage::Growing {
                before,
                blocked,
                regions,
            } => {
                let (side, shift) = (self.layout.lod_ratio(), self.layout.shift() + 3);
                let blocks = cubes_near(blocked.differences(&before), side, dimensions, shift);
                let blocked = Arc::new(blocked);
                (Stage::Cutting { blocked, regions }, blocks)
            }
            Stage::Cutting { blocked, regions } => {
                self.view.get_or_init(|| {
                    Arc::new(View {
                        snapshot: self.snapshot.clone(),
                        blocked: Arc::unwrap_or_clone(blocked),
                        labels: Labels::new(&regions),
                        regions,
                        cells: OnceLock::new(),
                    })
                });
                (Stage::Over, Vec::new())
            }
            Stage::Between | Stage::Over => (Stage::Over, Vec::new()),
        }
    }
}

/// The cubes of side `1 << shift` that come within `reach` voxels of one of the boxes.
fn cubes_near(
    boxes: impl Iterator<Item = (IVec3, IVec3)>,
    reach: i32,
    dimensions: Dimensions,
    shift: u32,
) -> Vec<IVec3> {
    let cubes = dimensions.coarser(shift);
    let mut seen = vec![false; cubes.count() as usize];
    let near = boxes.flat_map(|(low, high)| {
        let low = (low - reach).max(IVec3::ZERO) >> shift;
        box_coords(low, ((high + reach) >> shift).min(cubes.size() - 1))
    });
    near.filter(|at| !std::mem::replace(&mut seen[cubes.index(*at)], true))
        .collect()
}
