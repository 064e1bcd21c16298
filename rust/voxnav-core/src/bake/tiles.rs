//! Maps that are put together from tiles. A tile is one chunk of a bake.
//!
//! A chunk's contents are measured from its own corner, so any map on the same grid can share them.

use std::sync::Arc;

use glam::IVec3;
use rustc_hash::FxHashSet;

use super::{BakedMap, Climb, Facets, FloorSamples, Link, LinkRules, Links, Unknown};
use crate::voxel::{BitGrid, Chunk, Dimensions, MapPoint, box_coords};

impl BakedMap {
    /// A map of which nothing is known. Its sides are whole chunks.
    pub fn unknown_everywhere(
        dimensions: Dimensions,
        climb: Climb,
        rules: LinkRules,
        is_unbaked: bool,
    ) -> Self {
        let voxels = BitGrid::full(dimensions);
        Self {
            unknown: Some(Unknown { voxels, is_unbaked }),
            ..Self::empty(dimensions, climb).with_links(Links {
                rules,
                list: Vec::new(),
            })
        }
    }

    pub(super) fn empty(dimensions: Dimensions, climb: Climb) -> Self {
        Self::new(BitGrid::empty(dimensions), Facets::empty(dimensions))
            .with_floors(Some(FloorSamples::empty(dimensions)), climb)
    }

    /// Whether anything is known of the tile at these chunk coordinates.
    pub fn has_tile(&self, at: IVec3) -> bool {
        let unknown = self.unknown().and_then(|it| it.voxels.chunk(at));
        self.solid.chunk_dimensions().contains(at) && unknown.is_none_or(|it| !it.is_full())
    }

    /// Gives the tile `at` the contents of the tile `from` of another map. Parts that are equal stay
    /// shared with the earlier copies of this map.
    pub fn copy_tile(&mut self, at: IVec3, source: &Self, from: IVec3) {
        let unknown = source.unknown().and_then(|it| it.voxels.chunk(from));
        self.put_tile(at, Some((source, from)), unknown.cloned());
    }

    /// Makes a tile unknown.
    pub fn drop_tile(&mut self, at: IVec3) {
        self.put_tile(at, None, Some(Chunk::full()));
    }

    /// Without a source, the tile is made empty.
    pub(super) fn put_tile(
        &mut self,
        at: IVec3,
        source: Option<(&Self, IVec3)>,
        unknown: Option<Arc<Chunk>>,
    ) {
        macro_rules! copy {
            ($own:expr, $map:ident => $its:expr) => {
                let new = source.and_then(|($map, from)| $its.chunks().get(from));
                if new != $own.chunks().get(at) {
                    $own.set_chunk(at, new.cloned());
                }
            };
        }
        copy!(self.solid, map => map.solid);
        copy!(self.facets, map => map.facets);
        copy!(self.detail, map => map.detail);
        copy!(self.detail.marked_cubes_mut(), map => map.detail.marked_cubes());
        if let Some(own) = &mut self.floor_samples {
            copy!(own, map => map.floor_samples.as_ref()?);
        }
        if let Some(own) = self
            .unknown
            .as_mut()
            .filter(|it| it.voxels.chunk(at) != unknown.as_ref())
        {
            own.voxels.set_chunk(at, unknown);
        }
    }

    /// Takes the tiles that this map lacks from another, and the links that start in them. The other
    /// map's first tile lies at `offset`.
    pub fn take_tiles_of(&mut self, other: &Self, offset: IVec3) {
        let low = offset.max(IVec3::ZERO);
        let end = (offset + other.solid.chunk_dimensions().size())
            .min(self.solid.chunk_dimensions().size());
        let is_new = |at: &IVec3| other.has_tile(*at - offset) && !self.has_tile(*at);
        let taken: FxHashSet<_> = box_coords(low, end - 1).filter(is_new).collect();
        taken
            .iter()
            .for_each(|at| self.copy_tile(*at, other, *at - offset));
        let moved = |point: MapPoint| MapPoint(point.0 + (offset * Chunk::SIDE).as_vec3a());
        let links = (other.links.list.iter())
            .map(|link| Link {
                start: moved(link.start),
                end: moved(link.end),
                ..*link
            })
            .filter(|link| {
                taken.contains(&(link.start.voxel().0 >> Chunk::SHIFT))
                    && self.has_tile(link.end.voxel().0 >> Chunk::SHIFT)
            });
        let links: Vec<_> = links.collect();
        Arc::make_mut(&mut self.links).list.extend(links);
        self.has_sources |= other.has_sources;
    }

    /// The tiles that are not shared with another map of the same dimensions, in a fixed order.
    pub fn unshared_tiles(&self, other: &Self) -> Vec<IVec3> {
        let grids = [
            Some((&self.solid, &other.solid)),
            Some((self.detail.marked_cubes(), other.detail.marked_cubes())),
            (self.unknown().zip(other.unknown())).map(|(own, its)| (&own.voxels, &its.voxels)),
        ];
        let samples = self.floor_samples().zip(other.floor_samples());
        let mut tiles: Vec<_> = (grids.into_iter().flatten())
            .flat_map(|(own, its)| own.chunks().unshared(its.chunks()))
            .chain(self.detail.chunks().unshared(other.detail.chunks()))
            .chain(
                samples
                    .into_iter()
                    .flat_map(|(own, its)| own.chunks().unshared(its.chunks())),
            )
            .collect();
        tiles.sort_unstable_by_key(IVec3::to_array);
        tiles.dedup();
        tiles
    }
}

/// The lowest and the highest voxel of the tile at these chunk coordinates.
pub fn voxels_of_tile(at: IVec3) -> (IVec3, IVec3) {
    (at * Chunk::SIDE, (at + 1) * Chunk::SIDE - 1)
}
