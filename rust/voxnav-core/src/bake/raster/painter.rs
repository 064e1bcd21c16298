//! Rasterises the tasks of one chunk into voxels, facets and floor samples.

use std::sync::Arc;

use glam::Vec3;

use super::canvas::Canvas;
use super::ground::Ground;
use super::lattice::{Block, Lattice};
use super::patches::Patches;
use super::scene::{Scene, Task};
use super::solid::Solid;
use super::treads::TreadCanvas;
use super::triangle::{Placer, Triangle};
use crate::bake::{Bounds, Cancelled, Collider, FacetChunk, FacetKind, Shape, TreadChunk};
use crate::voxel::Chunk;

pub(super) type Painted = (
    Option<Arc<Chunk>>,
    Option<Arc<FacetChunk>>,
    Option<Arc<TreadChunk>>,
);

pub(super) fn memory_bytes((voxels, faces, floors): &Painted) -> usize {
    voxels.as_deref().map_or(0, Chunk::memory_bytes)
        + faces.as_deref().map_or(0, FacetChunk::memory_bytes)
        + floors.as_deref().map_or(0, TreadChunk::memory_bytes)
}

/// One thread's scratch space, in which it draws one chunk after another.
pub(super) struct Painter<'a> {
    scene: &'a Scene<'a>,
    voxels: Lattice,
    canvas: Canvas,
    /// `None` if only the voxels are wanted.
    faces: Option<(Patches, TreadCanvas)>,
    /// The room from which a shape may reach the chunk.
    reach: Bounds,
}

impl<'a> Painter<'a> {
    pub fn new(scene: &'a Scene<'a>, faces: Option<(Patches, TreadCanvas)>) -> Self {
        Self {
            scene,
            voxels: Lattice::voxels(scene.volume.probe()),
            canvas: Canvas::new(),
            faces,
            reach: scene.volume.reach(),
        }
    }

    /// Draws all the tasks of one chunk, and counts them as progress.
    pub fn paint(&mut self, tasks: &[Task]) -> Result<Painted, Cancelled> {
        let progress = self.scene.progress;
        self.draw_all(tasks, |weight| progress.advance(weight))
    }

    pub fn draw_all(&mut self, tasks: &[Task], report: impl Fn(u64)) -> Result<Painted, Cancelled> {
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
