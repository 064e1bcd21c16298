//! Keeps a map's areas, in map space, up to date with those of the world.

use std::sync::Arc;

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;

use crate::area::{Area, AreaParams, AreaShape, Areas};
use crate::map::{LiveMap, Placement};

/// Less movement than this, in voxels, is rounding.
const NOISE: f64 = 0.01;
/// An area that keeps moving is put on the map again each time it has moved this many voxels.
const MOVE_THRESHOLD: f64 = 0.4;

#[derive(Clone)]
pub struct WorldArea {
    pub id: u64,
    pub params: AreaParams,
    /// Pass the same `Arc` for as long as the shape stays the same.
    pub shape: Arc<AreaShape>,
    pub world_from_area: DAffine3,
}

impl PartialEq for WorldArea {
    fn eq(&self, other: &Self) -> bool {
        (self.id, &self.params, self.world_from_area)
            == (other.id, &other.params, other.world_from_area)
            && Arc::ptr_eq(&self.shape, &other.shape)
    }
}

struct Placed {
    area: Area,
    shape: Arc<AreaShape>,
    /// Transforms from the area's space to map space: that of `area`, and that of the last tick.
    drawn: DAffine3,
    last_tick: DAffine3,
}

#[derive(Default)]
pub(super) struct PlacedAreas {
    pub wanted: Arc<[WorldArea]>,
    placed: FxHashMap<u64, Placed>,
    /// Whether an area has moved by too little to be put on the map before it comes to rest.
    pub is_behind: bool,
}

impl PlacedAreas {
    /// Call it when the map has a new bake.
    pub fn forget(&mut self) {
        self.placed.clear();
    }

    /// Gives a map the wanted areas. `is_tick` is true once in each tick. Returns whether any changed.
    pub fn update(&mut self, live: &mut LiveMap, placement: &Placement, is_tick: bool) -> bool {
        let (mut before, mut gone, mut come) = (std::mem::take(&mut self.placed), vec![], vec![]);
        self.is_behind = false;
        for wanted in &*self.wanted {
            let pose = placement.map_from_world() * wanted.world_from_area;
            let distance = |other: DAffine3| {
                let gap = |at: DVec3| {
                    pose.transform_point3(at)
                        .distance(other.transform_point3(at))
                };
                wanted.shape.corners().map(gap).fold(0.0, f64::max)
            };
            let is_current = |known: &mut Placed| {
                let (shift, rests) = (distance(known.drawn), distance(known.last_tick) <= NOISE);
                let may_wait = shift <= MOVE_THRESHOLD && !(is_tick && rests);
                self.is_behind |= shift > NOISE && may_wait;
                Arc::ptr_eq(&known.shape, &wanted.shape) && (shift <= NOISE || may_wait)
            };
            let mut known = before.remove(&wanted.id);
            let mut placed = known.take_if(is_current).unwrap_or_else(|| {
                let dimensions = live.original().solid().dimensions();
                let area = Area {
                    id: wanted.id,
                    params: wanted.params.clone(),
                    solids: Area::solids_of(&wanted.shape, pose, dimensions),
                };
                gone.extend(known.map(|it| it.area));
                come.push(area.clone());
                Placed {
                    area,
                    shape: wanted.shape.clone(),
                    drawn: pose,
                    last_tick: pose,
                }
            });
            if placed.area.params != wanted.params {
                gone.push(placed.area.clone());
                placed.area.params = wanted.params.clone();
                come.push(placed.area.clone());
            }
            if is_tick {
                placed.last_tick = pose;
            }
            self.placed.insert(wanted.id, placed);
        }
        gone.extend(before.into_values().map(|it| it.area));
        let is_changed = gone.iter().chain(&come).any(|it| !it.solids.is_empty());
        if is_changed {
            let areas = Areas::new(self.placed.values().map(|it| it.area.clone()).collect());
            live.set_areas(areas, &gone, &come);
        }
        is_changed
    }
}
