//! The drops and jumps on to and off platforms: the floors on top of obstacles and edits, which no bake has.
//!
//! They are found for one body on one floor, a tile at a time, when a search first comes near.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::{IVec3, Vec2, Vec3A, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::{edges, spacing};
use crate::air::MARGIN;
use crate::bake::{Link, LinkRules, Progress};
use crate::floor::{Cell, Floors};
use crate::voxel::{BitGrid, Brick, Chunk, MapPoint};

/// A rectangle of the ground plan.
type Rectangle = (Vec2, Vec2);

#[derive(Clone, Default)]
struct Known {
    /// The bounds of each tile's cells that are on a platform.
    platforms: FxHashMap<u32, Arc<[Rectangle]>>,
    /// The links that were found at each tile's ledges.
    links: FxHashMap<u32, Arc<[Link]>>,
}

pub(crate) struct PlatformLinks {
    floors: Floors,
    rules: LinkRules,
    known: Mutex<Known>,
}

impl PlatformLinks {
    /// `None` if the map can have none. It keeps what `earlier` has found away from all changes.
    pub fn new(floors: &Floors, earlier: Option<&Self>) -> Option<Self> {
        let baked = floors.map().baked().links().rules;
        floors.map().added().filter(|_| baked.makes_any())?;
        let rules = LinkRules {
            radius: floors.body().clearance - MARGIN,
            ..baked
        };
        let mut known = earlier.map_or_else(Known::default, |it| it.known().clone());
        if let Some(earlier) = earlier {
            let range = edges::reach(rules) + floors.measuring_range();
            for (low, high) in floors.map().floor_differences(earlier.floors.map()) {
                let (low, high) = (low.xz().as_vec2() - range, high.xz().as_vec2() + range);
                for tile in floors.floor_map().tiles_in(low, high) {
                    known.platforms.remove(&tile);
                    known.links.remove(&tile);
                }
            }
        }
        Some(Self {
            floors: floors.clone(),
            rules,
            known: Mutex::new(known),
        })
    }

    /// At least the links that have an end in a rectangle.
    pub fn near(&self, rectangle: Rectangle) -> Vec<Link> {
        let tiles = self.tiles_near(rectangle);
        let mut links = Vec::new();
        tiles.for_each(|tile| links.extend(self.found_at(tile).iter()));
        links
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn reach(&self) -> f32 {
        edges::reach(self.rules) + self.floors.body().clearance + 2.0
    }

    fn tiles_near(&self, (low, high): Rectangle) -> impl Iterator<Item = u32> {
        (self.floors.floor_map()).tiles_in(low - self.reach(), high + self.reach())
    }

    fn found_at(&self, tile: u32) -> Arc<[Link]> {
        if let Some(links) = self.known().links.get(&tile) {
            return links.clone();
        }
        let (floors, mut platforms, mut found) = (&self.floors, Vec::new(), Vec::new());
        (self.tiles_near(floors.floor_map().bounds(tile)))
            .for_each(|near| platforms.extend(self.platforms_of(near).iter()));
        let is_near = |cell: &Cell| {
            let (low, high) = cell.bounds();
            (platforms.iter())
                .any(|it: &Rectangle| (it.0 - high).max(low - it.1).max_element() <= self.reach())
        };
        if !platforms.is_empty() {
            (floors.cells_of(tile).filter(is_near))
                .for_each(|cell| edges::links_from(floors, self.rules, cell, &mut found));
        }
        found.retain(|link| self.is_on_platform(link.start) || self.is_on_platform(link.end));
        let links = spacing::thinned(floors, self.rules, Vec::new(), found, &Progress::default());
        let links: Arc<[Link]> = links.unwrap_or_default().into();
        self.known().links.insert(tile, links.clone());
        links
    }

    fn platforms_of(&self, tile: u32) -> Arc<[Rectangle]> {
        let (floors, bounds) = (&self.floors, self.floors.floor_map().bounds(tile));
        if !floors
            .map()
            .added()
            .is_some_and(|it| has_any_in(it, bounds))
        {
            return Arc::default();
        } else if let Some(platforms) = self.known().platforms.get(&tile) {
            return platforms.clone();
        }
        let is_platform = |cell: &Cell| {
            self.is_on_platform(floors.spot(*cell, cell.middle()).point)
                && (floors.fit_in(*cell, cell.middle(), floors.keep(), |_| true)).is_some()
        };
        let platforms: Arc<[_]> = floors
            .cells_of(tile)
            .filter(is_platform)
            .map(Cell::bounds)
            .collect();
        self.known().platforms.insert(tile, platforms.clone());
        platforms
    }

    fn is_on_platform(&self, feet: MapPoint) -> bool {
        let under = |depth: f32| MapPoint(feet.0 - Vec3A::Y * depth).voxel();
        (self.floors.map().added()).is_some_and(|it| it.get(under(0.05)) || it.get(under(0.5)))
    }
}

/// Whether a grid has any voxel over a tile.
fn has_any_in(grid: &BitGrid, (low, high): Rectangle) -> bool {
    let [low, high] = [low, high - 1.0].map(|at| IVec3::new(at.x as i32, 0, at.y as i32));
    let (chunk, in_chunk) = (low >> Chunk::SHIFT, |at: IVec3| (at >> Brick::SHIFT) & 7);
    let bricks = Brick::filled(in_chunk(low), in_chunk(high).with_y(7));
    (0..grid.chunk_dimensions().size().y)
        .filter_map(|y| grid.chunk(chunk.with_y(y)))
        .any(|it| !(*it.occupied() & bricks).is_empty())
}
