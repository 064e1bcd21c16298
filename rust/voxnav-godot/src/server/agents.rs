//! How a node reaches its agent.

use std::sync::Arc;

use godot::prelude::*;
use voxnav_core::world::{AgentKey, AgentMut, AgentSlot};

use super::emit::Outbox;
use super::instance::with;
use super::maps::serve_maps;
use super::sources::{AgentNode, AgentSource, Mount};
use super::state::State;
use crate::resources::path_settings::NavPathSettings;
use crate::support::node_ref::NodeRef;
use crate::support::{convert, threads};

/// Which maps a call needs to be up to date.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Maps {
    /// The agent's own map, and the other maps too if the agent is about to choose one.
    Own,
    All,
}

pub fn add_agent(node: &Gd<Node3D>, settings: Option<Gd<NavPathSettings>>) -> AgentKey {
    let source = AgentSource {
        node: Arc::new(AgentNode {
            node: NodeRef::to(node),
            live: Default::default(),
        }),
        body: NodeRef::NONE,
        live_body: Default::default(),
        mount: Mount::Unknown,
        has_collider: false,
        settings,
        target: NodeRef::NONE,
        patrol_points: Array::new(),
        place_query: None,
        driver: None,

        result: None,
    };
    with(|state| {
        let key = state.world.add_agent(convert::owner(node.instance_id()));
        state.sources.agents.insert(key, source);
        state.sources.agent_nodes.insert(node.instance_id());
        key
    })
}

pub fn remove_agent(key: AgentKey) {
    let _dropped_outside_the_lock = with(|state| {
        state.detach_driver(key);
        state.world.remove_agent(key, &mut state.sources);
        let source = state.sources.agents.remove(key)?;
        state.sources.agent_nodes.remove(&source.node.node.id()?);
        Some(source)
    });
}

#[inline]
pub fn read_agent<R: Default>(key: AgentKey, read: impl FnOnce(&AgentSlot) -> R) -> R {
    with(|state| state.world.agent(key).map(read).unwrap_or_default())
}

/// Runs `work` on an agent, for work that doesn't use a map.
#[inline]
pub fn with_agent<R: Default>(key: AgentKey, work: impl FnOnce(&mut AgentMut) -> R) -> R {
    with(|state| {
        state
            .agent(key)
            .map(|mut agent| work(&mut agent))
            .unwrap_or_default()
    })
}

/// Runs `work` on an agent, after bringing `maps` up to date. Only the main thread can read a
/// mapper, so other threads get the maps as they last were.
pub fn with_agent_on<R: Default>(
    maps: Maps,
    key: AgentKey,
    work: impl FnOnce(&mut AgentMut) -> R,
) -> R {
    with_fresh(maps, key, |state| {
        state
            .agent(key)
            .map(|mut agent| work(&mut agent))
            .unwrap_or_default()
    })
}

/// Brings an agent up to date, emits the signals that are due, and then reads the agent. `None` if
/// a handler frees it.
#[inline]
pub fn poll<R>(key: AgentKey, read: impl Fn(&mut AgentMut) -> R) -> Option<R> {
    let ready = with(|state| {
        state
            .agent(key)
            .and_then(|mut agent| agent.try_quick_poll().then(|| read(&mut agent)))
    });
    ready.or_else(|| {
        let updated = with_fresh(Maps::Own, key, |state| {
            let value = state.agent(key).map(|mut agent| {
                agent.poll();
                read(&mut agent)
            });
            if state.world.has_events() {
                Err(Outbox::take(state))
            } else {
                Ok(value)
            }
        });
        updated.unwrap_or_else(|outbox| {
            outbox.send();
            with(|state| state.agent(key).map(|mut agent| read(&mut agent)))
        })
    })
}

/// [`poll`]s for where the body's origin should go next.
///
/// A body that should stay gets its origin to the last digit. In double precision, the core's is
/// rounded, and a script's `direction_to()` would turn the difference into a step at full speed.
pub fn poll_next_position(key: AgentKey) -> Option<Vector3> {
    let next = poll(key, |agent| agent.next_position())?;
    let origin = cfg!(feature = "double-precision").then(|| origin_of(key));
    let stay = origin.flatten().filter(|at| convert::vec3(*at) == next);
    Some(stay.unwrap_or_else(|| convert::vector(next)))
}

fn origin_of(key: AgentKey) -> Option<Vector3> {
    with(|state| {
        let source = state.sources.agents.get(key)?;
        let frame = source.live_body.global_transform();
        Some(
            frame
                .or_else(|| source.node.live.global_transform())?
                .origin,
        )
    })
}

fn with_fresh<R>(maps: Maps, key: AgentKey, work: impl FnOnce(&mut State) -> R) -> R {
    let is_outdated = |state: &mut State| {
        let own = state
            .agent(key)
            .filter(|agent| maps == Maps::Own && !agent.may_search_now())
            .and_then(|agent| agent.map());
        own.map_or_else(
            || state.is_any_map_outdated(),
            |map| state.is_map_outdated(map),
        )
    };
    let done = with(|state| {
        if threads::is_main() && is_outdated(state) {
            Err(work)
        } else {
            Ok(work(state))
        }
    });
    done.unwrap_or_else(|work| {
        serve_maps();
        with(work)
    })
}
