//! What the server's lock guards: the world, and the engine's objects that belong to it.

use std::sync::Arc;
use std::time::Duration;

use glam::Vec3;
use godot::prelude::*;
use slotmap::SecondaryMap;
use voxnav_core::exec::{Limits, WorkersHandle};
use voxnav_core::world::{AgentKey, AgentMut, Controls, MapKey, NavWorld, Reply, RequestKey};

use super::pools::Pool;
use super::sources::{AgentSource, Sources};
use crate::resources::path_result::NavPathResult;
use crate::support::engine;

/// An answer, as the requester receives it.
pub struct Delivery {
    pub request: RequestKey,
    pub reply: Arc<Reply>,
    pub result: Gd<NavPathResult>,
}

pub(super) type Receiver = Box<dyn FnOnce(Delivery)>;

/// A signal that waits, because its node was outside the tree in `frame`.
pub(super) struct HeldSignal {
    pub frame: u64,
    pub emitter: InstanceId,
    pub name: &'static str,
    pub arguments: Vec<Variant>,
}

/// The settings that all searches share, as scripts see them.
#[derive(Clone, Copy)]
pub struct ManagerSettings {
    pub halt_solvers: bool,
    pub use_threads: bool,
    pub dynamic_load_balancing: bool,
    pub max_compute_load: f64,
    pub max_frame_time_usec: i64,
    /// `None` while drawing follows Debug > Visible Navigation.
    pub debug_enabled: Option<bool>,
}

impl Default for ManagerSettings {
    fn default() -> Self {
        Self {
            halt_solvers: false,
            use_threads: false,
            dynamic_load_balancing: true,
            max_compute_load: Limits::DEFAULT_LOAD.into(),
            max_frame_time_usec: 0,
            debug_enabled: None,
        }
    }
}

impl ManagerSettings {
    /// Whether a running game draws all its navigation.
    pub fn draws_all(&self) -> bool {
        self.debug_enabled.unwrap_or_else(is_navigation_visible)
    }

    pub fn set_draws_all(&mut self, value: bool) {
        self.debug_enabled = Some(value).filter(|_| value != is_navigation_visible());
    }
}

fn is_navigation_visible() -> bool {
    engine::scene_tree().is_some_and(|tree| tree.is_debugging_navigation_hint())
}

pub struct State {
    pub world: NavWorld,
    pub(super) sources: Sources,
    pub(super) receivers: SecondaryMap<RequestKey, Receiver>,
    pub(super) held: Vec<HeldSignal>,
    /// Answers on a mapper that was outside the tree, each with its frame.
    pub(super) held_answers: Vec<(u64, Box<dyn FnOnce()>)>,
    settings: ManagerSettings,
    /// The manager that scripts get as the singleton.
    pub manager: Option<InstanceId>,
}

// SAFETY: what is not `Send` here is `Gd`s and the closures that hold them. Other threads only set up agents that are
// outside the tree and change plain values. They never call a receiver, and the engine counts references atomically.
unsafe impl Send for State {}

impl State {
    pub(super) fn new(workers: fn(Pool) -> WorkersHandle) -> Self {
        Self {
            world: NavWorld::default(),
            sources: Sources {
                agents: SecondaryMap::new(),
                maps: SecondaryMap::new(),
                agent_nodes: Default::default(),
                crowds: SecondaryMap::new(),
                workers,
            },
            receivers: SecondaryMap::new(),
            held: Vec::new(),
            held_answers: Vec::new(),
            settings: ManagerSettings::default(),
            manager: None,
        }
    }

    #[inline]
    pub fn agent(&mut self, key: AgentKey) -> Option<AgentMut<'_>> {
        self.world.agent_mut(key, &mut self.sources)
    }

    pub fn source(&mut self, key: AgentKey) -> Option<&mut AgentSource> {
        self.sources.agents.get_mut(key)
    }

    pub fn mapper(&self, map: Option<MapKey>) -> Option<Gd<Node3D>> {
        self.sources.maps.get(map?)?.node.get()
    }

    pub fn settings(&self) -> ManagerSettings {
        self.settings
    }

    pub fn change_settings(&mut self, change: impl FnOnce(&mut ManagerSettings)) {
        change(&mut self.settings);
        let settings = self.settings;
        self.world.requests().controls = Controls {
            limits: Limits {
                load: settings
                    .dynamic_load_balancing
                    .then_some(settings.max_compute_load as f32),
                time: (settings.max_frame_time_usec > 0)
                    .then(|| Duration::from_micros(settings.max_frame_time_usec as u64)),
            },
            is_halted: settings.halt_solvers,
            uses_threads: settings.use_threads,
        };
    }

    /// Detaches an agent's follower, which then looks for an agent again.
    pub fn detach_driver(&mut self, key: AgentKey) {
        if let Some(driver) = self.source(key).and_then(|source| source.driver.take()) {
            driver.detach();
            self.agent(key).iter_mut().for_each(AgentMut::remove_driver);
        }
    }

    /// The result of an agent's latest search.
    pub fn latest_result(&mut self, key: AgentKey) -> Option<Gd<NavPathResult>> {
        let reply = self.world.agent(key)?.reply()?.clone();
        Some(self.agent_result(key, &reply))
    }

    /// A reply becomes a result once, so that a signal and a getter give the same object.
    pub(super) fn agent_result(&mut self, key: AgentKey, reply: &Arc<Reply>) -> Gd<NavPathResult> {
        if let Some((_, result)) = self
            .source(key)
            .and_then(|source| source.result.as_ref())
            .filter(|(of, _)| Arc::ptr_eq(of, reply))
        {
            return result.clone();
        }
        let result = self.result_of(reply);
        if self
            .world
            .agent(key)
            .and_then(|agent| agent.reply())
            .is_some_and(|latest| Arc::ptr_eq(latest, reply))
        {
            self.sources.agents[key].result = Some((reply.clone(), result.clone()));
        }
        result
    }

    pub(super) fn result_of(&self, reply: &Reply) -> Gd<NavPathResult> {
        NavPathResult::report(&reply.answer, &reply.options, reply.usage, |point| {
            self.other_map(reply.map?, point)
        })
    }

    /// If another map holds a point, the names of the mapper of `map` and of the other mapper.
    pub(super) fn other_map(&self, map: MapKey, point: Vec3) -> Option<[StringName; 2]> {
        let other = self.world.maps().neighbour_at(map, point);
        let [own, other] = [self.mapper(Some(map))?, self.mapper(other)?];
        // Instances of one room have mappers of one name.
        let is_alike = own.get_name() == other.get_name();
        Some(
            [own, other].map(|it| match is_alike && it.is_inside_tree() {
                true => it.get_path().get_concatenated_names(),
                false => it.get_name(),
            }),
        )
    }
}
