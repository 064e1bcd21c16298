//! Notices which areas an agent is in, and leads it out of one that is closed to it.

use super::AgentMut;
use super::slot::Errand;
use crate::area::AreaName;
use crate::world::AgentEvent;

/// While the map keeps changing, an agent in a closed area searches its way out this often, in seconds.
const REPLAN_INTERVAL: f32 = 0.25;

impl AgentMut<'_> {
    pub(in crate::world) fn watch_areas(&mut self, seconds: f32) {
        self.keep_map(seconds);
        let Some(position) = self
            .pose()
            .map(|it| it.position)
            .filter(|it| it.is_finite())
        else {
            return;
        };
        let version = (self.world.maps.get(self.slot.map)).map(|it| it.version());
        let now = Some((position, version, self.slot.access_digest));
        self.slot.way_out.1 += seconds;
        let (searched, age) = self.slot.way_out;
        let is_outdated =
            self.slot.agent.is_trespassing && searched != version && age >= REPLAN_INTERVAL;
        if std::mem::replace(&mut self.slot.areas_seen, now) == now && !is_outdated {
            return;
        }
        let (size, was_trespassing) = (self.size(), self.slot.agent.is_trespassing);
        let index = self.surroundings(size, false, false);
        let around = self.world.surroundings.all[index].clone();
        let mut names = smallvec::SmallVec::<[&AreaName; 4]>::new();
        for name in around.areas_at(position) {
            names.extend((!names.contains(&name)).then_some(name));
        }
        let left = self.slot.areas.extract_if(.., |it| !names.contains(&&*it));
        for name in left.collect::<Vec<_>>() {
            self.emit(AgentEvent::AreaExited(name));
        }
        for name in names {
            if !self.slot.areas.contains(name) {
                self.slot.areas.push(name.clone());
                self.emit(AgentEvent::AreaEntered(name.clone()));
            }
        }
        // It goes on as a trespasser until all of its body is out, as its path does.
        let is_trespassing = self.slot.agent.link().is_none() && around.is_closed(position)
            || was_trespassing && !self.slot.agent.is_finished() && around.touches_closed(position);
        if is_trespassing != was_trespassing {
            self.slot.agent.is_trespassing = is_trespassing;
            self.slot.outdate();
        }
        if is_trespassing && (!was_trespassing || is_outdated) {
            self.slot.way_out = (version, 0.0);
            if self.slot.agent.has_target() && self.slot.errand != Some(Errand::Leaving) {
                self.repath();
            } else {
                self.run_errand(Errand::Leaving, position);
                self.repath();
            }
        }
    }
}
