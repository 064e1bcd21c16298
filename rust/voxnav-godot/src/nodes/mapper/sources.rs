//! NavigationMapper3D's members for geometry that has no collider.

use std::time::Instant;

use glam::{DAffine3, IVec3};
use godot::classes::Image;
use godot::global::Error;
use godot::prelude::*;
use voxnav_core::bake::{
    BakedMap, Climb, Collider, Progress, Shape, Volume, VolumeError, check_triangles,
};
use voxnav_core::links;
use voxnav_core::voxel::{BitGrid, Dimensions, Voxel};

use super::NavigationMapper3D;
use super::extent::Extent;
use super::job::{Baked, Plan};
use crate::baking::{BakeError, height_map};
use crate::support::{convert, threads};
use crate::{physics, server};

#[godot_api(secondary)]
impl NavigationMapper3D {
    /// Creates the map from a list of blocked voxels. [param dimensions] is the number of voxels along each axis.
    /// [param blocked] has three numbers for each blocked voxel: X, Y and Z. This method finishes immediately, sets
    /// [member NavigationMapData.size], and doesn't emit [signal bake_finished].
    #[func]
    fn bake_from_voxels(&mut self, dimensions: Vector3i, blocked: PackedInt32Array) -> Error {
        if !threads::require_access(self, "NavigationMapper3D.bake_from_voxels()") {
            return Error::ERR_UNAVAILABLE;
        }
        let baked = self.install_voxels(convert::ivec3(dimensions), blocked.as_slice());
        self.error_code("bake these voxels", baked)
    }

    /// Adds triangles to every later bake. [param faces] has three vertices for each triangle. [param transform]
    /// converts the vertices to global coordinates.
    #[func]
    fn add_source_faces(
        &mut self,
        faces: PackedVector3Array,
        #[opt(default = Transform3D::IDENTITY)] transform: Transform3D,
    ) -> Error {
        if !threads::require_access(self, "NavigationMapper3D.add_source_faces()") {
            return Error::ERR_UNAVAILABLE;
        }
        let shape = match faces.len() % 3 {
            0 => check_triangles(faces.len() / 3)
                .map(|()| physics::faces_to_mesh(&faces, false))
                .map_err(|error| error.to_string()),
            _ => Err(format!(
                "faces has {} corners, which is not a multiple of 3: give three corners for each triangle",
                faces.len()
            )),
        };
        self.add_source(shape, transform)
    }

    /// Adds terrain from an image to every later bake. Everything below the terrain's surface is solid. As in a
    /// [HeightMapShape3D], the pixels are one unit apart and centred on the origin. The red channel is the height, and
    /// [code]NAN[/code] is a hole. [param transform] scales the terrain and places it in the world.
    #[func]
    fn add_source_heights(
        &mut self,
        image: Option<Gd<Image>>,
        #[opt(default = Transform3D::IDENTITY)] transform: Transform3D,
    ) -> Error {
        if !threads::require_access(self, "NavigationMapper3D.add_source_heights()") {
            return Error::ERR_UNAVAILABLE;
        }
        let shape = image.as_ref().and_then(height_map).map(Shape::HeightMap);
        let problem = "the source needs an image of at least 2 × 2 pixels that can be decompressed";
        self.add_source(shape.ok_or_else(|| problem.into()), transform)
    }

    /// Removes the geometry that [method add_source_faces] and [method add_source_heights] added. The map doesn't
    /// change until the next bake.
    #[func]
    fn clear_sources(&mut self) {
        self.sources.clear();
        self.stream
            .iter_mut()
            .for_each(|it| it.has_new_sources = true);
    }
}

impl NavigationMapper3D {
    fn add_source(&mut self, shape: Result<Shape, String>, transform: Transform3D) -> Error {
        let anchor_from_world = convert::affine(convert::parent_transform(&self.base())).inverse();
        let added = shape.and_then(|shape| {
            let collider = Collider::new(shape, anchor_from_world * convert::affine(transform));
            if !collider.is_valid() {
                return Err(format!(
                    "the source's transform {transform} is not finite or has a scale of 0"
                ));
            }
            self.sources.push(collider);
            self.stream
                .iter_mut()
                .for_each(|it| it.has_new_sources = true);
            Ok(())
        });
        self.error_code("add this source", added.map_err(BakeError::BadArgument))
    }

    pub(super) fn source_colliders(&self, world_from_anchor: DAffine3) -> Vec<Collider> {
        let starts_links = self.filter().is_none_or(|filter| filter.starts_links(None));
        let placed = |source: &Collider| Collider {
            starts_links,
            ..Collider::new(
                source.shape.clone(),
                world_from_anchor * source.world_from_shape,
            )
        };
        self.sources.iter().map(placed).collect()
    }

    fn install_voxels(&mut self, size: IVec3, blocked: &[i32]) -> Result<(), BakeError> {
        let began = Instant::now();
        if self.streaming {
            return Err(BakeError::Streaming);
        }
        self.bakes.require_idle()?;
        let dimensions = Dimensions::new(size).map_err(VolumeError::from)?;
        let (triples, []) = blocked.as_chunks() else {
            let problem = format!(
                "blocked has {} numbers, which is not a multiple of 3: give x, y and z for each voxel",
                blocked.len()
            );
            return Err(BakeError::BadArgument(problem));
        };
        let voxels = triples.iter().map(|triple| Voxel(IVec3::from(*triple)));
        if let Some(Voxel(outside)) = voxels.clone().find(|voxel| !dimensions.contains(voxel.0)) {
            let problem = format!(
                "the voxel {outside} is outside the dimensions {size}: voxel coordinates start at 0"
            );
            return Err(BakeError::BadArgument(problem));
        }
        // This volume sets the data's size, as a fitted volume does.
        let plan = Plan {
            extent: Extent::Fitted,
            ..self.plan()?
        };
        let resolution = plan.settings.resolution;
        let volume = Volume::new(
            plan.world_from_mapper,
            size.as_dvec3() * resolution.voxel_size,
            resolution,
        )?;
        let mut map = BakedMap::from_solid(BitGrid::from_voxels(dimensions, voxels)).with_floors(
            None,
            Climb {
                padding: 0,
                ..plan.settings.climb()
            },
        );
        let rules = plan.settings.link_rules()?;
        if rules.makes_any() && plan.settings.filter.starts_links(None) {
            map = server::workers()
                .ok_or(BakeError::Worker)?
                .run(|| links::generate(map, rules, &Progress::default()))?;
        }
        // This bake replaces the automatic bake. A script that awaits that bake must not wait for
        // ever.
        self.bakes.finish(Error::OK);
        self.bakes.pass_start(true);
        self.install(
            plan,
            Baked {
                level: None,
                is_whole: true,
                toggles: Vec::new(),
                map,
                volume,
                time: began.elapsed(),
            },
        )
    }
}
