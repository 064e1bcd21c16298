//! A crowd's place in a world: its scene and its map.

use super::{CrowdKey, Host, MapKey, Maps, SceneId};
use crate::agent::ProximityGrid;
use crate::crowd::Crowd;
use crate::request::{NoMap, Outcome};

#[derive(Default)]
pub struct CrowdSlot {
    pub crowd: Crowd,
    /// A crowd that is in no scene, or is paused, stands still and is not avoided.
    pub scene: Option<SceneId>,
    pub is_running: bool,
    /// With `None`, it takes the best map of its scene for its first agent.
    pub chosen_map: Option<MapKey>,
    map: Option<MapKey>,
    pub(super) grid: ProximityGrid,
}

impl CrowdSlot {
    pub fn map(&self) -> Option<MapKey> {
        self.map
    }

    pub(super) fn is_active(&self) -> bool {
        self.is_running && self.scene.is_some()
    }

    pub(super) fn prepare(
        &mut self,
        key: CrowdKey,
        maps: &Maps,
        checks_map: bool,
        host: &mut dyn Host,
    ) {
        let first = self.crowd.positions().next();
        let is_usable = |map: &MapKey| maps.get(Some(*map)).is_some_and(|it| it.status().is_some());
        let is_left = |map: &MapKey| checks_map && first.is_some_and(|it| !maps.holds(*map, it));
        let map = (self
            .chosen_map
            .and_then(|it| maps.named(it, first.unwrap_or_default(), first.unwrap_or_default())))
        .or_else(|| self.map.filter(|it| is_usable(it) && !is_left(it)))
        .or_else(|| maps.best_for_crowd(self.scene?, first?));
        let serving = |key: Option<MapKey>| key.map(|it| maps.serving_key(it));
        if serving(std::mem::replace(&mut self.map, map)) != serving(map) {
            self.crowd.leave_map();
        }
        if self.is_active() {
            self.crowd.enter(match maps.get(map) {
                None => Err(Outcome::NoMap(NoMap::NoMapper)),
                Some(_) if map.is_some_and(|it| !maps.is_expected(it)) => {
                    Err(Outcome::NoMap(NoMap::NotBaked))
                }
                // Its agents may be in rooms that have yet to join.
                Some(_)
                    if !self.crowd.has_map()
                        && maps
                            .own(map)
                            .is_some_and(|it| it.awaits(&[]) || it.expects_neighbour()) =>
                {
                    Ok(None)
                }
                Some(nav_map) => Ok(Some(nav_map).filter(|it| !it.is_unchecked())),
            });
        }
        // After the map, so that an earlier move of the level is not applied to the target's new position.
        host.update_crowd(key, map, &mut self.crowd);
    }

    /// The memory of the agents, their fields and their grid, in bytes.
    pub fn memory_bytes(&self) -> usize {
        self.crowd.memory_bytes() + self.grid.memory_bytes()
    }
}
