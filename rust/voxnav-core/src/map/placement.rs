//! Where a map lies in the world: the conversion between metres and map space.

use glam::{DAffine3, DVec3, Vec3, Vec3A};

use crate::voxel::{Dimensions, MapPoint, WorldPoint};

/// A translation, rotation, mirror and uniform scale from map space to the world.
///
/// The transform is kept in `f64`, so that a level far from the origin gives the same paths.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    world_from_map: DAffine3,
    map_from_world: DAffine3,
    voxel_size: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum PlacementError {
    #[error(
        "the level was scaled unevenly or sheared after the bake, so its voxels measure {0:.3} m \
         and are no longer cubes: scale it evenly, or bake again"
    )]
    Uneven(DVec3),
    #[error(
        "the level's transform is not finite or has a scale of 0: correct the transform of the mapper's parent"
    )]
    Degenerate,
}

impl Placement {
    /// One voxel per metre, with the map's corner at the origin.
    pub const IDENTITY: Self = Self {
        world_from_map: DAffine3::IDENTITY,
        map_from_world: DAffine3::IDENTITY,
        voxel_size: 1.0,
    };

    /// The relative stretch or shear of a voxel that is accepted as rounding in a chain of
    /// transforms.
    const TOLERANCE: f64 = 5e-4;

    pub fn new(world_from_map: DAffine3) -> Result<Self, PlacementError> {
        let basis = world_from_map.matrix3;
        let (x, y, z) = (basis.x_axis, basis.y_axis, basis.z_axis);
        let sides = DVec3::new(x.length(), y.length(), z.length());
        if !world_from_map.is_finite() || sides.min_element() < 1e-9 {
            return Err(PlacementError::Degenerate);
        }
        let voxel_size = sides.min_element();
        let stretch = sides.max_element() / voxel_size - 1.0;
        let shear = DVec3::new(x.dot(y), y.dot(z), z.dot(x)).abs() / (voxel_size * voxel_size);
        if stretch.max(shear.max_element()) > Self::TOLERANCE {
            return Err(PlacementError::Uneven(sides));
        }
        Ok(Self {
            world_from_map,
            map_from_world: world_from_map.inverse(),
            voxel_size,
        })
    }

    pub fn world_from_map(&self) -> DAffine3 {
        self.world_from_map
    }

    pub fn map_from_world(&self) -> DAffine3 {
        self.map_from_world
    }

    /// A voxel's side in metres, as the level is scaled now.
    pub fn voxel_size(&self) -> f64 {
        self.voxel_size
    }

    pub fn to_map(&self, point: WorldPoint) -> MapPoint {
        let point = self.map_from_world.transform_point3(point.0.as_dvec3());
        MapPoint(point.as_vec3a())
    }

    pub fn to_world(&self, point: MapPoint) -> WorldPoint {
        let point = self.world_from_map.transform_point3(point.0.as_dvec3());
        WorldPoint(point.as_vec3())
    }

    /// The part of a segment that is within `margin` voxels of the volume's box, in map space.
    pub fn clip(
        &self,
        from: WorldPoint,
        to: WorldPoint,
        dimensions: Dimensions,
        margin: f32,
    ) -> Option<(MapPoint, MapPoint)> {
        let [from, to] =
            [from, to].map(|end| self.map_from_world.transform_point3(end.0.as_dvec3()));
        clipped(from, to, dimensions, margin)
    }

    /// The part of a ray that is in the volume's box, in map space.
    pub fn clip_ray(
        &self,
        origin: WorldPoint,
        direction: Vec3,
        dimensions: Dimensions,
    ) -> Option<(MapPoint, MapPoint)> {
        let (from, size) = (
            self.map_from_world.transform_point3(origin.0.as_dvec3()),
            dimensions.size().as_dvec3(),
        );
        let along = self
            .map_from_world
            .transform_vector3(direction.as_dvec3())
            .try_normalize()?;
        clipped(
            from,
            from + along * (from.length() + size.length()),
            dimensions,
            0.0,
        )
    }

    /// The world's down, as a unit vector in map space.
    pub fn down(&self) -> Vec3A {
        self.map_from_world
            .transform_vector3(DVec3::NEG_Y)
            .normalize()
            .as_vec3a()
    }

    /// The half extents of the map-space bounding box of a box that is aligned with the world's
    /// axes.
    pub fn box_to_map(&self, half_extents: Vec3) -> Vec3A {
        (self.map_from_world.matrix3.abs() * half_extents.as_dvec3()).as_vec3a()
    }

    pub fn to_voxels(&self, metres: f32) -> f32 {
        (f64::from(metres) / self.voxel_size) as f32
    }

    pub fn to_metres(&self, voxels: f32) -> f32 {
        (f64::from(voxels) * self.voxel_size) as f32
    }
}

fn clipped(
    from: DVec3,
    to: DVec3,
    dimensions: Dimensions,
    margin: f32,
) -> Option<(MapPoint, MapPoint)> {
    let (low, high) = (
        DVec3::splat(-f64::from(margin)),
        dimensions.size().as_dvec3() + f64::from(margin),
    );
    let (a, b) = ((low - from) / (to - from), (high - from) / (to - from));
    // Along an axis with no movement, these are infinities whose signs say inside or outside.
    let enter = (0..3).fold(0.0, |t: f64, axis| t.max(a[axis].min(b[axis])));
    let leave = (0..3).fold(1.0, |t: f64, axis| t.min(a[axis].max(b[axis])));
    let at = |t| MapPoint(from.lerp(to, t).clamp(low, high).as_vec3a());
    (enter <= leave).then(|| (at(enter), at(leave)))
}
