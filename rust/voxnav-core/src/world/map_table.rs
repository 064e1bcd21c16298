//! A world's maps under their keys, and which map serves which request.

use glam::Vec3;
use slotmap::SlotMap;

use super::{MapKey, SceneId};
use crate::navmap::{Coverage, MapKind, NavMap};

/// The facts by which a map is chosen for a request.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MapInfo {
    /// A map that is in no scene serves only the requests that name it.
    pub scene: Option<SceneId>,
    pub coverage: Option<Coverage>,
    /// Whether the map has a bake, or will have one soon.
    pub is_expected: bool,
    /// Whether paths continue into the maps that touch it.
    pub joins: bool,
    /// For a stream's further windows, the map of its first. A request that names that may use any.
    pub stands_for: Option<MapKey>,
}

pub(super) struct MapEntry {
    pub map: NavMap,
    pub info: MapInfo,
    /// The joint that serves in its place.
    pub joint: Option<MapKey>,
    is_joint: bool,
    /// The order in which the maps were added, which breaks ties.
    serial: u64,
    /// The revision of the links that the map was last given, and their scene.
    pub links: Option<(u64, Option<SceneId>)>,
    /// The same for the areas.
    pub areas: Option<(u64, Option<SceneId>)>,
}

impl Drop for MapEntry {
    fn drop(&mut self) {
        self.map.leave_neighbours();
    }
}

impl MapEntry {
    pub fn distance(&self, point: Vec3) -> f64 {
        self.info
            .coverage
            .map_or(f64::INFINITY, |coverage| coverage.distance(point))
    }

    pub fn is_joint(&self) -> bool {
        self.is_joint
    }
}

#[derive(Default)]
pub(super) struct MapTable {
    entries: SlotMap<MapKey, MapEntry>,
    added: u64,
    /// Changes when a map is added, or its facts change.
    pub revision: u64,
}

impl MapTable {
    pub fn add(&mut self, map: NavMap, info: MapInfo) -> MapKey {
        self.added += 1;
        self.revision += 1;
        self.entries.insert(MapEntry {
            map,
            info,
            joint: None,
            is_joint: false,
            serial: self.added,
            links: None,
            areas: None,
        })
    }

    pub fn add_joint(&mut self, map: NavMap, scene: Option<SceneId>) -> MapKey {
        let key = self.add(
            map,
            MapInfo {
                scene,
                ..MapInfo::default()
            },
        );
        self.entries[key].is_joint = true;
        key
    }

    pub fn remove(&mut self, key: MapKey) {
        self.entries.remove(key);
    }

    pub fn set_info(&mut self, key: MapKey, info: MapInfo) {
        if let Some(entry) = self.entries.get_mut(key) {
            self.revision += u64::from(std::mem::replace(&mut entry.info, info) != info);
        }
    }

    #[inline]
    pub fn own(&self, key: MapKey) -> Option<&MapEntry> {
        self.entries.get(key)
    }

    pub fn own_mut(&mut self, key: MapKey) -> Option<&mut MapEntry> {
        self.entries.get_mut(key)
    }

    pub fn serving_key(&self, key: MapKey) -> MapKey {
        self.own(key).and_then(|it| it.joint).unwrap_or(key)
    }

    /// The map that serves for a key: its joint, or else its own.
    #[inline]
    pub fn get(&self, key: MapKey) -> Option<&NavMap> {
        let own = self.own(key)?;
        Some(&own.joint.and_then(|it| self.own(it)).unwrap_or(own).map)
    }

    pub fn iter(&self) -> impl Iterator<Item = (MapKey, &MapEntry)> + Clone {
        self.entries.iter()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (MapKey, &mut MapEntry)> {
        self.entries.iter_mut()
    }

    /// The maps that a host has put into a scene.
    pub fn in_scene(&self, scene: SceneId) -> impl Iterator<Item = (MapKey, &MapEntry)> + Clone {
        self.iter()
            .filter(move |(_, it)| it.info.scene == Some(scene) && !it.is_joint)
    }

    /// Maps are ranked by whether they have or expect a bake, then by distance from the start, then by
    /// distance from the target. A voxel map wins a tie.
    pub fn best_among<'a>(
        maps: impl Iterator<Item = (MapKey, &'a MapEntry)>,
        ends: [Vec3; 2],
    ) -> Option<MapKey> {
        // Distances are not negative, so their bits sort as they do.
        let rank = |entry: &MapEntry| {
            let distances = ends.map(|point| entry.distance(point).to_bits());
            (
                !entry.info.is_expected,
                distances,
                entry.map.kind(),
                entry.serial,
            )
        };
        maps.min_by_key(|(_, entry)| rank(entry))
            .map(|(key, _)| key)
    }

    /// The same for a crowd, which needs a voxel map. It gets a height grid only if it is over one and
    /// there is nothing else, so that it can say why it doesn't move.
    pub fn best_for_crowd(&self, scene: SceneId, at: Vec3) -> Option<MapKey> {
        self.in_scene(scene)
            .filter(|(_, entry)| entry.map.kind() == MapKind::Voxels || entry.distance(at) < 1e-3)
            .min_by_key(|(_, entry)| {
                (
                    entry.map.kind(),
                    !entry.info.is_expected,
                    entry.distance(at).to_bits(),
                    entry.serial,
                )
            })
            .map(|(key, _)| key)
    }
}
