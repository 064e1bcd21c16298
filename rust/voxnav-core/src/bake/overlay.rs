//! Adds colliders that appeared after the bake to a map, without removing anything that was baked.
//!
//! A missing collider may have been deleted, or may just not be loaded yet, so its baked voxels are
//! never freed. Added voxels are tracked, though, and are removed again with their collider.

use std::sync::Arc;

use glam::{IVec3, Vec3A};
use rustc_hash::FxHashSet;

use super::{
    BakedMap, Collider, FacetChunk, FloorSample, FloorSampleChunk, FloorSamples, PackedPolygon,
    Patch, Progress, RasteriseError, Region, Shape, Volume, rasterise_level,
};
use crate::voxel::{Brick, Chunk, Voxel};

/// Surfaces that differ by less than this, in voxels, differ only by rounding.
const SAME_HEIGHT: f32 = 0.05;

/// What has been added to a map.
#[derive(Clone)]
pub struct Overlay {
    /// The map with nothing added.
    base: Arc<BakedMap>,
    /// The regions that contain additions.
    added: Vec<Region>,
}

impl Overlay {
    pub fn over(base: Arc<BakedMap>) -> Self {
        Self {
            base,
            added: Vec::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.added.is_empty()
    }

    /// Records that a region was rebaked. `now` is the map after that.
    pub fn rebake(&mut self, patch: &Patch, now: &Arc<BakedMap>) {
        self.base = match self.is_empty() {
            true => now.clone(),
            false => Arc::new(patch.applied_to(&self.base)),
        };
    }

    /// Replaces all additions by `colliders`, on the current thread pool. Returns the patch that
    /// brings `current` up to date, if it needs one.
    pub fn update(
        &mut self,
        colliders: &[Collider],
        current: &BakedMap,
        volume: &Volume,
        progress: &Progress,
    ) -> Result<Option<Patch>, RasteriseError> {
        let extra = rasterise_level(colliders, &volume.with_climb(self.base.climb()), progress)?;
        let (merged, added) = merge(&self.base, &extra);
        let mut regions = std::mem::replace(&mut self.added, added);
        regions.retain(|old| !self.added.contains(old));
        regions.extend(&self.added);
        regions.retain(|region| {
            let at = region.chunk();
            let [old, new] = [current, &merged].map(|map| {
                (
                    map.solid().chunk(at),
                    map.detail().chunks().at(at),
                    map.floor_samples()
                        .and_then(|floor_samples| floor_samples.chunks().at(at)),
                )
            });
            old != new
        });
        Ok((!regions.is_empty()).then(|| Patch::new(merged, regions)))
    }

    /// Whether a collider may have contributed to the additions.
    pub fn may_need(&self, collider: &Collider, volume: &Volume) -> bool {
        // A height map also fills what is under its bounds.
        let is_ground = matches!(*collider.shape, Shape::HeightMap(_));
        let bounds = collider
            .bounds(volume.world_from_map().inverse())
            .filter(|_| !is_ground);
        let is_near =
            |region: &Region| bounds.is_none_or(|bounds| bounds.overlaps(region.reach(volume)));
        self.added.iter().any(is_near)
    }

    /// Whether these colliders still block every voxel of the base map, so that a new bake would
    /// free nothing.
    pub fn is_all_present(
        &self,
        colliders: &[Collider],
        volume: &Volume,
        progress: &Progress,
    ) -> Result<bool, RasteriseError> {
        Ok(rasterise_level(colliders, volume, progress)?
            .solid()
            .includes(self.base.solid()))
    }
}

/// The polygons of a brick of `extra` that `base` lacks. Rounding may have moved those that it has.
fn new_polygons<'a>(
    brick: IVec3,
    base: &BakedMap,
    extra: &'a BakedMap,
) -> impl Iterator<Item = PackedPolygon<'a>> + use<'a> {
    let known: FxHashSet<_> = base
        .detail()
        .polygons(brick)
        .map(|it| it.corners())
        .collect();
    let mut new: Vec<_> = extra.detail().polygons(brick).collect();
    new.retain(|polygon| !known.contains(polygon.corners()));
    if !new.is_empty() {
        let old: Vec<_> = (base.detail().polygons(brick).map(|it| it.unpacked(brick))).collect();
        let is_on_old = |at: Vec3A| {
            old.iter()
                .any(|it| it.nearest(at).distance(at) < SAME_HEIGHT)
        };
        new.retain(|packed| {
            let corners = packed.unpacked(brick).corners;
            let middle = corners.iter().sum::<Vec3A>() / corners.len() as f32;
            // A pane that fills a frame has all its corners on the frame.
            !(is_on_old(middle) && corners.into_iter().all(is_on_old))
        });
    }
    new.into_iter()
}

/// The voxels of a brick that are solid as whole cubes.
fn cubes(brick: IVec3, map: &BakedMap) -> Brick {
    map.detail().cubes_among(map.solid().brick(brick), brick)
}

/// Whether `extra` has a surface inside the solid voxels of a brick of `base`, where `base` has none.
fn adds_detail(brick: IVec3, base: &BakedMap, extra: &BakedMap) -> bool {
    !base.detail().words(brick).is_empty()
        && (!(cubes(brick, extra) & !cubes(brick, base)).is_empty()
            || new_polygons(brick, base, extra).next().is_some())
}

/// The voxels of a brick in which `extra` adds something to `base`: a solid voxel, or a higher
/// floor.
fn additions_in(brick: IVec3, base: &BakedMap, extra: &BakedMap) -> Brick {
    let solid = *extra.solid().brick(brick) & !*base.solid().brick(brick);
    let Some((old, new)) = base.floor_samples().zip(extra.floor_samples()) else {
        return solid;
    };
    solid
        | new.brick(brick).0.filtered(|local| {
            let voxel = Voxel(brick * Brick::SIDE + local);
            let top =
                |floor_samples: &FloorSamples| floor_samples.get(voxel).map(|sample| sample.top());
            top(old)
                .zip(top(new))
                .is_some_and(|(old, new)| new > old + SAME_HEIGHT)
        })
}

/// `base` with the additions from `extra`, and one bounding region for the additions in each chunk.
fn merge(base: &BakedMap, extra: &BakedMap) -> (BakedMap, Vec<Region>) {
    let (mut solid, mut facets, mut floor_samples) = (
        base.solid().clone(),
        base.facets().clone(),
        base.floor_samples().cloned(),
    );
    let (mut detail, mut regions) = (base.detail().clone(), Vec::new());
    for (index, chunk) in extra.solid().chunks().iter() {
        let at = extra.solid().chunk_dimensions().coords(index);
        let bricks = chunk.occupied().filtered(|brick| {
            !additions_in(at * 8 + brick, base, extra).is_empty()
                || adds_detail(at * 8 + brick, base, extra)
        });
        let Some((low, high)) = bricks.bounds() else {
            continue;
        };
        let last = solid.dimensions().size() - 1;
        regions.push(Region::between(
            (at * 8 + low) * Brick::SIDE,
            ((at * 8 + high) * Brick::SIDE + 7).min(last),
        ));
        let voxels = |brick| *base.solid().brick(at * 8 + brick) | *chunk.brick(brick);
        solid.set_chunk(at, Chunk::patched(base.solid().chunk(at), bricks, voxels));
        detail.rewrite(at, bricks, |brick, words| {
            words.extend(base.detail().words(brick));
            new_polygons(brick, base, extra).for_each(|polygon| polygon.append_to(words));
            cubes(brick, base) | cubes(brick, extra)
        });
        let faces = |index| {
            let brick = Brick::coords(index);
            let old = base.facets().brick(at * 8 + brick);
            let new = extra.facets().brick(at * 8 + brick).iter();
            let new = new.filter(move |facet| bricks.get(brick) && !old.contains(facet));
            old.iter().chain(new).copied()
        };
        facets.set_chunk(at, FacetChunk::pack(faces));
        if let Some((all, new)) = floor_samples.as_mut().zip(extra.floor_samples()) {
            let chunk = FloorSampleChunk::pack(|index, packed| {
                let brick = at * 8 + Brick::coords(index);
                let voxels = *all.brick(brick).0 | *new.brick(brick).0;
                packed.extend(voxels.ones().filter_map(|local| {
                    let voxel = Voxel(brick * Brick::SIDE + local);
                    [all.get(voxel), new.get(voxel)]
                        .into_iter()
                        .flatten()
                        .reduce(FloorSample::merged)
                }));
                voxels
            });
            all.set_chunk(at, chunk);
        }
    }
    (
        BakedMap::new(solid, facets)
            .with_detail(detail)
            .with_floors(floor_samples, base.climb()),
        regions,
    )
}
