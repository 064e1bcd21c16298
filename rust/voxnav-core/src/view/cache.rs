//! What is derived from one map for its agents: built when first asked for, shared, mended after
//! edits, and dropped when unused.

use std::sync::Arc;

use super::{CostField, Growth, Layout, Room, View, ViewBuild};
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
    /// The newest view that is finished, while `build` may not be.
    earlier: Option<Arc<View>>,
    idle: f32,
}

pub struct Views {
    layout: Layout,
    /// Most recently used first.
    entries: Vec<Entry>,
    costs: Vec<Arc<CostField>>,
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
    pub fn get(&mut self, map: &Snapshot, room: Room, workers: &WorkersHandle) -> &Arc<ViewBuild> {
        let build = |earlier: Option<Arc<View>>| {
            let is_large = earlier.is_none();
            let build = ViewBuild::new(map.clone(), room, self.layout, earlier);
            if is_large || build.has_long_pieces() {
                build.start_on(workers);
            }
            build
        };
        match self
            .entries
            .iter()
            .position(|entry| entry.build.room() == room)
        {
            Some(index) => self.entries[..=index].rotate_right(1),
            None => {
                self.entries.truncate(MOST_KEPT - 1);
                self.entries.insert(
                    0,
                    Entry {
                        build: build(None),
                        earlier: None,
                        idle: 0.0,
                    },
                );
            }
        }
        let entry = &mut self.entries[0];
        entry.idle = 0.0;
        if let Some(view) = entry.build.view() {
            entry.earlier = Some(view.clone());
        }
        if !entry.build.snapshot().has_same_solid(map) {
            entry.build = build(entry.earlier.clone());
        }
        &entry.build
    }

    /// The costs of `map` for a body that overlaps so much, if there are any.
    pub fn costs(&mut self, map: &Snapshot, overlap: Growth) -> Option<Arc<CostField>> {
        self.costs
            .retain(|field| map.costs().is_some_and(|edits| field.is_for(edits)));
        let edits = map.costs()?;
        if !self.costs.iter().any(|field| field.overlap() == overlap) {
            self.costs.truncate(MOST_KEPT - 1);
            self.costs.insert(
                0,
                Arc::new(CostField::new(edits.clone(), overlap, map.dimensions())),
            );
        }
        self.costs
            .iter()
            .find(|field| field.overlap() == overlap)
            .cloned()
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
