//! The parts of a NavigationMapper3D's state that are no properties.

use std::sync::OnceLock;

use godot::prelude::*;
use voxnav_core::navmap::NavMap;
use voxnav_core::world::MapKey;

use crate::baking::BackgroundWork;
use crate::server;

/// The mapper's map, and what it was last brought up to date with.
#[derive(Default)]
pub(super) struct MapHandle {
    pub nav_map: OnceLock<NavMap>,
    /// Once the map is in the world.
    pub key: Option<MapKey>,
    /// Where the level was last seen.
    pub anchor: Transform3D,
    pub inputs: Option<MapInputs>,
    /// The revision of the links that the map was last given, and where the level was.
    pub links: Option<(u64, Transform3D)>,
}

impl MapHandle {
    /// For a mapper that may have other data, or be in another world.
    pub fn outdate(&mut self) {
        self.links = None;
        server::outdate_maps();
    }
}

/// All that decides which bake a map has, and where.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct MapInputs {
    /// The data, and its revision.
    pub data: Option<(InstanceId, u64)>,
    pub anchor: Transform3D,
    pub is_awaited: bool,
}

/// What is known of the colliders as they are now.
#[derive(Default)]
pub(super) struct StalenessCheck {
    pub work: Option<BackgroundWork<u32>>,
    /// Their digest, and that of the bake that it was taken for.
    pub digests: Option<(u32, u32)>,
}
