//! How the project's physics engine is set up, and where it differs from the editor's gizmos.

use std::sync::OnceLock;

use glam::DAffine3;
use godot::classes::{Engine, ProjectSettings};
use godot::prelude::*;
use voxnav_core::bake::{self, Collider};

fn setting(name: &str) -> Variant {
    ProjectSettings::singleton().get_setting_with_override(name)
}

/// Whether physics has its own thread. A space can then be queried only in the physics step.
pub fn has_own_thread() -> bool {
    setting("physics/3d/run_on_separate_thread").booleanize()
}

pub fn can_query_now() -> bool {
    Engine::singleton().is_in_physics_frame() || !has_own_thread()
}

/// One body's shapes, which are in its own space, with the scales that the engine gives them.
pub fn as_collided(mut shapes: Vec<Collider>, world_from_body: DAffine3) -> Vec<Collider> {
    static IS_JOLT: OnceLock<bool> = OnceLock::new();
    if *IS_JOLT.get_or_init(|| {
        setting("physics/3d/physics_engine")
            .to_string()
            .contains("Jolt")
    }) {
        bake::even_out_scales(&mut shapes, world_from_body.matrix3);
    }
    shapes
}
