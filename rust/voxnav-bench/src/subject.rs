//! VoxNav on a benchmark map, through the same requests that a game makes.

use std::sync::Arc;

use voxnav_core::bake::BakedMap;
use voxnav_core::exec::WorkersHandle;
use voxnav_core::map::Placement;
use voxnav_core::navmap::{NavMap, PlacedBake};
use voxnav_core::request::{Answer, GridType, Request, Settings};
use voxnav_core::view::Layout;
use voxnav_core::voxel::{BitGrid, Voxel};

pub struct Subject {
    nav_map: NavMap,
    placement: Placement,
}

/// The default settings, for the point agent that the listed lengths are for.
pub fn default_search() -> Settings {
    Settings {
        agent_radius: 0.0,
        ..Settings::default()
    }
}

/// The settings that must give exactly the listed lengths.
pub fn exact_search() -> Settings {
    Settings {
        grid_type: GridType::Normal,
        heuristic_weight: 1.0,
        los_optimization: false,
        ..default_search()
    }
}

impl Subject {
    /// A voxel to the metre.
    pub fn new(solid: &BitGrid, layout: Layout) -> Self {
        let baked = Arc::new(BakedMap::from_solid(solid.clone()));
        Self::placed(baked, Placement::IDENTITY, layout)
    }

    pub fn placed(baked: Arc<BakedMap>, placement: Placement, layout: Layout) -> Self {
        let nav_map = NavMap::new(WorkersHandle::default(), None);
        nav_map.update(Ok(PlacedBake {
            baked,
            layout,
            placement: Ok(placement),
        }));
        Self { nav_map, placement }
    }

    pub fn nav_map(&self) -> &NavMap {
        &self.nav_map
    }

    /// Builds or updates the view for an agent.
    pub fn prepare(&self, settings: &Settings) {
        std::hint::black_box(self.nav_map.cell_info(Voxel::default(), settings).ok());
    }

    pub fn search(&self, start: Voxel, goal: Voxel, settings: Settings) -> Answer {
        let [from, to] = [start, goal].map(|voxel| self.placement.to_world(voxel.centre()));
        Request { from, to, settings }.answer_now(&self.nav_map)
    }
}
