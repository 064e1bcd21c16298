//! An agent's velocity: the driver's plan, the preferred velocity for avoidance, and the resulting
//! move.

use glam::Vec3;

use super::AgentMut;
use super::slot::{Cruise, PathNeeds};
use crate::agent::JumpEvent;
use crate::agent::steering::{
    BodyKind, BodyState, Driver, DriverParams, Gait, Motion, Move, Strategy,
};
use crate::navmap::NavMap;
use crate::world::{AgentEvent, Pose, TargetNode};

/// A walker whose vertical speed is below this, in metres a second, counts as moving level.
const LEVEL_SPEED: f32 = 0.01;

/// A driven body between planning and moving.
#[derive(Clone, Copy)]
pub(in crate::world) struct Plan {
    body: BodyState,
    motion: Motion,
}

impl AgentMut<'_> {
    /// Sets the preferred velocity for avoidance. It holds until it is set again, or navigation
    /// finishes.
    pub fn set_preferred_velocity(&mut self, velocity: Vec3) {
        self.slot.preferred_velocity = velocity;
    }

    /// Overrides the current velocity that avoidance assumes. By default that is the last safe
    /// velocity.
    pub fn force_velocity(&mut self, velocity: Vec3) {
        self.slot.velocity = velocity;
    }

    /// Gives the agent a driver, or changes its parameters. Later searches suit the driver, even
    /// while it isn't running.
    pub fn set_driver(&mut self, params: DriverParams, is_running: bool) {
        if std::mem::replace(&mut self.slot.driver.get_or_insert_default().params, params) != params
            || !is_running
        {
            self.slot.outdate();
        }
        self.world.are_lists_outdated |=
            std::mem::replace(&mut self.slot.is_driver_running, is_running) != is_running;
    }

    pub fn remove_driver(&mut self) {
        self.release_body();
        (
            self.slot.driver,
            self.slot.is_driver_running,
            self.world.are_lists_outdated,
        ) = (None, false, true);
    }

    /// Call this when a driver stops moving the body, so that other agents stop expecting it to
    /// move.
    pub fn release_body(&mut self) {
        self.slot.outdate();
        (self.slot.preferred_velocity, self.slot.agent.is_carried) = (Vec3::ZERO, false);
        self.slot.driver.iter_mut().for_each(Driver::release);
        self.slot.ride = None;
    }

    pub(super) fn path_needs(&self) -> Option<PathNeeds> {
        let steering = &self.slot.driver.as_ref()?.params.steering;
        Some(PathNeeds {
            curves: steering.strategy == Strategy::Smoothed,
            wall_distance: steering.wall_distance,
            turn_radius: steering.natural_turn_radius(),
        })
    }

    /// The next move of a body that goes straight on. `None` if the body needs steering.
    #[inline]
    pub(in crate::world) fn cruise(&mut self, seconds: f32) -> Option<Move> {
        let Cruise {
            ticks_left,
            expected,
            velocity,
            map_version,
        } = self.slot.cruise.take()?;
        match self.target_node() {
            TargetNode::At(target) => self.slot.agent.set_target(target),
            TargetNode::Absent => {}
            TargetNode::Freed => return None,
        }
        let position = self.pose()?.position;
        let rounding = 1e-4 + 4.0 * f32::EPSILON * position.abs().max_element();
        if !position.abs_diff_eq(expected, rounding)
            || self
                .world
                .maps
                .get(self.slot.map)
                .map_or(0, NavMap::version)
                != map_version
            || !self
                .slot
                .agent
                .cruise_to(position + Vec3::Y * self.slot.params.height_offset)
        {
            return None;
        }
        self.slot.cruise = (ticks_left > 1).then_some(Cruise {
            ticks_left: ticks_left - 1,
            expected: position + velocity * seconds,
            velocity,
            map_version,
        });
        Some(Move {
            pivot: position,
            velocity,
            gait: Gait::Free,
            turn: None,
            seconds,
            is_riding: false,
        })
    }

    /// Brings a driven agent up to date, with a path that suits its driver.
    pub(in crate::world) fn poll_for_driver(&mut self, seconds: f32) -> Option<Pose> {
        self.pass_time(seconds);
        let needs = self.path_needs();
        if std::mem::replace(&mut self.slot.needs, needs) != needs {
            self.repath();
        }
        self.poll()
    }

    /// Computes the driver's velocity for this tick, without regard to other agents. `None` if the
    /// driver won't move the body.
    pub(in crate::world) fn plan(&mut self, pose: Pose, seconds: f32) -> Option<Plan> {
        let is_in_link = self.slot.agent.link().is_some();
        if is_in_link && self.slot.driver.as_ref()?.params.has_manual_traversal {
            self.release_body();
            return None;
        }
        let body = self.host.body_state(self.key, pose.position)?;
        let ride = self.slot.ride.as_deref().copied().unwrap_or_default();
        let motion = Motion {
            position: pose.position,
            velocity: body
                .velocity
                .map_or(self.slot.driven_velocity(), |it| it - ride.last_velocity),
            rotation: body.rotation,
            ride: ride.is_carried.then_some(ride.velocity),
            is_on_platform: ride.is_on_platform,
            seconds,
            is_kinematic: body.kind != BodyKind::Rigid,
        };
        if seconds <= 0.0 || !motion.position.is_finite() || !motion.velocity.is_finite() {
            return None;
        }
        let handling = self.measured().handling;
        self.slot.driver.as_mut()?.handling = handling;
        if !is_in_link {
            // Only a plain node goes exactly where it is sent.
            self.plan_along_path(
                motion,
                body.kind == BodyKind::Plain
                    && !self.slot.is_avoiding()
                    && self.slot.ride.is_none(),
            );
        }
        Some(Plan { body, motion })
    }

    fn plan_along_path(&mut self, mut motion: Motion, may_cruise: bool) {
        motion.position.y += self.slot.params.height_offset;
        // These need their map even while they have no path.
        let is_bound = (self.slot.driver.as_ref())
            .is_some_and(|it| it.handling.is_crawler || it.flight_limits().is_some());
        let is_walker = self.size().is_walker();
        if is_walker || is_bound {
            self.keep_map(motion.seconds);
        }
        if is_walker {
            motion.velocity.y = 0.0;
        }
        let index = if is_bound {
            self.body_surroundings()
        } else {
            self.path_surroundings()
        };
        let (slot, around) = (&mut *self.slot, &self.world.surroundings.all[index]);
        motion.position = around.settled(motion.position);
        if let Some(driver) = &mut slot.driver {
            let is_cast = slot.basis.is_some_and(|basis| basis.is_cast);
            slot.preferred_velocity =
                driver.plan(&mut slot.agent, around, &mut motion, is_cast, may_cruise);
            slot.velocity = motion.velocity;
        }
    }

    /// Turns a plan into a move, after avoidance has run.
    pub(in crate::world) fn carry_out(&mut self, Plan { body, motion }: &Plan) -> Option<Move> {
        let (index, slot) = (self.body_surroundings(), &mut *self.slot);
        let safe = if slot.is_avoiding() {
            slot.velocity
        } else {
            slot.preferred_velocity
        };
        let (around, driver) = (
            &self.world.surroundings.all[index],
            slot.driver.as_mut().filter(|_| slot.is_driver_running)?,
        );
        let (mut step, jump) = match slot.agent.link() {
            None => (driver.steer(around, body, motion, safe), None),
            Some(link) => {
                let manual = self
                    .world
                    .maps
                    .get(slot.map)
                    .zip(link.owner)
                    .and_then(|(map, owner)| map.link(owner));

                slot.followed = None;
                driver.traverse(&mut slot.agent, (&link, manual), around, body, motion)
            }
        };
        let is_level = !around.size.is_walker() || step.velocity.y.abs() < LEVEL_SPEED;
        slot.cruise = (driver.cruise_ticks > 0 && is_level).then(|| Cruise {
            ticks_left: driver.cruise_ticks,
            expected: motion.position + step.velocity * motion.seconds,
            velocity: step.velocity * around.size.freedom(),
            map_version: self.world.maps.get(slot.map).map_or(0, NavMap::version),
        });
        slot.ride.iter().for_each(|ride| ride.add_to(&mut step));
        match jump {
            Some(it @ JumpEvent::TookOff { .. }) => self.emit(AgentEvent::Jump(Box::new(it))),
            // The body has yet to make this move.
            Some(landing) => self.emit_later(AgentEvent::Jump(Box::new(landing))),
            None => {}
        }
        Some(step)
    }
}
