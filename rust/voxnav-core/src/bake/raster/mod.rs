//! Rasterises colliders, a chunk at a time on each thread.
//!
//! Only chunks that a shape touches are visited, and solid blocks are filled at once, so time and
//! memory follow the level's surface. A chunk draws its shapes in their given order, so the result
//! is the same on any number of threads.

mod border;
mod canvas;
mod footprint;
mod ground;
mod highest;
mod lattice;
mod painter;
mod patches;
mod plan;
mod polytope;
mod round;
mod scene;
mod solid;
mod treads;
mod triangle;

pub use border::lowered_to_floor;
pub use footprint::{Footprint, TooLarge};
use glam::IVec3;
pub use highest::highest;
pub use lattice::TOUCH;

use self::lattice::Block;
use self::painter::{Painter, memory_bytes};
use self::patches::Patches;
use self::scene::{Scene, Task};
use self::treads::TreadCanvas;
use super::{BakedMap, Collider, Facets, Progress, Treads, Unbaked, Volume, check_triangles};
use crate::exec::parallel::{
    IndexedParallelIterator, IntoParallelRefIterator, ParallelIterator, current_num_threads,
};
use crate::voxel::{BitGrid, Chunk};

/// Blocks each voxel of `volume` whose probe a collider enters by more than [`TOUCH`].
///
/// It runs on the current thread pool: see [`crate::exec::Workers::run`].
pub fn rasterise(
    colliders: &[Collider],
    volume: &Volume,
    progress: &Progress,
) -> Result<BakedMap, Unbaked> {
    rasterise_boxes(colliders, volume, &[whole(volume)], Border::Open, progress)
}

/// As [`rasterise`], and blocks the outermost voxels that have a collider just beyond them too.
pub fn rasterise_level(
    colliders: &[Collider],
    volume: &Volume,
    progress: &Progress,
) -> Result<BakedMap, Unbaked> {
    rasterise_boxes(
        colliders,
        volume,
        &[whole(volume)],
        Border::Closed,
        progress,
    )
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

/// Draws only the chunks that some boxes of voxels enter.
pub(super) fn rasterise_boxes(
    colliders: &[Collider],
    volume: &Volume,
    boxes: &[(IVec3, IVec3)],
    border: Border,
    progress: &Progress,
) -> Result<BakedMap, Unbaked> {
    let blocks = boxes
        .iter()
        .map(|(low, high)| Block::new(*low >> Chunk::SHIFT, *high >> Chunk::SHIFT));
    let mut scene = Scene::new(colliders, volume, progress);
    scene.window = blocks.clone().reduce(Block::union).unwrap_or(scene.window);
    check_triangles(plan::triangle_count(&scene))?;
    let mut tasks = plan::plan(&scene).map_err(|_| progress.reason())?;
    if boxes.len() > 1 {
        tasks.retain(|task| {
            let at = scene.chunk_dimensions.coords(task.chunk as usize);
            blocks.clone().any(|block| block.contains(at))
        });
    }
    progress.begin(tasks.iter().map(Task::weight).sum());
    let by_chunk: Vec<_> = tasks.chunk_by(|a, b| a.chunk == b.chunk).collect();
    // Chunks differ a thousandfold in cost, so no thread may keep a long run of them to itself.
    let run = (by_chunk.len() / (32 * current_num_threads())).max(1);
    let drawn: Vec<_> = by_chunk
        .par_iter()
        .with_max_len(run)
        .map_init(
            || {
                Painter::new(
                    &scene,
                    Some((Patches::new(), TreadCanvas::new(volume.climb()))),
                )
            },
            |painter, tasks| {
                let painted = painter.paint(tasks)?;
                progress.claim(memory_bytes(&painted)).map(|()| painted)
            },
        )
        .collect::<Result<_, _>>()
        .map_err(|_| progress.reason())?;
    let dimensions = volume.dimensions();
    let (mut solid, mut facets) = (BitGrid::empty(dimensions), Facets::empty(dimensions));
    let mut treads = Treads::empty(dimensions);
    for (tasks, (voxels, faces, floors)) in by_chunk.iter().zip(drawn) {
        solid.set_chunk(scene.chunk_of(tasks), voxels);
        facets.set_chunk(scene.chunk_of(tasks), faces);
        treads.set_chunk(scene.chunk_of(tasks), floors);
    }
    if border == Border::Closed {
        border::close(&mut solid, colliders, volume, scene.window, progress)
            .map_err(|_| progress.reason())?;
    }
    Ok(BakedMap::new(solid, facets).with_floors(Some(treads), volume.climb()))
}
