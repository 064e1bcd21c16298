//! The state of a follower, and the move that it makes in each tick.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::acceleration::Acceleration;
use super::boundary::LocalBoundary;
use super::climbing::climb_rate;
use super::orientation::Orientation;
use super::preferred::{Knockback, PreferredVelocity};
use super::seek::DesiredVelocity;
use super::traversal::{LinkTraversal, TraversalSpeed};
use super::{Motion, Steering, Turning, cruise};
use crate::agent::{Agent, Footing, RouteLink, Surroundings};
use crate::bake::LinkKind;

/// A body that turns slower than this, in radians a second, faces within two degrees of its
/// direction of travel.
const STILL_TURN_RATE: f32 = 0.25;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct DriverParams {
    pub steering: Steering,
    /// `None` leaves the body's rotation alone.
    pub turning: Option<Turning>,
    /// Whether the game takes the body through links, so that the driver leaves it alone there.
    pub has_manual_traversal: bool,
}

/// How the host moves a body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BodyKind {
    /// By its position.
    Plain,
    /// By a character controller, which also makes it fall.
    Character,
    /// By forces.
    Rigid,
}

/// A driven body at the start of a tick.
#[derive(Clone, Copy, Debug)]
pub struct BodyState {
    pub kind: BodyKind,
    /// `None` for a body that keeps no velocity of its own.
    pub velocity: Option<Vec3>,
    /// `None` for a body that can't be turned.
    pub rotation: Option<Quat>,
    /// In metres a second squared, above 0.
    pub gravity: f32,
}

/// How the velocity of a [`Move`] is applied.
pub enum Gait {
    /// On all three axes.
    Free,
    /// On all three axes, in a drop or a jump. A character lands at rest.
    Leaping { is_over: bool },
    /// For a character, which keeps its own vertical velocity.
    Walking(Option<Footing>),
    /// By position, whatever kind the body is.
    Carried { is_teleport: bool },
}

/// One tick's move. The body turns about the agent's position, so that turning sweeps no new space.
pub struct Move {
    pub pivot: Vec3,
    pub velocity: Vec3,
    pub gait: Gait,
    /// The global rotation before and after, if the body is to turn.
    pub turn: Option<(Quat, Quat)>,
    pub seconds: f32,
}

#[derive(Default)]
pub struct Driver {
    pub params: DriverParams,
    /// The velocity of the last move.
    pub velocity: Vec3,
    knockback: Knockback,
    orientation: Orientation,
    is_turning: bool,

    traversal: Option<LinkTraversal>,
    preferred: PreferredVelocity,
    /// The number of ticks after the planned tick for which its velocity holds, if nothing changes.
    pub(crate) cruise_ticks: u32,
}

impl Driver {
    /// Computes this tick's velocity without regard to other agents, and returns the preferred
    /// velocity for avoidance.
    ///
    /// `is_cast` says that physics casts shaped the path, so the path may run through the edges of
    /// solid voxels.
    pub(crate) fn plan(
        &mut self,
        agent: &mut Agent,
        around: &Surroundings,
        motion: &Motion,
        is_cast: bool,
        may_cruise: bool,
    ) -> Vec3 {
        self.traversal = None;
        let steering = &self.params.steering;
        let boundary = LocalBoundary::at(motion.position, around, steering.wall_distance);
        let mut desired = steering.desired_velocity(agent, around, &boundary, motion, is_cast);
        let mut alone = steering.safe_velocity(desired, &boundary, motion);
        let is_floor_late = around.newer.is_some();
        if is_floor_late {
            let acceleration = Acceleration::new(steering.acceleration, motion);
            if around.meets_change(motion.position, acceleration.way_to_stop(alone)) {
                (desired, alone) = (DesiredVelocity::default(), acceleration.brake());
            }
        }
        let is_knocked = self.knockback.lasts(steering, motion);
        self.cruise_ticks = match may_cruise && !is_floor_late && !is_knocked && !self.is_turning {
            true => cruise::ticks(steering, desired, alone, &boundary, motion),
            false => 0,
        };
        self.preferred = PreferredVelocity::new(steering, motion, desired, alone, is_knocked);
        self.preferred.wanted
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
        let velocity = self.preferred.settle(safe);
        self.knockback.driven = velocity;
        let (velocity, gait) = match (around.size.is_walker(), body.kind) {
            (false, _) => (velocity, Gait::Free),
            (true, BodyKind::Character) => (
                velocity,
                Gait::Walking(Footing::at(around, motion.position)),
            ),
            (true, _) => (
                velocity.with_y(climb_rate(around, motion, velocity, body.gravity)),
                Gait::Free,
            ),
        };
        self.velocity = velocity;
        Move {
            pivot: motion.position,
            velocity,
            gait,
            turn: self.turn(around, body, motion),
            seconds: motion.seconds,
        }
    }

    /// The move through a link, where each metre counts as `travel_cost`. Completes the link when
    /// the body is through.
    pub(crate) fn traverse(
        &mut self,
        agent: &mut Agent,
        link: &RouteLink,
        travel_cost: f32,
        around: &Surroundings,
        body: &BodyState,
        motion: &Motion,
    ) -> Move {
        let Motion {
            position, seconds, ..
        } = *motion;
        let speed = TraversalSpeed {
            speed: self.params.steering.speed,
            gravity: body.gravity,
            travel_cost,
        };
        let traversal = self
            .traversal
            .get_or_insert_with(|| LinkTraversal::begin(link, position));
        let (next, is_over) = traversal.advance(link, speed, seconds);
        (agent.is_carried, self.cruise_ticks) = (true, 0);
        if is_over {
            self.traversal = None;
            agent.complete_link();
        }
        let velocity = (next - position) / seconds;
        let gait;
        (self.velocity, gait) = match link.kind {
            // The body leaves a manual link at a speed at which it can continue.
            LinkKind::Manual => (
                velocity.clamp_length_max(speed.speed),
                Gait::Carried {
                    is_teleport: is_over && LinkTraversal::is_teleport(link, speed, seconds),
                },
            ),
            _ => (velocity, Gait::Leaping { is_over }),
        };
        // The speed of a jump is no push from outside.
        self.knockback.driven = self.velocity;
        Move {
            pivot: position,
            velocity,
            gait,
            turn: self.turn(around, body, motion),
            seconds,
        }
    }

    fn turn(
        &mut self,
        around: &Surroundings,
        body: &BodyState,
        motion: &Motion,
    ) -> Option<(Quat, Quat)> {
        self.is_turning = false;
        let (mut turning, before) = self.params.turning.zip(body.rotation)?;
        let mut upright = Quat::IDENTITY;
        if around.size.is_walker() {
            (turning.most_bank, turning.most_pitch) = (0.0, 0.0);
            upright = Quat::from_rotation_arc(Vec3::Y, around.up());
        }
        let (own, steering) = (upright.inverse() * before, &self.params.steering);
        let after =
            upright * (self.orientation).turn(own, steering, &turning, motion, self.velocity);
        self.is_turning =
            (after * before.inverse()).xyz().length() > STILL_TURN_RATE * motion.seconds / 2.0;
        Some((before, after))
    }
}
