//! Attaches a follower to its navigator's agent, as that agent's driver. The world does the rest.

use std::sync::Arc;

use godot::prelude::*;
use voxnav_core::world::AgentMut;

use super::{NavFollower3D, WAITING};
use crate::physics::BodyDriver;
use crate::server::{self, DriverSource};

pub fn attach_waiting() {
    for mut follower in WAITING.nodes() {
        follower.bind_mut().try_to_start();
    }
}

impl NavFollower3D {
    fn try_to_start(&mut self) {
        if !self.enabled || !self.is_processing {
            return;
        }
        if self.attach() {
            WAITING.remove(self.base().instance_id());
        }
        if !std::mem::replace(&mut self.is_checked, true) {
            for problem in self.problems() {
                godot_warn!("NavFollower3D at {}: {problem}", self.base().get_path());
            }
        }
    }

    /// Returns whether the follower drives an agent afterwards. An agent has one driver, and an
    /// enabled follower displaces a disabled follower.
    pub(super) fn attach(&mut self) -> bool {
        let Some((navigator, node)) = self
            .find_navigator()
            .filter(|found| self.is_aboard(found))
            .zip(self.body())
        else {
            return false;
        };
        let (key, follower) = (navigator.bind().key(), self.base().instance_id());
        let body = server::with(|state| {
            match &state.source(key)?.driver {
                Some(driver) if driver.follower == follower => return Some(driver.body.clone()),
                Some(driver) if driver.body.is_enabled() || !self.enabled => return None,
                _ => state.detach_driver(key),
            }
            let body = Arc::new(BodyDriver::new(&node, self.first_tick));
            state.source(key)?.driver = Some(DriverSource {
                follower,
                body: body.clone(),
                on_detached: |follower| WAITING.add(follower),
            });
            Some(body)
        });
        self.attached = body.map(|body| (key, body));
        self.publish();
        self.attached.is_some()
    }

    /// Releases the agent. A follower in the tree looks for an agent again in the next tick.
    pub(super) fn detach(&mut self) {
        if self.with_agent(|_| true)
            && let Some((key, _)) = self.attached.take()
        {
            server::with(|state| state.detach_driver(key));
        }
    }

    /// Gives the agent's driver this follower's properties.
    pub(super) fn publish(&self) {
        let (params, is_running) = (self.params(), self.enabled && self.is_processing);
        self.with_agent(|agent| {
            agent.set_driver(params, is_running);
            match &self.attached {
                // SAFETY: the body is this node's parent. It leaves the tree before it is freed, and this node then detaches.
                Some((_, body)) if self.enabled => unsafe { body.enable() },
                other => other.iter().for_each(|(_, body)| body.disable()),
            }
        });
    }

    /// Runs `work` on the follower's agent, if the follower still drives it.
    pub(super) fn with_agent<R: Default>(&self, work: impl FnOnce(&mut AgentMut) -> R) -> R {
        let worked = self.attached.as_ref().and_then(|(key, body)| {
            server::with(|state| {
                state
                    .source(*key)?
                    .driver
                    .as_ref()
                    .filter(|driver| Arc::ptr_eq(&driver.body, body))?;
                Some(work(&mut state.agent(*key)?))
            })
        });
        worked.unwrap_or_default()
    }
}
