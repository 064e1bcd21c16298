//! A box of tiles on an endless grid, and the bake that fills it.

use std::sync::Arc;

use glam::{DAffine3, DVec3, IVec3};

use crate::bake::{BakedMap, Bounds, Climb, LinkRules};
use crate::map::Placement;
use crate::navmap::PlacedBake;
use crate::view::Layout;
use crate::voxel::{Chunk, Dimensions, box_coords};

/// The tiles from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct TileBox {
    pub low: IVec3,
    pub high: IVec3,
}

impl TileBox {
    /// No tile is farther than this from the grid's origin, so that its voxels have `i32` coordinates.
    const FARTHEST: f64 = (1 << 24) as f64;

    /// The tiles that a box of the grid's space touches.
    pub fn round(bounds: Bounds) -> Self {
        let tile = |at: DVec3| {
            (at / f64::from(Chunk::SIDE))
                .floor()
                .map(|it| it.clamp(-Self::FARTHEST, Self::FARTHEST))
        };
        Self {
            low: tile(bounds.low).as_ivec3(),
            high: tile(bounds.high).as_ivec3(),
        }
    }

    pub fn of_tile(at: IVec3) -> Self {
        Self { low: at, high: at }
    }

    pub fn bounds(self) -> Bounds {
        let [low, end] = [self.low, self.high + 1].map(|it| it.as_dvec3() * f64::from(Chunk::SIDE));
        Bounds::new(low, end)
    }

    pub fn size(self) -> IVec3 {
        self.high - self.low + 1
    }

    pub fn grown(self, by: IVec3) -> Self {
        Self {
            low: self.low - by,
            high: self.high + by,
        }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            low: self.low.min(other.low),
            high: self.high.max(other.high),
        }
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        low.cmple(high).all().then_some(Self { low, high })
    }

    pub fn holds(self, other: Self) -> bool {
        self.union(other) == self
    }

    pub fn tiles(self) -> impl Iterator<Item = IVec3> {
        box_coords(self.low, self.high)
    }

    /// `None` if no map can be so large.
    pub fn dimensions(self) -> Option<Dimensions> {
        Dimensions::new(self.size().as_i64vec3() * i64::from(Chunk::SIDE)).ok()
    }

    /// This box with as much of a margin as a map can have.
    pub fn with_room(self, margin: IVec3) -> Option<Self> {
        let margins =
            std::iter::successors(Some(margin), |it| (*it != IVec3::ZERO).then(|| *it * 3 / 4));
        margins
            .map(|it| self.grown(it))
            .find(|it| it.dimensions().is_some())
    }
}

#[derive(Clone)]
pub(super) struct Window {
    pub tiles: TileBox,
    pub baked: Arc<BakedMap>,
}

impl Window {
    /// A window of which nothing is known. `None` if it is too large.
    pub fn new(tiles: TileBox, climb: Climb, rules: LinkRules, is_unbaked: bool) -> Option<Self> {
        let baked = BakedMap::unknown_everywhere(tiles.dimensions()?, climb, rules, is_unbaked);
        Some(Self {
            tiles,
            baked: Arc::new(baked),
        })
    }

    /// Takes the tiles that it lacks from another window.
    pub fn take_tiles_of(&mut self, other: &Self) {
        Arc::make_mut(&mut self.baked)
            .take_tiles_of(&other.baked, other.tiles.low - self.tiles.low);
    }

    /// Whether the tile at these coordinates of the grid is known.
    pub fn has(&self, at: IVec3) -> bool {
        self.baked.has_tile(at - self.tiles.low)
    }

    /// Its first voxel on the grid.
    pub fn origin(&self) -> IVec3 {
        self.tiles.low * Chunk::SIDE
    }

    pub fn grid_from_map(&self) -> DAffine3 {
        DAffine3::from_translation(self.origin().as_dvec3())
    }

    pub fn placed(&self, world_from_grid: DAffine3, layout: Layout) -> PlacedBake {
        PlacedBake {
            baked: self.baked.clone(),
            layout,
            placement: Placement::new(world_from_grid * self.grid_from_map()),
        }
    }
}
