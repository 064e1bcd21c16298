//! The views of one map: built when first asked for, shared, and dropped when unused.

use std::sync::Arc;

use super::{Growth, Layout, ViewBuild};
use crate::map::Snapshot;
use crate::workers::WorkersHandle;

/// The views that are kept however long they go unused, so that a game's few kinds of agent
/// never have to wait twice.
const ALWAYS_KEPT: usize = 4;
/// The most views kept at all, for a script that tries one radius after another.
const MOST_KEPT: usize = 32;
/// How long any other view may go unused, in seconds.
const IDLE_LIMIT: f32 = 30.0;

struct Entry {
    build: Arc<ViewBuild>,
    idle: f32,
}

pub struct Views {
    snapshot: Snapshot,
    layout: Layout,
    /// Most recently used first.
    entries: Vec<Entry>,
}

impl Views {
    pub fn new(snapshot: Snapshot, layout: Layout) -> Self {
        Self {
            snapshot,
            layout,
            entries: Vec::new(),
        }
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// The view for `growth`. If it has to be built, `workers` begin on it.
    pub fn get(&mut self, growth: Growth, workers: &WorkersHandle) -> &Arc<ViewBuild> {
        match self
            .entries
            .iter()
            .position(|entry| entry.build.growth() == growth)
        {
            Some(index) => self.entries[..=index].rotate_right(1),
            None => {
                let build = ViewBuild::new(self.snapshot.clone(), growth, self.layout, None);
                build.start_on(workers);
                self.entries.truncate(MOST_KEPT - 1);
                self.entries.insert(0, Entry { build, idle: 0.0 });
            }
        }
        self.entries[0].idle = 0.0;
        &self.entries[0].build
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

    pub fn count(&self) -> usize {
        self.entries.len()
    }
}
