//! An agent's target: one that moves, and a new destination.

use glam::Vec3;

use super::Agent;
use super::agent::Progress;
use crate::agent::Route;
use crate::agent::params::STILL;

impl Agent {
    pub fn target(&self) -> Vec3 {
        self.target
    }

    pub fn has_target(&self) -> bool {
        self.progress != Progress::NoTarget
    }

    /// Follows a target that moves by itself.
    pub fn set_target(&mut self, target: Vec3) {
        self.target = target;
        if !self.has_target() {
            (self.progress, self.is_new_destination) = (Progress::Travelling, true);
            self.finish.expect();
        }
        self.blocking
            .aim(target, self.params.repath_distance.max(STILL));
    }

    /// Sets a target that a script has assigned. [`PathEvent::Finished`] will follow. Returns true
    /// if the running search is for an earlier destination: the caller must then discard its
    /// answer.
    pub fn assign_target(&mut self, target: Vec3) -> bool {
        let shift = target.distance(self.target);
        let is_deliberate = self.finish.assign(self.now, shift, self.is_finished());
        // Only the first of a series of jumps counts, or a fast target would be a new destination
        // in every tick.
        let has_jumped = self.is_far(target, self.target) && (is_deliberate || !self.has_jumped);
        self.has_jumped = self.is_far(target, self.target);
        let is_new = has_jumped || is_deliberate && shift > STILL && self.is_finished();
        self.set_target(target);
        if !is_new {
            return false;
        }
        (self.is_new_destination, self.is_answer_for_another) = (true, true);
        self.finish.expect();
        (self.has_arrived, self.headway) = Default::default();
        (self.contact_distance, self.is_beside_target) = (None, false);
        if let Some(position) = self.position.filter(|_| self.link().is_none()) {
            let leads_away =
                |route: &mut Route| (route.end() - position).dot(target - position) <= 0.0;
            self.route.take_if(|route| has_jumped && leads_away(route));
        }
        // Drop only one search in a row, or an agent whose target changes faster than a search
        // takes would never get a path.
        self.running.is_some()
            && !std::mem::replace(&mut self.has_dropped_search, true)
            && self.running.take().is_some()
    }

    /// Whether the target is a new one that should be searched for at once.
    pub fn has_new_destination(&self) -> bool {
        self.is_new_destination && self.is_search_due()
    }

    /// Whether no search has been answered for this destination yet.
    pub fn awaits_first_answer(&self) -> bool {
        self.has_target() && (self.is_answer_for_another || self.searched.is_none())
    }

    /// Whether the last answer is for the target's current position.
    pub fn is_answered(&self) -> bool {
        !self.is_answer_for_another
            && self
                .searched
                .is_some_and(|searched| searched.ends.to.distance(self.target) <= STILL)
    }

    /// Changes the target's position. An agent that has no target doesn't start travelling.
    pub fn move_target(&mut self, target: Vec3) {
        self.target = target;
    }
}
