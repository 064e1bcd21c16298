//! Draws finished bakes on another grid, at any turn and voxel size, to make one map of several.
//!
//! A bake keeps its true surfaces, so those are drawn, and nothing grows by a voxel on the way.

mod coplanar;
mod source;

use std::sync::Arc;

use glam::{DAffine3, DVec3, IVec3};
pub use source::PlacedSource;

use self::source::Face;
use super::cell_axis::{CellAxis, CellBox};
use super::chunk_bits::ChunkBits;
use super::facets::FacetBuilder;
use super::floor_samples::FloorSampleBuilder;
use super::triangle::TriangleTransform;
use crate::bake::{
    BakedMap, Bounds, Cancelled, Climb, DetailChunk, FacetChunk, FacetKind, FloorSampleChunk,
    Outline, PackedPolygon, Progress, voxels_of_tile,
};
use crate::exec::parallel::{IntoParallelRefIterator, ParallelIterator};
use crate::voxel::{Brick, Chunk, Voxel, box_coords};

/// Draws some tiles of `map` anew from the sources, on the current thread pool. What is solid in any
/// source is solid, and what lies in none is unknown.
pub fn resample(
    map: &mut BakedMap,
    sources: &[PlacedSource],
    tiles: &[IVec3],
    progress: &Progress,
) -> Result<(), Cancelled> {
    let climb = map.climb();
    let drawn: Vec<_> = (tiles.par_iter())
        .map(|at| {
            progress
                .check()
                .map(|()| TileBuilder::new(*at, climb).draw(sources))
        })
        .collect::<Result<_, _>>()?;
    let mut all = BakedMap::empty(map.solid().dimensions(), climb);
    for (&at, tile) in tiles.iter().zip(drawn) {
        all.solid.set_chunk(at, tile.voxels);
        all.facets.set_chunk(at, tile.facets);
        all.detail.set_chunk(at, tile.detail);
        all.detail.mark_cubes(at, Brick::FULL, |brick| {
            tile.cubes
                .as_ref()
                .map_or(Brick::EMPTY, |it| *it.brick(brick))
        });
        if let Some(samples) = &mut all.floor_samples {
            samples.set_chunk(at, tile.floor_samples);
        }
        map.put_tile(at, Some((&all, at)), tile.unknown);
    }
    Ok(())
}

struct Tile {
    voxels: Option<Arc<Chunk>>,
    cubes: Option<Arc<Chunk>>,
    unknown: Option<Arc<Chunk>>,
    detail: Option<Arc<DetailChunk>>,
    facets: Option<Arc<FacetChunk>>,
    floor_samples: Option<Arc<FloorSampleChunk>>,
}

/// Each list has an entry for each brick, by [`Brick::index`].
struct TileBuilder {
    window: CellBox,
    voxels: Vec<Brick>,
    known: Vec<Brick>,
    polygons: Vec<Vec<(Outline, FacetKind)>>,
    cubes: ChunkBits,
    facets: FacetBuilder,
    floor_samples: FloorSampleBuilder,
}

impl TileBuilder {
    fn new(at: IVec3, climb: Climb) -> Self {
        let (low, high) = voxels_of_tile(at);
        let (window, mut cubes) = (CellBox::new(low, high), ChunkBits::new());
        cubes.begin(window);
        Self {
            window,
            voxels: vec![Brick::EMPTY; 512],
            known: vec![Brick::EMPTY; 512],
            polygons: vec![Vec::new(); 512],
            cubes,
            facets: FacetBuilder::new(),
            floor_samples: FloorSampleBuilder::new(climb),
        }
    }

    fn draw(mut self, sources: &[PlacedSource]) -> Tile {
        let reach = Bounds::new(
            self.window.low.as_dvec3(),
            (self.window.high + 1).as_dvec3(),
        );
        let near: Vec<_> = sources
            .iter()
            .filter(|it| it.reach().overlaps(reach))
            .collect();
        let (mut surface, mut rounding) = (ChunkBits::new(), 0.0_f64);
        for source in &near {
            surface.begin(self.window);
            source.for_each_face(reach, |face| self.add_face(&face, &mut surface));
            source.for_each_stand_in(reach, &near, |bounds| {
                let block =
                    CellAxis::block([CellAxis::voxels(1.0); 3], bounds).intersection(self.window);
                if !block.is_empty() {
                    self.cubes.fill(block);
                }
            });
            self.fill(source, &surface);
            rounding = rounding.max(source.rounding());
        }
        let (cubes, first) = (self.cubes.pack(), self.window.bricks().low);
        let detail = DetailChunk::pack(|brick, words| {
            let polygons = std::mem::take(&mut self.polygons[Brick::index(brick)]);
            for (outline, kind) in coplanar::merged(polygons, rounding) {
                PackedPolygon::append(&outline, kind, first + brick, words);
            }
        });
        Tile {
            voxels: Chunk::pack(|at| self.voxels[Brick::index(at)] | *self.cubes.brick(at)),
            unknown: Chunk::pack(|at| !self.known[Brick::index(at)]),
            cubes,
            detail,
            facets: self.facets.take(),
            floor_samples: self.floor_samples.take(),
        }
    }

    fn add_face(&mut self, face: &Face, surface: &mut ChunkBits) {
        let (corners, window) = (&face.outline.0, self.window);
        let (as_it_is, last) = (
            TriangleTransform::new(DAffine3::IDENTITY),
            corners.len() - 1,
        );
        // A polygon may be a line or a point.
        let fan =
            (1..last.max(2)).map(|index| [0, index, index + 1].map(|it| corners[it.min(last)]));
        let mut bricks = Brick::EMPTY;
        self.floor_samples.starts_links = face.starts_links;
        for triangle in fan.filter_map(|corners| as_it_is.place(corners)) {
            triangle.draw(CellAxis::voxels(1.0), surface);
            triangle.visit_cells(CellAxis::BRICKS, window.bricks(), |brick, _| {
                bricks.set(brick)
            });
            if face.has_plane {
                self.facets.add(&triangle, face.kind, window);
                self.floor_samples.add_triangle(&triangle, false, window);
            }
        }
        for brick in bricks.ones() {
            let part = face.outline.clone().in_brick(window.bricks().low + brick);
            self.polygons[Brick::index(brick)]
                .extend((!part.is_empty()).then_some((part, face.kind)));
        }
    }

    /// Adds a source's surface, the inside of its solids, and all that it knows.
    fn fill(&mut self, source: &PlacedSource, surface: &ChunkBits) {
        let bricks = CellAxis::block([CellAxis::BRICKS; 3], source.reach())
            .intersection(self.window.bricks());
        for brick in box_coords(bricks.low, bricks.high) {
            let (index, origin) = (Brick::index(brick), brick * Brick::SIDE);
            self.known[index] |= source.voxels_entered(brick);
            self.voxels[index] |= *surface.brick(brick);
            let low = origin.as_dvec3();
            if source.is_empty_in(Bounds::new(low, low + DVec3::splat(8.0))) {
                continue;
            }
            // No surface passes through a part, so all of it is on one side.
            let mut left = source.voxels_centred(brick) & !*surface.brick(brick);
            while let Some(seed) = left.ones().next() {
                let part = left.flooded_from(seed);
                left = left & !part;
                if source.is_inside(part.ones().map(|at| Voxel(origin + at))) {
                    self.voxels[index] |= part;
                }
            }
        }
    }
}
