//! The state of a follower, and the move that it makes in each tick.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::acceleration::Acceleration;
use super::boundary::LocalBoundary;
use super::climbing::climb_rate;
use super::cockpit::Cockpit;
use super::crossing::Crossing;
use super::grip::Grip;
use super::orientation::{self, Orientation};
use super::pilot::Pilot;
use super::preferred::{Knockback, PreferredVelocity};
use super::seek::{DesiredVelocity, PathKind};
use super::sole::Sole;
use super::traversal::TraversalSpeed;
use super::{BodyKind, BodyState, Gait, Handling, Motion, Move, Steering, Turning, cruise};
use crate::agent::{Agent, Footing, JumpEvent, RouteLink, Surroundings};
use crate::flight::Limits;
use crate::links::Traversal;
use crate::plan::ManualLink;

/// A body that turns slower than this, in radians a second, faces within two degrees of its
/// direction of travel.
const STILL_TURN_RATE: f32 = 0.25;
/// How much faster than it moves a rigid walker may be driven, in metres a second.
const MOST_SLIP: f32 = 1.0;
/// A crawler slows down as its up lags behind its surface's normal. At this angle, in radians, it has
/// this share of its speed.
const LAGGING: (f32, f32) = (0.6, 0.2);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DriverParams {
    pub steering: Steering,
    /// `None` leaves the body's heading alone.
    pub turning: Option<Turning>,
    /// How fast a crawler's up may turn to its surface's normal, in radians a second. `None` for not at all.
    pub alignment: Option<f32>,
    /// Whether the game takes the body through links, so that the driver leaves it alone there.
    pub has_manual_traversal: bool,
}

#[derive(Default)]
pub struct Driver {
    pub params: DriverParams,
    pub(crate) handling: Handling,
    /// The velocity of the last move.
    pub velocity: Vec3,
    knockback: Knockback,
    orientation: Orientation,
    is_turning: bool,
    crossing: Option<Box<Crossing>>,
    /// Whether the last move ended a jump, after which the body is at rest.
    has_landed: bool,
    pilot: Option<Box<Pilot>>,
    /// A crawler's surface in the planned tick, and whether it is to keep to that.
    grip: Option<(Grip, bool)>,
    preferred: PreferredVelocity,
    /// The number of ticks after the planned tick for which its velocity holds, if nothing changes.
    pub(crate) cruise_ticks: u32,
}

impl Driver {
    /// In metres. `None` for a body that can take any direction.
    pub(crate) fn flight_limits(&self) -> Option<Limits> {
        let flight = self.params.steering.suited(self.handling.flight?);
        flight.is_limited().then(|| Limits {
            radius: flight.turn_radius(),
            max_climb: flight.max_climb_angle.to_radians(),
        })
    }

    /// Computes this tick's velocity without regard to other agents, and returns the preferred
    /// velocity for avoidance.
    ///
    /// `is_cast` says that physics casts shaped the path, so the path may run through the edges of
    /// solid voxels.
    pub(crate) fn plan(
        &mut self,
        agent: &mut Agent,
        around: &Surroundings,
        motion: &mut Motion,
        is_cast: bool,
        may_cruise: bool,
    ) -> Vec3 {
        (self.crossing, self.cruise_ticks) = (None, 0);
        if std::mem::take(&mut self.has_landed) {
            motion.velocity = Vec3::ZERO;
        } else if around.size.is_walker() && !motion.is_kinematic {
            motion.velocity = self.before_friction(motion.velocity);
        }
        let (params, limits) = (self.params, self.flight_limits());
        if let Some(cockpit) = limits.map(|it| cockpit(&params, it, around, motion)) {
            let wanted = self.pilot.get_or_insert_default().plan(agent, &cockpit);
            self.preferred = PreferredVelocity::exactly(wanted);
            return wanted;
        }
        let (steering, is_crawler) = (&params.steering, self.handling.is_crawler);
        let boundary = LocalBoundary::at(motion.position, around, steering.wall_distance);
        let path = PathKind {
            is_cast,
            is_crawler,
        };
        let mut desired = steering.desired_velocity(agent, around, &boundary, motion, path);
        (self.pilot, self.grip) = (None, None);
        if is_crawler {
            self.crawl(agent, around, motion, &mut desired.velocity);
        }
        let mut alone = steering.safe_velocity(desired, &boundary, motion);
        let is_floor_late = around.newer.is_some();
        if is_floor_late {
            let acceleration = Acceleration::new(steering.acceleration, motion);
            if around.meets_change(motion.position, acceleration.way_to_stop(alone)) {
                (desired, alone) = (DesiredVelocity::default(), acceleration.brake());
            }
        }
        let is_knocked = self.knockback.lasts(steering, motion);
        if may_cruise && !is_floor_late && !is_knocked && !self.is_turning && !is_crawler {
            self.cruise_ticks = cruise::ticks(steering, desired, alone, &boundary, motion);
        }
        self.preferred = PreferredVelocity::new(steering, motion, desired, alone, is_knocked);
        self.preferred.wanted
    }

    /// A rigid walker's level velocity, with some of what contacts have taken from it. A body that sped up only
    /// from what is left could be held for good by the friction at a corner.
    fn before_friction(&self, measured: Vec3) -> Vec3 {
        let (direction, speed) = self.velocity.with_y(0.0).normalize_and_length();
        measured + direction * (speed - measured.dot(direction)).clamp(0.0, MOST_SLIP)
    }

    /// Turns a crawler's velocity, and the one that it desires, along its surface.
    fn crawl(
        &mut self,
        agent: &Agent,
        around: &Surroundings,
        motion: &mut Motion,
        desired: &mut Vec3,
    ) {
        let Some(grip) = Grip::at(motion.position, around) else {
            return;
        };
        // At its target, a pull could take it out of the distance at which it has arrived.
        let along = grip.along(*desired).filter(|_| !agent.is_target_reached());
        if let Some(along) = along {
            motion.velocity = motion.velocity.reject_from_normalized(grip.normal);
            let up = motion
                .rotation
                .filter(|_| self.params.alignment.is_some_and(|it| it > 0.0));
            let lag = up.map_or(0.0, |it| (it * Vec3::Y).angle_between(grip.normal));
            *desired = along * (1.0 - (lag / LAGGING.0).powi(2)).max(LAGGING.1);
        }
        self.grip = Some((grip, along.is_some()));
    }

    /// The velocity that the path asked for in the planned tick.
    pub(crate) fn desired_velocity(&self) -> Vec3 {
        self.preferred.desired
    }

    /// The highest speed that the body can reach in the planned tick.
    pub(crate) fn top_speed(&self) -> f32 {
        self.preferred.dodge
    }

    /// The move along the path, given the velocity that avoidance allows.
    pub(crate) fn steer(
        &mut self,
        around: &Arc<Surroundings>,
        body: &BodyState,
        motion: &Motion,
        safe: Vec3,
    ) -> Move {
        let (limits, wanted) = (self.flight_limits(), self.preferred.wanted);
        let mut velocity = match self.pilot.as_mut().zip(limits) {
            Some((pilot, limits)) => pilot.fly(
                &cockpit(&self.params, limits, around, motion),
                self.preferred.is_changed_by(safe).then_some((wanted, safe)),
            ),
            None => self.preferred.settle(safe),
        };
        if let Some((_, true)) = self.grip {
            velocity = Grip::hold(velocity, motion.position, around, motion.seconds);
        }
        self.knockback.driven = velocity;
        let (velocity, gait) = match (around.size.is_walker(), body.kind) {
            (false, _) => (velocity, Gait::Free),
            (true, BodyKind::Character) => (
                velocity,
                Gait::Walking(Footing::at(around, motion.position)),
            ),
            (true, _) => {
                let is_round = self.handling.has_round_feet;
                let rate = climb_rate(around, motion, velocity, body.gravity, is_round);
                (velocity.with_y(rate), Gait::Free)
            }
        };
        self.velocity = velocity;
        self.moved(velocity, gait, around, motion)
    }

    /// The move through a link, and the take-off or landing that it makes. Completes the link when the body
    /// is through.
    pub(crate) fn traverse(
        &mut self,
        agent: &mut Agent,
        (link, manual): (&RouteLink, Option<ManualLink>),
        around: &Surroundings,
        body: &BodyState,
        motion: &Motion,
    ) -> (Move, Option<JumpEvent>) {
        let pace = TraversalSpeed {
            speed: self.params.steering.speed,
            gravity: body.gravity,
            travel_cost: manual.map_or(1.0, |it| it.travel_cost),
        };
        let traversal = manual.map_or(Traversal::Auto, |it| it.traversal());
        let lift = |feet, way| match body.kind {
            BodyKind::Plain => 0.0,
            _ => Sole::new(around, feet, way, None, self.handling.has_round_feet).lift(way),
        };
        let crossing = (self.crossing).get_or_insert_with(|| {
            Box::new(Crossing::begin(
                link,
                traversal,
                around,
                motion.position,
                lift,
            ))
        });
        let stride = crossing.advance(link, pace, (body.kind, around.size.radius), motion);
        (agent.is_carried, self.cruise_ticks, self.grip, self.pilot) = (true, 0, None, None);
        if stride.is_over {
            match crossing.has_missed() {
                true => agent.miss_link(motion.position),
                false => agent.complete_link(),
            }
            self.crossing = None;
        }
        self.has_landed = matches!(stride.gait, Gait::Leaping { is_over: true });
        self.velocity = match stride.gait {
            // The body leaves the link at a speed at which it can continue.
            Gait::Carried { .. } => stride.velocity.clamp_length_max(pace.speed),
            _ => stride.velocity,
        };
        // The speed of a jump is no push from outside.
        self.knockback.driven = self.velocity;
        (
            self.moved(stride.velocity, stride.gait, around, motion),
            stride.event,
        )
    }

    /// Forgets a link that the body was in, as when a script has taken over.
    pub(crate) fn release(&mut self) {
        (self.velocity, self.crossing, self.has_landed) = (Vec3::ZERO, None, false);
    }

    fn moved(
        &mut self,
        velocity: Vec3,
        gait: Gait,
        around: &Surroundings,
        motion: &Motion,
    ) -> Move {
        let turn = motion
            .rotation
            .and_then(|before| Some((before, self.turned(before, around, motion)?)));
        self.is_turning = turn.is_some_and(|(before, after)| {
            (after * before.inverse()).xyz().length() > STILL_TURN_RATE * motion.seconds / 2.0
        });
        Move {
            pivot: motion.position,
            velocity,
            gait,
            turn,
            seconds: motion.seconds,
            is_riding: false,
        }
    }

    fn turned(&mut self, before: Quat, around: &Surroundings, motion: &Motion) -> Option<Quat> {
        let steering = &self.params.steering;
        if let Some(((grip, _), speed)) = self.grip.zip(self.params.alignment) {
            let heading = self.params.turning.map_or(Vec3::ZERO, |_| self.velocity);
            let share = heading / steering.speed.max(1e-3);
            return Some(orientation::aligned(
                before,
                grip.normal,
                share,
                speed,
                motion.seconds,
            ));
        }
        let (mut turning, mut upright) = (self.params.turning?, Quat::IDENTITY);
        if around.size.is_walker() {
            (turning.most_bank, turning.most_pitch) = (0.0, 0.0);
            upright = Quat::from_rotation_arc(Vec3::Y, around.up());
        }
        // A body that is about to set out turns on the spot.
        let heading = match &self.pilot {
            Some(pilot) => pilot.heading() * steering.speed,
            None => self.velocity,
        };
        let mut own = upright.inverse() * before;
        if around.size.is_walker() && !motion.is_kinematic {
            // Contacts tip a rigid body over faster than it would ease back.
            let lean =
                Quat::from_rotation_arc((own * Vec3::Y).normalize(), Vec3::Y).to_scaled_axis();
            own =
                Quat::from_scaled_axis(lean.clamp_length_max(turning.speed * motion.seconds)) * own;
        }
        Some(
            upright
                * (self.orientation).turn(
                    own,
                    steering,
                    &turning,
                    motion,
                    (self.velocity, heading),
                ),
        )
    }
}

fn cockpit<'a>(
    params: &'a DriverParams,
    limits: Limits,
    around: &'a Surroundings,
    motion: &'a Motion,
) -> Cockpit<'a> {
    Cockpit {
        steering: &params.steering,
        limits,
        around,
        motion,
        turns_body: params.turning.is_some_and(|it| it.speed > 0.0),
    }
}
