//! Lets agents take turns at links, so that none meets another in a jump or lands on one.
//!
//! An agent near a link's start asks in each tick. When no link in use comes near its own, it gets
//! a turn, and the place where it will land is reserved. Avoidance moves others out of that place.
//! The agent enters once the place is clear.

use glam::Vec3A;

use super::Peer;
use crate::voxel::between_segments;

/// An agent asks from this many of its radii away, and waits there. That leaves room to land.
pub const ASKING_RANGE: f32 = 4.0;

/// A reserved place is this many times as wide as its owner.
const RESERVED_WIDTH: f32 = 1.2;
/// One that may follow another through a link does so at this many radii.
const FOLLOWING_DISTANCE: f32 = 3.0;
/// Seconds for which a turn is kept for an agent that doesn't enter its link.
const LONGEST_APPROACH: f32 = 2.5;
/// How much farther away an agent counts as after a turn that it didn't use, and how much nearer
/// for each second of waiting, in its radii.
const FORFEIT: f32 = 8.0;
const PATIENCE: f32 = 0.5;

/// Where an agent is in the queue for a link.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Turn {
    /// For this many seconds. It is negative after a turn that was not used.
    Waiting(f32),
    /// It has had its turn for this many seconds.
    Approaching { seconds: f32, is_clear: bool },
    Crossing,
}

impl Default for Turn {
    fn default() -> Self {
        Self::Waiting(0.0)
    }
}

impl Turn {
    pub fn is_waiting(self) -> bool {
        matches!(self, Self::Waiting(_))
    }

    pub fn may_enter(self) -> bool {
        matches!(self, Self::Approaching { is_clear: true, .. })
    }
}

/// An agent that is at a link, or in it.
#[derive(Clone, Copy)]
pub struct LinkUser<Key> {
    pub key: Key,
    pub peer: Peer,
    /// The agent's centre at each end.
    pub start: Vec3A,
    pub end: Vec3A,
    /// Whether it may follow another that goes the same way. A body that would bump into that one
    /// and fall may not.
    pub may_follow: bool,
    pub turn: Turn,
}

impl<Key> LinkUser<Key> {
    pub fn keyed<Other>(self, key: impl FnOnce(Key) -> Other) -> LinkUser<Other> {
        LinkUser {
            key: key(self.key),
            peer: self.peer,
            start: self.start,
            end: self.end,
            may_follow: self.may_follow,
            turn: self.turn,
        }
    }

    fn excludes(&self, next: &Self) -> bool {
        let (own, other) = (&self.peer, &next.peer);
        let reach = RESERVED_WIDTH * (own.radius + other.radius);
        let is_near = |a: Vec3A, b: Vec3A| a.distance_squared(b) < reach * reach;
        let is_followed = || {
            self.may_follow
                && next.may_follow
                && self.turn == Turn::Crossing
                && is_near(self.start, next.start)
                && is_near(self.end, next.end)
                && own.centre.distance(self.start) > FOLLOWING_DISTANCE * own.radius
        };
        let (low, high) = (self.start.min(self.end), self.start.max(self.end));
        own.layers & other.mask | own.mask & other.layers != 0
            && (next.start.min(next.end) - reach).cmplt(high).all()
            && (next.start.max(next.end) + reach).cmpgt(low).all()
            && between_segments(self.start - next.start, self.end - self.start, next.end - next.start).0 < reach * reach
            && !is_followed()
    }

    /// The places that the agent needs free: its landing, and the way off its start.
    pub fn reserved(&self) -> impl Iterator<Item = Peer> {
        let radius = self.peer.radius;
        let level = (self.end - self.start) * self.peer.freedom();
        let lead = level.clamp_length_max(2.0 * radius);
        let places = [self.end, self.end - lead, self.start + lead, self.start];
        let count = match self.turn {
            Turn::Waiting(_) => 0,
            Turn::Approaching { .. } => 4,
            Turn::Crossing => 2,
        };
        let peer = Peer {
            radius: RESERVED_WIDTH * radius,
            half_height: self.peer.half_height,
            layers: self.peer.layers,
            priority: f32::INFINITY,
            id: self.peer.id,
            is_walker: self.peer.is_walker,
            goal: Vec3A::INFINITY,
            ..Peer::default()
        };
        (places.into_iter().take(count)).map(move |centre| Peer { centre, ..peer })
    }

    /// Less is sooner.
    fn rank(&self) -> f32 {
        match self.turn {
            Turn::Waiting(waited) => {
                self.peer.centre.distance(self.start) / self.peer.radius.max(1e-3) - PATIENCE * waited
            }
            _ => f32::NEG_INFINITY,
        }
    }
}

/// Advances everybody's turn by a tick. `is_occupied` says whether a body touches a place.
pub fn take_turns<Key>(
    users: &mut [LinkUser<Key>],
    seconds: f32,
    is_occupied: impl Fn(&Peer) -> bool,
) {
    users.sort_unstable_by(|a, b| a.rank().total_cmp(&b.rank()).then(a.peer.id.cmp(&b.peer.id)));
    // Those that have a turn are kept at the front.
    let mut holders = users.partition_point(|it| !it.turn.is_waiting());
    for index in 0..users.len() {
        let user = &users[index];
        let approached = match user.turn {
            Turn::Crossing => continue,
            Turn::Approaching { seconds, .. } => seconds,
            Turn::Waiting(waited) if users[..holders].iter().any(|it| it.excludes(user)) => {
                users[index].turn = Turn::Waiting(waited + seconds);
                continue;
            }
            Turn::Waiting(_) => 0.0,
        };
        let user = &mut users[index];
        let was_waiting = user.turn.is_waiting();
        let turn = |is_clear| Turn::Approaching {
            seconds: approached + seconds,
            is_clear,
        };
        user.turn = turn(false);
        let body = |place: Peer| Peer {
            centre: place.centre,
            ..user.peer
        };
        let is_clear = !user.reserved().any(|place| is_occupied(&body(place)));
        user.turn = match approached > LONGEST_APPROACH {
            true => Turn::Waiting(-FORFEIT / PATIENCE),
            false => turn(is_clear),
        };
        if was_waiting {
            users.swap(holders, index);
            holders += 1;
        }
    }
}
