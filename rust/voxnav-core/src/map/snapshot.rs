//! The map at one moment.

use std::sync::Arc;

use glam::{IVec3, Vec3A};

use super::Layers;
use crate::area::{self, Areas, Closure, ClosureKey};
use crate::bake::{BakedMap, Facets};
use crate::exec;
use crate::geometry::Geometry;
use crate::voxel::{BitGrid, Brick, Dimensions, MapPoint, Masks, NearestFirst, UnsetVoxels};

/// An area matters to the floor this many voxels beyond its box.
pub const AREA_HALO: f32 = 2.0;

/// A point is put this far inside a known voxel, so that rounding leaves it there.
const INSET: f32 = 0.004;

/// An immutable map that searches on any thread can hold. Copies are cheap.
#[derive(Clone)]
pub struct Snapshot {
    pub(super) baked: Arc<BakedMap>,
    pub(super) solid: Arc<BitGrid>,
    pub(super) added: Arc<BitGrid>,
    pub(super) geometry: Arc<Geometry>,
    pub(super) costs: Arc<Layers>,
    pub(super) areas: Arc<Areas>,
    closure: Option<Arc<Closure>>,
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
                unknown: baked.unknown().cloned(),
            }),
            costs: Arc::new(Layers::none(dimensions)),
            areas: Arc::default(),
            closure: None,
            baked,
        }
    }

    /// The same map with a closure. With `has_walls`, as for a flyer, that is part of its geometry too.
    /// `earlier` has another state of the bake, and what was made of that or else the same again.
    pub fn closed_by(&self, closure: Closure, [open, closed]: [&Self; 2], has_walls: bool) -> Self {
        let kept = (closed.closure.clone()).filter(|_| Arc::ptr_eq(&closed.areas, &self.areas));
        let closure = kept.unwrap_or_else(|| Arc::new(closure));
        let mut this = Self {
            closure: Some(closure.clone()),
            ..self.clone()
        };
        if has_walls {
            let changes = (self.geometry.differences(&open.geometry))
                .chain(self.geometry.settled.differences(&open.geometry.settled))
                .chain(this.area_differences(closed));
            let stale = Masks::near(changes, 0, self.dimensions(), Brick::SHIFT).into_groups();
            let geometry = area::with_walls(&self.geometry, &closure, &closed.geometry, stale);
            this.geometry = geometry.map_or_else(|| closed.geometry.clone(), Arc::new);
        }
        this
    }

    #[inline]
    pub fn areas(&self) -> &Arc<Areas> {
        &self.areas
    }

    /// What is closed to the agents that this snapshot is for.
    #[inline]
    pub fn closure(&self) -> Option<&Closure> {
        self.closure.as_deref()
    }

    pub fn closure_key(&self) -> Option<&ClosureKey> {
        self.closure().map(|it| &it.key)
    }

    fn has_same_areas(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.areas, &other.areas) && self.closure_key() == other.closure_key()
    }

    /// Boxes of voxels that hold every difference in the areas' shapes and in what is closed.
    fn area_differences(&self, other: &Self) -> impl Iterator<Item = (IVec3, IVec3)> + use<> {
        let boxes = match self.has_same_areas(other) {
            true => Vec::new(),
            false => Closure::differences([self, other].map(|it| (&*it.areas, it.closure()))),
        };
        let last = (self.dimensions().size() - 1).as_vec3a();
        let voxel = move |at: Vec3A| at.clamp(Vec3A::ZERO, last).as_ivec3();
        (boxes.into_iter())
            .map(move |(low, high)| (voxel(low - AREA_HALO), voxel(high + AREA_HALO)))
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

    /// The nearest point that is in the volume and known, if any is.
    #[inline]
    pub fn clamp(&self, point: MapPoint) -> MapPoint {
        let inside = self.dimensions().clamp(point);
        let unknown = self
            .baked
            .unknown()
            .filter(|it| !it.lets_pass(inside, inside, 0.0));
        let nearest = unknown.and_then(|unknown| {
            let mut known = NearestFirst::new(
                UnsetVoxels(&unknown.voxels),
                self.dimensions(),
                inside,
                f32::INFINITY,
            );
            exec::finish(async |counter| known.next(counter).await)
        });
        nearest.map_or(inside, |(voxel, _)| {
            let low = voxel.0.as_vec3a();
            MapPoint(inside.0.clamp(low + INSET, low + 1.0 - INSET))
        })
    }

    /// Whether a point is in the volume and known, or so near that rounding may have put it outside.
    #[inline]
    pub fn holds(&self, point: MapPoint) -> bool {
        self.clamp(point).distance(point) <= 0.01
    }

    /// Whether both snapshots are known to have the same floors.
    pub fn has_same_floors(&self, other: &Self) -> bool {
        self.has_same_geometry(other)
            && Arc::ptr_eq(&self.added, &other.added)
            && Arc::ptr_eq(&self.baked, &other.baked)
            && self.has_same_areas(other)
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
            .chain(self.area_differences(other))
            .chain(self.baked.solid().differences(other.baked.solid()))
            .chain(
                floor_samples
                    .into_iter()
                    .flat_map(|(own, other)| own.differences(other)),
            )
    }
}
