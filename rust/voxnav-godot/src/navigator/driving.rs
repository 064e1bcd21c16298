//! What a NavFollower3D needs from its navigator.

use glam::Vec3;
use godot::prelude::*;
use voxnav_core::agent::steering::{Knockback, Motion, PreferredVelocity, Steering, Strategy};
use voxnav_core::agent::{RouteLink, Surroundings};
use voxnav_core::query::{GridType, Settings, SightBy};

use super::Navigator3D;
use crate::convert;
use crate::follower::NavFollower3D;
use crate::node_ref::NodeRef;

/// The follower that drives a navigator, and what it asks of the searches.
#[derive(Default)]
pub(super) struct Driver {
    follower: NodeRef<NavFollower3D>,
    /// What the latest search was asked for.
    asked: Option<Needs>,
    /// Whether that search tested sight by physics casts.
    is_cast: bool,
    knock: Knockback,
}

#[derive(Clone, Copy, PartialEq)]
struct Needs {
    curves: bool,
    wall_distance: f32,
}

impl Needs {
    fn of(pilot: &Steering) -> Self {
        Self {
            curves: pilot.strategy == Strategy::Smoothed,
            wall_distance: pilot.wall_distance,
        }
    }
}

impl Driver {
    pub fn adapt(&mut self, settings: &mut Settings) {
        self.is_cast = settings.sight_by != SightBy::Voxels;
        self.asked = self
            .follower
            .get()
            .map(|follower| Needs::of(&follower.bind().pilot()));
        if let Some(needs) = self.asked {
            // A start that was moved out of a wall is the only sure way on to the path.
            settings.include_start = true;
            settings.include_smoothed_path |= needs.curves;
            // A crawler keeps to the walls.
            if settings.grid_type != GridType::Surface {
                settings.obstacle_avoidance_distance = settings
                    .obstacle_avoidance_distance
                    .max(needs.wall_distance);
            }
        }
    }
}

impl Navigator3D {
    /// Has it search as a follower needs from now on.
    pub fn take_driver(&mut self, follower: NodeRef<NavFollower3D>) {
        self.driver.follower = follower;
    }

    /// Brings the navigator up to date for its follower, which may emit its signals.
    pub fn prepare_for(this: &mut Gd<Self>, pilot: &Steering) {
        let mut navigator = this.bind_mut();
        let needs = Some(Needs::of(pilot));
        if std::mem::replace(&mut navigator.driver.asked, needs) != needs {
            navigator.pursuit.repath();
        }
        let events = navigator.follow_when_asked();
        drop(navigator);
        Self::announce(this, events);
    }

    /// The link that the agent is in.
    pub fn link(&self) -> Option<RouteLink> {
        self.pursuit.link()
    }

    /// For a follower that takes the agent through a link: gives what each metre of it counts as.
    pub fn take_through(&mut self, link: &RouteLink) -> f32 {
        self.pursuit.is_carried = true;
        let manual = self
            .map
            .as_ref()
            .zip(link.owner)
            .and_then(|(map, owner)| map.nav_map().link(owner));
        manual.map_or(1.0, |manual| manual.travel_cost)
    }

    /// For a walker, which stands on the floor also before its first search.
    pub fn walker_surroundings(&mut self) -> Surroundings<'_> {
        let (radius, height) = self.agent_size();
        Surroundings {
            nav_map: self.map.as_ref().map(|map| map.nav_map()),
            radius: Some(radius),
            height,
        }
    }

    /// Works out the follower's velocity for this tick, and puts it to avoidance.
    pub fn plan(&mut self, pilot: &Steering, motion: &Motion) -> PreferredVelocity {
        let (mut motion, is_cast) = (*motion, self.driver.is_cast);
        motion.position.y += self.path_height_offset as f32;
        if self.is_walker() {
            self.keep_map(motion.seconds);
            motion.velocity.y = 0.0;
        }
        let (pursuit, around) = self.split();
        motion.position = around.settled(motion.position);
        let desired = pilot.plan(pursuit, &around, &motion, is_cast);
        let alone = pilot.drive(desired, &around, &motion);
        let is_knocked = self.driver.knock.lasts(pilot, &motion);
        let bid = PreferredVelocity::new(pilot, &motion, desired, alone, is_knocked);
        self.velocity = convert::vector(bid.wanted);
        self.avoidance.velocity.set(motion.velocity);
        bid
    }

    /// The velocity to move by, once avoidance has had its turn.
    pub fn settle(&mut self, bid: &PreferredVelocity) -> Vec3 {
        let is_avoiding =
            self.avoidance_enabled && self.base().is_inside_tree() && self.base().can_process();
        self.driver.knock.driven = bid.settle(if is_avoiding {
            self.avoidance.velocity.get()
        } else {
            bid.wanted
        });
        self.driver.knock.driven
    }

    /// For a follower that stops driving: others must not go on expecting the agent to move.
    pub fn release(&mut self) {
        (self.velocity, self.pursuit.is_carried) = (Vector3::ZERO, false);
    }
}
