//! Keeps a height mapper's heights and those of its `data` the same.

use std::sync::Arc;

use godot::classes::EditorInterface;
use godot::prelude::*;
use voxnav_core::terrain::{CostGrid, Heights};

use super::NavHeightMapper3D;
use crate::resources::height_map_data::NavHeightMapData;
use crate::support::engine;
use crate::support::log::{Level, Once, log_once};
use crate::{baking, server};

impl NavHeightMapper3D {
    /// Takes the heights of `data`, if those are new.
    pub(super) fn follow_data(&mut self) {
        let saved = self
            .data
            .as_ref()
            .and_then(|it| it.bind().heights().cloned());
        let address = |it: &Option<Heights>| it.as_ref().map(|it| Arc::as_ptr(&it.values).addr());
        if address(&saved) != address(&self.grid.saved) {
            self.grid.cost_grid = saved
                .clone()
                .map(|heights| Arc::new(CostGrid::new(heights, self.weights())));
            self.grid
                .cost_grid
                .iter()
                .for_each(|it| it.build_landmarks_on(&server::workers_handle()));
            (self.grid.is_unchecked, self.grid.saved) = (saved.is_some(), saved);
            self.grid.outdate();
        }
    }

    /// Puts heights that were just sampled into `data`.
    pub(super) fn save(&mut self, heights: &Heights) {
        let is_editor = engine::is_editor();
        // Other instances of the scene may share the resource, and the editor's undo keeps the old one.
        let in_file = |it: &Gd<NavHeightMapData>| is_editor && !it.is_built_in();
        let mut data = self
            .data
            .clone()
            .filter(in_file)
            .unwrap_or_else(NavHeightMapData::new_gd);
        data.bind_mut().replace(Some(heights.clone()));
        (self.data, self.grid.saved, self.grid.is_unchecked) =
            (Some(data.clone()), Some(heights.clone()), false);
        if is_editor {
            // Only a change through `set` makes the editor save a resource that has its own file.
            let name = data.get("resource_name");
            data.set("resource_name", &name);
            EditorInterface::singleton().mark_scene_as_unsaved();
        }
    }

    /// Whether the heights are saved ones that have yet to be compared with their source.
    pub(super) fn needs_check(&self) -> bool {
        self.grid.is_unchecked && !engine::is_editor()
    }

    /// The saved heights that an automatic bake must not go under, as some of the ground may not be loaded yet.
    pub(super) fn least_heights(&self) -> Option<Heights> {
        let is_kept = self.needs_check()
            && self.auto_bake == Self::BAKE_IF_MISSING
            && self.height_provider.is_null();
        self.grid
            .saved
            .clone()
            .filter(|it| is_kept && it.lattice == self.planned_lattice())
    }

    pub(super) fn warn_if_stale(&self, heights: &Heights) {
        if self
            .least_heights()
            .is_some_and(|saved| !Arc::ptr_eq(&saved.values, &heights.values))
        {
            let text = format!(
                "{}: its saved heights are stale, because some ground is higher now. The heights were raised for \
                 this run only. Bake again and save the scene.",
                baking::title(&self.base())
            );
            log_once(Level::Warning, Once::Text, text);
        }
    }
}
