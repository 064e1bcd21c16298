//! Takes an agent from map to map along a path that leads across an atlas.

use slotmap::KeyData;

use super::AgentMut;
use crate::request::{Answer, Outcome};
use crate::world::MapKey;

fn key_of(map: u64) -> MapKey {
    KeyData::from_ffi(map).into()
}

impl AgentMut<'_> {
    /// The agent's turn before it follows its path.
    #[inline]
    pub(super) fn watch_atlas(&mut self) {
        if self.slot.maps_seen != self.world.maps.revision() && self.slot.request.is_none() {
            self.look_for_nearer_map();
        }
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
        } else {
            (self.slot.agent.is_in_portal, self.slot.agent.is_at_portal) = (false, false);
        }
    }

    /// An agent that is outside its map searches again if another has come to hold it.
    fn look_for_nearer_map(&mut self) {
        self.slot.maps_seen = self.world.maps.revision();
        let falls_short = (self.slot.reply.as_ref())
            .is_some_and(|it| it.answer.outcome != Outcome::Found || !it.answer.clamps.is_empty());
        let Some(own) = self
            .slot
            .map
            .filter(|_| falls_short && self.slot.agent.has_target())
        else {
            return;
        };
        let at = self.position();
        if !self.world.maps.holds(own, at)
            && self
                .map_for(at, self.slot.agent.target())
                .is_some_and(|it| self.world.maps.holds(it, at))
        {
            self.slot.agent.lose_way();
        }
    }

    /// A waypoint counts as reached from some way off. So an agent that has passed a portal keeps its map
    /// until it is in the next, and in both it takes the smaller, whose walls the other may lack.
    fn follow_legs(&mut self) {
        (self.slot.agent.is_in_portal, self.slot.agent.is_at_portal) = (false, false);
        let ([own, next, ..], Some(route)) = (&self.slot.legs[..], self.slot.agent.route()) else {
            return;
        };
        if route.link().is_some() {
            return;
        }
        let walks = self.slot.basis.is_some_and(|it| it.size.is_walker());
        if route.index() < next.index {
            let is_at_portal = route.index() + 1 == next.index && !route.has_link_ahead();
            let has_entered = is_at_portal && walks && route.is_past_waypoint();
            (self.slot.agent.is_in_portal, self.slot.agent.is_at_portal) =
                (has_entered, is_at_portal);
            return;
        }
        let is_well_past = route.index() > next.index;
        let [own, next] = [own, next].map(|it| key_of(it.map));
        let (at, maps) = (self.position(), &self.world.maps);
        let is_smaller = !walks && maps.volume(next) < maps.volume(own);
        if maps.holds(next, at) && (is_well_past || is_smaller || !maps.holds(own, at)) {
            self.slot.legs = self.slot.legs[1..].into();
            self.enter_map(next);
        } else {
            let agent = &mut self.slot.agent;
            agent.is_at_portal = !is_well_past && agent.is_on_its_way();
            agent.is_in_portal = walks && agent.is_at_portal;
        }
    }

    /// Puts the agent on the map on which a path begins.
    pub(super) fn enter_first_map(&mut self, answer: &Answer) {
        if let Some(first) = answer.legs.first() {
            self.enter_map(key_of(first.map));
        }
    }

    fn enter_map(&mut self, key: MapKey) {
        if self.world.maps.get(Some(key)).is_some() && self.slot.map.replace(key) != Some(key) {
            self.slot.outdate();
        }
    }
}
