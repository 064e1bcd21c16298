//! NavCrowd3D's members that read its agents.

use godot::prelude::*;
use voxnav_core::crowd::Crowd;

use super::{CHECK, NavCrowd3D};
use crate::server;
use crate::support::convert;

#[godot_api(secondary)]
impl NavCrowd3D {
    /// Returns the number of agents in this crowd.
    #[func]
    fn get_agent_count(&self) -> i64 {
        server::with_crowd_slot(self.key, |slot, _| slot.crowd.ids().len() as i64)
    }

    /// Returns [code]true[/code] if [param id] belongs to an agent of this crowd that has not been removed.
    #[func]
    fn has_agent(&self, id: i64) -> bool {
        server::with_crowd_slot(self.key, |slot, _| slot.crowd.has_agent(id))
    }

    /// Returns the ids of all agents. The order changes only when an agent is removed.
    #[func]
    fn get_ids(&self) -> PackedInt64Array {
        server::with_crowd_slot(self.key, |slot, _| slot.crowd.ids().into())
    }

    /// Returns the global positions of all agents, in the order of [method get_ids].
    #[func]
    fn get_positions(&self) -> PackedVector3Array {
        self.read("get_positions()", |crowd| {
            crowd.positions().map(convert::vector).collect()
        })
    }

    /// Returns the velocities of all agents, in the order of [method get_ids]. Velocities are relative to the level. A
    /// walker's velocity is horizontal, except while the walker crosses a link.
    #[func]
    fn get_velocities(&self) -> PackedVector3Array {
        self.read("get_velocities()", |crowd| {
            crowd.velocities().map(convert::vector).collect()
        })
    }

    /// Returns the global position of a walker's feet or a flyer's centre. If [param id] is not valid, prints an error
    /// and returns [constant Vector3.ZERO].
    #[func]
    fn get_agent_position(&self, id: i64) -> Vector3 {
        let position = self.attempt("get_agent_position()", |crowd| crowd.position(id));
        convert::vector(position.unwrap_or_default())
    }

    /// Returns the ids of the agents whose bodies touch a sphere. [param centre] is a global position, and
    /// [param radius] is in metres.
    #[func]
    fn get_agents_in_sphere(&self, centre: Vector3, radius: f64) -> PackedInt64Array {
        if !CHECK.is_position("a sphere's centre", centre)
            || !CHECK.is_amount("a sphere's radius", radius)
        {
            return PackedInt64Array::new();
        }
        self.read("get_agents_in_sphere()", |crowd| {
            crowd
                .in_sphere(convert::vec3(centre), radius as f32)
                .collect()
        })
    }

    /// Returns the first agent that the line from [param from] to [param to] hits. The dictionary has the agent's
    /// [code]id[/code], and the [code]position[/code] where the line enters the agent's capsule or sphere. The
    /// dictionary is empty if no agent is hit.
    ///
    /// This method ignores walls. Cast a physics ray first, and pass the position of its hit as [param to].
    #[func]
    fn intersect_ray(&self, from: Vector3, to: Vector3) -> VarDictionary {
        let is_valid = [from, to]
            .iter()
            .all(|end| CHECK.is_position("a ray's end", *end));
        let cast = |crowd: &Crowd| crowd.intersect_ray(convert::vec3(from), convert::vec3(to));
        match is_valid
            .then(|| self.read("intersect_ray()", cast))
            .flatten()
        {
            Some((id, position)) => vdict! { "id" => id, "position" => convert::vector(position) },
            None => VarDictionary::new(),
        }
    }
}

impl NavCrowd3D {
    fn read<T: Default>(&self, member: &str, read: impl FnOnce(&Crowd) -> T) -> T {
        self.attempt(member, |crowd| Ok(read(crowd)))
            .unwrap_or_default()
    }
}
