//! A height mapper's heights, and the map that serves them.

use std::sync::Arc;

use glam::Vec3;
use voxnav_core::navmap::NavMap;
use voxnav_core::terrain::{CostGrid, Heights, Terrain};
use voxnav_core::world::MapKey;

use crate::physics::MapperCaster;
use crate::server;

pub(super) struct Grid {
    pub nav_map: NavMap,
    /// `None` until the map is added to the world.
    pub key: Option<MapKey>,
    /// The grid's last known corner. Godot gives global transforms only to the main thread.
    pub corner: Vec3,
    /// The heights, which are measured from the node.
    pub cost_grid: Option<Arc<CostGrid>>,
    /// The number of cells along a side, and which cells are not walkable.
    pub closed: Option<(i32, Arc<Vec<bool>>)>,
    /// `None` if the terrain must be rebuilt.
    pub terrain: Option<Arc<Terrain>>,
    /// The heights of `data` that were last taken or given, and whether they have yet to be compared with their source.
    pub saved: Option<Heights>,
    pub is_unchecked: bool,
}

impl Grid {
    pub fn new(caster: MapperCaster) -> Self {
        Self {
            nav_map: NavMap::for_terrain(Some(Arc::new(caster))),
            key: None,
            corner: Vec3::ZERO,
            cost_grid: None,
            closed: None,
            terrain: None,
            saved: None,
            is_unchecked: false,
        }
    }

    pub fn outdate(&mut self) {
        self.terrain = None;
        server::outdate_maps();
    }
}
