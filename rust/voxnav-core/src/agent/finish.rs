//! Decides when to signal that navigation has finished.
//!
//! Each assignment of a target gets one signal, even if the agent is already there. A script that
//! assigns in every tick gets a signal only when the agent really arrives. An assignment straight
//! after a signal could be of either kind, so it gets a signal only if no further assignment
//! follows.

use glam::Vec3;

use super::params::STILL;

/// The counts of frames and of physics ticks. A script may assign in either.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Moment {
    pub frame: u64,
    pub tick: u64,
}

impl Moment {
    /// Whether no whole frame, or no whole tick, lies between the two.
    fn follows(self, earlier: Self) -> bool {
        self.frame <= earlier.frame + 1 || self.tick <= earlier.tick + 1
    }
}

/// From this many assignments in a row, a script is taken to assign in every tick.
const STREAM: u32 = 3;

/// A target that moves this far between two assignments, in metres, is a new point and not a moving
/// body.
const ANOTHER_POINT: f32 = 0.15;

/// A target at the edge of the desired distance is lost and reached again every few ticks. Such an
/// arrival is signalled only after this many seconds, or after the agent has moved this many
/// metres.
const REPEAT_INTERVAL: f32 = 0.5;
const REPEAT_DISTANCE: f32 = 0.5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Due {
    #[default]
    Never,
    /// As soon as the agent has finished.
    OnFinish,
    /// As `OnFinish`, but not straight after the last signal.
    OnReturn,
    /// As `OnFinish`, but not at the moment of the assignment, so that the script can still await
    /// the signal.
    After(Moment),
    /// Only if the assignment at this moment is not followed by another.
    IfQuiet(Moment),
}

#[derive(Clone, Copy, Default)]
pub(super) struct FinishSignal {
    due: Due,
    /// The last assignment, and how many came in a row up to it.
    assigned: Option<(Moment, u32)>,
    /// Whether the agent had finished at each assignment in the row. That is true of a script that
    /// polls for the finish, and false of a script that chases a target.
    is_polled: bool,
    /// Whether the signal was emitted since the last assignment.
    was_given: bool,
    /// The agent's position at the last signal, and the seconds since then.
    given: Option<(Vec3, f32)>,
}

impl FinishSignal {
    /// Records an assignment that moves the target by `shift`. Returns false if the script is
    /// assigning in every tick.
    pub fn assign(&mut self, now: Moment, shift: f32, is_finished: bool) -> bool {
        let before = self.assigned.filter(|(then, _)| now.follows(*then));
        let is_later = before.is_none_or(|(then, _)| then != now);
        let streak = before.map_or(0, |(_, streak)| streak);
        self.assigned = Some((now, streak.saturating_add(is_later.into())));
        self.is_polled = is_finished && (self.is_polled || before.is_none());
        let is_fresh = before.is_none() || self.is_polled && shift >= ANOTHER_POINT;
        let is_reaction = std::mem::take(&mut self.was_given) && (shift > STILL || streak < STREAM);
        if is_fresh {
            self.due = Due::After(now);
        } else if is_reaction {
            self.due = Due::IfQuiet(now);
        } else if is_later && matches!(self.due, Due::IfQuiet(_)) {
            self.due = if is_finished {
                Due::Never
            } else {
                Due::OnReturn
            };
        }
        is_fresh || is_reaction
    }

    /// The agent has a new destination.
    pub fn expect(&mut self) {
        if matches!(self.due, Due::Never | Due::OnReturn) {
            self.due = Due::OnFinish;
        }
    }

    /// The agent is travelling again, or has reached a target that it had given up on.
    pub fn expect_return(&mut self) {
        if self.due == Due::Never {
            self.due = Due::OnReturn;
        }
    }

    /// Whether no signal is pending.
    pub fn is_idle(&self) -> bool {
        self.due == Due::Never
    }

    pub fn pass_time(&mut self, seconds: f32) {
        self.given
            .iter_mut()
            .for_each(|(_, since)| *since += seconds);
    }

    /// Whether to emit the signal now, for an agent that has finished at `position`.
    pub fn take(&mut self, now: Moment, position: Vec3) -> bool {
        let is_due = match self.due {
            Due::Never => false,
            Due::OnFinish => true,
            Due::OnReturn => self.given.is_none_or(|(at, since)| {
                since >= REPEAT_INTERVAL || at.distance(position) >= REPEAT_DISTANCE
            }),
            Due::After(then) => now != then,
            Due::IfQuiet(then) => !now.follows(then),
        };
        if is_due {
            (self.due, self.was_given, self.given) = (Due::Never, true, Some((position, 0.0)));
        }
        is_due
    }
}
