//! The parts of a NavigationMapper3D's state that are not properties.

use std::sync::{Arc, OnceLock};

use glam::DAffine3;

use godot::prelude::*;
use voxnav_core::navmap::NavMap;
use voxnav_core::world::{MapInfo, MapKey};

use super::upkeep::JoinedLevel;

use crate::baking::BackgroundWork;
use crate::server;

/// The mapper's map, and what it was last brought up to date with.
#[derive(Default)]
pub(super) struct MapHandle {
    pub nav_map: OnceLock<NavMap>,
    /// `None` until the map is added to the world.
    pub key: Option<MapKey>,
    /// The level's last known transform.
    pub anchor: Transform3D,
    pub inputs: Option<MapInputs>,
    /// The revision of the links that the map was last given, and the level's transform at that
    /// time.
    pub links: Option<(u64, DAffine3)>,
    /// What other mappers need to know of this one, as it was last published.
    pub level: Option<Arc<JoinedLevel>>,
    /// What `level` was made from.
    pub level_inputs: Option<(Option<MapInputs>, MapInfo, i64)>,
}

impl MapHandle {
    /// Call this when the mapper may have different data, or be in another world.
    pub fn outdate(&mut self) {
        (self.links, self.level_inputs) = (None, None);
        server::outdate_marked_maps();
    }
}

/// Everything that decides which bake a map has, and where the map lies.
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
    /// The colliders' current digest, and the digest of the bake that it was computed for.
    pub digests: Option<(u32, u32)>,
}
