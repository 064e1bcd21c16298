//! Navigator3D's members for avoidance and blocking.

use godot::prelude::*;

use super::{CHECK, Navigator3D};
use crate::server;
use crate::support::{convert, threads};

#[godot_api(secondary)]
impl Navigator3D {
    /// Whether a layer, from 1 to 32, is in [member avoidance_layers].
    #[func]
    fn get_avoidance_layer_value(&self, layer_number: i64) -> bool {
        CHECK.has_layer(self.avoidance_layers, layer_number)
    }

    /// Puts a layer, from 1 to 32, into [member avoidance_layers], or takes it out.
    #[func]
    fn set_avoidance_layer_value(&mut self, layer_number: i64, value: bool) {
        self.avoidance_layers = CHECK.with_layer(self.avoidance_layers, layer_number, value);
        self.publish();
    }

    /// Whether a layer, from 1 to 32, is in [member avoidance_mask].
    #[func]
    fn get_avoidance_mask_value(&self, mask_number: i64) -> bool {
        CHECK.has_layer(self.avoidance_mask, mask_number)
    }

    /// Puts a layer, from 1 to 32, into [member avoidance_mask], or takes it out.
    #[func]
    fn set_avoidance_mask_value(&mut self, mask_number: i64, value: bool) {
        self.avoidance_mask = CHECK.with_layer(self.avoidance_mask, mask_number, value);
        self.publish();
    }

    /// Replaces the velocity that avoidance takes the agent to have, which is otherwise the last
    /// safe one. Call it after a teleport or a knock.
    #[func]
    fn set_velocity_forced(&mut self, velocity: Vector3) {
        if !threads::require_access(self, "Navigator3D.set_velocity_forced()") {
            return;
        }
        if CHECK.is_velocity("the forced velocity", velocity) {
            server::with_agent(self.key, |agent| {
                agent.force_velocity(convert::vec3(velocity))
            });
        }
    }

    /// Whether the agent has stopped, and is a cost to the paths of others. While it is,
    /// [method get_next_path_position] is where it stands.
    #[func]
    fn is_blocking(&self) -> bool {
        server::read_agent(self.key, |agent| agent.state().is_blocking())
    }
}
