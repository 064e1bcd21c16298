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
/// Two links are not used at once if they come within this many times the sum of their users' radii.
const SPACING: f32 = 2.5;
/// One that may follow another through a link does so at this many radii.
const FOLLOWING_DISTANCE: f32 = 3.0;
/// Seconds for which an agent waits for its landing to become free, before it has others moved off it.
const CLEARING_AFTER: f32 = 1.0;
/// Seconds for which a turn is kept for an agent that doesn't enter its link.
const LONGEST_APPROACH: f32 = 2.0;
/// Seconds for which the link then rests, so that those whom its places have penned in can leave.
const PAUSE: f32 = 3.0;
/// How much nearer an agent counts for each second of waiting, and at most, in its radii.
const PATIENCE: (f32, f32) = (0.5, 1.5);

/// A waiting agent keeps this many radii behind the start, and backs off at this many a second.
const STAND_BACK: (f32, f32) = (2.6, 5.0);
/// An agent keeps its turn until it is this many radii from its landing, or for this many seconds.
const LEAVING: (f32, f32) = (3.0, 2.0);

/// Where an agent is in the queue for a link.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Turn {
    /// For this many seconds.
    Waiting(f32),
    /// It couldn't use its turn, this many seconds ago. Nobody else tries the same link for a while.
    Paused(f32),
    /// It has had its turn for this many seconds.
    Approaching {
        seconds: f32,
        is_clear: bool,
    },
    Crossing,
    /// It has been through for this many seconds, and has yet to get clear of the landing.
    Leaving(f32),
}

impl Default for Turn {
    fn default() -> Self {
        Self::Waiting(0.0)
    }
}

impl Turn {
    pub fn is_waiting(self) -> bool {
        matches!(self, Self::Waiting(_) | Self::Paused(_))
    }

    /// The turn of an agent that has come through its link, and is at this distance from the end.
    pub fn after_landing(self, distance: f32, radius: f32) -> Option<Self> {
        match self {
            Self::Crossing => Some(Self::Leaving(0.0)),
            Self::Leaving(seconds) if seconds < LEAVING.1 && distance < LEAVING.0 * radius => {
                Some(self)
            }
            _ => None,
        }
    }

    pub fn may_enter(self) -> bool {
        matches!(self, Self::Approaching { is_clear: true, .. })
    }
}

/// The velocity at which a waiting agent at `at` should back off from a link.
pub fn stand_back(at: Vec3A, [start, end]: [Vec3A; 2], radius: f32, freedom: Vec3A) -> Vec3A {
    let back = ((start - end) * freedom).normalize_or_zero();
    match (at - start).dot(back) < STAND_BACK.0 * radius {
        true => back * (STAND_BACK.1 * radius),
        false => Vec3A::ZERO,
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
        if let Turn::Paused(_) = self.turn {
            return self.start.distance(next.start) <= own.radius;
        }
        let reach = SPACING * (own.radius + other.radius);
        let is_followed = || {
            let may_follow = match self.turn {
                Turn::Crossing => {
                    self.may_follow
                        && next.may_follow
                        && own.centre.distance(self.start) > FOLLOWING_DISTANCE * own.radius
                }
                turn => matches!(turn, Turn::Leaving(_)),
            };
            may_follow
                && (self.end - self.start).dot(next.end - next.start) > 0.0
                && self.end.distance(next.start) > self.start.distance(next.start)
        };
        let (low, high) = (self.start.min(self.end), self.start.max(self.end));
        own.layers & other.mask | own.mask & other.layers != 0
            && (next.start.min(next.end) - reach).cmplt(high).all()
            && (next.start.max(next.end) + reach).cmpgt(low).all()
            && between_segments(
                self.start - next.start,
                self.end - self.start,
                next.end - next.start,
            )
            .0 < reach * reach
            && !is_followed()
    }

    /// The places that the agent needs free: its landing, and the way off its start. Each has the velocity
    /// at which others should leave it.
    pub fn reserved(&self) -> impl Iterator<Item = Peer> {
        let radius = self.peer.radius;
        let level = (self.end - self.start) * self.peer.freedom();
        let ahead = level.normalize_or_zero() * (STAND_BACK.1 * radius);
        let lead = move |index: usize| (level / 2.0).clamp_length_max(1.5 * radius * index as f32);
        let leads = if self.may_follow { 1 } else { 3 };
        let (at_end, at_start) = match self.turn {
            Turn::Waiting(_) | Turn::Paused(_) | Turn::Leaving(_) => (0..0, 0..0),
            Turn::Approaching { .. } => (0..leads, 0..leads),
            Turn::Crossing => (0..leads, usize::from(self.may_follow)..leads),
        };
        let places = (at_end.map(move |it| (self.end - lead(it), ahead)))
            .chain(at_start.map(move |it| (self.start + lead(it), -ahead)));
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
        places.map(move |(centre, velocity)| Peer {
            centre,
            velocity,
            ..peer
        })
    }

    /// Less is sooner.
    fn rank(&self) -> f32 {
        match self.turn {
            Turn::Waiting(waited) => {
                self.peer.centre.distance(self.start) / self.peer.radius.max(1e-3)
                    - (PATIENCE.0 * waited).clamp(0.0, PATIENCE.1)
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
    users.sort_unstable_by(|a, b| {
        a.rank()
            .total_cmp(&b.rank())
            .then(a.peer.id.cmp(&b.peer.id))
    });
    // Those that have a turn are kept at the front.
    let mut holders = users.partition_point(|it| !matches!(it.turn, Turn::Waiting(_)));
    for index in 0..users.len() {
        let user = &users[index];
        let approached = match user.turn {
            Turn::Crossing => continue,
            Turn::Paused(since) => {
                users[index].turn = if since < PAUSE {
                    Turn::Paused(since + seconds)
                } else {
                    Turn::Waiting(-PAUSE)
                };
                continue;
            }
            Turn::Leaving(since) => {
                users[index].turn = Turn::Leaving(since + seconds);
                continue;
            }
            Turn::Approaching { seconds, .. } => seconds,
            Turn::Waiting(waited) => {
                let holder = users[..holders].iter().find(|it| it.excludes(user));
                let is_paused = holder.is_some_and(|it| it.turn.is_waiting());
                let lands_on_one = || {
                    is_occupied(&Peer {
                        centre: user.end,
                        ..user.peer
                    })
                };
                if holder.is_some() || waited < CLEARING_AFTER && lands_on_one() {
                    users[index].turn =
                        Turn::Waiting(if is_paused { -PAUSE } else { waited + seconds });
                    continue;
                }
                0.0
            }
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
            radius: place.radius - 0.01,
            ..user.peer
        };
        let is_clear = !user.reserved().any(|place| is_occupied(&body(place)));
        user.turn = match approached > LONGEST_APPROACH {
            true => Turn::Paused(0.0),
            false => turn(is_clear),
        };
        if was_waiting {
            users.swap(holders, index);
            holders += 1;
        }
    }
}
