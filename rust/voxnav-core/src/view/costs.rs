//! What a unit of length costs an agent of one size, voxel by voxel.
//!
//! A voxel's rate is `1 / (1 - value)`, for the highest value that the agent's body overlaps at
//! the voxel's centre. A path costs the integral of the rates of the voxels that it runs through.
//! Rates are worked out a brick at a time, when a search first comes by.

use std::sync::{Arc, OnceLock};

use glam::IVec3;

use super::Growth;
use crate::map::{Edits, Layer};
use crate::voxel::{Brick, Chunk, Dimensions, MapPoint, Voxel, walk};

enum Rates {
    Even(f32),
    Mixed(Box<[f32; 512]>),
}

type ChunkRates = Option<Box<[OnceLock<Rates>; 512]>>;

pub struct CostField {
    edits: Arc<Edits>,
    overlap: Growth,
    chunk_dimensions: Dimensions,
    /// `None` inside for a chunk with no cost near it.
    chunks: Vec<OnceLock<ChunkRates>>,
}

impl CostField {
    pub fn new(edits: Arc<Edits>, overlap: Growth, dimensions: Dimensions) -> Self {
        let chunk_dimensions = dimensions.coarser(Chunk::SHIFT);
        let chunks = (0..chunk_dimensions.count())
            .map(|_| OnceLock::new())
            .collect();
        Self {
            edits,
            overlap,
            chunk_dimensions,
            chunks,
        }
    }

    pub(super) fn is_for(&self, edits: &Arc<Edits>) -> bool {
        Arc::ptr_eq(&self.edits, edits)
    }

    pub(super) fn overlap(&self) -> Growth {
        self.overlap
    }

    #[inline]
    pub fn rate(&self, Voxel(at): Voxel) -> f32 {
        match self.rates(at >> Brick::SHIFT) {
            Rates::Even(rate) => *rate,
            Rates::Mixed(rates) => rates[Brick::index(at)],
        }
    }

    /// The mean rate along a segment.
    pub fn mean_rate(&self, from: MapPoint, to: MapPoint) -> f32 {
        let parts =
            walk(from, to, 0.0..1.0, Brick::SHIFT).map(|(brick, part)| match self.rates(brick) {
                Rates::Even(rate) => f64::from(*rate) * (part.end - part.start),
                Rates::Mixed(_) => {
                    let voxels = walk(from, to, part, 0);
                    voxels
                        .map(|(at, part)| f64::from(self.rate(Voxel(at))) * (part.end - part.start))
                        .sum()
                }
            });
        parts.sum::<f64>() as f32
    }

    #[inline]
    fn rates(&self, brick: IVec3) -> &Rates {
        let at = brick >> 3;
        if !self.chunk_dimensions.contains(at) {
            return &Rates::Even(1.0);
        }
        let chunk = self.chunks[self.chunk_dimensions.index(at)].get_or_init(|| {
            let mut near = self.costly_near(at * Chunk::SIDE, Chunk::SIDE);
            near.next()
                .map(|_| Box::new([const { OnceLock::new() }; 512]))
        });
        match chunk {
            Some(bricks) => bricks[Brick::index(brick)].get_or_init(|| self.work_out(brick)),
            None => &Rates::Even(1.0),
        }
    }

    /// The bricks with a cost that the agent can overlap from a cube of voxels.
    fn costly_near(&self, origin: IVec3, side: i32) -> impl Iterator<Item = IVec3> {
        let reach = self.overlap.reach();
        self.edits.costly_bricks(
            (origin - reach) >> Brick::SHIFT,
            (origin + side - 1 + reach) >> Brick::SHIFT,
        )
    }

    fn work_out(&self, brick: IVec3) -> Rates {
        let mut layers: Vec<(IVec3, &Layer)> = Vec::new();
        for at in self.costly_near(brick * Brick::SIDE, Brick::SIDE) {
            let costs = self.edits.layers(at).iter().filter(|layer| layer.is_cost());
            layers.extend(costs.map(|layer| ((at - brick) * Brick::SIDE, layer)));
        }
        // Dearest first, and of those the nearest, which often covers the whole brick.
        layers.sort_by_key(|(offset, layer)| (!layer.value.to_bits(), offset.length_squared()));
        let (mut rates, mut unset) = ([1.0; 512], Brick::FULL);
        for (offset, layer) in layers {
            let covered = self.overlap.grow_brick(&layer.voxels, offset) & unset;
            covered
                .ones()
                .for_each(|at| rates[Brick::index(at)] = 1.0 / (1.0 - layer.value));
            unset = unset & !covered;
            if unset.is_empty() {
                break;
            }
        }
        match rates.iter().all(|rate| *rate == rates[0]) {
            true => Rates::Even(rates[0]),
            false => Rates::Mixed(Box::new(rates)),
        }
    }
}
