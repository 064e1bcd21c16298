//! Takes an agent from map to map along a path that leads across an atlas.

use slotmap::KeyData;

use super::AgentMut;
use crate::world::MapKey;

impl AgentMut<'_> {
    /// The agent's turn before it follows its path.
    #[inline]
    pub(super) fn watch_atlas(&mut self) {
        let now = self.world.maps.atlas_revision(self.slot.map);
        if now.is_some() || self.slot.atlas_seen.is_some() {
            self.follow_legs();
            let agent = &mut self.slot.agent;
            if self.slot.atlas_seen != now && self.slot.request.is_none() {
                self.slot.atlas_seen = now;
                // Its own map's changes are checked against its path as always.
                let depends = self.slot.legs.len() > 1
                    || self
                        .slot
                        .reply
                        .as_ref()
                        .is_some_and(|it| !it.answer.is_complete());
                if depends && !agent.is_target_reached() {
                    agent.lose_way();
                }
            }
        }
    }

    /// The agent is on the next map once it has left the last point on its own.
    fn follow_legs(&mut self) {
        let Some(route) = self.slot.agent.route().filter(|it| it.link().is_none()) else {
            return;
        };
        if let [_, next, ..] = self.slot.legs[..]
            && route.index() >= next.index
        {
            self.slot.legs = self.slot.legs[1..].into();
            self.enter_map(next.map);
        }
    }

    pub(super) fn enter_map(&mut self, id: u64) {
        let key = MapKey::from(KeyData::from_ffi(id));
        if self.world.maps.get(Some(key)).is_some() && self.slot.map.replace(key) != Some(key) {
            self.slot.outdate();
        }
    }
}
