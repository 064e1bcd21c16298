//! Rebakes regions of a map.

use std::sync::Arc;

use glam::IVec3;

use super::{
    BakedMap, Bounds, Collider, FacetChunk, FloorSampleChunk, Links, Progress, RasteriseError,
    Volume, raster,
};
use crate::voxel::{Brick, Chunk, Masks, Voxel};

/// A box of a map's voxels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    low: IVec3,
    high: IVec3,
}

impl Region {
    /// The region of all voxels that geometry inside `bounds`, a box in world space, can block.
    /// `None` if that region is outside the map.
    pub fn round(bounds: Bounds, volume: &Volume) -> Option<Self> {
        // A face on the box's side blocks the layer behind it, which may lie outside the box.
        let around = bounds
            .transformed(volume.world_from_map().inverse())
            .grown(-volume.reach().low.x);
        let last = volume.dimensions().size() - 1;
        let [low, high] = [around.low, around.high]
            .map(|corner| corner.floor().as_ivec3().clamp(IVec3::ZERO, last));
        around
            .overlaps(volume.bounds().grown(volume.border()))
            .then_some(Self { low, high })
    }

    pub(super) fn between(low: IVec3, high: IVec3) -> Self {
        Self { low, high }
    }

    /// The coordinates of the chunk that contains the region's lowest voxel.
    pub(super) fn chunk(self) -> IVec3 {
        self.low >> Chunk::SHIFT
    }

    pub fn contains(self, other: Self) -> bool {
        (self.low.cmple(other.low) & self.high.cmpge(other.high)).all()
    }

    /// The box, in map space, that a shape must enter to affect the region's bricks.
    pub fn reach(self, volume: &Volume) -> Bounds {
        let (low, end) = (self.low & !7, (self.high | 7) + 1);
        Bounds::new(low.as_dvec3(), end.as_dvec3()).grown(-volume.outer_reach().low.x)
    }
}

/// The new contents of some regions of a map.
pub struct Patch {
    /// A map of the same size that is baked in the regions' chunks, and empty elsewhere.
    baked: BakedMap,
    regions: Vec<Region>,
    /// The links of the whole map, if they were regenerated.
    links: Option<Arc<Links>>,
}

impl Patch {
    /// Bakes `regions`, which must not be empty, on the current thread pool.
    pub fn bake(
        colliders: &[Collider],
        volume: &Volume,
        regions: Vec<Region>,
        progress: &Progress,
    ) -> Result<Self, RasteriseError> {
        let boxes: Vec<_> = regions.iter().map(|at| (at.low, at.high)).collect();
        let baked =
            raster::rasterise_boxes(colliders, volume, &boxes, raster::Border::Closed, progress)?;
        Ok(Self::new(baked, regions))
    }

    pub(super) fn new(baked: BakedMap, regions: Vec<Region>) -> Self {
        Self {
            baked,
            regions,
            links: None,
        }
    }

    /// Records whether some of the patch's geometry has no collider.
    pub fn with_sources(mut self, has_sources: bool) -> Self {
        self.baked = self.baked.with_sources(has_sources);
        self
    }

    pub fn with_links(self, links: Links) -> Self {
        Self {
            links: Some(Arc::new(links)),
            ..self
        }
    }

    /// The lowest and the highest voxel of each region.
    pub fn boxes(&self) -> impl Iterator<Item = (IVec3, IVec3)> {
        self.regions.iter().map(|region| (region.low, region.high))
    }

    /// The lowest and the highest voxel of the regions' bounding box.
    pub fn bounds(&self) -> (Voxel, Voxel) {
        let (low, high) = (self.regions.iter()).fold((IVec3::MAX, IVec3::MIN), |all, region| {
            (all.0.min(region.low), all.1.max(region.high))
        });
        (Voxel(low), Voxel(high))
    }

    /// The bricks that the regions overlap, as a mask for each chunk.
    pub fn bricks(&self) -> Vec<(IVec3, Brick)> {
        Masks::near(
            self.boxes(),
            0,
            self.baked.solid().dimensions(),
            Brick::SHIFT,
        )
        .into_groups()
    }

    /// The voxels of the regions in the brick at these brick coordinates.
    fn voxels_in(&self, brick: IVec3) -> Brick {
        let origin = brick * Brick::SIDE;
        self.boxes().fold(Brick::EMPTY, |all, (low, high)| {
            all | Brick::filled(low - origin, high - origin)
        })
    }

    /// `map`, which has the same dimensions, with the regions replaced.
    pub fn applied_to(&self, map: &BakedMap) -> BakedMap {
        let (mut solid, mut facets, mut floor_samples) = (
            map.solid().clone(),
            map.facets().clone(),
            map.floor_samples().cloned(),
        );
        let mut detail = map.detail().clone();
        for (at, bricks) in self.bricks() {
            let voxels = |brick| {
                let (brick, new) = (at * 8 + brick, self.voxels_in(at * 8 + brick));
                *map.solid().brick(brick) & !new | *self.baked.solid().brick(brick) & new
            };
            solid.set_chunk(at, Chunk::patched(map.solid().chunk(at), bricks, voxels));
            detail.rewrite(at, bricks, |brick, words| {
                let (new, drawn) = (self.baked.detail(), self.baked.solid().brick(brick));
                words.extend(new.words(brick));
                // The new polygons don't describe an old voxel that is outside the regions.
                *solid.brick(brick) & (!*drawn | *new.marked_cubes().brick(brick))
            });
            let faces = |index| {
                let brick = Brick::coords(index);
                let source = if bricks.get(brick) { &self.baked } else { map };
                source.facets().brick(at * 8 + brick).iter().copied()
            };
            facets.set_chunk(at, FacetChunk::pack(faces));
            if let Some((old, new)) = floor_samples.as_mut().zip(self.baked.floor_samples()) {
                let chunk = FloorSampleChunk::pack(|index, packed| {
                    let brick = at * 8 + Brick::coords(index);
                    if !bricks.get(brick) {
                        let (voxels, kept) = old.brick(brick);
                        packed.extend(kept);
                        return *voxels;
                    }
                    let is_new = self.voxels_in(brick);
                    let voxels = *old.brick(brick).0 & !is_new | *new.brick(brick).0 & is_new;
                    packed.extend(voxels.ones().filter_map(|local| {
                        if is_new.get(local) { new } else { &*old }
                            .get(Voxel(brick * Brick::SIDE + local))
                    }));
                    voxels
                });
                old.set_chunk(at, chunk);
            }
        }
        BakedMap::new(solid, facets)
            .with_detail(detail)
            .with_floors(floor_samples, map.climb())
            .with_links(self.links.as_ref().unwrap_or(map.links()).clone())
            .with_sources(map.has_sources() || self.baked.has_sources())
    }
}
