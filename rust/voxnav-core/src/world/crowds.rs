//! A world's crowds: their maps, their searches and their news.

use std::time::Duration;

use super::{CrowdKey, Event, Host, MapKey, Maps, NavWorld, SceneId};
use crate::agent::ProximityGrid;
use crate::crowd::Crowd;
use crate::request::{NoMap, Outcome};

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

    fn prepare(&mut self, key: CrowdKey, maps: &Maps, checks_map: bool, host: &mut dyn Host) {
        let first = self.crowd.positions().next();
        let is_usable = |map: &MapKey| maps.get(Some(*map)).is_some_and(|it| it.status().is_some());
        let is_left = |map: &MapKey| checks_map && first.is_some_and(|it| !maps.holds(*map, it));
        let map = (self.chosen_map.filter(|it| maps.get(Some(*it)).is_some()))
            .or_else(|| self.map.filter(|it| is_usable(it) && !is_left(it)))
            .or_else(|| maps.best_for_crowd(self.scene?, first?));
        if std::mem::replace(&mut self.map, map) != map {
            self.crowd.leave_map();
        }
        if self.is_active() {
            self.crowd.enter(match maps.get(map) {
                None => Err(Outcome::NoMap(NoMap::NoMapper)),
                Some(_) if map.is_some_and(|it| !maps.is_expected(it)) => {
                    Err(Outcome::NoMap(NoMap::NotBaked))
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

    /// Gives a crowd its map, its settings and its target as they are now.
    pub fn prepare_crowd(&mut self, key: CrowdKey, host: &mut dyn Host) {
        if let Some(slot) = self.crowds.get_mut(key) {
            slot.prepare(key, &self.shared.maps, false, host);
        }
    }

    pub(super) fn prepare_crowds(&mut self, host: &mut dyn Host) {
        let checks_map = self.shared.now.tick.is_multiple_of(MAP_CHECK_TICKS);
        for (key, slot) in self.crowds.iter_mut().filter(|(_, it)| it.is_active()) {
            slot.prepare(key, &self.shared.maps, checks_map, host);
        }
    }

    /// Runs the crowds' searches until the deadline.
    pub(super) fn plan_crowds(&mut self, deadline: Option<Duration>) {
        let requests = &self.shared.requests;
        let waits = |it: &CrowdSlot| {
            it.is_active() && it.crowd.has_waiting() && !requests.controls.is_halted
        };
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
