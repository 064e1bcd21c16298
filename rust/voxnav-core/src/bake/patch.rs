//! A region of a map, baked again.

use glam::IVec3;

use super::{BakedMap, Bounds, Cancelled, Collider, FacetChunk, Progress, Volume, raster};
use crate::voxel::{Brick, Chunk, Masks, Voxel};

/// A box of a map's voxels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    low: IVec3,
    high: IVec3,
}

impl Region {
    /// Every voxel that something within a box in the world can block, unless none is in the map.
    pub fn round(bounds: Bounds, volume: &Volume) -> Option<Self> {
        // A face on the box's side blocks the layer behind it, which may be the one outside.
        let around = bounds
            .transformed(volume.world_from_map().inverse())
            .grown(-volume.reach().low.x);
        let last = volume.dimensions().size() - 1;
        let low = around.low.floor().as_ivec3().max(IVec3::ZERO);
        let high = around.high.floor().as_ivec3().min(last);
        low.cmple(high).all().then_some(Self { low, high })
    }

    pub fn contains(self, other: Self) -> bool {
        (self.low.cmple(other.low) & self.high.cmpge(other.high)).all()
    }

    /// The box, in map space, that a shape must enter to matter to the region's bricks.
    pub fn reach(self, volume: &Volume) -> Bounds {
        let (low, end) = (self.low & !7, (self.high | 7) + 1);
        Bounds::new(low.as_dvec3(), end.as_dvec3()).grown(-volume.reach().low.x)
    }
}

/// What some regions of a map hold now.
pub struct Patch {
    /// A map of the same size that is right in the regions' chunks, and empty elsewhere.
    baked: BakedMap,
    regions: Vec<Region>,
}

impl Patch {
    /// Bakes at least one region, on the current rayon pool.
    pub fn bake(
        colliders: &[Collider],
        volume: &Volume,
        regions: Vec<Region>,
        progress: &Progress,
    ) -> Result<Self, Cancelled> {
        let boxes: Vec<_> = regions.iter().map(|at| (at.low, at.high)).collect();
        let baked = raster::rasterise_boxes(colliders, volume, &boxes, progress)?;
        Ok(Self { baked, regions })
    }

    /// Says whether some of its geometry is no collider.
    pub fn with_sources(mut self, has_sources: bool) -> Self {
        self.baked = self.baked.with_sources(has_sources);
        self
    }

    /// The lowest and the highest voxel of the box round its regions.
    pub fn bounds(&self) -> (Voxel, Voxel) {
        let (low, high) = (self.regions.iter()).fold((IVec3::MAX, IVec3::MIN), |all, region| {
            (all.0.min(region.low), all.1.max(region.high))
        });
        (Voxel(low), Voxel(high))
    }

    /// The bricks that its regions enter.
    pub fn bricks(&self) -> Vec<(IVec3, Brick)> {
        let boxes = self.regions.iter().map(|region| (region.low, region.high));
        Masks::near(boxes, 0, self.baked.solid().dimensions(), Brick::SHIFT).into_groups()
    }

    /// `map`, which has the same dimensions, with the regions replaced.
    pub fn applied_to(&self, map: &BakedMap) -> BakedMap {
        let (mut solid, mut facets) = (map.solid().clone(), map.facets().clone());
        for (at, bricks) in self.bricks() {
            let voxels = |brick| {
                let (brick, mut new) = (at * 8 + brick, Brick::EMPTY);
                for Region { low, high } in &self.regions {
                    new |= Brick::filled(low - brick * Brick::SIDE, high - brick * Brick::SIDE);
                }
                *map.solid().brick(brick) & !new | *self.baked.solid().brick(brick) & new
            };
            solid.set_chunk(at, Chunk::patched(map.solid().chunk(at), bricks, voxels));
            let faces = |index| {
                let brick = Brick::coords(index);
                let source = if bricks.get(brick) { &self.baked } else { map };
                source.facets().brick(at * 8 + brick).iter().copied()
            };
            facets.set_chunk(at, FacetChunk::pack(faces));
        }
        BakedMap::new(solid, facets).with_sources(map.has_sources() || self.baked.has_sources())
    }
}
