//! The floor as one body sees it: its cells, and the floor under a point.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use glam::{IVec3, Vec2, Vec3A, Vec3Swizzles};

use super::body::Body;
use super::cell::{Cell, CellId, Keep, Spot};
use super::floor_map::{FloorMap, LinkedTile, TileJob};
use super::tile::{Relief, SHIFT};
use super::variants::Variant;
use crate::area::Reach;
use crate::exec::WorkersHandle;
use crate::map::Snapshot;
use crate::voxel::{Brick, MapPoint};

/// How much deeper than a step feet may be under a floor and still be on it, in voxels.
const SUNK: f32 = 0.3;
/// Points outside the map are taken to be this far inside, in voxels.
const INSIDE: f32 = 0.01;
/// The clearance of a line that need only not pass through anything.
const THREAD: f32 = 0.002;

#[derive(Clone)]
pub struct Floors {
    pub(super) floor_map: Arc<FloorMap>,
    pub(super) body: Body,
    /// The share of its clearance that [`crate::space::Space::is_clear`] keeps from ledges.
    pub(crate) ledge_share: f32,
    step: f32,
    /// The far corner of the map, as seen from above.
    pub(super) extent: Vec2,
    /// The threads that build tiles for sliced searches. With none, a search builds its own.
    pub(super) builders: Option<WorkersHandle>,
}

impl Floors {
    /// The floor map must [serve](FloorMap::serves) the body.
    pub fn new(floor_map: Arc<FloorMap>, body: Body) -> Self {
        Self {
            step: floor_map.map.baked().climb().step,
            extent: floor_map.map.dimensions().size().xz().as_vec2(),
            ledge_share: body.ledge_share,
            builders: None,
            floor_map,
            body,
        }
    }

    /// Floors that share nothing with any others.
    pub fn of(map: Snapshot, body: Body) -> Self {
        Self::new(Arc::new(FloorMap::new(map, &body)), body)
    }

    /// The same floors, on which a line is clear only if it keeps the roomy distance from ledges.
    pub fn roomy(&self) -> Self {
        Self {
            ledge_share: self.body.roomy_ledge_share,
            ..self.clone()
        }
    }

    #[inline]
    pub fn floor_map(&self) -> &Arc<FloorMap> {
        &self.floor_map
    }

    #[inline]
    pub fn map(&self) -> &Snapshot {
        &self.floor_map.map
    }

    #[inline]
    pub fn body(&self) -> &Body {
        &self.body
    }

    /// The distances that a path always keeps.
    #[inline]
    pub fn keep(&self) -> Keep {
        Keep {
            clearance: self.body.clearance,
            ledge_share: self.body.ledge_share,
        }
    }

    /// Those that it keeps where there is room.
    #[inline]
    pub fn roomy_keep(&self) -> Keep {
        Keep {
            ledge_share: self.body.roomy_ledge_share,
            ..self.keep()
        }
    }

    /// Whether feet at a point are in a closed area.
    pub fn is_closed(&self, feet: MapPoint) -> bool {
        let reach = Reach::walker(self.body.height);
        self.map()
            .closure()
            .is_some_and(|it| it.holds(feet.0, reach))
    }

    #[inline]
    pub fn step_height(&self) -> f32 {
        self.step
    }

    #[inline]
    fn cell_in(variant: &Variant<LinkedTile>, id: CellId) -> Cell<'_> {
        Cell {
            id,
            tile: &variant.value.tile,
            polygon: &variant.value.tile.polygons[id.polygon as usize],
            cache: &variant.value.caches[id.polygon as usize],
            sizes: &variant.sizes,
        }
    }

    #[inline(always)]
    pub fn cell(&self, id: CellId) -> Cell<'_> {
        Self::cell_in(self.floor_map.tile(id.tile, &self.body), id)
    }

    pub fn cells_of(&self, tile: u32) -> impl Iterator<Item = Cell<'_>> {
        let variant = self.floor_map.tile(tile, &self.body);
        (0..variant.value.caches.len() as u32)
            .map(move |polygon| Self::cell_in(variant, CellId { tile, polygon }))
    }

    /// The nearest point of the ground plan that is inside the map.
    #[inline]
    pub fn inside(&self, at: Vec2) -> Vec2 {
        at.max(Vec2::splat(INSIDE)).min(self.extent - INSIDE)
    }

    /// The cells, of all storeys, that hold a point that is [inside](Self::inside).
    #[inline]
    pub fn cells_at(&self, at: Vec2) -> impl Iterator<Item = Cell<'_>> {
        let tile = self.floor_map.number(at.as_ivec2() >> SHIFT).unwrap_or(0);
        let variant = self.floor_map.tile(tile, &self.body);
        let near = variant.value.tile.polygons_near(at).iter();
        near.map(move |&polygon| Self::cell_in(variant, CellId { tile, polygon }))
            .filter(move |cell| cell.holds(at))
    }

    /// The cell under feet at this point, which may be in a jump.
    #[inline]
    pub fn cell_at(&self, point: MapPoint) -> Option<Cell<'_>> {
        self.cell_under(point, self.body.height + self.step + 1.5)
    }

    /// The first cell within `depth` voxels under a point, with nothing solid in between. The point
    /// may also be up to a step under the floor, as on a line up a flight of stairs.
    #[inline]
    pub fn cell_under(&self, point: MapPoint, depth: f32) -> Option<Cell<'_>> {
        let (at, y) = (self.inside(point.0.xz()), point.0.y);
        let (highest, mut best) = (y + self.step + SUNK, (f32::NEG_INFINITY, None));
        for cell in self.cells_at(at) {
            let mut height = cell.ground(at).height;
            if height > highest && height < highest + 2.0 * self.step {
                height = self.height(cell, at);
            }
            if height <= highest && height > best.0 {
                best = (height, Some(cell));
            }
        }
        let above = |y| MapPoint::new(at.x, y, at.y);
        let head = best.0 + self.body.height - 0.1;
        best.1.filter(|_| {
            y - best.0 <= depth
                && (y <= head
                    || self
                        .map()
                        .geometry()
                        .is_clear(above(head), above(y), THREAD))
        })
    }

    /// Whether a point is on a cell's floor, or over it, and not on another storey.
    #[inline]
    pub fn is_on(&self, cell: Cell, point: MapPoint) -> bool {
        let rise = point.0.y - cell.ground(self.inside(point.0.xz())).height;
        (-self.step..self.step).contains(&rise)
            || self.cell_at(point).is_some_and(|own| {
                let at = self.inside(point.0.xz());
                (own.ground(at).height - cell.ground(at).height).abs() <= self.step + SUNK
            })
    }

    /// The height of the true surface at a point of a cell.
    #[inline]
    pub fn height(&self, cell: Cell, at: Vec2) -> f32 {
        let ground = cell.ground(at);
        match ground.relief == Relief::Planar {
            true => ground.height,
            false => self.true_height(at, ground.height),
        }
    }

    /// The highest upward polygon at a point, near a height. Over a crack, it is that height.
    fn true_height(&self, at: Vec2, near: f32) -> f32 {
        let (low, high) = (near - 2.0 * self.step - 1.5, near + self.step.max(0.7));
        let (column, mut highest) = (at.as_ivec2(), None::<f32>);
        for layer in (low as i32 >> Brick::SHIFT..=high as i32 >> Brick::SHIFT).rev() {
            let brick = IVec3::new(column.x >> Brick::SHIFT, layer, column.y >> Brick::SHIFT);
            let [first, last] =
                [low, high].map(|y| IVec3::new(column.x, y as i32, column.y) - brick * 8);
            for packed in self.map().geometry().detail.polygons(brick) {
                if packed.may_touch(first, last)
                    && let Some(height) = packed.unpacked(brick).top_at(at)
                    && (low..=high).contains(&height)
                {
                    highest = Some(highest.map_or(height, |other| other.max(height)));
                }
            }
        }
        highest.unwrap_or(near)
    }

    /// The spot of the true surface at a point of a cell.
    #[inline]
    pub fn spot(&self, cell: Cell, at: Vec2) -> Spot {
        Spot {
            cell: cell.id,
            point: MapPoint(Vec3A::new(at.x, self.height(cell, at), at.y)),
        }
    }

    /// The point of the floor that [`Self::cell_at`] finds.
    #[inline]
    pub fn settled(&self, point: MapPoint) -> Option<MapPoint> {
        let height = self.height(self.cell_at(point)?, self.inside(point.0.xz()));
        Some(MapPoint(point.0.with_y(height)))
    }
}

impl TileJob {
    /// Returns the work that it took.
    pub fn run(&self, floor_map: &Arc<FloorMap>) -> usize {
        let linked = &floor_map.tile(self.tile, &self.body).value;
        if !self.measures {
            return linked.tile.work;
        }
        let floors = Floors::new(floor_map.clone(), self.body);
        for cell in floors.cells_of(self.tile) {
            floors.clearance(cell);
        }
        linked.is_measured.store(true, Relaxed);
        self.work
    }
}
