//! What a NavigationMapper3D's other members do while it streams.

use godot::prelude::*;
use voxnav_core::bake::Bounds;

use voxnav_core::navmap::NavMap;
use voxnav_core::tiled::Wait;
use voxnav_core::voxel::{Voxel, WorldPoint};
use voxnav_core::world::{MapInfo, MapKey};

use super::Streaming;
use crate::nodes::mapper::NavigationMapper3D;
use crate::server::{self, MapSource};
use crate::support::{convert, threads};

impl Streaming {
    /// What is not known counts as solid.
    pub fn blocking(&self, Voxel(voxel): Voxel) -> f32 {
        let centre = self
            .world_from_grid()
            .transform_point3(voxel.as_dvec3() + 0.5)
            .as_vec3();
        let known = self
            .map_at(centre)
            .filter(|it| it.knows(WorldPoint(centre)));
        let blocking = |map: &NavMap| {
            Some(map.blocking(map.status()?.placement.to_map(WorldPoint(centre)).voxel()))
        };
        known.and_then(blocking).unwrap_or(1.0)
    }

    /// The box round all that is baked, or about to be.
    pub fn bounds(&self) -> Option<Bounds> {
        self.stream
            .maps()
            .map(|it| it.1.world_bounds())
            .reduce(Bounds::union)
    }

    pub fn queue_rebake(&mut self, aabb: Aabb, bounds: Bounds) {
        self.regions.push((
            aabb,
            bounds.transformed(self.tracker.world_from_level().inverse()),
            Some(1),
        ));
    }

    /// Gives the world the windows after the first, which has the key `first` and the facts `info`.
    pub fn publish_further(&mut self, first: MapKey, info: MapInfo, source: &MapSource) {
        let mut before = std::mem::take(&mut self.further);
        for (map, coverage) in self.stream.maps().skip(1) {
            let key = before
                .extract_if(.., |it| it.0.is(map))
                .next()
                .map(|it| it.1);
            let info = MapInfo {
                coverage: Some(coverage),
                stands_for: Some(first),
                ..info
            };
            self.further.push((
                map.clone(),
                server::publish_map(key, map, info, source.clone()),
            ));
        }
        before.into_iter().for_each(|it| server::remove_map(it.1));
    }
}

impl NavigationMapper3D {
    /// The map for an immediate query near a point. That waits for a change that should be in it by now.
    pub(in crate::nodes::mapper) fn nav_map_at(&mut self, point: Vector3) -> NavMap {
        let own = self.refreshed_nav_map().clone();
        let Some(streaming) = &mut self.stream else {
            return own;
        };
        if streaming.stream.is_overdue() && threads::is_main() {
            streaming.bake(Wait::Changes);
        }
        streaming
            .map_at(convert::vec3(point))
            .map_or(own, NavMap::clone)
    }
}
