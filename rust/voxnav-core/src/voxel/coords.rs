//! One type for each coordinate space, so that spaces can't be mixed up.

use glam::{IVec3, Vec3, Vec3A};

/// A voxel. `(i, j, k)` spans `i..i + 1`, `j..j + 1` and `k..k + 1` in map space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Voxel(pub IVec3);

/// A coarse cell: a cube of `lod_ratio` voxels a side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Cell(pub IVec3);

/// A point in map space: the unit is a voxel, and the origin is the volume's lowest corner.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MapPoint(pub Vec3A);

/// A global position, in metres.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct WorldPoint(pub Vec3);

impl Voxel {
    pub const fn new(x: i32, y: i32, z: i32) -> Self {
        Self(IVec3::new(x, y, z))
    }

    #[inline]
    pub fn centre(self) -> MapPoint {
        MapPoint(self.0.as_vec3a() + 0.5)
    }
}

impl MapPoint {
    pub const fn new(x: f32, y: f32, z: f32) -> Self {
        Self(Vec3A::new(x, y, z))
    }

    /// The voxel that holds this point, which may be outside the map.
    #[inline]
    pub fn voxel(self) -> Voxel {
        Voxel(self.0.floor().as_ivec3())
    }

    #[inline]
    pub fn distance(self, other: Self) -> f32 {
        self.0.distance(other.0)
    }

    #[inline]
    pub fn lerp(self, other: Self, t: f32) -> Self {
        Self(self.0 + (other.0 - self.0) * t)
    }
}

/// 1.5 × 2²³. Adding this to a small float rounds the float, and leaves the integer in the sum's
/// low bits.
pub(super) const ROUNDER: f32 = 12_582_912.0;

/// Rounds coordinates of at most a million to the nearest integers, ties going either way.
///
/// In the searches' inner loops this is faster than a cast, which has to saturate.
#[inline]
pub fn round_small(at: Vec3A) -> IVec3 {
    IVec3::from(
        (at + ROUNDER)
            .to_array()
            .map(|sum| sum.to_bits() as i32 - ROUNDER.to_bits() as i32),
    )
}

/// Every coordinate from `low` to `high`, both included, with x changing fastest.
#[inline]
pub fn box_coords(low: IVec3, high: IVec3) -> impl Iterator<Item = IVec3> {
    let mut next = low.cmple(high).all().then_some(low);
    std::iter::from_fn(move || {
        let at = next?;
        next = match at.cmplt(high).bitmask().trailing_zeros() {
            0 => Some(at + IVec3::X),
            1 => Some(IVec3::new(low.x, at.y + 1, at.z)),
            2 => Some(low.with_z(at.z + 1)),
            _ => None,
        };
        Some(at)
    })
}
