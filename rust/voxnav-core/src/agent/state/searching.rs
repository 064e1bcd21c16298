//! When an agent searches, and what it does with the answer.

use glam::Vec3;

use super::Agent;
use super::agent::{Ends, Searched, WATCH_INTERVAL};
use crate::agent::params::STILL;
use crate::agent::{Route, Surroundings};
use crate::request::{Answer, Code, Outcome};

/// Seconds added to the repath interval before a search that only might find a cheaper path.
const SHORTCUT_DELAY: f32 = 0.5;

/// What became of a search's answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Acceptance {
    Yes,
    /// The agent can't join the new path, so it keeps the old path and searches again.
    No,
    /// The search failed only because the walker is falling. No event reports this, and the agent
    /// searches again.
    Void,
}

impl Agent {
    /// Searches again as soon as no search is running, whatever the interval.
    pub fn repath(&mut self) {
        (self.is_asked, self.cooldown) = (true, 0.0);
    }

    /// Searches again when the interval allows, unless a search is running.
    pub(crate) fn lose_way(&mut self) {
        self.outdated |= self.running.is_none();
    }

    /// Whether a search should begin, judging by the agent's last known position.
    pub fn is_search_due(&self) -> bool {
        self.has_target()
            && self.running.is_none()
            && self.link().is_none()
            && (self.cooldown <= 0.0 || self.is_new_destination)
            && (self.is_asked
                || self.is_new_destination
                || !self.is_blocking()
                    && self
                        .position
                        .is_none_or(|position| self.needs_search(position)))
    }

    /// Begins a search if one is due, and returns its ends. Pass the answer to
    /// [`Self::take_answer`].
    pub fn begin_search(&mut self, position: Vec3) -> Option<(Vec3, Vec3)> {
        if !self.is_search_due() {
            return None;
        }
        let (from, to) = (position, self.target);
        self.running = Some(Ends { from, to });
        (self.outdated, self.is_asked, self.is_new_destination) = (false, false, false);
        (self.has_missed_changes, self.has_shortcut) = (false, false);
        self.seen = self.map.as_ref().map(|map| map.revision);
        self.cooldown = self.params.repath_interval;
        Some((from, to))
    }

    /// Whether a search was explicitly requested.
    pub(crate) fn is_asked(&self) -> bool {
        self.is_asked
    }

    /// Whether its path has been checked against all the changes of the map, and the agent is on it.
    pub(crate) fn is_path_valid(&self) -> bool {
        let is_seen = self.seen.is_some() && self.seen == self.map.as_ref().map(|map| map.revision);
        is_seen && !self.outdated && !self.has_missed_changes
    }

    /// Whether the target has moved on since the last answer.
    pub(crate) fn has_target_left(&self) -> bool {
        self.searched
            .is_some_and(|it| self.is_far(self.target, it.ends.to))
            && !self.is_answer_for_another
    }

    pub(super) fn needs_search(&self, position: Vec3) -> bool {
        let Some(searched) = self.searched else {
            return true;
        };
        let falls_short = match &self.route {
            None => {
                let body = position + Vec3::Y * self.hover;
                self.is_far(body, searched.ends.from)
                    || self
                        .fell_from
                        .is_some_and(|from| from.distance(body) > STILL)
            }
            Some(route) => {
                route.is_at_end()
                    && !self.is_target_reached()
                    && self.target.distance(searched.ends.to) > STILL
            }
        };
        let may_do_better =
            !self.is_finished() && self.has_shortcut && self.cooldown <= -SHORTCUT_DELAY
                || !self.is_target_reached() && self.has_missed_changes;
        self.outdated
            || self.is_asked
            || may_do_better
            || falls_short
            || self.is_far(self.target, searched.ends.to)
    }

    pub(super) fn is_far(&self, a: Vec3, b: Vec3) -> bool {
        a.distance(b) >= self.params.repath_distance.max(STILL)
    }

    /// Takes the answer to the search that was begun. [`Self::watch_map`] must be up to date.
    ///
    /// The agent has moved on to `position` meanwhile.
    pub fn take_answer(
        &mut self,
        answer: &Answer,
        position: Option<Vec3>,
        around: &Surroundings,
    ) -> Acceptance {
        let Some(ends) = self.running.take() else {
            return Acceptance::No;
        };
        self.has_dropped_search = false;
        // A falling walker retries silently. A walker that hangs still in the air gets the failure.
        let is_in_air = answer.outcome.code() == Code::StartBlocked
            && !self.is_supported
            && around.is_airborne(ends.from);
        let before = std::mem::replace(&mut self.fell_from, is_in_air.then_some(ends.from));
        if is_in_air && before.is_none_or(|before| before.distance(ends.from) > STILL) {
            self.outdated = true;
            return Acceptance::Void;
        }
        let (mut route, position) = (
            Route::new(answer, around.settled(ends.from)),
            position.map(|position| around.settled(position)),
        );
        // An aircraft may be in a place from which only its old path leads out.
        let needs_old = route.is_none()
            && matches!(answer.outcome, Outcome::NoRoomToTurn { .. })
            && self
                .route
                .as_ref()
                .is_some_and(|it| !it.is_at_end() && !it.is_on_last_leg());
        if needs_old
            || self.link().is_some()
            || route
                .as_mut()
                .zip(position)
                .is_some_and(|(route, position)| !route.join(position, self.stride, around))
        {
            self.outdated = true;
            return Acceptance::No;
        }
        let complete = answer.is_complete();
        self.is_answer_for_another = self.is_new_destination;
        (self.searched, self.route) = (Some(Searched { ends, complete }), route);
        self.outdated |= answer.is_outdated;
        self.watch_in = WATCH_INTERVAL;
        Acceptance::Yes
    }
}
