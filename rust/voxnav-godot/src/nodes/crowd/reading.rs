//! NavCrowd3D's members that read its agents.

use godot::prelude::*;
use voxnav_core::crowd::Crowd;

use super::{CHECK, NavCrowd3D};
use crate::server;
use crate::support::convert;

#[godot_api(secondary)]
impl NavCrowd3D {
    /// How many agents it has.
    #[func]
    fn get_agent_count(&self) -> i64 {
        server::with_crowd_slot(self.key, |slot, _| slot.crowd.ids().len() as i64)
    }

    /// Whether an id is that of one of its agents, and has not been removed.
    #[func]
    fn has_agent(&self, id: i64) -> bool {
        server::with_crowd_slot(self.key, |slot, _| slot.crowd.has_agent(id))
    }

    /// The ids of all agents. Their order changes only when one is removed.
    #[func]
    fn get_ids(&self) -> PackedInt64Array {
        server::with_crowd_slot(self.key, |slot, _| slot.crowd.ids().into())
    }

    /// The positions of all agents, in the order of [method get_ids].
    #[func]
    fn get_positions(&self) -> PackedVector3Array {
        self.read("get_positions()", |crowd| {
            crowd.positions().map(convert::vector).collect()
        })
    }

    /// The velocities of all agents, in the order of [method get_ids]. They are relative to the level, and a walker's is
    /// level outside links.
    #[func]
    fn get_velocities(&self) -> PackedVector3Array {
        self.read("get_velocities()", |crowd| {
            crowd.velocities().map(convert::vector).collect()
        })
    }

    /// A walker's feet, or a flyer's centre. Zero after an error.
    #[func]
    fn get_agent_position(&self, id: i64) -> Vector3 {
        let position = self.attempt("get_agent_position()", |crowd| crowd.position(id));
        convert::vector(position.unwrap_or_default())
    }

    /// The agents whose bodies touch a sphere.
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

    /// The first agent that a segment meets: its [code]id[/code], and the [code]position[/code] at which the segment
    /// enters its capsule or sphere. It is empty on a miss. Walls don't stop it, so end the segment where a physics ray does.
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
