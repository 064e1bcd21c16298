//! What an agent learns from its neighbours, and for which of them it must move.

use glam::Vec3A;

use super::Intent;
use super::gaps::{PUSH_RANGE, RANGE};
use super::ticket::{ALIGHTING, URGENT};
use crate::agent::avoidance::peer::{Displaces, Near, Peer, Stance};

/// The least cosine between a push and the direction to a neighbour that it reaches. The second
/// holds once the pusher's queue has stood for `SQUEEZE_AFTER` seconds.
const PUSH_CONE: (f32, f32) = (0.1, -0.3);
const SQUEEZE_AFTER: f32 = 0.6;
/// The most agents through which a push is passed on.
const MOST_DEPTH: u8 = 64;
/// The same within one queue, and how many more for each second for which that has stood.
const QUEUE_DEPTH: (f32, f32) = (1.0, 8.0);

/// The cosines between headings above which two agents go the same way, and below which they meet.
const ALIKE: f32 = 0.75;
const OPPOSED: f32 = -0.4;
/// Seconds for which an agent keeps right after it has met another, and how many fewer for each agent
/// farther back in its file.
pub(super) const WARY_TIME: f32 = 1.0;
const WARY_HOP: f32 = 0.08;
/// What each agent in a queue adds to the time for which the queue has stood.
const HOP_SECONDS: f32 = 0.04;

#[derive(Clone, Copy)]
pub(super) struct Pusher {
    pub stance: Stance,
    pub claim: u32,
    pub speed: f32,
}

impl Pusher {
    /// For a place that an agent must leave.
    pub fn of_place(claim: u32, speed: f32) -> Self {
        let stance = Stance {
            displaces: Displaces::Anybody,
            ..Stance::default()
        };
        Self {
            stance,
            claim,
            speed,
        }
    }
}

/// What an agent makes of its neighbours.
#[derive(Default)]
pub(super) struct Survey {
    /// The sum of the directions in which it is pushed.
    pub away: Vec3A,
    /// The one with the highest claim.
    pub strongest: Option<Pusher>,
    /// The move that would end its overlaps.
    pub parting: Vec3A,
}

/// The agent that looks round.
#[derive(Clone, Copy)]
pub(super) struct Observer<'a> {
    pub agent: &'a Peer,
    pub intent: &'a Intent,
    pub is_resting: bool,
    /// Whether it gives way to any with its own ticket, to end a deadlock.
    pub is_humble: bool,
}

impl Observer<'_> {
    /// Takes on what the neighbours announce, and finds those for whom the agent must move.
    #[inline]
    pub fn survey(self, stance: &mut Stance, near: &[Near]) -> Survey {
        let Self {
            agent,
            intent,
            is_resting,
            ..
        } = self;
        let mut survey = Survey::default();
        for it in near {
            let (other, reach) = (it.peer, agent.radius + it.peer.radius);
            let (ahead, alike) = (
                it.toward.dot(agent.heading),
                agent.heading.dot(other.heading),
            );
            let is_close = it.gap < RANGE * reach;
            if ahead > 0.0 && is_close && other.heading != Vec3A::ZERO {
                stance.still_for = stance.still_for.min(other.stance.still_for + HOP_SECONDS);
            }
            if alike < OPPOSED && ahead > 0.7 && is_close && other.stance.ticket != stance.ticket {
                stance.wary = WARY_TIME;
            }
            if alike > ALIKE && is_close && !is_resting && !intent.is_waiting && !intent.is_urgent {
                if other.stance.ticket < ALIGHTING {
                    stance.ticket = stance.ticket.max(other.stance.ticket);
                }
                if ahead > 0.0 {
                    stance.wary = stance.wary.max(other.stance.wary - WARY_HOP);
                }
            }
            if it.gap > PUSH_RANGE * reach {
                continue;
            }
            if other.is_reserved_place() {
                if it.gap < 0.0 {
                    let (away, speed) =
                        (other.velocity - it.toward * agent.radius).normalize_and_length();
                    survey.away += away;
                    survey.strongest =
                        Some(Pusher::of_place(URGENT, speed.max(4.0 * agent.radius)));
                }
                continue;
            }
            survey.parting += it.toward * it.gap.min(0.0);
            let Some((push, claim)) = push_of(agent, it) else {
                continue;
            };
            if !it.is_mutual || self.yields(stance, it, (push, claim)) {
                let speed = push.length();
                survey.away -= it.toward;
                if survey.strongest.is_none_or(|known| claim > known.claim) {
                    survey.strongest = Some(Pusher {
                        stance: other.stance,
                        claim,
                        speed,
                    });
                }
            }
        }
        survey
    }

    /// Whether a neighbour that pushes has the right of way.
    #[inline]
    fn yields(self, stance: &Stance, it: &Near, (push, claim): (Vec3A, u32)) -> bool {
        let (Self { agent, intent, .. }, other, theirs) = (self, it.peer, &it.peer.stance);
        let own = if intent.is_urgent {
            URGENT
        } else {
            stance.ticket
        };
        let (alike, is_passed_on) = (agent.heading.dot(other.heading), theirs.is_giving_way());
        if self.is_resting {
            // A push that has come round in a ring would hold those who began it.
            may_displace(other, agent) && !(1..=theirs.depth).contains(&stance.depth)
        } else if intent.is_urgent && is_passed_on {
            false
        } else if intent.is_waiting {
            claim >= ALIGHTING
        } else if claim != own {
            claim > own
        } else if is_passed_on {
            // In a queue that moves, a push dies out. It would only send the whole queue back.
            let is_spent = stance.wary == 0.0
                && agent.shares_goal_with(other)
                && f32::from(theirs.depth) > QUEUE_DEPTH.0 + QUEUE_DEPTH.1 * stance.still_for;
            let is_from_ahead = alike >= OPPOSED && it.is_in_front(agent)
                || alike > 0.0 && push.dot(agent.heading) < 0.0;
            is_from_ahead && !is_spent
        } else if alike < OPPOSED {
            self.is_humble || (other.left, other.id) < (agent.left, agent.id)
        } else {
            self.is_humble || it.is_in_front(agent)
        }
    }
}

#[inline]
fn may_displace(pusher: &Peer, resting: &Peer) -> bool {
    match pusher.stance.displaces {
        Displaces::Nobody => !resting.stance.is_settled,
        Displaces::Strangers => !resting.shares_goal_with(pusher),
        Displaces::Anybody => true,
    }
}

/// A neighbour's push and its claim, if the agent is in its way.
#[inline]
fn push_of(agent: &Peer, it: &Near) -> Option<(Vec3A, u32)> {
    let other = it.peer;
    let (push, claim) = match it.is_mutual {
        true => (other.stance.push, other.stance.claim),
        false => (other.velocity, URGENT),
    };
    let push = push * agent.freedom();
    let cone = if other.stance.still_for > SQUEEZE_AFTER {
        PUSH_CONE.1
    } else {
        PUSH_CONE.0
    };
    let speed = push.length();
    let is_in_way = speed > 0.01 && -push.dot(it.toward) > cone * speed;
    (is_in_way && other.stance.depth < MOST_DEPTH).then_some((push, claim))
}
