//! Something that the rendering server shows, with no node.

use godot::classes::RenderingServer;
use godot::classes::rendering_server::ShadowCastingSetting;
use godot::prelude::*;

use crate::support::engine;

/// The editor's render layer for gizmos, which its View menu switches.
const GIZMO_LAYER: u32 = 1 << 26;

pub(super) struct Instance {
    pub rid: Rid,
    /// The scenario and the transform last sent to the rendering server. Sending them again would
    /// make the editor redraw.
    placed: Option<(Rid, Transform3D)>,
}

impl Instance {
    pub fn new() -> Self {
        let mut server = RenderingServer::singleton();
        let rid = server.instance_create();
        server.instance_geometry_set_cast_shadows_setting(rid, ShadowCastingSetting::OFF);
        if engine::is_editor() {
            server.instance_set_layer_mask(rid, GIZMO_LAYER);
        }
        Self { rid, placed: None }
    }

    pub fn place(&mut self, scenario: Rid, transform: Transform3D) {
        let placed = (scenario, transform);
        if transform.is_finite() && self.placed.replace(placed) != Some(placed) {
            RenderingServer::singleton().instance_set_scenario(self.rid, scenario);
            RenderingServer::singleton().instance_set_transform(self.rid, transform);
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.rid);
    }
}
