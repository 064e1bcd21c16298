//! The targets that an agent gives itself while it has none: the points of its patrol, and the way out
//! of a closed area.

use glam::Vec3;

use super::AgentMut;
use super::slot::Errand;

/// The least wait at a point that can't be reached, or is missing, in seconds.
const RETRY_WAIT: f32 = 0.5;

impl AgentMut<'_> {
    /// The agent's turn among those that patrol, leave an area or hold a place.
    pub(in crate::world) fn watch_errands(&mut self, seconds: f32) {
        let (agent, params) = (&self.slot.agent, self.slot.params.patrol);
        let is_over = agent.is_at_rest() && !agent.awaits_first_answer();
        match self.slot.errand {
            Some(Errand::Leaving) if is_over => self.halt(),
            Some(Errand::Patrol) if params.count == 0 => self.halt(),
            Some(Errand::Patrol) if is_over => {
                let least = if agent.is_target_reached() {
                    0.0
                } else {
                    RETRY_WAIT
                };
                self.slot.patrol.waited += seconds;
                if self.slot.patrol.waited > params.wait.max(least) {
                    self.go_to_patrol_point(true);
                }
            }
            // The point may move. A wait is not begun again for a nudge.
            Some(Errand::Patrol) => {
                if let Some(point) = self.host.patrol_point(self.key, self.slot.patrol.index) {
                    self.slot.agent.set_target(point);
                }
            }
            Some(Errand::Leaving) => {}
            None if params.count > 0
                && self.slot.own_target().is_none()
                && !self.slot.follows_node =>
            {
                self.go_to_patrol_point(false);
            }
            None => {}
        }
        self.watch_place(seconds);
    }

    /// Sets out for the current point, or for the next. Those that are missing are passed over.
    fn go_to_patrol_point(&mut self, is_next: bool) {
        let (params, patrol) = (self.slot.params.patrol, &mut self.slot.patrol);
        (patrol.index, patrol.waited) = (patrol.index.min(params.count - 1), 0.0);
        let before = patrol.index;
        let point = (usize::from(is_next)..=2 * params.count).find_map(|turn| {
            if turn > 0 {
                patrol.advance(&params, &mut self.world.random.0);
            }
            self.host.patrol_point(self.key, patrol.index)
        });
        let stays = is_next && patrol.index == before && self.slot.agent.is_target_reached();
        match point {
            Some(point) if stays => self.slot.agent.set_target(point),
            Some(point) => self.run_errand(Errand::Patrol, point),
            None => patrol.index = before,
        }
    }

    pub(super) fn run_errand(&mut self, errand: Errand, target: Vec3) {
        self.go_to(target);
        self.world.are_lists_outdated |= self.slot.errand.replace(errand).is_none();
    }
}
