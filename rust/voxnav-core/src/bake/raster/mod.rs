//! Rasterises colliders, one chunk at a time on each thread.
//!
//! Only chunks that a shape touches are visited, and solid boxes are filled at once, so time and
//! memory grow with the level's surface area. A chunk draws its shapes in their given order, so the
//! result is the same on any number of threads.

mod border;
mod cell_axis;
mod chunk_bits;
mod cutter;
mod detail;
mod facets;
mod floor_samples;
mod footprint;
mod ground;
mod highest;
mod plan;
mod polytope;
mod rasteriser;
mod resample;
mod round;
mod scene;
mod solid;
mod tessellation;
mod triangle;

pub use border::lowered_to_floor;
pub use cell_axis::TOUCH;
pub use cutter::{Cutter, CutterFace};
pub use footprint::{Footprint, TooLarge, TrueShape};
use glam::IVec3;
pub use highest::highest;
pub use resample::{PlacedSource, resample};

use self::cell_axis::CellBox;
use self::facets::FacetBuilder;
use self::floor_samples::FloorSampleBuilder;
use self::rasteriser::ChunkRasteriser;
use self::scene::{RasterTask, Scene};
use super::{
    BakedMap, Collider, Detail, Facets, FloorSamples, Progress, RasteriseError, Volume,
    check_triangles, voxels_of_tile,
};
use crate::exec::parallel::{
    IndexedParallelIterator, IntoParallelRefIterator, ParallelIterator, current_num_threads,
};
use crate::voxel::{BitGrid, Chunk, Table};

/// A bake of more triangles than this keeps no detail, which would take it past its limit on memory.
const MOST_DETAILED_TRIANGLES: usize = 16_000_000;

/// Blocks each voxel of `volume` whose probe a collider enters by more than [`TOUCH`].
///
/// Runs on the current thread pool: see [`crate::exec::Workers::run`].
pub fn rasterise(
    colliders: &[Collider],
    volume: &Volume,
    progress: &Progress,
) -> Result<BakedMap, RasteriseError> {
    rasterise_boxes(colliders, volume, &[whole(volume)], Border::Open, progress)
}

/// As [`rasterise`], and blocks the outermost voxels that have a collider just beyond them too.
pub fn rasterise_level(
    colliders: &[Collider],
    volume: &Volume,
    progress: &Progress,
) -> Result<BakedMap, RasteriseError> {
    rasterise_boxes(
        colliders,
        volume,
        &[whole(volume)],
        Border::Closed,
        progress,
    )
}

/// As [`rasterise`], for only some tiles of the volume.
pub fn rasterise_tiles(
    colliders: &[Collider],
    volume: &Volume,
    tiles: &[IVec3],
    progress: &Progress,
) -> Result<BakedMap, RasteriseError> {
    let boxes: Vec<_> = tiles.iter().copied().map(voxels_of_tile).collect();
    rasterise_boxes(colliders, volume, &boxes, Border::Open, progress)
}

fn whole(volume: &Volume) -> (IVec3, IVec3) {
    (IVec3::ZERO, volume.dimensions().size() - 1)
}

/// Whether geometry just beyond the volume counts.
#[derive(PartialEq, Eq)]
pub(super) enum Border {
    Open,
    Closed,
}

/// Rasterises only the chunks that overlap some boxes of voxels.
pub(super) fn rasterise_boxes(
    colliders: &[Collider],
    volume: &Volume,
    boxes: &[(IVec3, IVec3)],
    border: Border,
    progress: &Progress,
) -> Result<BakedMap, RasteriseError> {
    let blocks = boxes
        .iter()
        .map(|(low, high)| CellBox::new(*low >> Chunk::SHIFT, *high >> Chunk::SHIFT));
    let mut scene = Scene::new(colliders, volume, progress);
    scene.window = blocks
        .clone()
        .reduce(CellBox::union)
        .unwrap_or(scene.window);
    let triangles = plan::triangle_count(&scene);
    check_triangles(triangles)?;
    let mut tasks = plan::plan(&scene).map_err(|_| progress.reason())?;
    if boxes.len() > 1 {
        tasks.retain(|task| {
            let at = scene.chunk_dimensions.coords(task.chunk as usize);
            blocks.clone().any(|block| block.contains(at))
        });
    }
    progress.begin(tasks.iter().map(RasterTask::weight).sum());
    let by_chunk: Vec<_> = tasks.chunk_by(|a, b| a.chunk == b.chunk).collect();
    // Chunks differ a thousandfold in cost, so limit how many one thread takes at a time.
    let run = (by_chunk.len() / (32 * current_num_threads())).max(1);
    let drawn: Vec<_> = by_chunk
        .par_iter()
        .with_max_len(run)
        .map_init(
            || {
                ChunkRasteriser::new(
                    &scene,
                    Some((FacetBuilder::new(), FloorSampleBuilder::new(volume.climb()))),
                )
                .with_detail(triangles <= MOST_DETAILED_TRIANGLES)
            },
            |rasteriser, tasks| {
                let rasterised = rasteriser.rasterise_chunk(tasks)?;
                progress
                    .claim(rasterised.memory_bytes())
                    .map(|()| rasterised)
            },
        )
        .collect::<Result<_, _>>()
        .map_err(|_| progress.reason())?;
    let dimensions = volume.dimensions();
    let (mut solid, mut facets) = (BitGrid::empty(dimensions), Facets::empty(dimensions));
    let mut floor_samples = FloorSamples::empty(dimensions);
    let mut polygons = Table::empty(solid.chunk_dimensions());
    for (tasks, chunk) in by_chunk.iter().zip(drawn) {
        let at = scene.chunk_of(tasks);
        solid.set_chunk(at, chunk.voxels);
        facets.set_chunk(at, chunk.facets);
        floor_samples.set_chunk(at, chunk.floor_samples);
        polygons.set(at, chunk.detail);
    }
    let mut detail = Detail::new(polygons, BitGrid::empty(dimensions));
    if border == Border::Closed {
        border::close(
            (&mut solid, &mut detail),
            colliders,
            volume,
            scene.window,
            progress,
        )
        .map_err(|_| progress.reason())?;
    }
    Ok(BakedMap::new(solid, facets)
        .with_detail(detail)
        .with_floors(Some(floor_samples), volume.climb()))
}
