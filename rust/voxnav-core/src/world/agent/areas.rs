//! Notices which areas an agent is in, and leads it out of one that is closed to it.

use super::AgentMut;
use super::slot::Errand;
use crate::area::AreaName;
use crate::world::AgentEvent;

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
        if std::mem::replace(&mut self.slot.areas_seen, now) == now {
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
            || was_trespassing
                && !self.slot.agent.is_finished()
                && !around.can_move(position, position);
        if is_trespassing != was_trespassing {
            self.slot.agent.is_trespassing = is_trespassing;
            self.slot.outdate();
            if is_trespassing && self.slot.agent.has_target() {
                self.repath();
            } else if is_trespassing {
                self.run_errand(Errand::Leaving, position);
            }
        }
    }
}
