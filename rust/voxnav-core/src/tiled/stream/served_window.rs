//! One window of a stream, with the map that serves it and the anchors that it follows.

use std::sync::Arc;

use glam::{DAffine3, IVec3};

use super::range::Cluster;
use crate::map::{Edit, Journal};
use crate::navmap::{Awaited, Coverage, NavMap, Prebuilt};
use crate::request::NoMap;
use crate::tiled::job::Job;
use crate::tiled::window::{TileBox, Window};
use crate::view::Layout;

pub(super) struct ServedWindow {
    pub nav_map: NavMap,
    pub window: Window,
    pub cluster: Cluster,
    /// The empty window that it will move to, and what is being built for that.
    pub next: Option<(Window, Option<Job<Prebuilt>>)>,
    /// Whether its map has the window. It waits for the first tiles.
    pub is_served: bool,
    pub missing: usize,
    /// Whether the anchors have moved since the last round began.
    pub has_moved: bool,
}

/// What all windows of a stream share.
#[derive(Clone, Copy)]
pub(super) struct Frame<'a> {
    pub world_from_grid: DAffine3,
    pub layout: Layout,
    pub edits: &'a Journal,
}

impl ServedWindow {
    pub fn new(nav_map: NavMap, window: Window, cluster: Cluster) -> Self {
        nav_map.update(Err(NoMap::Baking));
        Self {
            nav_map,
            window,
            cluster,
            next: None,
            is_served: false,
            missing: 0,
            has_moved: true,
        }
    }

    pub fn coverage(&self, world_from_grid: DAffine3) -> Coverage {
        let bounds = self.cluster.tiles.grown(IVec3::ONE).bounds();
        Coverage {
            world_from_box: world_from_grid,
            low: bounds.low,
            high: bounds.high,
        }
    }

    pub fn edit(&self, edit: &Edit) {
        let selection = edit.selection(
            self.window.grid_from_map(),
            self.window.baked.solid().dimensions(),
        );
        selection.map(|it| self.nav_map.edit(&it, edit.value));
    }

    /// Takes the same window with other tiles.
    pub fn take_tiles(&mut self, window: Window, frame: Frame) {
        if !self.is_served {
            self.move_to(window, None, frame);
        } else if !window.baked.unshared_tiles(&self.window.baked).is_empty() {
            self.nav_map.replace_tiles(window.baked.clone());
            self.window = window;
        }
    }

    pub fn move_to(&mut self, window: Window, prebuilt: Option<Prebuilt>, frame: Frame) {
        self.nav_map.move_window(
            window.placed(frame.world_from_grid, frame.layout),
            window.origin(),
            prebuilt,
        );
        (self.window, self.is_served, self.has_moved) = (window, true, true);
        frame
            .edits
            .since(None)
            .for_each(|(_, edit)| self.edit(edit));
    }

    /// Whether the window has less than `margin` tiles to spare round the anchors.
    pub fn lacks(&self, margin: IVec3) -> bool {
        !self.window.tiles.holds(self.cluster.tiles.grown(margin))
    }

    /// Counts the tiles that are missing, and has searches that begin or end in one wait for it.
    pub fn note_missing(&mut self, will_come: bool) {
        let missing = self.cluster.wanted(|at| will_come && !self.window.has(at));
        self.missing = missing.len();
        let boxes = missing
            .into_iter()
            .map(|at| TileBox::of_tile(at - self.window.tiles.low).bounds());
        self.nav_map
            .set_awaited(Awaited::Boxes(Arc::from_iter(boxes)));
    }
}
