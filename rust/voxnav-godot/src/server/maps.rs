//! Keeps the world's maps up to date with their mappers.

use std::sync::atomic::Ordering::Relaxed;

use godot::prelude::*;
use voxnav_core::navmap::NavMap;
use voxnav_core::world::{MapInfo, MapKey};

use super::MapSource;
use super::instance::{SERVER, hook, with};
use super::state::State;
use crate::support::threads;

/// Adds a mapper's map to the world, or with a `key`, updates it. Main thread only.
pub fn publish_map(key: Option<MapKey>, map: &NavMap, info: MapInfo, source: MapSource) -> MapKey {
    with(|state| {
        let maps = state.world.maps_mut();
        let key = key.unwrap_or_else(|| maps.add(map.clone(), info));
        maps.set_info(key, info);
        state.sources.maps.insert(key, source);
        key
    })
}

pub fn remove_map(key: MapKey) {
    with(|state| {
        state.world.maps_mut().remove(key);
        state.sources.maps.remove(key);
    });
}

/// The key of a mapper that has published its map.
pub fn map_of(mapper: InstanceId) -> Option<MapKey> {
    with(|state| {
        state
            .sources
            .maps
            .iter()
            .find(|(_, source)| source.node.id() == Some(mapper))
            .map(|(key, _)| state.world.maps().first_window(key))
    })
}

impl State {
    /// Whether a map may differ from its mapper.
    pub(super) fn is_map_outdated(&self, map: MapKey) -> bool {
        SERVER.are_maps_outdated.load(Relaxed)
            || SERVER.has_marked_maps.load(Relaxed)
            || self
                .sources
                .maps
                .get(map)
                .is_some_and(MapSource::is_outdated)
    }

    pub(super) fn is_any_map_outdated(&self) -> bool {
        SERVER.are_maps_outdated.load(Relaxed)
            || SERVER.has_marked_maps.load(Relaxed)
            || self.sources.maps.values().any(MapSource::is_outdated)
    }
}

/// Makes every mapper publish its map.
pub(super) fn serve_maps() {
    SERVER.are_maps_outdated.store(false, Relaxed);
    SERVER.has_marked_maps.store(false, Relaxed);
    hook(|hooks| hooks.serve_maps());
}

pub(super) fn refresh_maps() {
    if SERVER.has_marked_maps.swap(false, Relaxed) {
        hook(|hooks| hooks.serve_marked_maps());
    }
    if with(|state| state.is_any_map_outdated()) {
        serve_maps();
    }
}

/// Brings the maps up to date with each other, for an immediate query. No mapper may be borrowed. Other
/// threads get the maps as they were last joined.
pub fn join_maps() {
    if threads::is_main() {
        refresh_maps();
        with(|state| state.world.maps_mut().sync_all(true));
    }
}
