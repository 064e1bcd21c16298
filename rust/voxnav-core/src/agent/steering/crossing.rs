//! Takes a follower's body through a link, and lets it fall if it misses a jump.

use glam::Vec3;

use super::traversal::{LinkTraversal, TraversalSpeed};
use super::{BodyKind, Gait, Motion};
use crate::agent::{JumpEvent, RouteLink, Surroundings};
use crate::bake::LinkKind;
use crate::links::{Trajectory, Traversal};

/// A body that is this far from its arc has missed: in its radii, or in metres if that is more.
const OFF_COURSE: (f32, f32) = (0.75, 0.3);
/// So has one whose velocity a push has changed by this many metres a second, of which this many along its
/// new direction. Sliding along a surface changes it only across that.
const PUSH: (f32, f32) = (1.0, 0.4);
/// A fall is over when the body sinks at less than this share of the speed that it was given.
const STOPPED: f32 = 0.3;
/// It is also over when the body has gained less than that share of gravity in so many ticks in a row, as on a lift.
const SUPPORTED_TICKS: u32 = 3;
/// After this many seconds, a fall is left to the body's own gravity.
const LONGEST_FALL: f32 = 4.0;

pub(super) struct Crossing {
    traversal: LinkTraversal,
    /// Whether the body moves by physics. If not, it is carried through whatever is in the way.
    collides: bool,
    /// How far over the link's start and end the body stands. On stairs, it rests on the next tread up.
    lifts: [f32; 2],
    /// Where the last move was to take the body, from the link's end, and its velocity.
    last: Option<(Vec3, Vec3)>,
    /// Seconds since the body left its arc, if it has.
    fallen_for: Option<f32>,
    /// For how many ticks in a row something has borne the body's weight since then.
    supported_ticks: u32,
}

/// One tick of a crossing.
pub(super) struct Stride {
    pub velocity: Vec3,
    pub gait: Gait,
    pub event: Option<JumpEvent>,
    pub is_over: bool,
}

impl Crossing {
    /// `lift` gives the height at which the body stands over a point of the floor, and on a level run from there.
    pub fn begin(
        link: &RouteLink,
        traversal: Traversal,
        around: &Surroundings,
        position: Vec3,
        lift: impl Fn(Vec3, Vec3) -> f32,
    ) -> Self {
        let is_arc = |it: &(Trajectory, bool)| matches!(it, (Trajectory::Ballistic { .. }, true));
        let mut way = around.trajectory(link, traversal);
        let collides = link.kind != LinkKind::Manual || around.size.is_walker() && is_arc(&way);
        let lifts = match way.0 {
            Trajectory::Ballistic { run_up, .. } if collides => [
                lift(link.start, (link.end - link.start).with_y(0.0) * run_up),
                lift(link.end, Vec3::ZERO),
            ],
            _ => [0.0; 2],
        };
        let link = lifted(link, lifts);
        if lifts != [0.0; 2] {
            way = Some(around.trajectory(&link, traversal))
                .filter(is_arc)
                .unwrap_or(way);
        }
        Self {
            traversal: LinkTraversal::begin(&link, position, way.0),
            collides,
            lifts,
            last: None,
            fallen_for: None,
            supported_ticks: 0,
        }
    }

    pub fn has_missed(&self) -> bool {
        self.fallen_for.is_some()
    }

    pub fn advance(
        &mut self,
        link: &RouteLink,
        pace: TraversalSpeed,
        (kind, radius): (BodyKind, f32),
        motion: &Motion,
    ) -> Stride {
        let link = &lifted(link, self.lifts);
        if self.has_missed() || self.is_off_course(link, radius, motion) {
            return self.fall(link, pace.gravity, kind, motion);
        }
        let (was_in_air, seconds) = (self.traversal.flight().is_some(), motion.seconds);
        let (next, is_over) = self.traversal.advance(link, pace, seconds);
        let velocity = (next - motion.position) / seconds;
        self.last = Some((next - link.end, velocity));
        let event = self.traversal.flight().and_then(|flight| match was_in_air {
            false => Some(JumpEvent::TookOff {
                link: *link,
                position: link.end - Vec3::from(flight.span),
                velocity: flight.velocity(pace.gravity).into(),
                duration: flight.duration(pace.gravity),
                height: flight.height(),
            }),
            true => is_over.then_some(JumpEvent::Landed {
                link: *link,
                position: link.end,
                velocity: Vec3::from(flight.velocity(pace.gravity))
                    - Vec3::Y * pace.gravity * flight.duration(pace.gravity),
                has_missed: false,
            }),
        });
        // Each take-off has its landing, in a later tick.
        let is_over = is_over && !matches!(event, Some(JumpEvent::TookOff { .. }));
        Stride {
            velocity,
            gait: match self.collides {
                true => Gait::Leaping { is_over },
                false => Gait::Carried {
                    is_teleport: is_over && self.traversal.is_teleport(link, pace, seconds),
                },
            },
            event,
            is_over,
        }
    }

    fn is_off_course(&self, link: &RouteLink, radius: f32, motion: &Motion) -> bool {
        self.last
            .filter(|_| self.collides)
            .is_some_and(|(offset, velocity)| {
                let (error, change) = (
                    motion.position.distance(link.end + offset),
                    motion.velocity - velocity,
                );
                let gained =
                    change.dot(motion.velocity.normalize_or(-velocity.normalize_or_zero()));
                // A collision would show in the position too, unless a character has only slid.
                let is_pushed = gained > PUSH.1
                    || gained.abs() > 0.02 && error < 0.3 * change.length() * motion.seconds;
                let tolerance = (OFF_COURSE.0 * radius).max(OFF_COURSE.1);
                // A platform that rises meets the body a few ticks before the arc's end.
                let is_in_flight = self.traversal.flight().is_some() && offset.length() > tolerance;
                error > tolerance || change.length() > PUSH.0 && is_in_flight && is_pushed
            })
    }

    /// A free fall, until something holds the body up.
    fn fall(&mut self, link: &RouteLink, gravity: f32, kind: BodyKind, motion: &Motion) -> Stride {
        let (given, is_in_air) = (
            self.last.unwrap_or_default().1,
            self.traversal.flight().is_some(),
        );
        let is_stopped = given.y < 0.0 && motion.velocity.y > STOPPED * given.y;
        let is_supported = motion.velocity.y - given.y > (1.0 - STOPPED) * gravity * motion.seconds;
        self.supported_ticks = if is_supported {
            self.supported_ticks + 1
        } else {
            0
        };
        let is_held = self.has_missed() && is_stopped || self.supported_ticks >= SUPPORTED_TICKS;
        let fallen_for = self.fallen_for.get_or_insert(0.0);
        *fallen_for += motion.seconds;
        let is_over =
            is_held || !is_in_air || kind == BodyKind::Plain || *fallen_for > LONGEST_FALL;
        let velocity = match kind {
            BodyKind::Plain => Vec3::ZERO,
            _ => motion.velocity - Vec3::Y * gravity * motion.seconds,
        };
        self.last = Some((Vec3::ZERO, velocity));
        Stride {
            velocity,
            gait: Gait::Leaping { is_over: is_held },
            event: (is_over && is_in_air).then_some(JumpEvent::Landed {
                link: *link,
                position: motion.position,
                velocity: given,
                has_missed: true,
            }),
            is_over,
        }
    }
}

fn lifted(link: &RouteLink, [start, end]: [f32; 2]) -> RouteLink {
    RouteLink {
        start: link.start + Vec3::Y * start,
        end: link.end + Vec3::Y * end,
        ..*link
    }
}
