//! Flies a body that has a least turn radius, a steepest climb or a least speed.
//!
//! It follows its path by pure pursuit. Such a body can't count on braking, so off its path another rule
//! keeps it from walls: it makes no turn after which it would have no [escape](crate::flight::Escape).

use std::f32::consts::TAU;

use glam::Vec3;

use super::boundary::LocalBoundary;
use super::{Motion, Steering, speed_limit};
use crate::agent::{Agent, Surroundings};
use crate::flight::{
    Airway, Approach, Attitude, Escape, Escapes, Limits, Pose, TRACKING_MARGIN, Turn,
};
use crate::map::Revision;
use crate::space::Margin;
use crate::voxel::MapPoint;

/// A body that is slower than this, in metres a second, is at rest.
const AT_REST: f32 = 0.02;
/// How far ahead on the path the body aims: in turn radii, and at least in ticks.
const LEAD: (f32, f32) = (0.18, 2.5);
/// A body is on its path while its direction is within this angle of its aim, in radians.
const ON_COURSE: f32 = 0.3;
/// It searches again when it is this many turn radii from its path.
const ASTRAY: f32 = 0.08;
/// One that has passed short of its target searches again from this many turn radii away.
const AWAY: f32 = 1.5;
/// How far the way must be clear straight ahead, in turn radii.
const TANGENT: f32 = 0.15;
/// The margin of the escape that must remain after a turn, and of one that is being flown, in turn radii.
const ESCAPE_MARGINS: (f32, f32) = (0.05, 0.015);
/// A body at rest sets out once it faces its way within an angle of this cosine.
const FACES_WAY: f32 = 0.85;
/// The share of the acceleration that is planned for braking.
const BRAKING: f32 = 0.6;
/// Avoidance may slow an agent or turn it. This one makes up for a speed that it must keep by turning more.
const SWERVE: f32 = 2.0;

#[derive(Default)]
pub(super) struct Pilot {
    /// The direction in which the body flies, or last flew.
    attitude: Option<Attitude>,
    /// What the planned tick asks for, and the length in radii in which to make that turn.
    turn: Option<(Turn, f32)>,
    speed: f32,
    /// Whether the body is on a path that is known to be clear.
    is_on_path: bool,
    /// Whether it is near enough to such a path to get back on to it.
    is_near_path: bool,
    /// The revision of the map on which the path was last found to be clear.
    checked: Option<Revision>,
    /// The point that a body with no target circles.
    station: Option<MapPoint>,
    approach: Approach,
    escape: Escape,
}

/// What a pilot works with in one tick. The limits are in metres.
pub(super) struct Cockpit<'a> {
    pub steering: &'a Steering,
    pub limits: Limits,
    pub around: &'a Surroundings,
    pub motion: &'a Motion,
    /// Whether the driver turns the body to face its way.
    pub turns_body: bool,
}

impl Cockpit<'_> {
    fn facing(&self) -> Option<Vec3> {
        self.motion.rotation.map(|it| it * Vec3::NEG_Z)
    }

    fn is_at_rest(&self) -> bool {
        self.motion.velocity.length() < AT_REST
    }

    fn attitude_along(&self, way: Vec3) -> Option<Attitude> {
        let (attitude, most) = (Attitude::along(way.into())?, self.limits.max_climb);
        Some(Attitude {
            pitch: attitude.pitch.clamp(-most, most),
            ..attitude
        })
    }

    /// The nearest speed to a wanted one that the body can have after this tick.
    fn speed_toward(&self, wanted: f32) -> f32 {
        let (now, change) = (
            self.motion.velocity.length(),
            self.steering.acceleration * self.motion.seconds,
        );
        wanted
            .clamp(now - change, now + change)
            .max(self.steering.min_speed)
    }
}

impl Pilot {
    /// Returns the velocity that the body wants, without regard to other agents.
    pub fn plan(&mut self, agent: &mut Agent, cockpit: &Cockpit) -> Vec3 {
        let Cockpit {
            steering,
            motion,
            around,
            limits,
            ..
        } = *cockpit;
        let attitude = match cockpit.is_at_rest() {
            true => cockpit
                .facing()
                .and_then(|it| cockpit.attitude_along(it))
                .or(self.attitude),
            false => Attitude::along(motion.velocity.into()),
        };
        let mut attitude = attitude.unwrap_or_default();
        let station = *self.station.get_or_insert(around.to_map(motion.position));
        self.station.take_if(|_| agent.has_target());
        (self.is_on_path, self.is_near_path) = (false, false);
        let (turn, speed) = match self.pursue(agent, &mut attitude, cockpit) {
            Some(pursuit) => pursuit,
            None if steering.min_speed > 0.0 => {
                let point = match agent.has_target() {
                    true => agent.route().map_or(agent.target(), |it| it.end()),
                    false => around.placement.to_world(station).0,
                };
                // From farther off, there may be a way that there wasn't.
                if agent.is_finished()
                    && agent.has_target()
                    && motion.position.distance(point) > AWAY * limits.radius
                {
                    agent.lose_way();
                }
                let pose = Pose::new(motion.position.into(), attitude);
                let speed = if agent.has_target() {
                    steering.speed
                } else {
                    0.0
                };
                (
                    (self.approach.turn(&pose, point.into(), limits), 0.0),
                    speed,
                )
            }
            None => ((attitude.turn_to(attitude), 0.0), 0.0),
        };
        (self.attitude, self.turn, self.speed) =
            (Some(attitude), Some(turn), cockpit.speed_toward(speed));
        let aim = attitude.turned(turn.0, ON_COURSE, limits.max_climb);
        Vec3::from(aim.direction()) * self.speed
    }

    /// The turn and the speed that keep the body on its path, if it has a path ahead.
    fn pursue(
        &mut self,
        agent: &mut Agent,
        attitude: &mut Attitude,
        cockpit: &Cockpit,
    ) -> Option<((Turn, f32), f32)> {
        let Cockpit {
            steering,
            motion,
            around,
            limits,
            ..
        } = *cockpit;
        let stop_within = agent.stopping_distance(motion.position, around);
        let route = agent.route_to_steer()?;
        let revision = around.status.as_ref().map(|it| it.revision);
        let is_clear = self.checked == revision || route.is_clear(around);
        self.checked = revision.filter(|_| is_clear);
        let stop_within = match route.has_link_ahead() {
            _ if steering.min_speed > 0.0 => None,
            true => Some(0.0),
            false => Some(stop_within),
        };
        let (track, stride) = (
            route.track(false, Vec3::ONE),
            motion.velocity.length() * motion.seconds,
        );
        track.advance(motion.position);
        let lead = (LEAD.0 * limits.radius).max(LEAD.1 * stride);
        let aim = track.ahead(lead);
        track.head_for(aim);
        // The end is flown through in the direction of the last leg.
        let way =
            aim.point + track.last_direction() * (lead - track.left()).max(0.0) - motion.position;
        let (deviation, is_spent) = (track.distance(motion.position), track.left() <= 0.0);
        let mut speed =
            speed_limit::allowed(steering, track, motion, stop_within).min(steering.speed);
        if is_spent || deviation > (ASTRAY * limits.radius).max(stride) {
            agent.lose_way();
        }
        let wanted = Attitude::along(way.into()).filter(|_| !is_spent)?;
        if cockpit.is_at_rest() {
            *attitude = cockpit.attitude_along(way)?;
            let faces_way = |facing: Vec3| {
                let [own, wanted] = [facing, way].map(|it| it.with_y(0.0).try_normalize());
                own.zip(wanted)
                    .is_none_or(|(own, wanted)| own.dot(wanted) > FACES_WAY)
            };
            if cockpit.turns_body && !cockpit.facing().is_none_or(faces_way) {
                speed = 0.0;
            }
        }
        let turn = attitude.turn_to(wanted);
        self.is_near_path =
            is_clear && deviation <= ASTRAY * limits.radius && !cockpit.is_at_rest();
        self.is_on_path = self.is_near_path
            && attitude.length_of(turn) < ON_COURSE
            && deviation <= (TRACKING_MARGIN * limits.radius).max(0.25 * stride);
        // The circle that leads to the aim point turns by twice the angle to it.
        Some(((turn, way.length() / (2.0 * limits.radius)), speed))
    }

    /// The direction that the body is to face, also while it is at rest.
    pub fn heading(&self) -> Vec3 {
        self.attitude.map_or(Vec3::ZERO, |it| it.direction().into())
    }

    /// The velocity for this tick. `swerve` has the velocity that the body wanted and the one that avoidance
    /// allows, if they differ.
    pub fn fly(&mut self, cockpit: &Cockpit, swerve: Option<(Vec3, Vec3)>) -> Vec3 {
        let Cockpit {
            steering,
            motion,
            around,
            limits,
            ..
        } = *cockpit;
        let (Some(mut attitude), Some((mut turn, mut within))) = (self.attitude, self.turn) else {
            return Vec3::ZERO;
        };
        if let Some((wanted, safe)) = swerve {
            if cockpit.is_at_rest() && wanted == Vec3::ZERO {
                (attitude, self.speed) = (
                    cockpit.attitude_along(safe).unwrap_or(attitude),
                    safe.length(),
                );
            }
            let ahead = wanted.normalize_or(attitude.direction().into());
            let way = ahead * self.speed + safe.reject_from_normalized(ahead) * SWERVE;
            turn = Attitude::along(way.into()).map_or(turn, |it| attitude.turn_to(it));
            self.speed = safe.dot(ahead).min(self.speed).max(steering.min_speed);
            (within, self.is_on_path) = (0.0, false);
        }
        let length = self.speed * motion.seconds / limits.radius;
        let most = length.min(attitude.length_of(turn) * length / within.max(1e-9));
        let mut next = attitude.turned(turn, most, limits.max_climb);
        if self.speed > 0.0 {
            let boundary = LocalBoundary::at(motion.position, around, steering.wall_distance);
            let is_blocked = |attitude: Attitude, speed: f32| {
                let end =
                    motion.position + Vec3::from(attitude.direction()) * speed * motion.seconds;
                !boundary.reaches(end, Margin::Graze)
            };
            self.is_near_path &= !is_blocked(next, self.speed);
            if !self.is_on_path || !self.is_near_path {
                next = self.guarded(cockpit, &boundary, attitude, next);
            }
            if motion.is_kinematic && is_blocked(next, self.speed) {
                self.speed = 0.0;
            }
        }
        self.attitude = Some(next);
        self.heading() * self.speed
    }

    /// The attitude `next` if the body has an escape after it, or else one that begins the best escape. A body
    /// that may stop also slows down for what it can't turn from.
    fn guarded(
        &mut self,
        cockpit: &Cockpit,
        boundary: &LocalBoundary,
        mut now: Attitude,
        next: Attitude,
    ) -> Attitude {
        let Cockpit {
            steering,
            motion,
            around,
            ..
        } = *cockpit;
        let voxels = |metres| around.placement.to_voxels(metres);
        let clearance = boundary.clearance(Margin::Braking);
        let airway = Airway::new(&*around.space, &around.placement, around.radius, clearance);
        let at = airway.to_level(around.to_map(motion.position));
        let airway = airway.off_path(at);
        let (radius, stride) = (
            voxels(cockpit.limits.radius),
            voxels(self.speed * motion.seconds),
        );
        let braking = BRAKING * steering.acceleration;
        let to_stop = voxels(self.speed * self.speed / (2.0 * braking)) + 2.0 * stride;
        let escapes = |margin: f32| Escapes {
            airway: &airway,
            limits: Limits {
                radius: Escape::SLACK * radius,
                ..cockpit.limits
            },
            horizon: (TAU * Escape::SLACK * radius).min(if steering.min_speed > 0.0 {
                f32::INFINITY
            } else {
                to_stop
            }),
            margin: margin * radius,
        };
        let ahead = Pose::new(at + next.direction() * stride, next);
        let after = escapes(ESCAPE_MARGINS.0).best(&ahead, self.escape);
        let flown = escapes(ESCAPE_MARGINS.1);
        // An escape is tested along chords, but a real turn begins along the tangent.
        let tangent = ahead.at + next.direction() * TANGENT * radius;
        let keeps_room =
            airway.misses(at, tangent, airway.margin_at(at, ESCAPE_MARGINS.0 * radius));
        if after.safety == 1.0 && keeps_room {
            self.escape = after;
            return next;
        }
        let mut best = flown.best(&Pose::new(at, now), self.escape);
        if best.safety < Escape::MISSES_SOLIDS {
            // An escape that has been begun may turn out a little tighter than it was foreseen.
            let bare = Escapes {
                airway: &airway.bare(),
                margin: flown.margin / 3.0,
                ..flown
            };
            best = bare.best(&Pose::new(at, now), self.escape);
        }
        if cockpit.is_at_rest() && steering.min_speed > 0.0 {
            // It has no course to keep yet.
            let first = now;
            for yaw in (1..8).map(|eighth| first.yaw + TAU * eighth as f32 / 8.0) {
                let other = Attitude { yaw, pitch: 0.0 };
                let escape = flown.best(&Pose::new(at, other), best);
                if best.safety < Escape::MISSES_SOLIDS && escape.safety > best.safety {
                    (now, best) = (other, escape);
                }
            }
        }
        self.escape = best;
        if best.safety < Escape::MISSES_SOLIDS {
            let room = around
                .placement
                .to_metres(2.0 * best.safety * flown.horizon);
            self.speed = self
                .speed
                .min(cockpit.speed_toward((2.0 * braking * room).sqrt()));
        }
        // In a place that is too tight for any escape, the path is the way out.
        let is_cornered = best.safety < Escape::MISSES_SOLIDS;
        match if is_cornered {
            self.is_near_path
        } else {
            after.safety >= best.safety && keeps_room
        } {
            true => next,
            false => best.flown(
                &Pose::new(at, now),
                self.speed * motion.seconds / (Escape::SLACK * cockpit.limits.radius),
                cockpit.limits,
            ),
        }
    }
}
