//! The changes that only a map of tiles has: new tiles, and a move of its window on their grid.

use std::sync::Arc;

use glam::{IVec3, Vec3Swizzles};

use super::floor_cache::FloorCache;
use super::{NavMap, PlacedBake};
use crate::bake::{BakedMap, Progress};
use crate::floor::FloorMap;
use crate::map::{Revision, Snapshot};
use crate::view::ViewBuild;
use crate::voxel::{Chunk, WorldPoint};

const PASSES: usize = 3;

/// The views and the floor that agents use now, built ahead for a bake that is to replace theirs.
pub(crate) struct Prebuilt {
    views: Vec<Arc<ViewBuild>>,
    floor_map: Option<Arc<FloorMap>>,
}

impl NavMap {
    /// The bake as it is now, without edits and obstacles.
    pub fn baked(&self) -> Option<Arc<BakedMap>> {
        Some(self.editor().map.as_ref()?.0.baked().clone())
    }

    /// Whether a point is in the map, and not in land that is unknown.
    pub fn knows(&self, point: WorldPoint) -> bool {
        self.snapshot()
            .is_some_and(|(map, placement)| map.holds(placement.to_map(point)))
    }

    /// Takes a bake that differs from the map's own in some tiles. Edits and obstacles stay.
    pub(crate) fn replace_tiles(&self, baked: Arc<BakedMap>) {
        if let Some((live, _)) = &mut self.editor_for_change().map {
            live.replace_tiles(baked);
        }
    }

    /// The work of preparing a bake for the agents that use this map. That bake is of the same level, with
    /// each tile moved by `shift` chunks.
    pub(crate) fn prebuilder(
        &self,
        shift: IVec3,
    ) -> impl FnOnce(Arc<BakedMap>, &Progress) -> Prebuilt + Send + use<> {
        let (layout, kinds) = (
            self.layout(),
            self.editor().map.as_ref().map(|it| it.1.kinds_in_use()),
        );
        let this = self.clone();
        move |next, progress| {
            let map = Snapshot::new(next);
            let views = (kinds
                .into_iter()
                .flatten()
                .take_while(|_| progress.check().is_ok()))
            .map(|kind| ViewBuild::new(map.clone(), kind, layout))
            .inspect(|build| _ = build.finish())
            .collect();
            let floor = || {
                (this.floor_caches().iter())
                    .find(|it| it.map().closure().is_none())
                    .map(FloorCache::ready_floor)
            };
            let floor_map = floor().map(|earlier| Arc::new(earlier.empty_on(map)));
            // Walkers go on meanwhile, so each pass adds the tiles that they have come to.
            for (floor_map, earlier) in (0..PASSES).filter_map(|_| floor_map.as_ref().zip(floor()))
            {
                let jobs = floor_map.jobs_to_follow(&earlier, shift.xz() * Chunk::SIDE);
                for job in jobs.iter().take_while(|_| progress.check().is_ok()) {
                    job.run(floor_map);
                }
            }
            Prebuilt { views, floor_map }
        }
    }

    /// Takes a new bake on the same grid, whose first voxel is `origin` there. Obstacles stay, and edits don't.
    pub(crate) fn move_window(&self, map: PlacedBake, origin: IVec3, prebuilt: Option<Prebuilt>) {
        let before_all = Revision::now();
        let state = &mut *self.editor_for_change();
        let grid = state.map.is_some().then_some(state.grid.0);
        let shift = (state.grid.1 - origin).as_vec3a();
        self.held().iter_mut().for_each(|it| it.1.0 += shift);
        self.update_locked(state, Ok(map));
        state.grid = (grid.unwrap_or(state.bake), origin);
        if let Some((Prebuilt { views, floor_map }, (_, own))) = prebuilt.zip(state.map.as_mut()) {
            views
                .into_iter()
                .rev()
                .for_each(|build| own.seed(build.room(), || build));
            let cache =
                floor_map.map(|it| FloorCache::of(it, state.bake, before_all, self.workers()));
            self.floor_caches().extend(cache);
        }
    }
}
