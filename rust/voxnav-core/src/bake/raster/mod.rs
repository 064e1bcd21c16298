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
mod patches;
mod polytope;
mod round;
mod solid;
mod tasks;
mod treads;
mod triangle;

use std::sync::Arc;

pub use border::lowered_to_floor;
pub use footprint::{Footprint, TooLarge};
use glam::{DAffine3, IVec3, Vec3};
pub use highest::highest;
pub use lattice::TOUCH;

use self::canvas::Canvas;
use self::ground::Ground;
use self::lattice::{Block, Lattice};
use self::patches::Patches;
use self::solid::Solid;
use self::tasks::Task;
use self::treads::TreadCanvas;
use self::triangle::{Placer, Triangle};
use super::{
    BakedMap, Bounds, Cancelled, Collider, FacetChunk, FacetKind, Facets, Progress, Shape,
    TreadChunk, Treads, Unbaked, Volume, check_triangles,
};
use crate::exec::parallel::*;
use crate::voxel::{BitGrid, Chunk, Dimensions};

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
    check_triangles(tasks::triangle_count(&scene))?;
    let mut tasks = tasks::plan(&scene).map_err(|_| progress.reason())?;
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

/// What every thread reads.
struct Scene<'a> {
    colliders: &'a [Collider],
    volume: &'a Volume,
    progress: &'a Progress,
    map_from_world: DAffine3,
    chunk_dimensions: Dimensions,
    /// The chunks to draw.
    window: Block,
}

impl<'a> Scene<'a> {
    fn new(colliders: &'a [Collider], volume: &'a Volume, progress: &'a Progress) -> Self {
        let chunk_dimensions = volume.dimensions().coarser(Chunk::SHIFT);
        Self {
            colliders,
            volume,
            progress,
            map_from_world: volume.world_from_map().inverse(),
            chunk_dimensions,
            window: Block::new(IVec3::ZERO, chunk_dimensions.size() - 1),
        }
    }

    /// The coordinates of the chunk that some tasks share.
    fn chunk_of(&self, tasks: &[Task]) -> IVec3 {
        self.chunk_dimensions.coords(tasks[0].chunk as usize)
    }
}

type Painted = (
    Option<Arc<Chunk>>,
    Option<Arc<FacetChunk>>,
    Option<Arc<TreadChunk>>,
);

fn memory_bytes((voxels, faces, floors): &Painted) -> usize {
    voxels.as_deref().map_or(0, Chunk::memory_bytes)
        + faces.as_deref().map_or(0, FacetChunk::memory_bytes)
        + floors.as_deref().map_or(0, TreadChunk::memory_bytes)
}

/// One thread's scratch space, in which it draws one chunk after another.
struct Painter<'a> {
    scene: &'a Scene<'a>,
    voxels: Lattice,
    canvas: Canvas,
    /// `None` if only the voxels are wanted.
    faces: Option<(Patches, TreadCanvas)>,
    /// The room from which a shape may reach the chunk.
    reach: Bounds,
}

impl<'a> Painter<'a> {
    fn new(scene: &'a Scene<'a>, faces: Option<(Patches, TreadCanvas)>) -> Self {
        Self {
            scene,
            voxels: Lattice::voxels(scene.volume.probe()),
            canvas: Canvas::new(),
            faces,
            reach: scene.volume.reach(),
        }
    }

    /// Draws all the tasks of one chunk, and counts them as progress.
    fn paint(&mut self, tasks: &[Task]) -> Result<Painted, Cancelled> {
        let progress = self.scene.progress;
        self.draw_all(tasks, |weight| progress.advance(weight))
    }

    fn draw_all(&mut self, tasks: &[Task], report: impl Fn(u64)) -> Result<Painted, Cancelled> {
        let Scene {
            volume, progress, ..
        } = self.scene;
        let low = self.scene.chunk_of(tasks) * Chunk::SIDE;
        let end = (low + Chunk::SIDE).min(volume.dimensions().size());
        self.canvas.begin(Block::new(low, end - 1));
        self.reach = Bounds::new(low.as_dvec3(), end.as_dvec3()).grown(-volume.reach().low.x);
        let mut unreported = 0;
        for task in tasks {
            progress.check()?;
            self.draw(task);
            // Reporting each small task would have the threads fight over the counter.
            unreported += task.weight();
            if unreported > 4096 {
                report(std::mem::take(&mut unreported));
            }
        }
        report(unreported);
        Ok((
            self.canvas.pack(),
            self.faces.as_mut().and_then(|(patches, _)| patches.take()),
            self.faces.as_mut().and_then(|(_, treads)| treads.take()),
        ))
    }

    fn draw(&mut self, task: &Task) {
        let collider = &self.scene.colliders[task.collider as usize];
        let transform = self.scene.map_from_world * collider.world_from_shape;
        if let Some((_, treads)) = &mut self.faces {
            treads.starts_links = collider.starts_links;
        }
        match &*collider.shape {
            Shape::Mesh(mesh) => {
                let placer = Placer::new(transform);
                let corners = mesh.triangles()[task.triangles()].iter();
                for mut triangle in corners.filter_map(|c| placer.place(c.map(Vec3::as_dvec3))) {
                    if mesh.is_two_sided() {
                        triangle.face_up();
                    }
                    self.draw_triangle(&triangle, FacetKind::Sheet, mesh.is_two_sided());
                }
            }
            Shape::HeightMap(heights) => {
                let (ground, placer) = (Ground::new(heights, transform), Placer::new(transform));
                ground.draw(&mut self.canvas);
                heights.visit_triangles(ground.in_shape(self.reach), |corners| {
                    if let Some(triangle) = placer.place(corners) {
                        self.draw_triangle(&triangle, FacetKind::Solid, false);
                    }
                });
            }
            _ => self.draw_solid(collider),
        }
    }

    #[inline]
    fn draw_triangle(&mut self, triangle: &Triangle, kind: FacetKind, is_two_sided: bool) {
        if !self.canvas.is_full() {
            triangle.draw(self.voxels, &mut self.canvas);
        }
        if let Some((patches, treads)) = &mut self.faces {
            patches.add(triangle, kind, self.canvas.window());
            treads.add_triangle(triangle, is_two_sided, self.canvas.window());
        }
    }

    fn draw_solid(&mut self, collider: &Collider) {
        let Some(solid) = Solid::new(collider, self.scene.map_from_world, self.reach) else {
            return;
        };
        if !self.canvas.is_full() {
            solid.draw(self.voxels, &mut self.canvas);
        }
        let Some((patches, treads)) = &mut self.faces else {
            return;
        };
        if solid.is_round() {
            treads.add_round(&solid, self.canvas.window());
        }
        for face in solid
            .faces
            .iter()
            .filter_map(|face| solid.placer.place(*face))
        {
            if face.bounds.overlaps(self.reach) {
                patches.add(&face, FacetKind::Solid, self.canvas.window());
                if !solid.is_round() {
                    treads.add_triangle(&face, false, self.canvas.window());
                }
            }
        }
    }
}
