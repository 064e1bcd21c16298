//! A world's crowds: their maps, their searches and their news.

use std::time::Duration;

use super::{CrowdKey, Event, Host, MapKey, NavWorld, SceneId};
use crate::agent::ProximityGrid;
use crate::crowd::Crowd;
use crate::navmap::MapKind;
use crate::request::{GridType, NoMap, Outcome};

/// A crowd that has no map of its own looks for the best one after this many ticks.
const MAP_CHECK_TICKS: u64 = 30;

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

    /// The memory of the agents, their fields and their grid, in bytes.
    pub fn memory_bytes(&self) -> usize {
        self.crowd.memory_bytes() + self.grid.memory_bytes()
    }
}

impl NavWorld {
    pub fn add_crowd(&mut self) -> CrowdKey {
        self.crowds.insert(CrowdSlot::default())
    }

    pub fn remove_crowd(&mut self, key: CrowdKey) {
        self.crowds.remove(key);
    }

    #[inline]
    pub fn crowd(&mut self, key: CrowdKey) -> Option<&mut CrowdSlot> {
        self.crowds.get_mut(key)
    }

    /// Gives each crowd its map and its target for this tick.
    pub(super) fn prepare_crowds(&mut self, host: &mut dyn Host) {
        let (maps, tick) = (&self.shared.maps, self.shared.now.tick);
        for (key, slot) in self.crowds.iter_mut().filter(|(_, it)| it.is_active()) {
            host.update_crowd(key, &mut slot.crowd);
            let (Some(first), Some(scene)) = (slot.crowd.positions().next(), slot.scene) else {
                continue;
            };
            let is_usable = maps.get(slot.map).is_some_and(|it| it.status().is_some());
            let stays = |map: &MapKey| {
                is_usable && (!tick.is_multiple_of(MAP_CHECK_TICKS) || maps.holds(*map, first))
            };
            let map = (slot.chosen_map.filter(|it| maps.get(Some(*it)).is_some()))
                .or_else(|| slot.map.filter(stays))
                .or_else(|| maps.best_for(scene, first, slot.crowd.target().unwrap_or(first)));
            if std::mem::replace(&mut slot.map, map) != map {
                slot.crowd.leave_map();
            }
            slot.crowd.enter(match maps.get(map) {
                _ if slot.crowd.params().settings.grid_type == GridType::Surface => Err(Outcome::Conflict(
                    "a crowd flies or walks, so give it another grid_type than GRID_SURFACE",
                )),
                None => Err(Outcome::NoMap(NoMap::NoMapper)),
                Some(nav_map) if nav_map.kind() == MapKind::Terrain => Err(Outcome::Conflict(
                    "a crowd needs a NavigationMapper3D, and can't use a NavHeightMapper3D",
                )),
                Some(nav_map) => Ok(Some(nav_map).filter(|it| !it.is_unchecked())),
            });
        }
    }

    /// Runs the crowds' searches until the deadline.
    pub(super) fn plan_crowds(&mut self, deadline: Option<Duration>) {
        let requests = &self.shared.requests;
        let waits = |it: &CrowdSlot| it.is_active() && it.crowd.has_waiting() && !requests.controls.is_halted;
        let mut left = self.crowds.values().filter(|it| waits(it)).count() as u32;
        self.run.is_busy |= left > 0;
        for slot in self.crowds.values_mut().filter(|it| waits(it)) {
            let now = requests.now();
            let end = deadline.map(|deadline| now + deadline.saturating_sub(now) / left);
            let has_time = || end.is_some_and(|end| requests.now() < end);
            slot.crowd.plan(end.map(|_| &has_time as &dyn Fn() -> bool));
            left -= 1;
        }
    }

    pub(super) fn announce_crowds(&mut self) {
        for (key, slot) in self.crowds.iter_mut().filter(|(_, it)| it.is_active()) {
            let news = slot.crowd.take_news();
            (self.shared.events).extend(news.map(|news| Event::Crowd(key, Box::new(news))));
        }
    }
}
