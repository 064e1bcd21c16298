//! What the tests of crowds ask of a [`Sim`].

use glam::Vec3;
use voxnav_core::bake::Collider;
use voxnav_core::crowd::CrowdParams;
use voxnav_core::voxel::WorldPoint;
use voxnav_core::world::{CrowdKey, Event};

use crate::sim::Sim;
use crate::support::*;
use crate::yards::*;

impl Sim {
    /// The ids that have arrived and that have failed since the last call.
    pub fn verdicts(&mut self) -> [Vec<i64>; 2] {
        let mut lists = [Vec::new(), Vec::new()];
        for event in std::mem::take(&mut self.other_events) {
            if let Event::Crowd(_, news) = event {
                lists[0].extend(news.arrived);
                lists[1].extend(news.failed);
            }
        }
        lists.iter_mut().for_each(|ids| ids.sort_unstable());
        lists
    }

    pub fn change(&mut self, key: CrowdKey, change: impl FnOnce(&mut CrowdParams)) {
        let mut params = *self.crowd(key).params();
        change(&mut params);
        self.crowd(key).set_params(params);
    }

    /// Gives the voxels of a box of the world a value.
    pub fn fill(&self, low: Vec3, high: Vec3, value: Option<f32>) {
        let placement = self.nav_map.status().unwrap().placement;
        let [low, high] = [low, high].map(|at| placement.to_map(WorldPoint(at)).voxel().0);
        edit(&self.nav_map, low, high, value);
    }

    pub fn run_clear_of(&mut self, key: CrowdKey, colliders: &[Collider], seconds: f32) {
        let settings = self.crowd(key).params().settings;
        for _ in 0..(seconds / self.tick) as usize {
            self.step();
            check_contacts(colliders, &settings, &self.positions(key)).unwrap();
        }
    }
}
