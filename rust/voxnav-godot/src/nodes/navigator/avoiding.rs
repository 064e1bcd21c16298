//! Navigator3D's members for avoidance and blocking.

use godot::prelude::*;

use super::{CHECK, Navigator3D};
use crate::server;
use crate::support::{convert, threads};

#[godot_api(secondary)]
impl Navigator3D {
    /// Returns [code]true[/code] if [member avoidance_layers] contains the layer [param layer_number], which is from 1
    /// to 32.
    #[func]
    fn get_avoidance_layer_value(&self, layer_number: i64) -> bool {
        CHECK.has_layer(self.avoidance_layers, layer_number)
    }

    /// Adds the layer [param layer_number] (from 1 to 32) to [member avoidance_layers] if [param value] is
    /// [code]true[/code]. Otherwise, removes the layer.
    #[func]
    fn set_avoidance_layer_value(&mut self, layer_number: i64, value: bool) {
        self.avoidance_layers = CHECK.with_layer(self.avoidance_layers, layer_number, value);
        self.publish();
    }

    /// Returns [code]true[/code] if [member avoidance_mask] contains the layer [param mask_number], which is from 1
    /// to 32.
    #[func]
    fn get_avoidance_mask_value(&self, mask_number: i64) -> bool {
        CHECK.has_layer(self.avoidance_mask, mask_number)
    }

    /// Adds the layer [param mask_number] (from 1 to 32) to [member avoidance_mask] if [param value] is
    /// [code]true[/code]. Otherwise, removes the layer.
    #[func]
    fn set_avoidance_mask_value(&mut self, mask_number: i64, value: bool) {
        self.avoidance_mask = CHECK.with_layer(self.avoidance_mask, mask_number, value);
        self.publish();
    }

    /// Tells avoidance the agent's actual velocity. Normally, avoidance assumes that the agent moves at the last safe
    /// velocity. Call this method after you teleport or push the agent.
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

    /// Returns [code]true[/code] if the agent is blocking: it has stopped, and adds a cost to other agents' paths.
    /// While the agent blocks, [method get_next_path_position] returns the parent's current position. See
    /// [member block_after_duration].
    #[func]
    fn is_blocking(&self) -> bool {
        server::read_agent(self.key, |agent| agent.state().is_blocking())
    }
}
