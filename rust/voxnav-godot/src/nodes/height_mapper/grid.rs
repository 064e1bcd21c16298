//! A height mapper's heights, and the map that serves them.

use std::sync::Arc;

use glam::Vec3;
use voxnav_core::navmap::NavMap;
use voxnav_core::terrain::{CostGrid, Terrain};
use voxnav_core::world::MapKey;

use crate::physics::MapperCaster;
use crate::server;

pub(super) struct Grid {
    pub nav_map: NavMap,
    /// Once the map is in the world.
    pub key: Option<MapKey>,
    /// Where the grid was last seen. Godot tells that only to the main thread.
    pub corner: Vec3,
    /// The heights, which are measured from the node.
    pub cost_grid: Option<Arc<CostGrid>>,
    /// The cells that are not walkable, for a grid of so many along a side.
    pub closed: Option<(i32, Arc<Vec<bool>>)>,
    /// `None` if it has to be made again.
    pub terrain: Option<Arc<Terrain>>,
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
        }
    }

    pub fn outdate(&mut self) {
        self.terrain = None;
        server::outdate_maps();
    }
}
