//! A tile: the floors over 32 × 32 columns of the map, on all storeys, as convex polygons.
//!
//! | Stage | Makes |
//! |---|---|
//! | `faces`, `cubes` | The pieces of the level over each column |
//! | `stack`, `open_floor`, `span_finder` | Each column's floors, called spans |
//! | `obstacles` | The hull of what is in a body's way on each span |
//! | `squeeze`, `headroom` | The steps and slopes that lift a body into a ceiling |
//! | `nodes`, `sheets` | Sheets: connected floors that don't overlap themselves |
//! | `cracks`, `closed_floor`, `outline` | Each sheet's floor less its obstacles, and less what is closed |
//! | `convex`, `area_cuts`, `heights` | The polygons, and the heights over them |
//!
//! Nothing is grown by a radius. A body's height matters only where a ceiling is about that high.

mod area_cuts;
mod closed_floor;
mod columns;
mod convex;
mod cracks;
mod cubes;
mod faces;
mod headroom;
mod heights;
mod hull;
mod nodes;
mod obstacles;
mod open_floor;
mod outline;
mod sheets;
mod span;
mod span_finder;
mod squeeze;
mod stack;

use glam::{IVec2, Vec2, Vec3A, Vec3Swizzles};

use self::columns::Columns;
pub(super) use self::columns::{SHIFT, SIDE, stack_bit};
pub use self::heights::Ground;
use self::heights::Heights;
use self::hull::UNIT;
use self::nodes::Nodes;
pub use self::span::Relief;
pub(super) use self::span::joins;
use super::body::{Body, Sizes};
use super::segment::Segment;
use crate::area::{Convex, Reach};
use crate::map::{AREA_HALO, Snapshot};
use crate::voxel::{Brick, MapPoint, box_coords};
pub use outline::WALL_SKIN;

/// A convex polygon of floor. Its points are in map space.
pub(super) struct Polygon {
    edges: (u32, u32),
    pub sheet: u32,
    /// Whether it is on the axis of spiral stairs, where its sides along the grid are no hazards.
    pub is_winding: bool,
    /// Whether an area may hold a walker on it, or nearly.
    pub is_by_area: bool,
    /// How far rounding may put a point of it beyond an edge, times that edge's length.
    pub slack: f32,
    pub low: Vec2,
    pub high: Vec2,
    /// Bounds for the floor's height. They are equal if it is level.
    pub heights: (f32, f32),
}

/// The polygon is on the left of its edges.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub segment: Segment,
    /// The polygon on the other side, unless the edge is on the sheet's outline.
    pub beyond: Option<u32>,
}

#[derive(Default)]
pub(super) struct Tile {
    origin: Vec2,
    pub polygons: Vec<Polygon>,
    edges: Vec<Edge>,
    /// `None` for a sheet that is level.
    sheets: Vec<Option<Box<Heights>>>,
    /// For each brick of the ground plan, the polygons whose bounds enter it. It is empty if there
    /// are so few polygons that all are tried.
    by_brick: Vec<Box<[u32]>>,
    /// The [`stack_bit`]s of the bricks that the tile was derived from.
    pub stacks_read: u64,
    /// How long it took to build, in units of about 100 ns. It is the same on every machine.
    pub work: usize,
}

/// Up to this many polygons, a tile has no index of them.
const FEW: [u32; 4] = [0, 1, 2, 3];

impl Tile {
    /// The tile at these tile coordinates, and the bodies that it is right for.
    pub fn build(map: &Snapshot, at: IVec2, body: &Body) -> (Sizes, Self) {
        let columns = Columns::new(map, body, at * SIDE);
        let nodes = Nodes::new(&columns);
        let cramped = headroom::cramped(&columns, &nodes);
        let mut tile = Self {
            origin: columns.origin.as_vec2(),
            ..Self::default()
        };
        let (mut solids, low) = (Vec::new(), tile.origin - AREA_HALO);
        let high = low + SIDE as f32 + 2.0 * AREA_HALO;
        let bounds = (
            Vec3A::new(low.x, f32::MIN, low.y),
            Vec3A::new(high.x, f32::MAX, high.y),
        );
        (map.areas()).for_each_near(bounds, Reach::POINT, |_, solid| solids.push(solid));
        for sheet in sheets::sheets(&nodes) {
            let own = sheet.nodes.iter().map(|index| &nodes.all[*index as usize]);
            if own.clone().all(|node| node.span.relief == Relief::Riser) {
                continue;
            }
            let (heights, first) = (Heights::new(own), tile.polygons.len());
            for shape in outline::shapes(&columns, &nodes, &sheet, &cramped) {
                tile.add_shape(
                    &convex::polygons(&shape),
                    &heights,
                    &solids,
                    map,
                    body.height,
                );
            }
            let is_winding = nodes.all[sheet.nodes[0] as usize].span.relief == Relief::Winding;
            tile.polygons[first..]
                .iter_mut()
                .for_each(|it| it.is_winding = is_winding);
            let is_level = |it: &Polygon| it.heights.0 == it.heights.1;
            let needs_heights = !tile.polygons[first..].iter().all(is_level);
            tile.sheets.push(needs_heights.then(|| Box::new(heights)));
        }
        tile.index();
        tile.stacks_read = columns.stacks_read.get();
        tile.work = columns.work.get() + nodes.all.len() / 2;
        (columns.sizes.get(), tile)
    }

    /// Adds the polygons of one shape, unless it is the hollow inside a solid.
    fn add_shape(
        &mut self,
        polygons: &[Vec<convex::Corner>],
        heights: &Heights,
        solids: &[&Convex],
        map: &Snapshot,
        height: f32,
    ) {
        let (first, first_edge, origin) = (self.polygons.len(), self.edges.len(), self.origin);
        let in_voxels = |&(at, beyond): &convex::Corner| (at.as_vec2() / UNIT as f32, beyond);
        let mut polygons: Vec<_> =
            (polygons.iter().map(|it| it.iter().map(in_voxels).collect())).collect();
        // The corners of cuts are not on the exact grid.
        let slack = match area_cuts::cut(&mut polygons, solids, heights, origin) {
            true => 64.0 * f32::EPSILON * (origin.max_element() + SIDE as f32),
            false => 1e-4,
        };
        let point = |at: Vec2| origin + at;
        for corners in &polygons {
            let start = self.edges.len() as u32;
            let next = corners.iter().cycle().skip(1);
            self.edges
                .extend(corners.iter().zip(next).map(|(from, to)| Edge {
                    segment: Segment::new(point(from.0), point(to.0)),
                    beyond: from.1.map(|index| first as u32 + index),
                }));
            let points = corners.iter().map(|it| point(it.0));
            let low = points.clone().fold(Vec2::INFINITY, Vec2::min);
            let high = points.fold(Vec2::NEG_INFINITY, Vec2::max);
            let range = heights.range(low - origin, high - origin);
            let is_near = |it: &&Convex| {
                ((it.low.xz() - AREA_HALO).cmple(high) & (it.high.xz() + AREA_HALO).cmpge(low))
                    .all()
                    && it.high.y + AREA_HALO >= range.0
            };
            self.polygons.push(Polygon {
                edges: (start, self.edges.len() as u32),
                sheet: self.sheets.len() as u32,
                is_winding: false,
                is_by_area: solids.iter().any(is_near),
                slack,
                low,
                high,
                heights: range,
            });
        }
        let largest =
            (self.polygons[first..].iter()).max_by(|a, b| self.area(a).total_cmp(&self.area(b)));
        let is_open = largest.is_some_and(|polygon| {
            let at = self.middle(polygon);
            heights.at(at - origin).is_some_and(|ground| {
                let step = map.baked().climb().step;
                let is_buried = |rise: f32| {
                    map.geometry()
                        .is_buried(MapPoint::new(at.x, ground.height + rise, at.y))
                };
                !is_buried(step + 0.05) && !is_buried((step + 3.0).min(height - 0.1))
            })
        });
        if !is_open {
            self.polygons.truncate(first);
            self.edges.truncate(first_edge);
        }
    }

    fn index(&mut self) {
        self.polygons.shrink_to_fit();
        self.edges.shrink_to_fit();
        self.sheets.shrink_to_fit();
        if self.polygons.len() > FEW.len() {
            let mut by_brick = vec![Vec::new(); 16];
            for (index, polygon) in self.polygons.iter().enumerate() {
                let [low, high] = [polygon.low, polygon.high].map(|at| self.brick_of(at).extend(0));
                for brick in box_coords(low, high) {
                    by_brick[(brick.y * 4 + brick.x) as usize].push(index as u32);
                }
            }
            self.by_brick = by_brick.into_iter().map(Vec::into_boxed_slice).collect();
        }
    }

    #[inline]
    fn brick_of(&self, at: Vec2) -> IVec2 {
        ((at - self.origin).as_ivec2() >> Brick::SHIFT).clamp(IVec2::ZERO, IVec2::splat(3))
    }

    /// At least the polygons that hold a point.
    #[inline]
    pub fn polygons_near(&self, at: Vec2) -> &[u32] {
        let brick = self.brick_of(at);
        match self.by_brick.get((brick.y * 4 + brick.x) as usize) {
            Some(polygons) => polygons,
            None => &FEW[..self.polygons.len()],
        }
    }

    #[inline]
    pub fn edges(&self, polygon: &Polygon) -> &[Edge] {
        &self.edges[polygon.edges.0 as usize..polygon.edges.1 as usize]
    }

    pub fn area(&self, polygon: &Polygon) -> f32 {
        let sides = self.edges(polygon).iter();
        sides.map(|it| it.segment.side(polygon.low)).sum::<f32>() / 2.0
    }

    /// The mean of the corners.
    pub fn middle(&self, polygon: &Polygon) -> Vec2 {
        let edges = self.edges(polygon);
        let offsets = edges.iter().map(|it| it.segment.from - polygon.low);
        polygon.low + offsets.sum::<Vec2>() / edges.len() as f32
    }

    #[inline(always)]
    pub fn ground(&self, polygon: &Polygon, at: Vec2) -> Ground {
        let level = Ground {
            height: polygon.heights.1,
            gradient: Vec2::ZERO,
            relief: Relief::Planar,
            drop: 0.0,
            is_even: false,
        };
        match &self.sheets[polygon.sheet as usize] {
            Some(heights) if polygon.heights.0 != polygon.heights.1 => {
                heights.at(at - self.origin).unwrap_or(level)
            }
            _ => level,
        }
    }

    pub fn memory_bytes(&self) -> usize {
        let heights = self.sheets.iter().flatten().map(|it| it.memory_bytes());
        let index = self.by_brick.iter().map(|it| 16 + size_of_val(&**it));
        size_of::<Self>()
            + size_of_val(&*self.polygons)
            + size_of_val(&*self.edges)
            + size_of_val(&*self.sheets)
            + heights.chain(index).sum::<usize>()
    }
}
