//! What only a height grid has: its heights, and the features over them.

use std::sync::Arc;

use glam::DAffine3;

use super::editor::Editor;
use super::{Coverage, NavMap};
use crate::area::{Access, AreaShape};
use crate::bake::{Bounds, Collider, Shape};
use crate::map::{Owner, Placement, Revision};
use crate::request::NoMap;
use crate::terrain::{Feature, FeatureKind, Features, Terrain};

fn boxed(bounds: Bounds, world_from_box: DAffine3) -> Collider {
    Collider::new(
        Shape::Box {
            half_extents: bounds.size() / 2.0,
        },
        world_from_box * DAffine3::from_translation(bounds.centre()),
    )
}

impl Editor {
    fn gather_features(
        &self,
        grid_from_world: DAffine3,
        neighbours: &[(NavMap, Coverage)],
    ) -> Arc<[Feature]> {
        let feature = |kind, boxes: Vec<Collider>, margin| {
            Some(Feature::new(
                kind,
                &AreaShape::new(&boxes).ok()?,
                grid_from_world,
                margin,
            ))
        };
        let mut obstacles: Vec<_> = self
            .obstacles
            .iter()
            .filter(|it| it.1.0.effect.value > 0.0)
            .collect();
        obstacles.sort_by_key(|it| it.0.0);
        let obstacles = obstacles.into_iter().filter_map(|(owner, (obstacle, _))| {
            let own = |it: &Collider| {
                Some(boxed(
                    it.bounds(it.world_from_shape.inverse())?.grown(1e-3),
                    it.world_from_shape,
                ))
            };
            feature(
                FeatureKind::Obstacle(*owner, obstacle.effect.value),
                obstacle.colliders.iter().filter_map(own).collect(),
                obstacle.margin,
            )
        });
        let areas = (self.areas.wanted.iter()).map(|it| {
            Feature::new(
                FeatureKind::Area(it.params.clone()),
                &it.shape,
                grid_from_world * it.world_from_area,
                0.0,
            )
        });
        let maps = neighbours.iter().filter_map(|(nav_map, coverage)| {
            let (map, placement) = nav_map.snapshot()?;
            let placement = Placement::new(grid_from_world * placement.world_from_map()).ok()?;
            feature(
                FeatureKind::Voxels(map, placement.into()),
                vec![boxed(coverage.own_bounds(), coverage.world_from_box)],
                0.0,
            )
        });
        obstacles.chain(areas).chain(maps).collect()
    }
}

impl NavMap {
    pub fn terrain(&self) -> Result<(Arc<Terrain>, Placement), NoMap> {
        let state = self.editor();
        let placement = state.placement?;
        Ok((
            state.terrain.heights.clone().ok_or(NoMap::NotBaked)?,
            placement,
        ))
    }

    /// Replaces a height grid. Its placement must be a pure translation.
    pub fn update_terrain(&self, grid: Result<(Arc<Terrain>, Placement), NoMap>) {
        let is_same = match (&grid, self.terrain()) {
            (Ok((new, new_placement)), Ok((old, placement))) => {
                Arc::ptr_eq(new, &old) && *new_placement == placement
            }
            (Err(new), Err(old)) => *new == old,
            _ => false,
        };
        if is_same {
            return;
        }
        let state = &mut *self.editor_for_change();
        state.placement = grid
            .as_ref()
            .map(|(_, placement)| *placement)
            .map_err(|reason| *reason);
        let before = std::mem::replace(&mut state.terrain.heights, grid.ok().map(|it| it.0));
        let reshapes =
            before.as_ref().map(Arc::as_ptr) != state.terrain.heights.as_ref().map(Arc::as_ptr);
        state.terrain.features = None;
        if reshapes {
            state.terrain.note_change(true);
        }
    }

    /// Replaces the voxel maps whose solids count on a height grid. Call it when one of them changes too.
    pub(crate) fn set_voxel_neighbours(&self, neighbours: Vec<(NavMap, Coverage)>) {
        let has_any = !neighbours.is_empty();
        let before = std::mem::replace(&mut self.neighbourhood_mut().voxel_maps, neighbours);
        if has_any || !before.is_empty() {
            self.editor_for_change().terrain.note_change(false);
        }
    }

    /// The obstacles and areas over a height grid, for one kind of agent.
    pub(crate) fn features(&self, access: Access, ignored: [Option<Owner>; 2]) -> Features {
        let known = self.editor().terrain.features.clone();
        let all = known.unwrap_or_else(|| {
            let state = &mut *self.editor_mut();
            let all = state
                .placement
                .map(|it| {
                    state.gather_features(it.map_from_world(), &self.neighbourhood().voxel_maps)
                })
                .unwrap_or_default();
            state.terrain.features.insert(all).clone()
        });
        Features {
            all,
            access,
            ignored,
        }
    }

    /// Whether a height grid has changed since a revision in more than its obstacles.
    pub(crate) fn is_reshaped_since(&self, revision: Revision) -> bool {
        self.editor().terrain.reshaped > revision
    }
}
