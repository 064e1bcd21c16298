//! The map at one moment.

use std::sync::Arc;

use glam::IVec3;

use super::Layers;
use crate::bake::{BakedMap, Facets};
use crate::geometry::Geometry;
use crate::voxel::{BitGrid, Dimensions};

/// An immutable map that searches on any thread can hold. Copies are cheap.
#[derive(Clone)]
pub struct Snapshot {
    pub(super) baked: Arc<BakedMap>,
    pub(super) solid: Arc<BitGrid>,
    pub(super) added: Arc<BitGrid>,
    pub(super) geometry: Arc<Geometry>,
    pub(super) costs: Arc<Layers>,
}

impl Snapshot {
    pub fn new(baked: Arc<BakedMap>) -> Self {
        let dimensions = baked.solid().dimensions();
        Self {
            solid: Arc::new(baked.solid().clone()),
            added: Arc::new(BitGrid::empty(dimensions)),
            geometry: Arc::new(Geometry {
                voxels: baked.solid().clone(),
                detail: baked.detail().clone(),
                settled: baked.solid().clone(),
                moving: Vec::new(),
            }),
            costs: Arc::new(Layers::none(dimensions)),
            baked,
        }
    }

    #[inline]
    pub fn solid(&self) -> &BitGrid {
        &self.solid
    }

    /// What an agent must not touch.
    #[inline]
    pub fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    /// Whether both snapshots are known to have the same geometry.
    pub fn has_same_geometry(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.geometry, &other.geometry)
    }

    /// The solid voxels that edits and obstacles made, if there are any.
    pub fn added(&self) -> Option<&BitGrid> {
        (!self.added.chunks().is_empty()).then_some(&self.added)
    }

    /// The costs of edits and obstacles, if there are any.
    pub fn costs(&self) -> Option<&Arc<Layers>> {
        (!self.costs.is_empty()).then_some(&self.costs)
    }

    /// Whether the bake has geometry that a physics engine doesn't know of.
    pub fn has_sources(&self) -> bool {
        self.baked.has_sources()
    }

    #[inline]
    pub fn baked(&self) -> &Arc<BakedMap> {
        &self.baked
    }

    pub fn facets(&self) -> &Facets {
        self.baked.facets()
    }

    #[inline]
    pub fn dimensions(&self) -> Dimensions {
        self.solid().dimensions()
    }

    /// Whether both snapshots are known to have the same floors.
    pub fn has_same_floors(&self, other: &Self) -> bool {
        self.has_same_geometry(other)
            && Arc::ptr_eq(&self.added, &other.added)
            && Arc::ptr_eq(&self.baked, &other.baked)
    }

    /// Boxes that contain every voxel in which another snapshot of the same bake differs for a
    /// walker.
    pub fn floor_differences<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = (IVec3, IVec3)> + 'a {
        let floor_samples = self.baked.floor_samples().zip(other.baked.floor_samples());
        (self.geometry.differences(&other.geometry))
            .chain(self.added.differences(&other.added))
            .chain(self.baked.solid().differences(other.baked.solid()))
            .chain(
                floor_samples
                    .into_iter()
                    .flat_map(|(own, other)| own.differences(other)),
            )
    }
}
