//! Rasterises the tasks of one chunk into voxels, facets, floor samples and detail.

use std::sync::Arc;

use glam::Vec3;

use super::cell_axis::{CellAxis, CellBox};
use super::chunk_bits::ChunkBits;
use super::detail::DetailBuilder;
use super::facets::FacetBuilder;
use super::floor_samples::FloorSampleBuilder;
use super::ground::HeightMapFill;
use super::scene::{RasterTask, Scene};
use super::solid::Solid;
use super::tessellation::Tessellation;
use super::triangle::{Triangle, TriangleTransform};
use crate::bake::{
    Bounds, Cancelled, Collider, DetailChunk, FacetChunk, FacetKind, FloorSampleChunk, Shape,
};
use crate::voxel::Chunk;

pub(super) struct RasterisedChunk {
    pub voxels: Option<Arc<Chunk>>,
    pub facets: Option<Arc<FacetChunk>>,
    pub floor_samples: Option<Arc<FloorSampleChunk>>,
    pub detail: Option<Arc<DetailChunk>>,
}

impl RasterisedChunk {
    pub fn memory_bytes(&self) -> usize {
        self.voxels.as_deref().map_or(0, Chunk::memory_bytes)
            + self.facets.as_deref().map_or(0, FacetChunk::memory_bytes)
            + (self.floor_samples.as_deref()).map_or(0, FloorSampleChunk::memory_bytes)
            + self.detail.as_deref().map_or(0, DetailChunk::memory_bytes)
    }
}

/// One thread's scratch memory, reused for each chunk that the thread rasterises.
pub(super) struct ChunkRasteriser<'a> {
    scene: &'a Scene<'a>,
    voxels: CellAxis,
    chunk_bits: ChunkBits,
    /// `None` if only the voxels are wanted.
    faces: Option<(FacetBuilder, FloorSampleBuilder)>,
    detail: Option<DetailBuilder>,
    /// The box, in map space, that a shape must enter to affect the current chunk.
    reach: Bounds,
}

impl<'a> ChunkRasteriser<'a> {
    pub fn new(scene: &'a Scene<'a>, faces: Option<(FacetBuilder, FloorSampleBuilder)>) -> Self {
        Self {
            scene,
            voxels: CellAxis::voxels(scene.volume.probe()),
            chunk_bits: ChunkBits::new(),
            faces,
            detail: None,
            reach: scene.volume.reach(),
        }
    }

    /// Also keeps the surfaces, if `is_wanted`. A probe that is not the voxel itself asks for
    /// another shape than the true one, so it gets no detail.
    pub fn with_detail(self, is_wanted: bool) -> Self {
        let is_true = (self.scene.volume.probe() - 1.0).abs() < 1e-3;
        Self {
            detail: (is_wanted && is_true).then(DetailBuilder::new),
            ..self
        }
    }

    /// Draws all the tasks of one chunk, and reports them as progress.
    pub fn rasterise_chunk(&mut self, tasks: &[RasterTask]) -> Result<RasterisedChunk, Cancelled> {
        let progress = self.scene.progress;
        self.draw_all(tasks, |weight| progress.advance(weight))
    }

    pub fn draw_all(
        &mut self,
        tasks: &[RasterTask],
        report: impl Fn(u64),
    ) -> Result<RasterisedChunk, Cancelled> {
        let Scene {
            volume, progress, ..
        } = self.scene;
        let low = self.scene.chunk_of(tasks) * Chunk::SIDE;
        let end = (low + Chunk::SIDE).min(volume.dimensions().size());
        self.chunk_bits.begin(CellBox::new(low, end - 1));
        self.reach = Bounds::new(low.as_dvec3(), end.as_dvec3()).grown(-volume.reach().low.x);
        let mut unreported = 0;
        for task in tasks {
            progress.check()?;
            self.draw(task);
            // Report in batches, to avoid contention on the shared counter.
            unreported += task.weight();
            if unreported > 4096 {
                report(std::mem::take(&mut unreported));
            }
        }
        report(unreported);
        let (facets, floor_samples) = (self.faces.as_mut())
            .map(|(facets, floor_samples)| (facets.take(), floor_samples.take()))
            .unwrap_or_default();
        Ok(RasterisedChunk {
            voxels: self.chunk_bits.pack(),
            facets,
            floor_samples,
            detail: self.detail.as_mut().and_then(DetailBuilder::take),
        })
    }

    fn draw(&mut self, task: &RasterTask) {
        let collider = &self.scene.colliders[task.collider as usize];
        let transform = self.scene.map_from_world * collider.world_from_shape;
        if let Some((_, floor_samples)) = &mut self.faces {
            floor_samples.starts_links = collider.starts_links;
        }
        match &*collider.shape {
            Shape::Mesh(mesh) => {
                let to_map = TriangleTransform::new(transform);
                let corners = mesh.triangles()[task.triangles()].iter();
                for mut triangle in corners.filter_map(|c| to_map.place(c.map(Vec3::as_dvec3))) {
                    if mesh.is_two_sided() {
                        triangle.face_up();
                    }
                    self.draw_triangle(&triangle, FacetKind::Sheet, mesh.is_two_sided());
                }
            }
            Shape::HeightMap(heights) => {
                let (ground, to_map) = (
                    HeightMapFill::new(heights, transform),
                    TriangleTransform::new(transform),
                );
                ground.draw(&mut self.chunk_bits);
                heights.visit_triangles(ground.in_shape(self.reach), |corners| {
                    if let Some(triangle) = to_map.place(corners) {
                        self.draw_triangle(&triangle, FacetKind::Solid, false);
                    }
                });
            }
            _ => self.draw_solid(collider),
        }
    }

    #[inline]
    fn draw_triangle(&mut self, triangle: &Triangle, kind: FacetKind, is_two_sided: bool) {
        if !self.chunk_bits.is_full() {
            triangle.draw(self.voxels, &mut self.chunk_bits);
        }
        if let Some(detail) = &mut self.detail {
            detail.add(triangle, kind, self.chunk_bits.window());
        }
        if let Some((facets, floor_samples)) = &mut self.faces {
            facets.add(triangle, kind, self.chunk_bits.window());
            floor_samples.add_triangle(triangle, is_two_sided, self.chunk_bits.window());
        }
    }

    fn draw_solid(&mut self, collider: &Collider) {
        let Some(solid) = Solid::new(collider, self.scene.map_from_world, self.reach) else {
            return;
        };
        if !self.chunk_bits.is_full() {
            solid.draw(self.voxels, &mut self.chunk_bits);
        }
        if let Some(detail) = &mut self.detail {
            let mut add = |corners| {
                let face = solid.to_map.place(corners);
                if let Some(face) = face.filter(|face| face.bounds.overlaps(self.reach)) {
                    detail.add(&face, FacetKind::Solid, self.chunk_bits.window());
                }
            };
            let map_from_shape = self.scene.map_from_world * collider.world_from_shape;
            if let Some([from, to]) = collider.shape.as_segment() {
                add([from, to, to]);
            } else if let Some(round) = Tessellation::new(&collider.shape, map_from_shape) {
                round.visit(self.reach, &mut add);
            } else {
                solid.faces.iter().copied().for_each(add);
            }
        }
        let Some((facets, floor_samples)) = &mut self.faces else {
            return;
        };
        if solid.is_round() {
            floor_samples.add_round(&solid, self.chunk_bits.window());
        }
        for face in solid
            .faces
            .iter()
            .filter_map(|face| solid.to_map.place(*face))
        {
            if face.bounds.overlaps(self.reach) {
                facets.add(&face, FacetKind::Solid, self.chunk_bits.window());
                if !solid.is_round() {
                    floor_samples.add_triangle(&face, false, self.chunk_bits.window());
                }
            }
        }
    }
}
