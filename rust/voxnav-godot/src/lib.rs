//! The VoxNav GDExtension: nodes and resources over `voxnav-core`.
//!
//! A class here converts values, holds handles and emits signals. Geometry and decisions belong
//! in the core.

mod complaints;
mod convert;
mod drawing;
mod editor;
mod follower;
mod height_mapper;
mod link;
mod manager;
mod map_data;
mod map_link;
mod mapper;
mod names;
mod navigator;
mod node_ref;
mod obstacle;
mod optional;
mod own_resource;
mod own_settings;
mod path_result;
mod path_settings;
mod path_solver;
mod physics;
mod quitting;
mod registry;
mod requests;
mod roof;
mod runtime;
mod signals;
mod threads;
mod vetting;

use godot::init::InitStage;
use godot::prelude::*;

struct VoxNav;

// SAFETY: this is the library's only entry point, and Godot alone calls it.
#[gdextension]
unsafe impl ExtensionLibrary for VoxNav {
    fn on_stage_init(stage: InitStage) {
        if stage == InitStage::Scene {
            threads::mark_as_main();
            own_resource::settle_defaults();
            runtime::start();
        }
    }

    fn on_stage_deinit(stage: InitStage) {
        if stage == InitStage::Scene {
            runtime::shut_down();
        }
    }
}
