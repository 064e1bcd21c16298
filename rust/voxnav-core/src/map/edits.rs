//! Blocking values that replace the baked ones.

use std::sync::Arc;

use glam::IVec3;

use super::Selection;
use crate::voxel::{Brick, Chunk, Dimensions, Voxel, box_coords};

/// The voxels of one brick that were given one value.
#[derive(Clone, Copy)]
pub struct Layer {
    pub voxels: Brick,
    /// From 0, free, to 1, solid. Between them it is a cost.
    pub value: f32,
}

impl Layer {
    pub fn is_cost(&self) -> bool {
        self.value > 0.0 && self.value < 1.0
    }
}

#[derive(Clone)]
struct EditChunk {
    /// No two layers of a brick share a voxel or a value.
    bricks: [Option<Arc<[Layer]>>; 512],
    /// The bricks that have a cost.
    costly: Brick,
}

/// Copies share their chunks.
#[derive(Clone)]
pub struct Edits {
    chunk_dimensions: Dimensions,
    chunks: Vec<Option<Arc<EditChunk>>>,
}

impl Edits {
    pub(super) fn none(dimensions: Dimensions) -> Self {
        let chunk_dimensions = dimensions.coarser(Chunk::SHIFT);
        let chunks = vec![None; chunk_dimensions.count() as usize];
        Self {
            chunk_dimensions,
            chunks,
        }
    }

    fn chunk(&self, at: IVec3) -> Option<&EditChunk> {
        let inside = self.chunk_dimensions.contains(at);
        inside.then(|| self.chunks[self.chunk_dimensions.index(at)].as_deref())?
    }

    /// The layers of the brick at these brick coordinates.
    pub fn layers(&self, brick: IVec3) -> &[Layer] {
        let layers = self
            .chunk(brick >> 3)
            .and_then(|chunk| chunk.bricks[Brick::index(brick)].as_deref());
        layers.unwrap_or_default()
    }

    pub fn value(&self, Voxel(at): Voxel) -> Option<f32> {
        let mut layers = self.layers(at >> Brick::SHIFT).iter();
        layers
            .find(|layer| layer.voxels.get(at))
            .map(|layer| layer.value)
    }

    pub fn has_costs(&self) -> bool {
        self.chunks
            .iter()
            .flatten()
            .any(|chunk| !chunk.costly.is_empty())
    }

    /// The bricks with a cost, from `low` to `high` in brick coordinates.
    pub fn costly_bricks(&self, low: IVec3, high: IVec3) -> impl Iterator<Item = IVec3> {
        let chunks =
            box_coords(low >> 3, high >> 3).filter_map(|at| Some((at * 8, self.chunk(at)?)));
        chunks.flat_map(move |(origin, chunk)| {
            let wanted = chunk.costly & Brick::filled(low - origin, high - origin);
            wanted.ones().map(move |at| origin + at)
        })
    }

    /// Gives the selected voxels a value, or with `None` their baked one again. It returns the
    /// chunks that it may have changed.
    pub(super) fn set(&mut self, selection: &Selection, value: Option<f32>) -> Vec<IVec3> {
        let layer = |voxels| value.map(|value| Layer { voxels, value });
        // Whole bricks and chunks share one copy, so that a huge box takes little memory.
        let whole_brick = layer(Brick::FULL).map(|layer| Arc::from([layer]));
        let mut whole_chunk = None;
        let (Voxel(low), Voxel(high)) = selection.bounds();
        let mut changed = Vec::new();
        for at in box_coords(low >> Chunk::SHIFT, high >> Chunk::SHIFT) {
            let slot = &mut self.chunks[self.chunk_dimensions.index(at)];
            if value.is_none() && slot.is_none() {
                continue;
            }
            changed.push(at);
            let is_whole = selection.covers(at * Chunk::SIDE, Chunk::SIDE);
            if is_whole && let Some(shared) = &whole_chunk {
                slot.clone_from(shared);
                continue;
            }
            let chunk = Arc::make_mut(slot.get_or_insert_with(|| {
                Arc::new(EditChunk {
                    bricks: [const { None }; 512],
                    costly: Brick::EMPTY,
                })
            }));
            for brick in box_coords(
                (low >> Brick::SHIFT).max(at * 8),
                (high >> Brick::SHIFT).min(at * 8 + 7),
            ) {
                let voxels = selection.voxels_in(brick);
                let layers = &mut chunk.bricks[Brick::index(brick)];
                *layers = match voxels.is_full() {
                    true => whole_brick.clone(),
                    false => painted(layers.as_deref().unwrap_or_default(), voxels, value),
                };
                chunk.costly.put(
                    brick,
                    layers
                        .iter()
                        .flat_map(|layers| layers.iter())
                        .any(Layer::is_cost),
                );
            }
            if value.is_none() && chunk.bricks.iter().all(Option::is_none) {
                *slot = None;
            }
            if is_whole {
                whole_chunk = Some(slot.clone());
            }
        }
        changed
    }
}

fn painted(layers: &[Layer], voxels: Brick, value: Option<f32>) -> Option<Arc<[Layer]>> {
    let mut layers = layers.to_vec();
    layers
        .iter_mut()
        .for_each(|layer| layer.voxels = layer.voxels & !voxels);
    if let Some(value) = value {
        match layers.iter_mut().find(|layer| layer.value == value) {
            Some(layer) => layer.voxels |= voxels,
            None => layers.push(Layer { voxels, value }),
        }
    }
    layers.retain(|layer| !layer.voxels.is_empty());
    (!layers.is_empty()).then(|| layers.into())
}
