//! Keeps a mapper's map up to date with its data and its level, and publishes it to the world.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use glam::{DAffine3, DVec3};
use godot::prelude::*;
use voxnav_core::bake::Bounds;
use voxnav_core::map::Placement;
use voxnav_core::navmap::{Coverage, NavMap, PlacedBake};
use voxnav_core::request::NoMap;
use voxnav_core::voxel::Dimensions;
use voxnav_core::world::{MapInfo, MapKey};

use super::state::MapInputs;
use super::{MAPPERS, NavigationMapper3D};
use crate::nodes::{area, link};
use crate::physics::{ColliderFilter, MapperCaster};
use crate::resources::map_data::NavigationMapData;
use crate::server::{self, MapSource};
use crate::support::{convert, threads};

impl NavigationMapper3D {
    /// Brings the map up to date in the world. Main thread only.
    pub(crate) fn serve(&mut self) -> MapKey {
        self.refreshed_nav_map();
        self.publish()
    }

    /// Whether its map was marked as outdated, and has not been published since.
    pub(crate) fn is_marked(&self) -> bool {
        self.map.level_inputs.is_none()
    }

    fn publish(&mut self) -> MapKey {
        MAPPERS.add(self.base().instance_id());
        let coverage = match &self.stream {
            Some(streaming) => streaming.stream.maps().next().map(|it| it.1),
            None => self.grid().map(|(world_from_box, dimensions)| Coverage {
                world_from_box,
                low: DVec3::ZERO,
                high: dimensions.size().as_dvec3(),
            }),
        };
        let info = MapInfo {
            scene: convert::scene_of(&self.base()),
            coverage,
            is_expected: self.is_baked() || self.is_baking(),
            joins: self.join_maps,
            stands_for: None,
        };
        let inputs = Some((self.map.inputs, info, self.auto_bake));
        if std::mem::replace(&mut self.map.level_inputs, inputs) != inputs {
            self.map.level = self.joined_level(coverage);
        }
        let revision = self
            .data
            .as_ref()
            .map(|data| data.bind().revision().clone());
        let source = MapSource::of(
            &self.to_gd().upcast(),
            self.default_settings.clone(),
            revision,
        );
        let source = match &self.stream {
            Some(streaming) => source.with_witness(streaming.tracker.witness()),
            None => source,
        };
        let key = server::publish_map(self.map.key, self.nav_map(), info, source.clone());
        self.stream
            .iter_mut()
            .for_each(|it| it.publish_further(key, info, &source));
        *self.map.key.insert(key)
    }

    pub(super) fn nav_map(&self) -> &NavMap {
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
        let is_new = self.map.inputs.replace(inputs) != Some(inputs);
        if self.stream.is_some() {
            threads::is_main().then(|| self.follow_level());
        } else if is_new {
            let stored = self
                .bake_data()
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
        let anchor = self
            .stream
            .as_ref()
            .map_or(convert::affine(anchor), |it| it.world_from_grid());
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
            let further = self.stream.iter().flat_map(|it| &it.further).map(|it| it.1);
            server::with(|state| {
                further
                    .chain([key])
                    .for_each(|key| state.world.maps_mut().sync(key, has_level_moved))
            });
        }
        self.nav_map()
    }

    /// Takes the map out of the world. Requests that still hold it are told that it is gone.
    pub(super) fn close_map(&mut self) {
        self.end_stream();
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

    /// `data`, if its map is the one that this mapper uses.
    pub(super) fn bake_data(&self) -> Option<&Gd<NavigationMapData>> {
        self.data.as_ref().filter(|_| !self.streaming)
    }

    /// The transform of the voxels that scripts name. A stream's stay the same as its tiles come and go.
    pub(super) fn world_from_voxels(&self) -> Option<DAffine3> {
        self.stream
            .as_ref()
            .map(|it| it.world_from_grid())
            .or_else(|| Some(self.grid()?.0))
    }

    /// The map's transform and dimensions. With no map, those of the map that a bake would make
    /// now. A streaming mapper has none.
    pub(super) fn grid(&self) -> Option<(DAffine3, Dimensions)> {
        let data = self.bake_data()?.bind();
        if let Some(stored) = data.stored() {
            let (anchor_from_map, dimensions) =
                (stored.anchor_from_map, stored.map.solid().dimensions());
            return Some((convert::affine(self.anchor()) * anchor_from_map, dimensions));
        }
        let volume = self.plan().ok()?.volume().given().ok()?;
        Some((volume.world_from_map(), volume.dimensions()))
    }

    pub(super) fn bounds(&self) -> Option<Bounds> {
        if let Some(streaming) = &self.stream {
            return streaming.bounds();
        }
        let (world_from_map, dimensions) = self.grid()?;
        Some(Bounds::new(DVec3::ZERO, dimensions.size().as_dvec3()).transformed(world_from_map))
    }

    /// In metres, as the level is scaled now.
    pub(crate) fn voxel_size(&self) -> Option<f64> {
        let planned = || {
            Some(
                self.data
                    .as_ref()
                    .filter(|_| self.streaming)?
                    .bind()
                    .settings()
                    .resolution
                    .voxel_size,
            )
        };
        let size = self
            .world_from_voxels()
            .map(|it| it.x_axis.length())
            .or_else(planned)?;
        Some((size * 1e4).round() / 1e4)
    }

    /// Which colliders the map is baked from.
    pub(crate) fn filter(&self) -> Option<ColliderFilter> {
        Some(self.data.as_ref()?.bind().settings().filter)
    }
}
