//! The fields of an agent.

use std::sync::Arc;

use glam::Vec3;

use crate::agent::blocking::Blocking;
use crate::agent::finish::FinishSignal;
use crate::agent::{BlockingParams, FollowParams, Headway, Moment, Route};
use crate::map::{Owner, Revision};
use crate::navmap::MapStatus;

/// Seconds between checks of whether the agent can still see its aim point.
pub(super) const WATCH_INTERVAL: f32 = 0.2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Progress {
    #[default]
    NoTarget,
    Travelling,
    Arrived,
    /// At the end of a path that stops short, or after a search that failed.
    GaveUp,
}

#[derive(Clone, Copy)]
pub(super) struct Ends {
    pub(super) from: Vec3,
    pub(super) to: Vec3,
}

/// The last search that was answered.
#[derive(Clone, Copy)]
pub(super) struct Searched {
    pub(super) ends: Ends,
    pub(super) complete: bool,
}

/// Goes after a target: decides when to search, follows the path, and knows when it has arrived.
#[derive(Default)]
pub struct Agent {
    pub params: FollowParams,
    pub blocking_params: BlockingParams,
    /// The obstacles that the agent's searches ignore.
    pub ignored: [Option<Owner>; 2],
    /// Whether a follower is moving the agent through a link. The follower reports when the link
    /// ends.
    pub is_carried: bool,
    /// The offset from the position given to [`Self::update`] to the body's origin.
    pub lift: Vec3,
    pub now: Moment,
    /// Whether it is in an area that is closed to it, or has yet to get clear of that.
    pub is_trespassing: bool,
    /// Whether it walks from one map to the next. Neither has all of that floor, and the search has
    /// tested the step on both.
    pub is_in_portal: bool,
    /// Whether it heads for either end of a portal, beyond which its map doesn't show the solids.
    pub is_at_portal: bool,
    /// Whether it must wait at the start of its next link.
    pub(crate) awaits_turn: bool,
    pub(crate) headway: Headway,
    /// How far it has gone along its path since `headway` was last told, in metres.
    pub(crate) advance: f32,
    /// Whether it has been at the end of its way to this destination.
    pub(crate) has_arrived: bool,
    pub(super) finish: FinishSignal,
    /// Whether the target is new, and no search for it has begun.
    pub(super) is_new_destination: bool,
    /// Whether the last assignment moved the target by the repath distance.
    pub(super) has_jumped: bool,
    /// The last answer is for an earlier destination.
    pub(super) is_answer_for_another: bool,
    /// Whether the agent has reached this destination, which proves that no wall lies between them.
    pub(super) is_beside_target: bool,
    /// Since the last answer, a running search was given up for a new destination.
    pub(super) has_dropped_search: bool,
    /// The origin's distance from the target when the agent touched the target's body.
    pub(super) contact_distance: Option<f32>,
    /// The height of a walker's feet over the floor at `position`.
    pub(super) hover: f32,
    /// The walker's position when the last search failed because the walker was in the air.
    pub(super) fell_from: Option<Vec3>,
    /// Whether the agent would have given up if it were not in the air.
    pub(super) awaits_landing: bool,
    /// Whether physics says that a walker stands on something, such as a lift, where the map has
    /// only air.
    pub is_supported: bool,
    pub(super) blocking: Blocking,
    /// Whether a search was explicitly requested. A blocking agent makes no other searches.
    pub(super) is_asked: bool,
    pub(super) target: Vec3,
    pub(super) progress: Progress,
    pub(super) running: Option<Ends>,
    pub(super) searched: Option<Searched>,
    pub(super) route: Option<Route>,
    /// The last answer no longer holds: the agent strayed, or the map changed.
    pub(super) outdated: bool,
    /// The map revision up to which the path has been validated.
    pub(super) seen: Option<Revision>,
    /// The map changed while the agent was at rest.
    pub(super) has_missed_changes: bool,
    /// A cheaper path may have opened.
    pub(super) has_shortcut: bool,
    /// Seconds until the next search may begin.
    pub(super) cooldown: f32,
    pub(super) watch_in: f32,
    pub(super) position: Option<Vec3>,
    pub(super) stride: f32,
    /// Its last move.
    pub(crate) last_step: Vec3,
    pub(super) map: Option<Arc<MapStatus>>,
}

impl Agent {
    /// Forgets the target and the path. The caller must discard the answer of any running search.
    pub fn stop(&mut self) {
        self.blocking.forget_destination();
        *self = Self {
            params: self.params,
            blocking_params: self.blocking_params,
            blocking: self.blocking,
            map: self.map.take(),
            now: self.now,
            is_trespassing: self.is_trespassing,
            target: self.target,
            ..Self::default()
        };
    }

    pub fn is_finished(&self) -> bool {
        self.progress != Progress::Travelling
    }

    /// Whether the agent has finished and signalled that. Only a move of the agent, its target or
    /// its map can change this.
    pub fn is_at_rest(&self) -> bool {
        self.is_finished() && self.finish.is_idle() && self.link().is_none()
    }

    pub fn is_target_reached(&self) -> bool {
        self.progress == Progress::Arrived
    }

    pub fn pass_time(&mut self, seconds: f32) {
        self.cooldown -= seconds;
        self.watch_in -= seconds;
        self.finish.pass_time(seconds);
    }
}
