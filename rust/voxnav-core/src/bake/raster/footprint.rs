//! The voxels that an obstacle covers, rasterised on the calling thread.

use std::sync::Arc;

use glam::{DAffine3, IVec3};

use super::cutter::Cutter;
use super::plan;
use super::rasteriser::ChunkRasteriser;
use super::scene::Scene;
use crate::bake::{Collider, DetailChunk, Progress, Volume};
use crate::voxel::{Brick, Chunk, Dimensions, Voxel};

#[derive(Debug, Default, PartialEq)]
pub struct Footprint {
    chunks: Vec<(IVec3, Arc<Chunk>)>,
    detail: Vec<(IVec3, Arc<DetailChunk>)>,
    cutters: Option<Vec<Cutter>>,
    has_margin: bool,
    bounds: Option<(Voxel, Voxel)>,
}

/// What a footprint keeps of its colliders besides their voxels.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TrueShape {
    Nothing,
    /// Their polygons, for a solid obstacle.
    Surface,
    /// Their [`Cutter`]s, for an obstacle that carves.
    Volume,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "its shape spreads over {0} cubes of 64 voxels a side, and the limit is {max}: make the shape \
     smaller, or bake it and use rebake_region()",
    max = Footprint::MAX_CHUNKS
)]
pub struct TooLarge(pub usize);

impl Footprint {
    pub const MAX_CHUNKS: usize = 1024;

    /// The voxels of `volume` that a bake of these colliders would block.
    fn of(colliders: &[Collider], volume: &Volume, shape: TrueShape) -> Result<Self, TooLarge> {
        let progress = Progress::default();
        let scene = Scene::new(colliders, volume, &progress);
        // No caller can cancel `progress`, so planning fails only when it runs out of memory.
        let tasks = plan::plan_serially(&scene)
            .map_err(|_| TooLarge(scene.chunk_dimensions.count() as usize))?;
        let by_chunk = || tasks.chunk_by(|a, b| a.chunk == b.chunk);
        match by_chunk().count() {
            0 => return Ok(Self::default()),
            1..=Self::MAX_CHUNKS => {}
            count => return Err(TooLarge(count)),
        }
        let mut rasteriser =
            ChunkRasteriser::new(&scene, None).with_detail(shape == TrueShape::Surface);
        let (mut chunks, mut detail) = (Vec::new(), Vec::new());
        for tasks in by_chunk() {
            if let Ok(chunk) = rasteriser.rasterise_chunk(tasks) {
                chunks.extend(chunk.voxels.map(|it| (scene.chunk_of(tasks), it)));
                detail.extend(chunk.detail.map(|it| (scene.chunk_of(tasks), it)));
            }
        }
        let cutter = |collider| Cutter::new(collider, scene.map_from_world);
        let cutters = || colliders.iter().map(cutter).collect();
        let boxes = chunks.iter().flat_map(|(at, chunk)| {
            chunk.occupied().ones().filter_map(|brick| {
                let (low, high) = chunk.brick(brick).bounds()?;
                let origin = (*at * 8 + brick) * Brick::SIDE;
                Some((origin + low, origin + high))
            })
        });
        let bounds = boxes.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        Ok(Self {
            bounds: bounds.map(|(low, high)| (Voxel(low), Voxel(high))),
            chunks,
            detail,
            has_margin: false,
            cutters: (shape == TrueShape::Volume).then(cutters).flatten(),
        })
    }

    /// The footprint of some colliders, grown by `margin` voxels. Simple shapes keep their polygons, so that a door that swings
    /// takes no more of its doorway than the margin. Others become whole voxels.
    pub fn with_margin(
        colliders: &[Collider],
        dimensions: Dimensions,
        world_from_map: DAffine3,
        shape: TrueShape,
        margin: f64,
    ) -> Result<Self, TooLarge> {
        let volume = |probe| Volume::of_map(dimensions, world_from_map, probe);
        if margin == 0.0 {
            return Self::of(colliders, &volume(1.0), shape);
        }
        let metres = margin * world_from_map.matrix3.x_axis.length();
        let grown: Option<Vec<_>> = colliders.iter().map(|it| it.grown(metres)).collect();
        let footprint = match grown {
            Some(grown) => Self::of(&grown, &volume(1.0), shape),
            None => Self::of(colliders, &volume(1.0 + 2.0 * margin), shape),
        }?;
        Ok(Self {
            has_margin: true,
            ..footprint
        })
    }

    pub fn has_same_voxels(&self, other: &Self) -> bool {
        self.chunks == other.chunks
    }

    /// Whether it is larger than its colliders, as that of an obstacle under way is.
    pub fn has_margin(&self) -> bool {
        self.has_margin
    }

    /// The packed polygons of the brick at these brick coordinates.
    pub fn words(&self, brick: IVec3) -> &[u32] {
        let chunk = self.detail.iter().find(|(at, _)| *at == brick >> 3);
        chunk.map_or(&[], |(_, chunk)| chunk.brick(brick))
    }

    /// The solids that it carves out. `None` if it carves whole voxels.
    pub fn cutters(&self) -> Option<&[Cutter]> {
        self.cutters.as_deref()
    }

    /// The non-empty chunks, with their coordinates.
    pub fn chunks(&self) -> impl Iterator<Item = (IVec3, &Chunk)> {
        self.chunks.iter().map(|(at, chunk)| (*at, &**chunk))
    }

    /// The lowest and the highest voxel of the bounding box, or `None` if the footprint is empty.
    pub fn bounds(&self) -> Option<(Voxel, Voxel)> {
        self.bounds
    }
}
