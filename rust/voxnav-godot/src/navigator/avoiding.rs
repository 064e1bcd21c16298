//! Navigator3D's avoidance: gathers the agents of each world, and hands out their safe velocities.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

use glam::Vec3;
use godot::prelude::*;
use voxnav_core::agent::{self, AvoidanceParams, Avoider, Space, Surroundings};

use super::Navigator3D;
use super::members::{VET, is_velocity};
use crate::map_link::MapLink;
use crate::registry::Registry;
use crate::{convert, requests, runtime, threads};

/// The navigators in the tree that have avoidance on.
pub(super) static AVOIDING: Registry<Navigator3D> = Registry::new();

#[derive(Default)]
pub(super) struct Avoidance {
    /// The agent is taken to move as it was last told to.
    pub velocity: Rc<Cell<Vec3>>,
    world: Option<InstanceId>,
}

/// The agents of one world.
#[derive(Default)]
struct Crowd {
    /// Each with its velocity, which saves borrowing it again.
    navigators: Vec<(Gd<Navigator3D>, Rc<Cell<Vec3>>)>,
    agents: Vec<Avoider>,
    maps: Vec<Space>,
    /// The place in `maps`, if there is a map, for each mapper and the bits of each walker's size.
    mappers: BTreeMap<(InstanceId, Option<[u32; 2]>), Option<usize>>,
}

/// Finds the safe velocity of every navigator that avoids and is not paused, and announces it.
pub fn avoid() {
    let Some(seconds) = AVOIDING
        .first()
        .map(|first| first.get_physics_process_delta_time())
    else {
        return;
    };
    // Handlers move bodies. That is the game's work, and must not starve the searches.
    let signal = StringName::from("velocity_computed");
    for (mut navigator, velocity) in requests::charged(|| safe_velocities(seconds as f32)) {
        if navigator.is_instance_valid() {
            navigator
                .upcast_mut::<Object>()
                .emit_signal(&signal, vslice![convert::vector(velocity)]);
        }
    }
}

fn safe_velocities(seconds: f32) -> Vec<(Gd<Navigator3D>, Vec3)> {
    let mut crowds = BTreeMap::<_, Crowd>::new();
    for mut node in AVOIDING.nodes().filter(|node| node.can_process()) {
        let mut navigator = node.bind_mut();
        if let Some(mut agent) = navigator.avoider(seconds) {
            let crowd = crowds.entry(navigator.avoidance.world).or_default();
            // A link leads off the floor, or through a wall.
            let map = navigator
                .map
                .as_ref()
                .filter(|_| navigator.link().is_none());
            agent.map = map.and_then(|map| crowd.index_of(map, &agent));
            let velocity = navigator.avoidance.velocity.clone();
            drop(navigator);
            crowd.agents.push(agent);
            crowd.navigators.push((node, velocity));
        }
    }
    let mut answers = Vec::new();
    for crowd in crowds.into_values() {
        let velocities = agent::avoid(&crowd.agents, &crowd.maps, seconds);
        for ((navigator, kept), velocity) in crowd.navigators.into_iter().zip(velocities) {
            kept.set(velocity);
            answers.push((navigator, velocity));
        }
    }
    answers
}

impl Crowd {
    fn index_of(&mut self, map: &MapLink, agent: &Avoider) -> Option<usize> {
        let size = agent
            .height
            .map(|height| [agent.radius, height].map(f32::to_bits));
        *self.mappers.entry((map.id(), size)).or_insert_with(|| {
            map.refresh();
            self.maps.push(
                Surroundings {
                    nav_map: Some(map.nav_map()),
                    radius: Some(agent.radius),
                    height: agent.height,
                }
                .space()?,
            );
            Some(self.maps.len() - 1)
        })
    }
}

#[godot_api(secondary)]
impl Navigator3D {
    /// Whether a layer, from 1 to 32, is in [member avoidance_layers].
    #[func]
    fn get_avoidance_layer_value(&self, layer_number: i64) -> bool {
        VET.has_layer(self.avoidance_layers, layer_number)
    }

    /// Puts a layer, from 1 to 32, into [member avoidance_layers], or takes it out.
    #[func]
    fn set_avoidance_layer_value(&mut self, layer_number: i64, value: bool) {
        self.avoidance_layers = VET.with_layer(self.avoidance_layers, layer_number, value);
    }

    /// Whether a layer, from 1 to 32, is in [member avoidance_mask].
    #[func]
    fn get_avoidance_mask_value(&self, mask_number: i64) -> bool {
        VET.has_layer(self.avoidance_mask, mask_number)
    }

    /// Puts a layer, from 1 to 32, into [member avoidance_mask], or takes it out.
    #[func]
    fn set_avoidance_mask_value(&mut self, mask_number: i64, value: bool) {
        self.avoidance_mask = VET.with_layer(self.avoidance_mask, mask_number, value);
    }

    /// Replaces the velocity that avoidance takes the agent to have, which is otherwise the last
    /// safe one. Call it after a teleport or a knock.
    #[func]
    fn set_velocity_forced(&mut self, velocity: Vector3) {
        if !threads::require_access(self, "Navigator3D.set_velocity_forced()") {
            return;
        }
        if is_velocity("the forced velocity", velocity) {
            self.avoidance.velocity.set(convert::vec3(velocity));
        }
    }
}

impl Navigator3D {
    pub(super) fn enrol_for_avoidance(&mut self) {
        let id = self.base().instance_id();
        if self.avoidance_enabled && self.base().is_inside_tree() && !runtime::is_editor() {
            self.avoidance.world = self.base().get_world_3d().map(|world| world.instance_id());
            AVOIDING.add(id);
        } else {
            AVOIDING.remove(id);
        }
    }

    /// `None` for an agent that is nowhere: one such must not spoil its neighbours' velocities.
    fn avoider(&mut self, seconds: f32) -> Option<Avoider> {
        self.keep_map(seconds);
        let (radius, height) = self.agent_size();
        let centre = convert::vec3(self.centre()?) + Vec3::Y * height.unwrap_or(0.0) / 2.0;
        (centre.is_finite() && radius.is_finite()).then(|| Avoider {
            centre,
            radius,
            height,
            velocity: self.avoidance.velocity.get(),
            wanted: convert::vec3(self.velocity),
            is_patient: self.pursuit.block_rules.block_after_duration,
            params: AvoidanceParams {
                max_speed: self.max_speed as f32,
                neighbor_distance: self.neighbor_distance as f32,
                max_neighbors: self.max_neighbors as usize,
                time_horizon: self.time_horizon_agents as f32,
                layers: self.avoidance_layers as u32,
                mask: self.avoidance_mask as u32,
                priority: self.avoidance_priority as f32,
            },
            map: None,
        })
    }
}
