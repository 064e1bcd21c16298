//! A world's crowds: their maps, their searches and their news.

use std::time::Duration;

use super::{CrowdKey, CrowdSlot, Event, Host, NavWorld};

/// A crowd that has no map of its own looks for the best one after this many ticks.
const MAP_CHECK_TICKS: u64 = 30;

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
