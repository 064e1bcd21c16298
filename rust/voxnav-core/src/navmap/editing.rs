//! The changes that can be made to a map.

use std::sync::Arc;

use glam::IVec3;
use rustc_hash::FxHashMap;

use super::editor::Editor;
use super::{MapKind, NavMap, PlacedBake, WorldArea};
use crate::bake::{Patch, TooLarge};
use crate::map::Snapshot;
use crate::map::{Edit, LiveMap, Obstacle, Owner, Revision, Selection};
use crate::plan::ManualLink;
use crate::request::NoMap;

use crate::view::Views;
use crate::voxel::Voxel;

/// Seconds between checks of which views are still in use.
const USE_CHECK_INTERVAL: f32 = 1.0;

impl NavMap {
    /// A new bake drops the edits and the trails, and keeps the obstacles.
    pub fn update(&self, map: Result<PlacedBake, NoMap>) {
        self.update_locked(&mut self.editor_for_change(), map);
    }

    pub(super) fn update_locked(&self, state: &mut Editor, map: Result<PlacedBake, NoMap>) {
        let PlacedBake {
            baked,
            layout,
            placement,
        } = match map {
            Ok(map) => map,
            Err(reason) => {
                self.floor_caches().clear();
                state.restrictions.clear();
                return (state.map, state.placement) = (None, Err(reason));
            }
        };
        let was_usable =
            std::mem::replace(&mut state.placement, placement.map_err(NoMap::Misplaced)).is_ok();
        let is_new = match &mut state.map {
            Some((live, views)) if Arc::ptr_eq(live.original(), &baked) => {
                if views.layout() != layout {
                    *views = Views::new(layout);
                    state.restrictions.clear();
                    live.changes.forget();
                }
                false
            }
            map => {
                *map = Some((LiveMap::new(baked), Views::new(layout)));
                state.bake = Revision::now();
                state.grid = (state.bake, IVec3::ZERO);
                self.floor_caches().clear();
                state.restrictions.clear();
                state.areas.forget();
                true
            }
        };
        if let Ok(placement) = placement {
            let before = state.last_placement.replace(placement);
            if is_new || !was_usable {
                state.rasterise_all(before);
                state.place_areas(false);
            }
        }
    }

    /// Moves an obstacle, adds it, or with `None` takes it away. One that is too large is left off the map.
    pub fn place(&self, owner: Owner, obstacle: Option<Obstacle>) -> Result<(), TooLarge> {
        let state = &mut *self.editor_for_change();
        state.terrain.note_change(false);
        let Some(obstacle) = obstacle else {
            state.obstacles.remove(&owner);
            state
                .map
                .iter_mut()
                .for_each(|(live, _)| live.place(owner, None));
            return Ok(());
        };
        let outcome = state.rasterise(owner, &obstacle);
        state
            .obstacles
            .insert(owner, (obstacle, state.placement.ok()));
        outcome
    }

    /// Replaces regions with newly baked ones, unless the map's bake is not `bake` any more.
    pub fn rebake(&self, bake: Revision, patch: &Patch) {
        let state = &mut *self.editor_for_change();
        if let Some((live, _)) = state.map.as_mut().filter(|_| state.bake == bake) {
            live.rebake(patch);
        }
    }

    /// Replaces the manual links. A link that differs counts as a change, unless it has only moved
    /// with the level.
    pub fn set_links(&self, links: Arc<[ManualLink]>, has_level_moved: bool) {
        let state = &mut *self.editor_for_change();
        let before = std::mem::replace(&mut state.links, links.clone());
        if !before
            .iter()
            .map(|it| it.owner)
            .eq(links.iter().map(|it| it.owner))
        {
            state.terrain.note_change(true);
        }
        let (Some((live, _)), Ok(placement)) = (&mut state.map, state.placement) else {
            return;
        };
        let by_owner = |links: &[ManualLink]| {
            links
                .iter()
                .map(|link| (link.owner, *link))
                .collect::<FxHashMap<_, _>>()
        };
        for (these, others, is_new) in [
            (&before, by_owner(&links), false),
            (&links, by_owner(&before), true),
        ] {
            let differs = |link: &&ManualLink| {
                others
                    .get(&link.owner)
                    .is_none_or(|other| other != *link && !has_level_moved)
            };
            for link in these.iter().filter(differs) {
                if link.is_on(&placement, live.original().solid().dimensions()) {
                    state.links_revision += 1;
                    live.changes.add_link(link.owner, is_new);
                }
            }
        }
    }

    /// Replaces the areas. One that has only moved with the level is no change.
    pub fn set_areas(&self, areas: Arc<[WorldArea]>) {
        let state = &mut *self.editor_mut();
        let is_new = std::mem::replace(&mut state.areas.wanted, areas.clone()) != areas;
        if is_new {
            state.terrain.note_change(true);
        }
        if state.place_areas(false) || is_new && self.kind() == MapKind::Terrain {
            self.withdraw();
        }
    }

    /// Call it once in each tick: an area that has come to rest is put on the map exactly.
    pub fn tick_areas(&self) {
        if self.editor().areas.is_behind {
            let state = &mut *self.editor_mut();
            if state.place_areas(true) {
                self.withdraw();
            }
        }
    }

    /// Gives voxels a blocking value from 0 to 1, or with `None` restores their baked value.
    /// Returns whether anything may have changed.
    pub fn edit(&self, selection: &Selection, value: Option<f32>) -> bool {
        self.editor_for_change()
            .map
            .as_mut()
            .is_some_and(|(live, _)| {
                let has_changed = live.edit(selection, value);
                // The edits of a map of tiles are kept by its owner.
                if has_changed && live.baked().unknown().is_none() {
                    live.journal.add(Edit::of(selection, value));
                }
                has_changed
            })
    }

    /// The edits of this bake after a revision, or all of them.
    pub(crate) fn edits_since(&self, revision: Option<Revision>) -> Vec<(Revision, Edit)> {
        let state = self.editor();
        (state.map.iter())
            .flat_map(|it| it.0.journal.since(revision))
            .cloned()
            .collect()
    }

    /// The box round all that has changed in this bake since this was last called.
    pub fn take_changed(&self) -> Option<(Voxel, Voxel)> {
        self.editor_mut()
            .map
            .as_mut()?
            .0
            .changes
            .take_changed_bounds()
    }

    /// Lets time pass, and drops the views that have long gone unused.
    pub fn age(&self, seconds: f32) {
        let mut state = self.editor_mut();
        state.since_use_check += seconds;
        if state.since_use_check >= USE_CHECK_INTERVAL {
            let seconds = std::mem::take(&mut state.since_use_check);
            state
                .map
                .iter_mut()
                .for_each(|(_, views)| views.age(seconds));
            if let Some((live, _)) = &mut state.map {
                let areas = live.snapshot().areas().clone();
                let is_of_use =
                    |map: &Snapshot| map.closure_key().is_none_or(|it| it.is_of(&areas));
                state.restrictions.retain(|it| is_of_use(&it.snapshot));
                (state.restrictions.iter_mut()).for_each(|it| it.views.age(seconds));
                self.floor_caches().retain(|it| is_of_use(it.map()));
            }
            // A query that still uses a view then fetches it again, which counts as a use.
            self.withdraw();
        }
    }
}
