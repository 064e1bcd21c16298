//! The VoxNav GDExtension: nodes and resources over `voxnav-core`.
//!
//! A class here converts values, holds a key into the core's world and emits signals. Geometry and decisions
//! belong in the core. The modules are layers: each uses only those declared above it.

mod support;

mod physics;

mod resources;

mod server;

mod baking;

mod drawing;

mod nodes;

mod editor;

use godot::init::InitStage;
use godot::prelude::*;

struct VoxNav;

// SAFETY: this is the library's only entry point, and Godot alone calls it.
#[gdextension]
unsafe impl ExtensionLibrary for VoxNav {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Scene {
            support::threads::mark_as_main();
            nodes::own_resource::settle_defaults();
            server::start(nodes::NodeHooks::default());
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            server::shut_down();
        }
    }
}
