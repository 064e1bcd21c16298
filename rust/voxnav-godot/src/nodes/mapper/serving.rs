//! Keeps a mapper's map up to date with its data and its level, and publishes it to the world.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use glam::{DAffine3, DVec3};
use godot::prelude::*;
use voxnav_core::bake::Bounds;
use voxnav_core::map::Placement;
use voxnav_core::navmap::{NavMap, PlacedBake};
use voxnav_core::request::NoMap;
use voxnav_core::voxel::Dimensions;
use voxnav_core::world::{Coverage, MapInfo, MapKey};

use super::state::MapInputs;
use super::{MAPPERS, NavigationMapper3D};
use crate::nodes::{area, link};
use crate::physics::{ColliderFilter, MapperCaster};
use crate::server::{self, MapSource};
use crate::support::{convert, threads};

impl NavigationMapper3D {
    /// Brings the map up to date in the world. Main thread only.
    pub(crate) fn serve(&mut self) -> MapKey {
        self.refreshed_nav_map();
        self.publish()
    }

    fn publish(&mut self) -> MapKey {
        MAPPERS.add(self.base().instance_id());
        let info = MapInfo {
            scene: convert::scene_of(&self.base()),
            coverage: self.grid().map(|(world_from_box, dimensions)| Coverage {
                world_from_box,
                low: DVec3::ZERO,
                high: dimensions.size().as_dvec3(),
            }),
            is_expected: self.is_baked() || self.is_baking(),
        };
        let revision = self
            .data
            .as_ref()
            .map(|data| data.bind().revision().clone());
        let source = MapSource::of(
            &self.to_gd().upcast(),
            self.default_settings.clone(),
            revision,
        );
        let key = server::publish_map(self.map.key, self.nav_map(), info, source);
        *self.map.key.insert(key)
    }

    fn nav_map(&self) -> &NavMap {
        self.map.nav_map.get_or_init(|| {
            let caster = MapperCaster {
                mapper: self.base().instance_id(),
                filter_of: |mapper| mapper.try_cast::<Self>().ok()?.bind().filter(),
            };
            NavMap::new(server::workers_handle(), Some(Arc::new(caster)))
        })
    }

    /// The level's transform. Godot gives it only to the main thread, so other threads get the last
    /// known value.
    fn anchor(&self) -> Transform3D {
        match threads::is_main() || !self.base().is_inside_tree() {
            true => convert::parent_transform(&self.base()),
            false => self.map.anchor,
        }
    }

    pub(super) fn note_anchor(&mut self) -> Transform3D {
        self.map.anchor = self.anchor();
        self.map.anchor
    }

    pub(super) fn refreshed_nav_map(&mut self) -> &NavMap {
        let anchor = self.note_anchor();
        let inputs = MapInputs {
            data: self
                .data
                .as_ref()
                .map(|data| (data.instance_id(), data.bind().revision().load(Relaxed))),
            anchor,
            is_awaited: !self.is_baked() && self.is_baking(),
        };
        if self.map.inputs.replace(inputs) != Some(inputs) {
            let stored = self
                .data
                .as_ref()
                .and_then(|data| Some((data.bind().stored()?.clone(), data.bind().layout())));
            self.nav_map().update(match stored {
                Some((stored, layout)) => Ok(PlacedBake {
                    baked: stored.map,
                    layout,
                    placement: Placement::new(convert::affine(anchor) * stored.anchor_from_map),
                }),
                None if inputs.is_awaited => Err(NoMap::Baking),
                None => Err(NoMap::NotBaked),
            });
        }
        self.nav_map()
            .set_unchecked(self.is_unchecked(self.nav_map()));
        let links = (server::links_revision(), anchor);
        if self.map.links != Some(links) && threads::is_main() {
            let has_level_moved = self
                .map
                .links
                .replace(links)
                .is_some_and(|(_, then)| then != anchor);
            link::publish_all();
            area::gather_all(true);
            let key = self.publish();
            server::with(|state| state.world.maps_mut().sync(key, has_level_moved));
        }
        self.nav_map()
    }

    /// Takes the map out of the world. Requests that still hold it are told that it is gone.
    pub(super) fn close_map(&mut self) {
        self.map
            .nav_map
            .get()
            .inspect(|map| map.update(Err(NoMap::Gone)));
        self.map.key.take().into_iter().for_each(server::remove_map);
    }

    /// Whether a walker has requested a path on this map, or the default settings are a walker's.
    pub(super) fn has_walkers(&self) -> bool {
        self.map.nav_map.get().is_some_and(NavMap::has_walkers)
            || self
                .default_settings
                .as_ref()
                .is_some_and(|settings| settings.bind().is_walker())
    }

    /// The map's transform and dimensions. With no map, those of the map that a bake would make
    /// now.
    pub(super) fn grid(&self) -> Option<(DAffine3, Dimensions)> {
        let data = self.data.as_ref()?.bind();
        if let Some(stored) = data.stored() {
            let (anchor_from_map, dimensions) =
                (stored.anchor_from_map, stored.map.solid().dimensions());
            return Some((convert::affine(self.anchor()) * anchor_from_map, dimensions));
        }
        let volume = self.plan().ok()?.volume().given().ok()?;
        Some((volume.world_from_map(), volume.dimensions()))
    }

    pub(super) fn bounds(&self) -> Option<Bounds> {
        let (world_from_map, dimensions) = self.grid()?;
        Some(Bounds::new(DVec3::ZERO, dimensions.size().as_dvec3()).transformed(world_from_map))
    }

    /// In metres, as the level is scaled now.
    pub(crate) fn voxel_size(&self) -> Option<f64> {
        Some((self.grid()?.0.matrix3.x_axis.length() * 1e4).round() / 1e4)
    }

    /// Which colliders the map is baked from.
    pub(crate) fn filter(&self) -> Option<ColliderFilter> {
        Some(self.data.as_ref()?.bind().settings().filter)
    }
}
