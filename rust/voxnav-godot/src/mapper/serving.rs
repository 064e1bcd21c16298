//! Keeps the core's view of a mapper, its site, up to date, and lets agents find one.

use std::sync::{Arc, OnceLock};

use glam::{DAffine3, DVec3};
use godot::classes::World3D;
use godot::prelude::*;
use voxnav_core::bake::Bounds;
use voxnav_core::map::Placement;
use voxnav_core::query::{NavMap, NoMap, PlacedBake};
use voxnav_core::voxel::Dimensions;

use super::NavigationMapper3D;
use super::ticking::MAPPERS;
use crate::map_data::NavigationMapData;
use crate::map_link::{self, Rank, Seen};
use crate::path_settings::NavPathSettings;
use crate::physics::{Filter, MapperCaster};
use crate::{convert, link, runtime, threads};

#[derive(Default)]
pub(super) struct Serving {
    nav_map: OnceLock<NavMap>,
    seen: Seen,
    /// Where the level was last seen.
    anchor: Transform3D,
    /// What the site was last told.
    told: Option<Told>,
    /// The revision of the links that it was last given, and where the level was.
    links: Option<(u64, Transform3D)>,
}

impl Serving {
    /// For a mapper that may have other data, or be in another world.
    pub fn forget(&mut self) {
        self.links = None;
        self.seen.set(None);
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Told {
    /// The data, and its revision.
    data: Option<(InstanceId, u64)>,
    anchor: Transform3D,
    is_awaited: bool,
}

impl NavigationMapper3D {
    pub(crate) fn serve(&mut self) -> (NavMap, Seen) {
        self.enrol();
        (self.refreshed_nav_map().clone(), self.serving.seen.clone())
    }

    /// Where the level is. Godot tells that only to the main thread, so others get what that last saw.
    fn anchor(&self) -> Transform3D {
        match threads::is_main() || !self.base().is_inside_tree() {
            true => convert::parent_transform(&self.base()),
            false => self.serving.anchor,
        }
    }

    pub(super) fn note_anchor(&mut self) -> Transform3D {
        self.serving.anchor = self.anchor();
        self.serving.anchor
    }

    pub(super) fn refreshed_nav_map(&mut self) -> &NavMap {
        let anchor = self.note_anchor();
        let read = |data: &NavigationMapData| (data.revision(), data.is_baked());
        let data = (self.data.as_ref()).map(|data| (data.instance_id(), threads::read(data, read)));
        let is_awaited = data.is_none_or(|(_, (_, is_baked))| !is_baked) && self.is_baking();
        let state = Told {
            data: data.map(|(id, (revision, _))| (id, revision)),
            anchor,
            is_awaited,
        };
        let nav_map = self.serving.nav_map.get_or_init(|| {
            let caster = MapperCaster(self.base().instance_id());
            NavMap::new(runtime::workers_handle(), Some(Arc::new(caster)))
        });
        if self.serving.told.replace(state) != Some(state) {
            let read = |data: &NavigationMapData| Some((data.stored()?.clone(), data.layout()));
            let stored = (self.data.as_ref()).and_then(|data| threads::read(data, read));
            nav_map.update(match stored {
                Some((stored, layout)) => Ok(PlacedBake {
                    baked: stored.map,
                    layout,
                    placement: Placement::new(convert::affine(anchor) * stored.anchor_from_map),
                }),
                None if is_awaited => Err(NoMap::Baking),
                None => Err(NoMap::NotBaked),
            });
        }
        nav_map.set_unchecked(self.is_unchecked(nav_map));
        let links = (link::revision(), anchor);
        if self.serving.links != Some(links) && threads::is_main() {
            let before = self.serving.links.replace(links);
            nav_map.set_links(
                link::all_in(self.world()),
                before.is_some_and(|(_, then)| then != anchor),
            );
        }
        nav_map
    }

    pub(super) fn world(&self) -> Option<Gd<World3D>> {
        self.base()
            .is_inside_tree()
            .then(|| self.base().get_world_3d())?
    }

    /// Whether a walker has asked it for a path, or one would by default.
    pub(super) fn has_walkers(&self) -> bool {
        self.serving.nav_map.get().is_some_and(NavMap::has_walkers)
            || self
                .default_settings
                .as_ref()
                .is_some_and(|settings| threads::read(settings, NavPathSettings::is_walker))
    }

    pub(super) fn close_nav_map(&self) {
        if let Some(nav_map) = self.serving.nav_map.get() {
            nav_map.update(Err(NoMap::Gone));
        }
    }

    /// Where the map lies in the world, or, with none, the one that would be baked now.
    pub(super) fn grid(&self) -> Option<(DAffine3, Dimensions)> {
        let read = |data: &NavigationMapData| {
            data.stored()
                .map(|stored| (stored.anchor_from_map, stored.map.solid().dimensions()))
        };
        if let Some((anchor_from_map, dimensions)) = threads::read(self.data.as_ref()?, read) {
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

    /// How far a point is from the volume, in metres.
    fn distance_to(&self, point: Vector3) -> f64 {
        self.grid()
            .map_or(f64::INFINITY, |(world_from_map, dimensions)| {
                let at = world_from_map
                    .inverse()
                    .transform_point3(convert::vec3(point).as_dvec3());
                world_from_map
                    .transform_vector3(at - at.clamp(DVec3::ZERO, dimensions.size().as_dvec3()))
                    .length()
            })
    }

    /// Which colliders the map is baked from.
    pub(crate) fn filter(&self) -> Option<Filter> {
        Some(threads::read(self.data.as_ref()?, NavigationMapData::settings).filter)
    }

    /// Another mapper of this one's world whose map holds a point.
    pub(crate) fn neighbour_at(this: &Gd<Self>, point: Vector3) -> Option<Gd<Self>> {
        let world =
            (threads::is_main() && this.is_inside_tree()).then(|| this.get_world_3d())??;
        let holds = |other: &Gd<Self>| {
            other != this && other.bind().is_baked() && other.bind().distance_to(point) == 0.0
        };
        Self::best_for(&world, point, point).filter(holds)
    }

    pub(crate) fn rank(&self, from: Vector3, to: Vector3) -> Rank {
        map_link::rank(
            self.is_baked() || self.is_baking(),
            [from, to].map(|point| self.distance_to(point)),
        )
    }

    pub(crate) fn best_for(world: &Gd<World3D>, from: Vector3, to: Vector3) -> Option<Gd<Self>> {
        let is_here =
            |node: &Gd<Self>| node.is_inside_tree() && node.get_world_3d().as_ref() == Some(world);
        MAPPERS
            .nodes()
            .filter(is_here)
            .min_by_key(|node| node.bind().rank(from, to))
    }
}
