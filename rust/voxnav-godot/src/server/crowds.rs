//! How a node reaches its crowd.

use godot::prelude::*;
use voxnav_core::crowd::Crowd;
use voxnav_core::world::{CrowdKey, CrowdSlot};

use super::instance::with;
use super::maps::refresh_maps;
use super::sources::CrowdSource;
use crate::resources::path_settings::NavPathSettings;
use crate::support::node_ref::NodeRef;
use crate::support::threads;

pub fn add_crowd(node: &Gd<Node3D>, settings: Option<Gd<NavPathSettings>>) -> CrowdKey {
    let source = CrowdSource {
        node: NodeRef::to(node),
        settings,
        target: NodeRef::NONE,
    };
    with(|state| {
        let key = state.world.add_crowd();
        state.sources.crowds.insert(key, source);
        key
    })
}

pub fn remove_crowd(key: CrowdKey) {
    let _dropped_outside_the_lock = with(|state| {
        state.world.remove_crowd(key);
        state.sources.crowds.remove(key)
    });
}

/// For work that doesn't use the map, or the agents' size.
pub fn with_crowd_slot<R: Default>(
    key: CrowdKey,
    work: impl FnOnce(&mut CrowdSlot, &mut CrowdSource) -> R,
) -> R {
    with(|state| {
        let both = state
            .world
            .crowd(key)
            .zip(state.sources.crowds.get_mut(key));
        both.map(|(slot, source)| work(slot, source))
            .unwrap_or_default()
    })
}

/// Runs `work` on a crowd that is where its level is now. Only the main thread can read the level.
pub fn with_crowd<R: Default>(key: CrowdKey, work: impl FnOnce(&mut Crowd) -> R) -> R {
    if threads::is_main() {
        refresh_maps();
    }
    with(|state| {
        if threads::is_main() {
            state.world.prepare_crowd(key, &mut state.sources);
        }
        state
            .world
            .crowd(key)
            .map(|slot| work(&mut slot.crowd))
            .unwrap_or_default()
    })
}
