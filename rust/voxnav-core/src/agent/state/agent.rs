//! The fields of an agent.

use std::sync::Arc;

use glam::Vec3;

use crate::agent::blocking::Blocking;
use crate::agent::finish::FinishSignal;
use crate::agent::{BlockingParams, FollowParams, Moment, Route};
use crate::map::{Owner, Revision};
use crate::navmap::MapStatus;

/// Seconds between looks at whether the agent can still see its way.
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
    /// The obstacles that its searches ignore.
    pub ignored: [Option<Owner>; 2],
    /// A follower is taking it through a link, and will say when it is through.
    pub is_carried: bool,
    /// From the position that [`Self::update`] is given to the body's origin.
    pub lift: Vec3,
    pub now: Moment,
    pub(super) finish: FinishSignal,
    /// The target is a new one, which no search has begun for.
    pub(super) is_new_destination: bool,
    /// Whether the last assignment moved the target by the repath distance.
    pub(super) has_jumped: bool,
    /// The last answer is for an earlier destination.
    pub(super) is_answer_for_another: bool,
    /// Whether the agent has reached this destination, so that no wall lies between them.
    pub(super) is_beside_target: bool,
    /// Since the last answer, a running search was given up for a new destination.
    pub(super) has_dropped_search: bool,
    /// The origin's distance from the target when the agent touched the target's body.
    pub(super) contact_distance: Option<f32>,
    /// How far a walker's feet are over the floor that `position` is on.
    pub(super) hover: f32,
    /// Where the last search found no floor under a walker in the air.
    pub(super) fell_from: Option<Vec3>,
    /// Whether it would have finished, but for being in the air.
    pub(super) awaits_landing: bool,
    /// Whether physics has a walker standing on something, such as a lift, where the map has it in the air.
    pub is_supported: bool,
    pub(super) blocking: Blocking,
    /// A search was asked for outright. An agent that blocks makes no others.
    pub(super) is_asked: bool,
    pub(super) target: Vec3,
    pub(super) progress: Progress,
    pub(super) running: Option<Ends>,
    pub(super) searched: Option<Searched>,
    pub(super) route: Option<Route>,
    /// The last answer no longer holds: the agent strayed, or the map changed.
    pub(super) outdated: bool,
    /// The revision of the map whose changes have all been looked at.
    pub(super) seen: Option<Revision>,
    /// The map changed while the agent was at rest.
    pub(super) has_missed_changes: bool,
    /// A cheaper way may have opened.
    pub(super) has_shortcut: bool,
    /// Seconds until the next search may begin.
    pub(super) cooldown: f32,
    pub(super) watch_in: f32,
    pub(super) position: Option<Vec3>,
    pub(super) stride: f32,
    pub(super) map: Option<Arc<MapStatus>>,
}

impl Agent {
    /// Forgets the target and the path. The answer to a running search must not be given to it.
    pub fn stop(&mut self) {
        self.blocking.forget_destination();
        *self = Self {
            params: self.params,
            blocking_params: self.blocking_params,
            blocking: self.blocking,
            map: self.map.take(),
            now: self.now,
            target: self.target,
            ..Self::default()
        };
    }

    pub fn is_finished(&self) -> bool {
        self.progress != Progress::Travelling
    }

    /// Whether the agent has finished and said so. Only a move of itself, its target or its map can change that.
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
