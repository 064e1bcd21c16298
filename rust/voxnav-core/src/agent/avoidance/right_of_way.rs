//! Decides who goes first where agents are packed together. Steering alone would jam there.
//!
//! An agent that is held up *pushes*: it announces the velocity for which it wants room. A neighbour
//! in its way gives way if the pusher has the right of way, and passes the push on if it is hemmed in.
//!
//! - Each agent has a *ticket*, and neighbours that go the same way share their highest. The higher
//!   ticket has the right of way, so a whole file passes a narrow place before the other side's turn.
//! - Between equal tickets, the agent in front has it. That breaks the arch at a door.
//! - An agent that rests gives way to all.
//!
//! An agent that has long given way, or can't, takes a higher ticket. And where there is oncoming
//! traffic all keep right, so that lanes form.

use glam::Vec3A;

use super::peer::{Displaces, Near, Peer, Stance, right_of};

pub fn tune(index: usize, default: f32) -> f32 { static T: std::sync::OnceLock<Vec<Option<f32>>> = std::sync::OnceLock::new(); T.get_or_init(|| (0..20).map(|i| std::env::var(format!("P{i}")).ok().map(|it| it.parse().unwrap())).collect())[index].unwrap_or(default) } // DBG
pub static DBG: std::sync::atomic::AtomicBool = std::sync::atomic::AtomicBool::new(false); // DBG

/// The gap that agents leave in a queue, and the gaps within which they push and come to rest
/// against each other. Each is a share of the sum of their radii.
const COMFORT: f32 = 0.1;
const PUSH_RANGE: f32 = 0.4;
const REST_RANGE: f32 = 0.5;

/// Neighbours with a wider gap than this, as a share of the sum of the radii, are of no concern.
pub const RANGE: f32 = 0.6;

/// Seconds in which an agent closes the gap to a neighbour that stands.
const TIME_GAP: f32 = 0.08;
/// Seconds in which agents that overlap move apart. Doing so in one tick would fling them.
const PARTING_TIME: f32 = 0.1;

/// Below this share of its speed, an agent is held up.
const HELD_UP: f32 = 0.4;
/// Seconds in which its pressure rises from 0 to 1, and in which it falls again.
const PRESSURE_TIMES: (f32, f32) = (0.2, 0.8);
/// The share of its speed at which it pushes.
const PUSH_SPEED: f32 = 0.6;
/// The least cosine between a push and the direction to a neighbour that it reaches.
const PUSH_CONE: f32 = 0.1;
/// The most agents through which a push is passed on.
const MOST_DEPTH: u8 = 64;

/// The cosines between headings above which two agents go the same way, and below which they meet.
const ALIKE: f32 = 0.75;
const OPPOSED: f32 = -0.4;
/// The share of its speed at which an agent moves right where there is oncoming traffic.
const KEEP_RIGHT: f32 = 0.6;
/// Seconds for which it goes on doing so, and how many fewer for each agent farther back in its file.
const WARY_TIME: f32 = 1.0;
const WARY_HOP: f32 = 0.08;

/// Seconds without headway after which an agent rests against those at its goal, and after which one
/// that can't give way takes a higher ticket. One that can does so after `TURN_AFTER`.
const REST_AFTER: f32 = 0.8;
const CORNERED_AFTER: f32 = 2.5;
const TURN_AFTER: f32 = 15.0;
/// Seconds of free travel after which an agent forgets its ticket.
const FORGET_AFTER: f32 = 3.0;

/// Two that can't both be at their goals would push each other out for ever. After this many times, one
/// waits twice as long before each new try.
const MOST_OUSTED: u8 = 10;

/// What each agent in a queue adds to the time for which the queue has stood.
const HOP_SECONDS: f32 = 0.02;

/// A ticket is a round's number times this, plus a number that tells agents apart.
const ROUND: u32 = 1 << 12;
const ALIGHTING: u32 = ROUND << 19;
/// The claim of an agent whose turn it is at a link, and of one that gives way to nobody.
const URGENT: u32 = u32::MAX;

/// What an agent wants in one tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct Intent {
    /// The velocity along its way, with no regard to others or to its own inertia.
    pub velocity: Vec3A,
    /// Seconds since it last made headway.
    pub stalled: f32,
    /// Whether it would rather rest against those at its goal than push them aside.
    pub is_near_enough: bool,
    pub is_arrived: bool,
    /// Whether it has been at its goal, and was pushed away. It then comes after all others.
    pub is_returning: bool,
    /// Whether it waits when it is held up, and doesn't push.
    pub is_patient: bool,
    /// Whether it stands and keeps its place, until it has its turn at a link.
    pub is_waiting: bool,
    /// The velocity at which it should back off meanwhile, to leave room for those who land.
    pub retreat: Vec3A,
    /// Whether it goes before all others.
    pub is_urgent: bool,
}

/// An agent's memory of its dealings with others.
#[derive(Clone, Copy, Debug, Default)]
pub struct RightOfWay {
    pub stance: Stance,
    /// From 0 to 1: how much it is held up on its own way, and in giving way.
    pressure: f32,
    hemmed: f32,
    /// The direction in which it last gave way.
    retreat: glam::Vec3,
    /// Seconds for which it has given way to higher tickets, and for which it has travelled freely.
    waited_for: f32,
    free_for: f32,
    /// Seconds for which it won't push.
    humble_for: f32,
    /// How often it has lost its place to another that had lost its own.
    ousted: u8,
    is_pushed_by_returner: bool,
}

#[derive(Clone, Copy)]
struct Pusher {
    stance: Stance,
    claim: u32,
    speed: f32,
}

impl Pusher {
    /// For a place that an agent must leave.
    fn of_place(claim: u32, speed: f32) -> Self {
        let stance = Stance {
            displaces: Displaces::Anybody,
            ..Stance::default()
        };
        Self { stance, claim, speed }
    }
}

/// What an agent makes of its neighbours.
#[derive(Default)]
struct Survey {
    /// The sum of the directions in which it is pushed.
    away: Vec3A,
    /// The one with the highest claim.
    strongest: Option<Pusher>,
    parting: Vec3A,
}

impl RightOfWay {
    /// Those who leave a link go before those who wait for it.
    pub fn alighting() -> Self {
        let mut this = Self::default();
        this.stance.ticket = ALIGHTING;
        this
    }

    /// From 0, for an agent that moves freely, to 1.
    pub fn pressure(&self) -> f32 {
        self.pressure
    }

    /// The velocity to try for: `wanted`, or one that makes room. `slide` turns a velocity along
    /// the walls.
    #[inline]
    pub fn decide(
        &mut self,
        agent: &Peer,
        intent: &Intent,
        mut wanted: Vec3A,
        near: &[Near],
        seconds: f32,
        mut slide: impl FnMut(Vec3A) -> Vec3A,
    ) -> Vec3A {
        let is_settled = intent.is_arrived || self.rests_against(agent, intent, near);
        let speed = if is_settled && !intent.is_arrived || intent.is_waiting {
            wanted = Vec3A::ZERO;
            0.0
        } else {
            intent.velocity.length()
        };
        self.pass_time(agent, intent, speed, seconds);
        let mut survey = self.survey(agent, intent, speed == 0.0 && !intent.is_waiting, near);
        if intent.retreat != Vec3A::ZERO {
            let (away, speed) = intent.retreat.normalize_and_length();
            survey.away += 2.0 * away;
            survey.strongest.get_or_insert(Pusher::of_place(ALIGHTING, speed));
        }
        let stance = &mut self.stance;
        let is_ousted = stance.is_settled && !is_settled && self.is_pushed_by_returner;
        self.ousted = self.ousted.saturating_add(is_ousted.into());
        (stance.is_settled, stance.depth) = (is_settled, 0);
        stance.displaces = match intent.is_returning || intent.is_near_enough {
            _ if self.ousted > MOST_OUSTED && intent.stalled < (1 << (self.ousted - MOST_OUSTED).min(20)) as f32 => Displaces::Nobody,
            true => Displaces::Strangers,
            false => Displaces::Anybody,
        };
        stance.push = Vec3A::ZERO;
        stance.claim = if intent.is_urgent { URGENT } else { stance.ticket };
        let right = match stance.wary > 0.0 && !intent.is_urgent {
            true => right_of(agent.heading) * (tune(1, KEEP_RIGHT) * (2.0 * stance.wary / WARY_TIME).min(1.0)),
            false => Vec3A::ZERO,
        };
        if let Some(pusher) = survey.strongest {
            // Two that can't agree would take turns to give way for a moment, and neither would get by.
            let is_deadlock = pusher.stance.depth == 0 && pusher.stance.still_for.min(intent.stalled) > tune(18, 1.0);
            if is_deadlock && pusher.claim == stance.ticket {
                self.humble_for = tune(19, 0.6);
            }
            let away = survey.away.normalize_or_zero() + right * tune(2, 0.7);
            wanted = self.give_way(agent, away * pusher.speed, pusher.speed, seconds, slide);
            (self.stance.claim, self.stance.depth) = (pusher.claim, pusher.stance.depth + 1);
            self.stance.displaces = pusher.stance.displaces;
            self.is_pushed_by_returner = pusher.stance.displaces != Displaces::Anybody;
            self.wait_for(&pusher.stance, seconds);
        } else {
            self.hemmed = (self.hemmed - seconds / PRESSURE_TIMES.1).max(0.0);
            if right != Vec3A::ZERO {
                let speed = wanted.length();
                wanted = (wanted + right * speed).clamp_length_max(speed);
            }
            if self.pressure > 0.5 && self.humble_for <= 0.0 {
                wanted = wanted; // DBG
                let push = speed * tune(0, PUSH_SPEED);
                stance.push = slide(agent.heading * push).normalize_or(agent.heading) * push;
            }
        }
        let stance = &self.stance; // DBG
        if DBG.load(std::sync::atomic::Ordering::Relaxed) { eprintln!("{} at {:.2} h {:.1} v {:.1} w {:.1} push {:.1} claim {} sen {} d {} p {:.1} st {:.1} set {} wait {} urg {}", agent.id, agent.centre, agent.heading, agent.velocity, wanted, stance.push, stance.claim / 256, stance.ticket / 256, stance.depth, self.pressure, intent.stalled, is_settled, intent.is_waiting, intent.is_urgent); } // DBG
        wanted + survey.parting / PARTING_TIME.max(seconds)
    }

    /// Whether the agent can get no nearer its goal, for those that are there.
    #[inline]
    fn rests_against(&self, agent: &Peer, intent: &Intent, near: &[Near]) -> bool {
        let is_blocked = self.stance.is_settled
            || intent.stalled > tune(3, REST_AFTER)
            || (intent.is_returning || intent.is_near_enough) && self.pressure > 0.25;
        is_blocked
            && near.iter().any(|it| {
                it.peer.stance.is_settled
                    && it.gap < REST_RANGE * (agent.radius + it.peer.radius)
                    && it.peer.left < agent.left
                    && agent.shares_goal_with(it.peer)
            })
    }

    #[inline]
    fn pass_time(&mut self, agent: &Peer, intent: &Intent, speed: f32, seconds: f32) {
        let is_held = agent.velocity.dot(agent.heading) < HELD_UP * speed && !intent.is_patient;
        self.pressure = if speed == 0.0 { 0.0 } else { pressed(self.pressure, is_held, seconds) };
        let stance = &mut self.stance;
        (stance.still_for, stance.wary) = (intent.stalled, (stance.wary - seconds).max(0.0));
        self.humble_for = (self.humble_for - seconds).max(0.0);
        self.free_for = match self.pressure > 0.0 || stance.wary > 0.0 {
            true => 0.0,
            false => self.free_for + seconds,
        };
        let own = u32::from(!intent.is_returning) * ROUND + (agent.id.wrapping_mul(0x9e37_79b9) >> 20);
        stance.ticket = stance.ticket.max(own);
        if self.free_for > FORGET_AFTER || speed == 0.0 {
            (stance.ticket, self.waited_for) = (if speed == 0.0 { 0 } else { own }, 0.0);
        }
        if !intent.is_returning && !intent.is_arrived {
            self.ousted = 0;
        }
    }

    /// Takes on what the neighbours announce, and finds those for whom the agent must move.
    #[inline]
    fn survey(&mut self, agent: &Peer, intent: &Intent, is_resting: bool, near: &[Near]) -> Survey {
        let (mut survey, stance) = (Survey::default(), &mut self.stance);
        for it in near {
            let (other, reach) = (it.peer, agent.radius + it.peer.radius);
            let (ahead, alike) = (it.toward.dot(agent.heading), agent.heading.dot(other.heading));
            let is_close = it.gap < RANGE * reach;
            if ahead > 0.0 && is_close && other.heading != Vec3A::ZERO {
                stance.still_for = stance.still_for.min(other.stance.still_for + HOP_SECONDS);
            }
            if alike < OPPOSED && ahead > 0.7 && is_close && other.stance.ticket != stance.ticket {
                stance.wary = WARY_TIME;
            }
            if alike > tune(17, ALIKE) && is_close && !is_resting && !intent.is_waiting && !intent.is_urgent {
                if other.stance.ticket < ALIGHTING {
 stance.ticket = stance.ticket.max(other.stance.ticket); }
                if ahead > 0.0 {
                    stance.wary = stance.wary.max(other.stance.wary - tune(4, WARY_HOP));
                }
            }
            if it.gap > tune(5, PUSH_RANGE) * reach {
                continue;
            }
            if other.is_reserved_place() {
                if it.gap < 0.0 {
                    let (away, speed) = (other.velocity - it.toward * agent.radius).normalize_and_length();
                    survey.away += away;
                    survey.strongest = Some(Pusher::of_place(URGENT, speed.max(4.0 * agent.radius)));
                }
                continue;
            }
            survey.parting += it.toward * it.gap.min(0.0);
            let Some((push, claim)) = push_of(agent, it) else {
                continue;
            };
            let own = if intent.is_urgent { URGENT } else { stance.ticket };
            let yields = match it.is_mutual {
                false => true,
                true if is_resting => may_displace(other, agent),
                true if intent.is_urgent && other.stance.is_giving_way() => false,
                true if intent.is_waiting => claim >= ALIGHTING,
                true if claim != own => claim > own,
                true if self.humble_for > 0.0 && !other.stance.is_giving_way() => true,
                true if other.stance.is_giving_way() => alike >= OPPOSED && it.is_in_front(agent) || tune(16, 1.0) > 0.0 && alike > 0.0 && push.dot(agent.heading) < 0.0,
                true if alike < OPPOSED => (other.left, other.id) < (agent.left, agent.id),
                true => it.is_in_front(agent),
            };
            if yields {
                let (line, speed) = push.normalize_and_length();
                survey.away += line * tune(6, 0.0) - it.toward;
                if survey.strongest.is_none_or(|known| claim > known.claim) {
                    survey.strongest = Some(Pusher { stance: other.stance, claim, speed });
                }
            }
        }
        survey
    }

    /// The velocity at which the agent gives way. It pushes on if it has been getting nowhere.
    #[inline]
    fn give_way(
        &mut self,
        agent: &Peer,
        away: Vec3A,
        speed: f32,
        seconds: f32,
        mut slide: impl FnMut(Vec3A) -> Vec3A,
    ) -> Vec3A {
        let is_hemmed = agent.velocity.dot(self.retreat.into()) < HELD_UP * speed;
        self.hemmed = pressed(self.hemmed, is_hemmed, seconds * tune(7, 1.0));
        let slid = slide(away);
        let retreat = slid / slid.length().max(0.2 * speed).max(1e-6);
        self.retreat = retreat.into();
        self.stance.push = retreat * (speed * f32::from(self.hemmed > 0.5));
        retreat * speed
    }

    /// Takes a higher ticket if it is the agent's turn.
    #[inline]
    fn wait_for(&mut self, pusher: &Stance, seconds: f32) {
        let stance = &mut self.stance;
        if stance.claim > stance.ticket && stance.claim < ALIGHTING && stance.ticket > 0 {
            self.waited_for += seconds;
            let is_cornered = stance.depth == 1 && pusher.still_for > tune(8, CORNERED_AFTER);
            if self.waited_for > if is_cornered { tune(8, CORNERED_AFTER) } else { tune(9, TURN_AFTER) } {
                stance.ticket = (stance.claim / ROUND + 1).min(ALIGHTING / ROUND - 1) * ROUND + stance.ticket % ROUND;
                self.waited_for = 0.0;
            }
        } else if stance.claim != URGENT {
            self.waited_for = (self.waited_for - seconds).max(0.0);
        }
    }
}

#[inline]
fn pressed(pressure: f32, is_held: bool, seconds: f32) -> f32 {
    match is_held {
        true => (pressure + seconds / PRESSURE_TIMES.0).min(1.0),
        false => (pressure - seconds / PRESSURE_TIMES.1).max(0.0),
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
    let cone = if other.stance.still_for > tune(13, 0.6) { tune(14, -0.3) } else { tune(10, PUSH_CONE) };
    let speed = push.length();
    let is_in_way = speed > 0.01 && -push.dot(it.toward) > cone * speed;
    (is_in_way && other.stance.depth < MOST_DEPTH).then_some((push, claim))
}

impl Near<'_> {
    /// Whether the neighbour is the nearer of the two to where their ways meet.
    #[inline]
    fn is_in_front(&self, agent: &Peer) -> bool {
        let lead = self.toward.dot(agent.heading + self.peer.heading);
        lead + 0.01 * (self.peer.bias() - agent.bias()) > 0.0
    }

    /// The highest speed toward the neighbour at which an agent keeps a comfortable gap.
    #[inline]
    pub fn queueing_speed(&self, agent: &Peer) -> f32 {
        if self.peer.is_reserved_place() {
            return if self.is_in_reserved_place() { f32::INFINITY } else { self.gap.max(0.0) / TIME_GAP };
        }
        // Whoever has the right of way may come closer, so that no arch forms from the gaps alone.
        let goes_first = self.is_mutual && (agent.stance.is_giving_way() || !self.is_in_front(agent));
        let comfort = if goes_first { tune(15, 0.03) } else { tune(11, COMFORT) };
        let spare = self.gap - comfort * (agent.radius + self.peer.radius);
        (spare / tune(12, TIME_GAP) + self.peer.velocity.dot(self.toward).max(0.0)).max(0.0)
    }
}
