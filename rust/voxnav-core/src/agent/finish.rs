//! Decides when to tell a script that navigation has finished.
//!
//! Each assignment of a target is answered once, also if the agent is there already. A script that assigns in
//! every tick is answered only when the agent really arrives. The two look alike when the assignment follows
//! an answer at once, so that one is answered only if no other comes after it.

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

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Due {
    #[default]
    Never,
    /// As soon as the agent has finished.
    OnFinish,
    /// The same, but not at the moment of the assignment, so that the script can still await it.
    After(Moment),
    /// If no assignment follows the one at this moment.
    IfQuiet(Moment),
}

#[derive(Clone, Copy, Default)]
pub(super) struct FinishSignal {
    due: Due,
    /// The last assignment, and how many came in a row up to it.
    assigned: Option<(Moment, u32)>,
    /// Whether it was given since the last assignment.
    was_given: bool,
}

impl FinishSignal {
    /// Takes note of an assignment. It returns false for one of a stream.
    pub fn assign(&mut self, now: Moment, is_changed: bool, is_finished: bool) -> bool {
        let before = self.assigned.filter(|(then, _)| now.follows(*then));
        let is_later = before.is_none_or(|(then, _)| then != now);
        let streak = before.map_or(0, |(_, streak)| streak);
        self.assigned = Some((now, streak.saturating_add(is_later.into())));
        let is_reaction = std::mem::take(&mut self.was_given) && (is_changed || streak < STREAM);
        if before.is_none() {
            self.due = Due::After(now);
        } else if is_reaction {
            self.due = Due::IfQuiet(now);
        } else if is_later && matches!(self.due, Due::IfQuiet(_)) {
            self.due = if is_finished {
                Due::Never
            } else {
                Due::OnFinish
            };
        }
        before.is_none() || is_reaction
    }

    /// The agent is under way, or has got to a target that it had given up on.
    pub fn expect(&mut self) {
        if self.due == Due::Never {
            self.due = Due::OnFinish;
        }
    }

    /// For an agent that has finished: whether to say so now.
    pub fn take(&mut self, now: Moment) -> bool {
        let is_due = match self.due {
            Due::Never => false,
            Due::OnFinish => true,
            Due::After(then) => now != then,
            Due::IfQuiet(then) => !now.follows(then),
        };
        if is_due {
            (self.due, self.was_given) = (Due::Never, true);
        }
        is_due
    }
}
