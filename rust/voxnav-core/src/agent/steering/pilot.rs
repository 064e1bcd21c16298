//! Flies a body that has a least turn radius, a steepest climb or a least speed.
//!
//! It follows its path by pure pursuit. Such a body can't count on braking, so off its path another rule
//! keeps it from walls: that of its [`Guard`].

use glam::Vec3;

use super::boundary::LocalBoundary;
use super::cockpit::Cockpit;
use super::guard::Guard;
use super::speed_limit;
use crate::agent::Agent;
use crate::flight::{Approach, Attitude, Pose, TRACKING_MARGIN, Turn};
use crate::map::Revision;
use crate::space::Margin;
use crate::voxel::MapPoint;

/// How far ahead on the path the body aims: in turn radii, and at least in ticks.
const LEAD: (f32, f32) = (0.18, 2.5);
/// A body is on its path while its direction is within this angle of its aim, in radians.
const ON_COURSE: f32 = 0.3;
/// It searches again when it is this many turn radii from its path.
const ASTRAY: f32 = 0.08;
/// One that has passed short of its target searches again from this many turn radii away.
const AWAY: f32 = 1.5;
/// A body at rest sets out once it faces its way within an angle of this cosine.
const FACES_WAY: f32 = 0.85;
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
    guard: Guard,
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
                    false => around.to_world(station),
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
            speed_limit::allowed(steering, track, motion, stop_within, false).min(steering.speed);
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
                (next, self.speed) = self.guard.check(
                    cockpit,
                    &boundary,
                    [attitude, next],
                    self.speed,
                    self.is_near_path,
                );
            }
            if motion.is_kinematic && is_blocked(next, self.speed) {
                self.speed = 0.0;
            }
        }
        self.attitude = Some(next);
        self.heading() * self.speed
    }
}
