//! A world's maps, with the manual links and the areas that they are given.

use glam::Vec3;
use slotmap::SlotMap;

use super::joining::Joining;
use super::map_table::{MapEntry, MapTable};
use super::{AreaKey, LinkKey, MapInfo, MapKey, SceneId};
use crate::map::{Owner, Revision};
use crate::navmap::{MapKind, MapStatus, NavMap, WorldArea};
use crate::plan::ManualLink;

type Links = SlotMap<LinkKey, Option<(SceneId, ManualLink)>>;

#[derive(Default)]
pub struct Maps {
    table: MapTable,
    joining: Joining,
    /// `None` for a link that is switched off or in no scene.
    links: Links,
    links_revision: u64,
    /// `None` for an area that is switched off or in no scene.
    areas: SlotMap<AreaKey, Option<(SceneId, WorldArea)>>,
    areas_revision: u64,
}

impl Maps {
    pub fn add(&mut self, map: NavMap, info: MapInfo) -> MapKey {
        self.table.add(map, info)
    }

    pub fn remove(&mut self, key: MapKey) {
        self.table.remove(key);
    }

    pub fn set_info(&mut self, key: MapKey, info: MapInfo) {
        self.table.set_info(key, info);
    }

    /// The map that serves for a key, which may be a joint of several. `None` for no key, and for a map that has been removed.
    #[inline]
    pub fn get(&self, key: Option<MapKey>) -> Option<&NavMap> {
        self.table.get(key?)
    }

    /// Changes when a map is added, or its facts change.
    #[inline]
    pub(super) fn revision(&self) -> u64 {
        self.table.revision
    }

    /// The map that was added under a key.
    pub(super) fn own(&self, key: Option<MapKey>) -> Option<&NavMap> {
        Some(&self.table.own(key?)?.map)
    }

    /// The same for all the members of a joint.
    pub(super) fn serving_key(&self, key: MapKey) -> MapKey {
        self.table.serving_key(key)
    }

    /// See [`Joining::atlas_revision`].
    #[inline]
    pub(super) fn atlas_revision(&self, key: Option<MapKey>) -> Option<Revision> {
        self.joining.atlas_revision(key?)
    }

    /// Whether a map has a bake, or will have one soon.
    pub(super) fn is_expected(&self, key: MapKey) -> bool {
        self.table.own(key).is_some_and(|it| it.info.is_expected)
    }

    /// Whether a point is in the volume of a map or of one that is joined to it, or over its grid.
    pub fn holds(&self, key: MapKey, point: Vec3) -> bool {
        let holds = |entry: &MapEntry| entry.distance(point) < 1e-3;
        self.table.own(key).is_some_and(|own| {
            holds(own)
                || own.joint.is_some()
                    && self
                        .table
                        .iter()
                        .any(|(_, it)| it.joint == own.joint && holds(it))
        })
    }

    /// In cubic metres.
    pub(super) fn volume(&self, key: MapKey) -> f64 {
        let coverage = self.table.own(key).and_then(|it| it.info.coverage);
        coverage.map_or(f64::INFINITY, |it| it.volume())
    }

    /// The best map of a scene for a request.
    pub fn best_for(&self, scene: SceneId, from: Vec3, to: Vec3) -> Option<MapKey> {
        MapTable::best_among(self.table.in_scene(scene), [from, to])
    }

    /// The map for a request that names one: itself, or another window of its stream. `None` if it has been removed.
    pub fn named(&self, key: MapKey, from: Vec3, to: Vec3) -> Option<MapKey> {
        let windows = self
            .table
            .iter()
            .filter(|(own, it)| *own == key || it.info.stands_for == Some(key));
        MapTable::best_among(windows, [from, to])
    }

    /// For a stream's window, the map that requests name. Any other map stands for itself.
    pub fn first_window(&self, key: MapKey) -> MapKey {
        self.table
            .own(key)
            .and_then(|it| it.info.stands_for)
            .unwrap_or(key)
    }

    pub(super) fn best_for_crowd(&self, scene: SceneId, at: Vec3) -> Option<MapKey> {
        self.table.best_for_crowd(scene, at)
    }

    /// Another baked voxel map of the same scene that holds a point.
    pub fn neighbour_at(&self, key: MapKey, point: Vec3) -> Option<MapKey> {
        let own = self
            .table
            .own(key)
            .filter(|entry| entry.map.kind() == MapKind::Voxels)?;
        let holds = |entry: &MapEntry| {
            entry.map.kind() == MapKind::Voxels
                && entry.map.status().is_some()
                && entry.distance(point) == 0.0
        };
        self.table
            .in_scene(own.info.scene?)
            .find(|(other, entry)| *other != key && holds(entry))
            .map(|(other, _)| other)
    }

    /// The maps that obstacles are drawn on, joints too, each with what is known of its place.
    pub(super) fn all_in(
        &self,
        scene: SceneId,
    ) -> impl Iterator<Item = (MapKey, &NavMap, &MapInfo)> + Clone {
        let here = self
            .table
            .iter()
            .filter(move |it| it.1.info.scene == Some(scene));
        here.map(|(key, entry)| (key, &entry.map, &entry.info))
    }

    /// The status of the map that serves for each key.
    pub(super) fn statuses(&self) -> impl Iterator<Item = (MapKey, MapStatus)> {
        (self.table.iter()).filter_map(|(key, _)| Some((key, self.table.get(key)?.status()?)))
    }

    pub(super) fn release_place(&self, owner: Owner) {
        self.table
            .iter()
            .for_each(|it| it.1.map.hold_place(owner, None));
    }

    pub(super) fn tick(&mut self, seconds: f32, may_block: bool) {
        self.joining.pass_tick();
        for (_, entry) in self.table.iter().filter(|it| it.1.joint.is_none()) {
            entry.map.tick_areas();
            entry.map.tick_floors(may_block);
            // A host lets time pass for its own maps.
            if entry.is_joint() {
                entry.map.age(seconds);
            }
        }
    }

    pub fn add_area(&mut self) -> AreaKey {
        self.areas.insert(None)
    }

    /// Puts an area into a scene, or with `None` switches it off. Maps get it in the next phase.
    pub fn set_area(&mut self, key: AreaKey, area: Option<(SceneId, WorldArea)>) {
        if let Some(known) = self.areas.get_mut(key).filter(|known| **known != area) {
            *known = area;
            self.areas_revision += 1;
        }
    }

    pub fn remove_area(&mut self, key: AreaKey) {
        self.set_area(key, None);
        self.areas.remove(key);
    }

    pub(super) fn has_areas(&self) -> bool {
        !self.areas.is_empty()
    }

    pub fn add_link(&mut self) -> LinkKey {
        self.links.insert(None)
    }

    /// Puts a link into a scene, or with `None` switches it off. Maps get it in the next phase.
    pub fn set_link(&mut self, key: LinkKey, link: Option<(SceneId, ManualLink)>) {
        if let Some(known) = self.links.get_mut(key).filter(|known| **known != link) {
            *known = link;
            self.links_revision += 1;
        }
    }

    pub fn remove_link(&mut self, key: LinkKey) {
        self.set_link(key, None);
        self.links.remove(key);
    }

    /// The links of a scene that are switched on, in the order of their owners.
    pub fn links_in(&self, scene: Option<SceneId>) -> Vec<ManualLink> {
        links_in(&self.links, scene)
    }

    /// Gives a map the links and the areas of its scene now. If `has_level_moved`, links that moved with it are no change.
    pub fn sync(&mut self, key: MapKey, has_level_moved: bool) {
        // A joint's members answer no request.
        let key = self.table.serving_key(key);
        let Some(entry) = self.table.own_mut(key) else {
            return;
        };
        let scene = entry.info.scene;
        let now = Some((self.links_revision, scene));
        if std::mem::replace(&mut entry.links, now) != now {
            entry
                .map
                .set_links(links_in(&self.links, scene).into(), has_level_moved);
        }
        let now = Some((self.areas_revision, scene));
        if std::mem::replace(&mut entry.areas, now) != now {
            let here = (self.areas.values().flatten()).filter(|it| Some(it.0) == scene);
            entry.map.set_areas(here.map(|it| it.1.clone()).collect());
        }
    }

    /// Joins the maps that touch, and gives each its links and areas. If it `waits`, no joint is behind
    /// its members afterwards. Call that before an immediate query.
    pub fn sync_all(&mut self, waits: bool) {
        let links = |scene| links_in(&self.links, Some(scene));
        self.joining
            .update(&mut self.table, waits, self.links_revision, links);
        let unjoined = self.table.iter().filter(|it| it.1.joint.is_none());
        let keys: smallvec::SmallVec<[_; 8]> = unjoined.map(|it| it.0).collect();
        keys.into_iter().for_each(|key| self.sync(key, false));
    }
}

fn links_in(all: &Links, scene: Option<SceneId>) -> Vec<ManualLink> {
    let here = all
        .values()
        .flatten()
        .filter(|(own, _)| Some(*own) == scene);
    let mut links: Vec<_> = here.map(|(_, link)| *link).collect();
    links.sort_unstable_by_key(|link| link.owner.0);
    links
}
