//! What the runtime does for the followers of a running game, after the scripts' physics processing.

use godot::classes::Engine;
use godot::prelude::*;
use voxnav_core::agent::steering::{Bid, Motion};

use super::NavFollower3D;
use super::vehicle::{Move, Vehicle};
use crate::convert;
use crate::navigator::Navigator3D;
use crate::node_ref::NodeRef;
use crate::roster::Roster;

pub(super) static IN_TREE: Roster<NavFollower3D> = Roster::new();

/// What a follower means to do in this tick. Signal handlers may free any of its nodes before it does.
pub struct Plan {
    follower: NodeRef<NavFollower3D>,
    navigator: NodeRef<Navigator3D>,
    motion: Motion,
    bid: Bid,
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
        let bid = navigator.bind_mut().plan(&pilot, &motion);
        Some(Self {
            follower: NodeRef::to(&follower),
            navigator: NodeRef::to(&navigator),
            motion,
            bid,
        })
    }

    fn carry_out(self) -> Option<()> {
        let (mut node, mut navigator) = (self.follower.get()?, self.navigator.get()?);
        let mut follower = node.bind_mut();
        let (vehicle, pilot) = (follower.vehicle()?, follower.pilot());
        let velocity = navigator.bind_mut().settle(&self.bid);
        follower.velocity = velocity;
        let is_first = follower.first_tick == Engine::singleton().get_physics_frames();
        let turn = follower.turning().and_then(|turning| {
            let (before, velocity) = (vehicle.rotation()?, convert::vec3(velocity));
            let after =
                (follower.attitude).turn(before, (&pilot, &turning), &self.motion, velocity);
            Some((before, after))
        });
        // Moving a node runs its script's notifications, which may call the follower.
        drop(follower);
        vehicle.apply(&Move {
            centre: convert::vector(self.motion.position),
            velocity,
            turn,
            is_first,
            seconds: self.motion.seconds,
        });
        Some(())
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

    fn vehicle(&self) -> Option<Vehicle> {
        let is_active = self.enabled && self.base().is_inside_tree();
        Vehicle::of(self.body().filter(|_| is_active)?)
    }
}
