//! Decides when to tell a script that navigation has finished.
//!
//! Each assignment of a target is answered once, also if the agent is there already. A script that assigns in
//! every tick is answered only when the agent really arrives. The two look alike when the assignment follows
//! an answer at once, so that one is answered only if no other comes after it.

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

/// A target that moves this far between two assignments, in metres, is another point and not a body that moves.
const ANOTHER_POINT: f32 = 0.15;

/// A target at the edge of the desired distance leaves and is reached again every few ticks. Such arrivals are
/// announced this many seconds apart at most, unless the agent has moved this many metres.
const REPEAT_INTERVAL: f32 = 0.5;
const REPEAT_DISTANCE: f32 = 0.5;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Due {
    #[default]
    Never,
    /// As soon as the agent has finished.
    OnFinish,
    /// The same, but not straight after the last time.
    OnReturn,
    /// As soon as it has finished, but not at the moment of the assignment, so that the script can still await it.
    After(Moment),
    /// If no assignment follows the one at this moment.
    IfQuiet(Moment),
}

#[derive(Clone, Copy, Default)]
pub(super) struct FinishSignal {
    due: Due,
    /// The last assignment, and how many came in a row up to it.
    assigned: Option<(Moment, u32)>,
    /// Whether the agent had finished at each of those. A script that polls for that assigns so, and a chaser doesn't.
    is_polled: bool,
    /// Whether it was given since the last assignment.
    was_given: bool,
    /// Where the agent was when it was last given, and the seconds since.
    given: Option<(Vec3, f32)>,
}

impl FinishSignal {
    /// Takes note of an assignment that moves the target by `shift`. It returns false for one of a stream.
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

    /// The agent is under way again, or has got to a target that it had given up on.
    pub fn expect_return(&mut self) {
        if self.due == Due::Never {
            self.due = Due::OnReturn;
        }
    }

    /// Whether no signal is waiting to be given.
    pub fn is_idle(&self) -> bool {
        self.due == Due::Never
    }

    pub fn pass_time(&mut self, seconds: f32) {
        self.given
            .iter_mut()
            .for_each(|(_, since)| *since += seconds);
    }

    /// For an agent that has finished at `position`: whether to say so now.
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
