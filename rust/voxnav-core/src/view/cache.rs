//! What is derived from one map for its agents: built when first asked for, shared, mended after
//! changes, and dropped when unused.

use std::sync::Arc;

use super::{Layout, SharedCosts, ViewBuild, ViewKind};
use crate::air::Dilation;
use crate::exec::WorkersHandle;
use crate::map::Snapshot;

/// The views that are kept however long they go unused, so that a game's few kinds of agent
/// never have to wait twice.
const ALWAYS_KEPT: usize = 4;
/// The most views kept at all, for a script that tries one radius after another.
const MOST_KEPT: usize = 32;
/// How many flyers' views count as one toward that limit. Their sizes are finely graded.
const FLYERS_FOR_ONE: usize = 4;
/// How long any other view may go unused, in seconds.
const IDLE_LIMIT: f32 = 30.0;

struct Entry {
    build: Arc<ViewBuild>,

    idle: f32,
}

pub struct Views {
    layout: Layout,
    /// Most recently used first.
    entries: Vec<Entry>,
    costs: Vec<Arc<SharedCosts>>,
}

impl Views {
    pub fn new(layout: Layout) -> Self {
        Self {
            layout,
            entries: Vec::new(),
            costs: Vec::new(),
        }
    }

    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// The view of `map`, which must be of the same bake as before. If that takes more than a little
    /// mending, `workers` begin on it.
    pub fn get(
        &mut self,
        map: &Snapshot,
        room: ViewKind,
        workers: &WorkersHandle,
    ) -> &Arc<ViewBuild> {
        match self
            .entries
            .iter()
            .position(|entry| entry.build.room() == room)
        {
            Some(index) => self.entries[..=index].rotate_right(1),
            None => {
                // A flyer's view begins as that of the bake alone, which its landmarks are measured on.
                let first = match room {
                    ViewKind::Flight(_) if map.added().is_some() && map.closure().is_none() => {
                        Snapshot::new(map.baked().clone())
                    }
                    _ => map.clone(),
                };
                let build = ViewBuild::new(first, room, self.layout);
                build.start_on(workers, true);
                self.entries.insert(0, Entry { build, idle: 0.0 });
                let mut kept = 0;
                self.entries.retain(|entry| {
                    kept += match entry.build.room() {
                        ViewKind::Flight(_) => 1,
                        _ => FLYERS_FOR_ONE,
                    };
                    kept <= MOST_KEPT * FLYERS_FOR_ONE
                });
            }
        }
        let entry = &mut self.entries[0];
        entry.idle = 0.0;
        if !entry.build.is_for(map) {
            entry.build = entry.build.followed_by(map.clone());
            entry.build.start_on(workers, false);
        }
        &entry.build
    }

    /// Unless it has a view of this kind, begins one from that of another snapshot of the bake.
    pub fn seed(&mut self, kind: ViewKind, other: impl FnOnce() -> Arc<ViewBuild>) {
        if self.entries.iter().all(|entry| entry.build.room() != kind) {
            self.entries.truncate(MOST_KEPT - 1);
            let build = other();
            self.entries.insert(0, Entry { build, idle: 0.0 });
        }
    }

    /// The costs of `map` for a body that overlaps so much, if there are any.
    pub fn costs(&mut self, map: &Snapshot, overlap: Dilation) -> Option<Arc<SharedCosts>> {
        let Some(layers) = map.costs() else {
            self.costs.clear();
            return None;
        };
        match self
            .costs
            .iter()
            .position(|costs| costs.overlap() == overlap)
        {
            Some(index) => self.costs[..=index].rotate_right(1),
            None => {
                self.costs.truncate(MOST_KEPT - 1);
                self.costs
                    .insert(0, Arc::new(SharedCosts::none(overlap, map.dimensions())));
            }
        }
        let costs = &mut self.costs[0];
        if !costs.is_for(layers) {
            *costs = Arc::new(costs.updated_for(layers.clone()));
        }
        Some(costs.clone())
    }

    /// Lets time pass, and drops the views that have gone unused for too long.
    pub fn age(&mut self, seconds: f32) {
        self.entries
            .iter_mut()
            .for_each(|entry| entry.idle += seconds);
        let used = self
            .entries
            .partition_point(|entry| entry.idle <= IDLE_LIMIT);
        self.entries.truncate(used.max(ALWAYS_KEPT));
    }

    /// The kinds of view that agents have used of late, most recent first.
    pub fn kinds_in_use(&self) -> Vec<ViewKind> {
        let used = self
            .entries
            .iter()
            .filter(|it| it.idle <= IDLE_LIMIT && it.build.room() != ViewKind::Sieve);
        used.map(|it| it.build.room()).collect()
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }
}
