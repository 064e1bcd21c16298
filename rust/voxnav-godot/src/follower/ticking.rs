//! What the runtime does for the followers of a running game, after the scripts' physics processing.

use glam::Vec3;
use godot::classes::Engine;
use godot::prelude::*;
use voxnav_core::agent::RouteLink;
use voxnav_core::agent::steering::{self, Crossing, Motion, Pace, PreferredVelocity, Turning};
use voxnav_core::bake::LinkKind;

use super::NavFollower3D;
use super::vehicle::{BodyDriver, Gait, Move};
use crate::convert;
use crate::navigator::Navigator3D;
use crate::node_ref::NodeRef;
use crate::registry::Registry;

pub(super) static IN_TREE: Registry<NavFollower3D> = Registry::new();

/// What a follower means to do in this tick. Signal handlers may free any of its nodes before it does.
pub struct Plan {
    follower: NodeRef<NavFollower3D>,
    navigator: NodeRef<Navigator3D>,
    motion: Motion,
    course: Course,
}

enum Course {
    Steer(PreferredVelocity),
    Cross(RouteLink),
}

pub fn plan() -> Vec<Plan> {
    IN_TREE.nodes().filter_map(Plan::make).collect()
}

pub fn drive(plans: Vec<Plan>) {
    for plan in plans {
        plan.carry_out();
    }
}

impl Plan {
    fn make(mut follower: Gd<NavFollower3D>) -> Option<Self> {
        let pilot = follower.bind().pilot();
        let mut navigator = follower.bind_mut().active_navigator()?;
        Navigator3D::prepare_for(&mut navigator, &pilot);
        if !follower.is_instance_valid() || !navigator.is_instance_valid() {
            return None;
        }
        let link = navigator.bind().link();
        if link.is_some() && !follower.bind().auto_traverse_links {
            follower.bind_mut().let_go();
            return None;
        }
        follower.bind_mut().crossing.take_if(|_| link.is_none());
        let vehicle = follower.bind().vehicle()?;
        let centre = navigator.bind_mut().centre()?;
        let velocity = vehicle.velocity(centre).unwrap_or(follower.bind().velocity);
        let motion = Motion {
            position: convert::vec3(centre),
            velocity: convert::vec3(velocity),
            seconds: follower.get_physics_process_delta_time() as f32,
            is_kinematic: vehicle.is_kinematic(),
        };
        if motion.seconds <= 0.0 || !centre.is_finite() || !velocity.is_finite() {
            return None;
        }
        let course = link.map_or_else(
            || Course::Steer(navigator.bind_mut().plan(&pilot, &motion)),
            Course::Cross,
        );
        Some(Self {
            follower: NodeRef::to(&follower),
            navigator: NodeRef::to(&navigator),
            motion,
            course,
        })
    }

    fn carry_out(self) -> Option<()> {
        let (mut node, mut navigator_node) = (self.follower.get()?, self.navigator.get()?);
        let (mut follower, mut navigator) = (node.bind_mut(), navigator_node.bind_mut());
        let (vehicle, pilot) = (follower.vehicle()?, follower.pilot());
        let (velocity, gait) = match &self.course {
            Course::Steer(bid) => self.steer(bid, &mut navigator, &vehicle),
            Course::Cross(link) => self.cross(link, &mut follower, &mut navigator, &vehicle),
        };
        let is_walker = navigator.is_walker();
        // It leaves a link at the speed at which it can go on.
        follower.velocity = convert::vector(if matches!(gait, Gait::Carried { .. }) {
            velocity.clamp_length_max(pilot.speed)
        } else {
            velocity
        });
        let is_first = follower.first_tick == Engine::singleton().get_physics_frames();
        let turn = follower.turning().and_then(|turning| {
            let turning = if is_walker {
                Turning {
                    most_bank: 0.0,
                    most_pitch: 0.0,
                    ..turning
                }
            } else {
                turning
            };
            let (before, velocity) = (vehicle.rotation()?, convert::vec3(follower.velocity));
            Some((
                before,
                (follower.attitude).turn(before, (&pilot, &turning), &self.motion, velocity),
            ))
        });
        // Moving a node runs its script's notifications, which may call the follower.
        drop((follower, navigator));
        vehicle.apply(&Move {
            centre: convert::vector(self.motion.position),
            velocity: convert::vector(velocity),
            gait,
            turn,
            is_first,
            seconds: self.motion.seconds,
        });
        Some(())
    }

    fn steer(
        &self,
        bid: &PreferredVelocity,
        navigator: &mut Navigator3D,
        vehicle: &BodyDriver,
    ) -> (Vec3, Gait) {
        let (velocity, feet) = (navigator.settle(bid), self.motion.position);
        if !navigator.is_walker() {
            return (velocity, Gait::Free);
        }
        let around = navigator.walker_surroundings();
        if let BodyDriver::Character(_) = vehicle {
            return (velocity, Gait::Walking(around.footing(feet)));
        }
        (
            velocity.with_y(steering::climb_rate(
                &around,
                &self.motion,
                velocity,
                vehicle.gravity(),
            )),
            Gait::Free,
        )
    }

    fn cross(
        &self,
        link: &RouteLink,
        follower: &mut NavFollower3D,
        navigator: &mut Navigator3D,
        vehicle: &BodyDriver,
    ) -> (Vec3, Gait) {
        let Motion {
            position, seconds, ..
        } = self.motion;
        let pace = Pace {
            speed: follower.pilot().speed,
            gravity: vehicle.gravity(),
            travel_cost: navigator.take_through(link),
        };
        let (next, is_over) = follower
            .crossing
            .get_or_insert_with(|| Crossing::begin(link, position))
            .advance(link, pace, seconds);
        if is_over {
            follower.crossing = None;
            navigator.complete_link();
        }
        (
            (next - position) / seconds,
            if link.kind == LinkKind::Manual {
                Gait::Carried {
                    is_teleport: is_over && Crossing::is_teleport(link, pace, seconds),
                }
            } else {
                Gait::Leaping { is_over }
            },
        )
    }
}

impl NavFollower3D {
    /// The navigator, if the follower is to move in this tick.
    fn active_navigator(&mut self) -> Option<Gd<Navigator3D>> {
        if !self.enabled || !self.base().is_inside_tree() || !self.base().can_process() {
            return None;
        }
        if !self
            .found_navigator
            .get()
            .is_some_and(|found| self.is_aboard(&found))
        {
            self.attach();
        }
        if !std::mem::replace(&mut self.has_warned, true) {
            for problem in self.problems() {
                godot_warn!("NavFollower3D at {}: {problem}", self.base().get_path());
            }
        }
        self.found_navigator.get()
    }

    fn vehicle(&self) -> Option<BodyDriver> {
        let is_active = self.enabled && self.base().is_inside_tree();
        BodyDriver::of(self.body().filter(|_| is_active)?)
    }
}
