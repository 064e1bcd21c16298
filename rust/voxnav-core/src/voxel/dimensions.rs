//! The size of a box of voxels, cells or chunks, checked against the limits.

use glam::{I64Vec3, IVec3, Vec3A};

use super::{MapPoint, Voxel};

/// A size of at least 1 along each axis, and within [`Self::MAX_SIDE`] and [`Self::MAX_VOXELS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dimensions(IVec3);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DimensionsError {
    #[error("the map would be {0} voxels: it needs at least 1 along each axis")]
    Empty(I64Vec3),
    #[error(
        "the map would be {0} voxels, and the limit is {max} along an axis: \
         make the volume smaller or the voxels larger",
        max = Dimensions::MAX_SIDE
    )]
    TooLong(I64Vec3),
    #[error(
        "the map would have {0} voxels, and the limit is {max}: \
         make the volume smaller or the voxels larger",
        max = Dimensions::MAX_VOXELS
    )]
    TooMany(u64),
}

impl Dimensions {
    /// Up to this size an `f32` position is accurate to 0.002 voxels, far less than a path's
    /// margin.
    pub const MAX_SIDE: i32 = 32_768;
    pub const MAX_VOXELS: u64 = 1 << 33;

    pub fn new(size: impl Into<I64Vec3>) -> Result<Self, DimensionsError> {
        let size = size.into();
        if size.min_element() < 1 {
            return Err(DimensionsError::Empty(size));
        }
        if size.max_element() > i64::from(Self::MAX_SIDE) {
            return Err(DimensionsError::TooLong(size));
        }
        let dimensions = Self(size.as_ivec3());
        match dimensions.count() {
            count if count > Self::MAX_VOXELS => Err(DimensionsError::TooMany(count)),
            _ => Ok(dimensions),
        }
    }

    #[inline]
    pub fn size(self) -> IVec3 {
        self.0
    }

    pub fn count(self) -> u64 {
        self.0.as_u64vec3().element_product()
    }

    #[inline]
    pub fn contains(self, at: IVec3) -> bool {
        at.as_uvec3().cmplt(self.0.as_uvec3()).all()
    }

    /// Whether a point is in the volume, or so near that rounding may have put it outside.
    #[inline]
    pub fn holds(self, point: MapPoint) -> bool {
        self.clamp(point).distance(point) <= 0.01
    }

    /// How far a point is beyond the border, on the axis where it is farthest. Negative inside.
    #[inline]
    pub fn overshoot(self, MapPoint(at): MapPoint) -> f32 {
        (-at).max(at - self.0.as_vec3a()).max_element()
    }

    /// The point of the volume that is nearest `point`.
    #[inline]
    pub fn clamp(self, point: MapPoint) -> MapPoint {
        MapPoint(point.0.clamp(Vec3A::ZERO, self.0.as_vec3a()))
    }

    /// The voxel that contains a point or, for a point outside the volume, the nearest voxel.
    #[inline]
    pub fn voxel_of(self, point: MapPoint) -> Voxel {
        Voxel(point.0.as_ivec3().clamp(IVec3::ZERO, self.0 - 1))
    }

    /// How many cubes of side `1 << shift` it takes to cover this box.
    #[inline]
    pub fn coarser(self, shift: u32) -> Self {
        Self(((self.0 - 1) >> shift) + 1)
    }

    /// The index of `at`, which must be inside, in a flat array with x changing fastest.
    #[inline]
    pub fn index(self, at: IVec3) -> usize {
        (at.z as usize * self.0.y as usize + at.y as usize) * self.0.x as usize + at.x as usize
    }

    /// The inverse of [`Self::index`].
    pub fn coords(self, index: usize) -> IVec3 {
        let (width, height) = (self.0.x as usize, self.0.y as usize);
        let row = index / width;
        IVec3::new(
            (index % width) as i32,
            (row % height) as i32,
            (row / height) as i32,
        )
    }
}
