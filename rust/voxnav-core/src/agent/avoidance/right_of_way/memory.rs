//! What an agent remembers of its dealings with others, and the velocity that follows from them.

use glam::Vec3A;

use super::Intent;
use super::gaps::REST_RANGE;
use super::survey::{Observer, Pusher, WARY_TIME};
use super::ticket::{ALIGHTING, ROUND, URGENT};
use crate::agent::avoidance::peer::{Displaces, Near, Peer, Stance, right_of};

/// Seconds in which agents that overlap move apart. Doing so in one tick would fling them.
const PARTING_TIME: f32 = 0.1;
/// An agent at rest that overlaps others by more than this share of its radius pushes its way out.
const HEAPED: f32 = 0.01;

/// Below this share of its speed, an agent is held up.
const HELD_UP: f32 = 0.4;
/// Seconds in which its pressure rises from 0 to 1, and in which it falls again.
const PRESSURE_TIMES: (f32, f32) = (0.2, 0.8);
/// The share of its speed at which it pushes.
const PUSH_SPEED: f32 = 0.6;
/// The share of its speed at which it moves right where there is oncoming traffic, and how much of
/// that it does while it gives way.
const KEEP_RIGHT: f32 = 0.6;
const RETREAT_RIGHT: f32 = 0.7;

/// Seconds without headway after which an agent rests against those at its goal, and after which one
/// that can't give way takes a higher ticket. One that can does so after `TURN_AFTER`.
const REST_AFTER: f32 = 0.8;
const CORNERED_AFTER: f32 = 2.5;
const TURN_AFTER: f32 = 15.0;
/// Seconds without headway after which two with one ticket are in a deadlock, and for which the one
/// that gives way then goes on doing so.
const DEADLOCK_AFTER: f32 = 1.0;
const HUMBLE_TIME: f32 = 0.6;
/// Seconds of free travel after which an agent forgets its ticket.
const FORGET_AFTER: f32 = 3.0;
/// Two that can't both be at their goals would push each other out for ever. After this many times, one
/// waits twice as long before each new try.
const MOST_OUSTED: u8 = 10;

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
        let observer = Observer {
            agent,
            intent,
            is_resting: speed == 0.0 && !intent.is_waiting,
            is_humble: self.humble_for > 0.0,
        };
        let mut survey = observer.survey(&mut self.stance, near);
        if intent.retreat != Vec3A::ZERO {
            let (away, speed) = intent.retreat.normalize_and_length();
            survey.away += 2.0 * away;
            survey
                .strongest
                .get_or_insert(Pusher::of_place(ALIGHTING, speed));
        }
        // Those round a heap must make room too, or it could never come apart.
        if speed == 0.0 && survey.parting.length() > HEAPED * agent.radius {
            survey.away += survey.parting.normalize();
            survey
                .strongest
                .get_or_insert(Pusher::of_place(0, 10.0 * agent.radius));
        }
        self.announce(intent, is_settled);
        let stance = &mut self.stance;
        let right = match stance.wary > 0.0 && !intent.is_urgent {
            true => {
                right_of(agent.heading) * (KEEP_RIGHT * (2.0 * stance.wary / WARY_TIME).min(1.0))
            }
            false => Vec3A::ZERO,
        };
        if let Some(pusher) = survey.strongest {
            // Two that can't agree would take turns to give way for a moment, and neither would get by.
            let is_deadlock = pusher.stance.depth == 0
                && pusher.stance.still_for.min(intent.stalled) > DEADLOCK_AFTER;
            if is_deadlock && pusher.claim == stance.ticket {
                self.humble_for = HUMBLE_TIME;
            }
            let away = survey.away.normalize_or_zero() + right * RETREAT_RIGHT;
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
                let push = speed * PUSH_SPEED;
                stance.push = slide(agent.heading * push).normalize_or(agent.heading) * push;
            }
        }
        wanted + survey.parting / PARTING_TIME.max(seconds)
    }

    /// Takes the stance of an agent that neither pushes nor gives way.
    #[inline]
    fn announce(&mut self, intent: &Intent, is_settled: bool) {
        let stance = &mut self.stance;
        let is_ousted = stance.is_settled && !is_settled && self.is_pushed_by_returner;
        self.ousted = self.ousted.saturating_add(is_ousted.into());
        (stance.is_settled, stance.depth) = (is_settled, 0);
        stance.displaces = match intent.is_returning || intent.is_near_enough {
            _ if self.ousted > MOST_OUSTED
                && intent.stalled < (1 << (self.ousted - MOST_OUSTED).min(20)) as f32 =>
            {
                Displaces::Nobody
            }
            true => Displaces::Strangers,
            false => Displaces::Anybody,
        };
        stance.push = Vec3A::ZERO;
        stance.claim = if intent.is_urgent {
            URGENT
        } else {
            stance.ticket
        };
    }

    /// Whether the agent can get no nearer its goal, for those that are there.
    #[inline]
    fn rests_against(&self, agent: &Peer, intent: &Intent, near: &[Near]) -> bool {
        let is_blocked = self.stance.is_settled
            || intent.stalled > REST_AFTER
            || (intent.is_returning || intent.is_near_enough) && self.pressure > 0.25;
        is_blocked
            && !intent.is_patient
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
        self.pressure = if speed == 0.0 {
            0.0
        } else {
            pressed(self.pressure, is_held, seconds)
        };
        let stance = &mut self.stance;
        stance.still_for = intent.stalled.min(stance.still_for + seconds);
        stance.wary = (stance.wary - seconds).max(0.0);
        self.humble_for = (self.humble_for - seconds).max(0.0);
        self.free_for = match self.pressure > 0.0 || stance.wary > 0.0 {
            true => 0.0,
            false => self.free_for + seconds,
        };
        let own =
            u32::from(!intent.is_returning) * ROUND + (agent.id.wrapping_mul(0x9e37_79b9) >> 20);
        stance.ticket = stance.ticket.max(own);
        if self.free_for > FORGET_AFTER || speed == 0.0 {
            (stance.ticket, self.waited_for) = (if speed == 0.0 { 0 } else { own }, 0.0);
        }
        if !intent.is_returning && !intent.is_arrived {
            self.ousted = 0;
        }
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
        self.hemmed = pressed(self.hemmed, is_hemmed, seconds);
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
            let is_cornered = stance.depth == 1 && pusher.still_for > CORNERED_AFTER;
            if self.waited_for
                > if is_cornered {
                    CORNERED_AFTER
                } else {
                    TURN_AFTER
                }
            {
                stance.ticket = (stance.claim / ROUND + 1).min(ALIGHTING / ROUND - 1) * ROUND
                    + stance.ticket % ROUND;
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
