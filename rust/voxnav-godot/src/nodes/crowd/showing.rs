//! What a NavCrowd3D shows of itself while navigation is drawn.

use glam::{DAffine3, Vec3};
use godot::prelude::*;
use voxnav_core::debug::{DebugColor, DebugMesh};

use super::NavCrowd3D;
use crate::drawing::DebugDraw;
use crate::nodes::shown_agent::ShownAgent;
use crate::resources::path_settings::options_of;
use crate::server;

/// Lines are drawn this many metres over the agents' positions, so that the floor doesn't hide them.
const LIFT: f32 = 0.1;

impl NavCrowd3D {
    /// A line from each agent to where it will be in half a second.
    pub(crate) fn draw(&self, draw: &mut DebugDraw) {
        let mut mesh = DebugMesh::default();
        server::with_crowd_slot(self.key, |slot, _| {
            for (at, velocity) in slot.crowd.positions().zip(slot.crowd.velocities()) {
                let ends = [at, at + velocity / 2.0].map(|end| end + Vec3::Y * LIFT);
                mesh.lines.push((ends, DebugColor::VELOCITY));
            }
        });
        draw.draw("velocities", DAffine3::IDENTITY, mesh);
    }

    pub(crate) fn shown_agent(&self) -> ShownAgent {
        ShownAgent {
            name: Some(self.base().get_name()),
            ..ShownAgent::of_settings(options_of(self.settings.as_ref()).search)
        }
    }
}
