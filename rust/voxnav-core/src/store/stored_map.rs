//! The contents of a saved map.

use std::sync::Arc;

use glam::DAffine3;

use crate::bake::BakedMap;

/// A bake, with all that is needed to use it again.
#[derive(Clone, Debug, PartialEq)]
pub struct StoredMap {
    pub map: Arc<BakedMap>,
    /// From map space to the space of whatever the map is anchored to.
    pub anchor_from_map: DAffine3,
    /// The [`super::fingerprint`] of the settings that the map was baked with.
    pub settings: u32,
    /// The [`crate::bake::digest`] of the colliders that the map was baked from, if it was baked
    /// from colliders.
    pub level: Option<u32>,
    /// Whether it was baked for version 1 of the format, which has no detail finer than a voxel.
    /// It is then saved in that version again.
    pub is_from_version_1: bool,
}
