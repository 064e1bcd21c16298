//! A world's maps, manual links and areas, and which map serves which request.

use glam::{DAffine3, DVec3, Vec3};
use slotmap::SlotMap;

use super::{AreaKey, LinkKey, MapKey, SceneId};
use crate::navmap::{MapKind, MapStatus, NavMap, WorldArea};
use crate::plan::ManualLink;

/// The box that a map covers, or will cover once it is baked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coverage {
    pub world_from_box: DAffine3,
    /// The corners in the box's own space. They may be infinite.
    pub low: DVec3,
    pub high: DVec3,
}

impl Coverage {
    /// How far a point is outside, in metres.
    pub fn distance(&self, point: Vec3) -> f64 {
        let at = self
            .world_from_box
            .inverse()
            .transform_point3(point.as_dvec3());
        self.world_from_box
            .transform_vector3(at - at.max(self.low).min(self.high))
            .length()
    }
}

/// The facts by which a map is chosen for a request.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MapInfo {
    /// A map that is in no scene serves only the requests that name it.
    pub scene: Option<SceneId>,
    pub coverage: Option<Coverage>,
    /// Whether the map has a bake, or will have one soon.
    pub is_expected: bool,
}

struct MapEntry {
    map: NavMap,
    info: MapInfo,
    /// The order in which the maps were added, which breaks ties.
    serial: u64,
    /// The revision of the links that the map was last given, and their scene.
    links: Option<(u64, Option<SceneId>)>,
    /// The same for the areas.
    areas: Option<(u64, Option<SceneId>)>,
}

#[derive(Default)]
pub struct Maps {
    entries: SlotMap<MapKey, MapEntry>,
    added: u64,
    /// `None` for a link that is switched off or in no scene.
    links: SlotMap<LinkKey, Option<(SceneId, ManualLink)>>,
    links_revision: u64,
    /// `None` for an area that is switched off or in no scene.
    areas: SlotMap<AreaKey, Option<(SceneId, WorldArea)>>,
    areas_revision: u64,
}

impl Maps {
    pub fn add(&mut self, map: NavMap, info: MapInfo) -> MapKey {
        self.added += 1;
        self.entries.insert(MapEntry {
            map,
            info,
            serial: self.added,
            links: None,
            areas: None,
        })
    }

    pub fn remove(&mut self, key: MapKey) {
        self.entries.remove(key);
    }

    pub fn set_info(&mut self, key: MapKey, info: MapInfo) {
        if let Some(entry) = self.entries.get_mut(key) {
            entry.info = info;
        }
    }

    /// `None` for no key, and for a map that has been removed.
    #[inline]
    pub fn get(&self, key: Option<MapKey>) -> Option<&NavMap> {
        Some(&self.entries.get(key?)?.map)
    }

    /// Whether a map has a bake, or will have one soon.
    pub(super) fn is_expected(&self, key: MapKey) -> bool {
        self.entries.get(key).is_some_and(|it| it.info.is_expected)
    }

    /// Whether a point is in a map's volume, or over its grid.
    pub fn holds(&self, key: MapKey, point: Vec3) -> bool {
        self.entries
            .get(key)
            .is_some_and(|entry| entry.distance(point) < 1e-3)
    }

    /// The best map of a scene for a request. Maps are ranked by whether they have or expect a
    /// bake, then by distance from the start, then by distance from the target. A voxel map wins a
    /// tie.
    pub fn best_for(&self, scene: SceneId, from: Vec3, to: Vec3) -> Option<MapKey> {
        // Distances are not negative, so their bits sort as they do.
        let rank = |entry: &MapEntry| {
            (
                !entry.info.is_expected,
                [from, to].map(|point| entry.distance(point).to_bits()),
                entry.map.kind(),
                entry.serial,
            )
        };
        self.in_scene(scene)
            .min_by_key(|(_, entry)| rank(entry))
            .map(|(key, _)| key)
    }

    /// The same for a crowd, which needs a voxel map. It gets a height grid only if it is over one and
    /// there is nothing else, so that it can say why it doesn't move.
    pub fn best_for_crowd(&self, scene: SceneId, at: Vec3) -> Option<MapKey> {
        self.in_scene(scene)
            .filter(|(key, entry)| entry.map.kind() == MapKind::Voxels || self.holds(*key, at))
            .min_by_key(|(_, entry)| {
                let distance = entry.distance(at).to_bits();
                (
                    entry.map.kind(),
                    !entry.info.is_expected,
                    distance,
                    entry.serial,
                )
            })
            .map(|(key, _)| key)
    }

    /// Another baked voxel map of the same scene that holds a point.
    pub fn neighbour_at(&self, key: MapKey, point: Vec3) -> Option<MapKey> {
        let own = self
            .entries
            .get(key)
            .filter(|entry| entry.map.kind() == MapKind::Voxels)?;
        let holds = |entry: &MapEntry| {
            entry.map.kind() == MapKind::Voxels
                && entry.map.status().is_some()
                && entry.distance(point) == 0.0
        };
        self.in_scene(own.info.scene?)
            .find(|(other, entry)| *other != key && holds(entry))
            .map(|(other, _)| other)
    }

    pub(super) fn voxel_maps(
        &self,
        scene: SceneId,
    ) -> impl Iterator<Item = (MapKey, &NavMap)> + Clone {
        self.in_scene(scene)
            .map(|(key, entry)| (key, &entry.map))
            .filter(|(_, map)| map.kind() == MapKind::Voxels)
    }

    fn in_scene(&self, scene: SceneId) -> impl Iterator<Item = (MapKey, &MapEntry)> + Clone {
        self.entries
            .iter()
            .filter(move |(_, entry)| entry.info.scene == Some(scene))
    }

    pub(super) fn statuses(&self) -> impl Iterator<Item = (MapKey, MapStatus)> {
        (self.entries.iter()).filter_map(|(key, entry)| Some((key, entry.map.status()?)))
    }

    pub(super) fn tick(&self) {
        for entry in self.entries.values() {
            entry.map.tick_areas();
            entry.map.tick_floors();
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
        let here = self
            .links
            .values()
            .flatten()
            .filter(|(own, _)| Some(*own) == scene);
        let mut links: Vec<_> = here.map(|(_, link)| *link).collect();
        links.sort_unstable_by_key(|link| link.owner.0);
        links
    }

    /// Gives a map the links and the areas of its scene now. If `has_level_moved`, links that moved with it are no change.
    pub fn sync(&mut self, key: MapKey, has_level_moved: bool) {
        let Some(entry) = self
            .entries
            .get(key)
            .filter(|entry| entry.map.kind() == MapKind::Voxels)
        else {
            return;
        };
        let now = Some((self.links_revision, entry.info.scene));
        if entry.links != now {
            entry
                .map
                .set_links(self.links_in(entry.info.scene).into(), has_level_moved);
            self.entries[key].links = now;
        }
        let entry = &mut self.entries[key];
        let now = Some((self.areas_revision, entry.info.scene));
        if std::mem::replace(&mut entry.areas, now) != now {
            let here = (self.areas.values().flatten()).filter(|it| Some(it.0) == entry.info.scene);
            entry.map.set_areas(here.map(|it| it.1.clone()).collect());
        }
    }

    pub(super) fn sync_all(&mut self) {
        let keys: smallvec::SmallVec<[_; 8]> = self.entries.keys().collect();
        keys.into_iter().for_each(|key| self.sync(key, false));
    }
}

impl MapEntry {
    fn distance(&self, point: Vec3) -> f64 {
        self.info
            .coverage
            .map_or(f64::INFINITY, |coverage| coverage.distance(point))
    }
}
