//! NavCrowd3D's members that add agents, remove them and give them orders.

use godot::prelude::*;
use voxnav_core::crowd::{Crowd, CrowdError};

use super::drawing::Extra;
use super::{CHECK, NavCrowd3D};
use crate::server;
use crate::support::log::log_error;
use crate::support::node_ref::NodeRef;
use crate::support::{convert, validate};

/// What is returned in place of an id when no agent was added.
const NO_AGENT: i64 = -1;

#[godot_api(secondary)]
impl NavCrowd3D {
    /// Adds an agent at a global position. Returns the agent's id, or -1 if there is an error. Ids are never reused.
    ///
    /// Within the next few frames, the agent is moved to the nearest point where it fits, if there is such a point
    /// within [member NavPathSettings.max_snap_distance]. A walker in the air is placed on the floor below. A crowd
    /// holds at most a million agents.
    #[func]
    fn add_agent(&mut self, position: Vector3) -> i64 {
        let add = |crowd: &mut Crowd| crowd.add([convert::vec3(position)].into_iter());
        let id = CHECK
            .is_position("an agent's position", position)
            .then(|| self.attempt("add_agent()", add));
        id.flatten().unwrap_or(NO_AGENT)
    }

    /// Adds an agent at each position, like [method add_agent]. Returns the ids in the same order, with -1 for a
    /// position that is not finite. If the crowd would have too many agents, adds no agents and returns an empty array.
    #[func]
    fn add_agents(&mut self, positions: PackedVector3Array) -> PackedInt64Array {
        let positions = positions.as_slice();
        let (good, bad): (Vec<_>, Vec<_>) =
            positions.iter().partition(|it| validate::is_position(**it));
        let add = |crowd: &mut Crowd| crowd.add(good.into_iter().map(convert::vec3));
        let Some(first) = self.attempt("add_agents()", add) else {
            return PackedInt64Array::new();
        };
        if let Some(position) = bad.first() {
            CHECK.is_position("an agent's position", *position);
        }
        let mut ids = first..;
        let id_of = |it: &Vector3| validate::is_position(*it).then(|| ids.next()).flatten();
        positions
            .iter()
            .map(id_of)
            .map(|id| id.unwrap_or(NO_AGENT))
            .collect()
    }

    /// Removes an agent. In the order of [method get_ids], the last agent takes the place of the removed agent.
    #[func]
    fn remove_agent(&mut self, id: i64) {
        self.attempt("remove_agent()", |crowd| crowd.remove(id));
    }

    /// Removes all agents.
    #[func]
    fn clear(&mut self) {
        if self.allows("clear()") {
            server::with_crowd_slot(self.key, |slot, _| slot.crowd.clear());
        }
    }

    /// Moves an agent to a global position instantly, and sets its velocity to zero. The agent keeps its target.
    #[func]
    fn teleport_agent(&mut self, id: i64, position: Vector3) {
        if CHECK.is_position("an agent's position", position) {
            self.attempt("teleport_agent()", |crowd| {
                crowd.teleport(id, convert::vec3(position))
            });
        }
    }

    /// Adds [param velocity] to an agent's velocity, for example after an explosion. The agent loses the extra velocity
    /// at the rate of [member acceleration]. Walls, ledges and other agents stop a pushed agent, and a walker stays on
    /// the floor.
    #[func]
    fn push_agent(&mut self, id: i64, velocity: Vector3) {
        if CHECK.is_velocity("a push", velocity) {
            self.attempt("push_agent()", |crowd| {
                crowd.push(id, convert::vec3(velocity))
            });
        }
    }

    /// Sets the speed of one agent, in metres per second. Pass -1 to use the crowd's [member speed] again.
    #[func]
    fn set_agent_speed(&mut self, id: i64, speed: f64) {
        let own = Some(speed).filter(|it| *it != -1.0);
        if own.is_none_or(|it| CHECK.is_amount("an agent's speed", it)) {
            self.attempt("set_agent_speed()", |crowd| {
                crowd.set_speed(id, own.map(convert::single))
            });
        }
    }

    /// Sets the colour of an agent's [MultiMesh] instance, starting from the next physics tick. Turn on
    /// [member MultiMesh.use_colors] first.
    #[func]
    fn set_agent_color(&mut self, id: i64, color: Color) {
        self.decorate("set_agent_color()", id, Extra::Colour, color);
    }

    /// Sets the custom data of an agent's [MultiMesh] instance, starting from the next physics tick. A shader reads the
    /// data as [code]INSTANCE_CUSTOM[/code]. Turn on [member MultiMesh.use_custom_data] first.
    #[func]
    fn set_agent_custom_data(&mut self, id: i64, data: Color) {
        self.decorate("set_agent_custom_data()", id, Extra::CustomData, data);
    }

    /// Gives one agent its own target, as a global position. Each different target needs its own search, so use
    /// [method set_agents_target] to send a group to one place.
    #[func]
    fn set_agent_target(&mut self, id: i64, position: Vector3) {
        self.send("set_agent_target()", &[id], position);
    }

    /// Gives several agents the same target, as a global position. The agents spread out around the target and stop.
    #[func]
    fn set_agents_target(&mut self, ids: PackedInt64Array, position: Vector3) {
        self.send("set_agents_target()", ids.as_slice(), position);
    }

    /// Clears an agent's own target, so that the agent goes to the crowd's target again.
    #[func]
    fn clear_agent_target(&mut self, id: i64) {
        self.attempt("clear_agent_target()", |crowd| {
            crowd.set_agent_target(id, None)
        });
    }

    /// Clears [member target_position] and [member target_node]. All agents stop, except those that have their own
    /// target.
    #[func]
    fn stop(&mut self) {
        if self.allows("stop()") {
            server::with_crowd_slot(self.key, |slot, source| {
                source.target = NodeRef::NONE;
                slot.crowd.set_target(None);
            });
        }
    }
}

impl NavCrowd3D {
    /// Runs a member's work, and reports what goes wrong.
    pub(super) fn attempt<T>(
        &self,
        member: &str,
        work: impl FnOnce(&mut Crowd) -> Result<T, CrowdError>,
    ) -> Option<T> {
        let outcome = self
            .allows(member)
            .then(|| server::with_crowd(self.key, |crowd| Some(work(crowd))));
        outcome
            .flatten()?
            .inspect_err(|error| log_error!("NavCrowd3D.{member}: {error}."))
            .ok()
    }

    fn decorate(&mut self, member: &str, id: i64, extra: Extra, value: Color) {
        if self.attempt(member, |crowd| crowd.row_of(id)).is_none() {
            return;
        }
        let multimesh = self
            .drawing
            .instance
            .get()
            .and_then(|it| it.get_multimesh());
        let (property, is_on) = match extra {
            Extra::Colour => (
                "use_colors",
                multimesh.is_some_and(|it| it.is_using_colors()),
            ),
            Extra::CustomData => (
                "use_custom_data",
                multimesh.is_some_and(|it| it.is_using_custom_data()),
            ),
        };
        match is_on {
            true => self.drawing.pending.extend([((id, extra), value)]),
            false => log_error!(
                "NavCrowd3D.{member}: give multimesh_instance a MultiMesh that has {property} on."
            ),
        }
    }

    /// A bad id doesn't keep the other agents from their order.
    fn send(&self, member: &str, ids: &[i64], position: Vector3) {
        if CHECK.is_position("a target", position) {
            let point = Some(convert::vec3(position));
            self.attempt(member, |crowd| {
                let outcomes = ids.iter().map(|id| crowd.set_agent_target(*id, point));
                outcomes
                    .filter_map(Result::err)
                    .reduce(|first, _| first)
                    .map_or(Ok(()), Err)
            });
        }
    }

    pub(super) fn add_initial_agents(&self) {
        let (centre, count) = (
            self.base().get_global_position(),
            self.initial_count as usize,
        );
        if count > 0 && CHECK.is_position("its position", centre) {
            self.attempt("initial_count", |crowd| {
                crowd.add_round(convert::vec3(centre), count)
            });
        }
    }
}
