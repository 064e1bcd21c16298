//! Holds a crawler to its surface.
//!
//! The distance to the nearest surface is blended with that to a second one by a smooth minimum. So the
//! crawler's track and its up are rounded in an inner corner, as they are by nature round an outer one.

use glam::{Vec3, Vec3A};
use smallvec::SmallVec;

use crate::agent::Surroundings;

/// The gap between a crawler's sphere and its surface, in voxels.
const GAP: f32 = 0.2;
/// A surface is held from up to this much farther away, in voxels. A crawler's path is never farther.
const REACH: f32 = 3.0;
/// The size of the rounding of a right-angled inner corner: in radii, and at least in voxels.
const FILLET: (f32, f32) = (1.2, 1.5);
/// Surfaces whose normals have less than this cosine face each other, and make no corner.
const FACING: f32 = -0.8;
/// A way that has less than this share along the surface leads to another surface.
const LEAST_ALONG: f32 = 0.35;
/// The lowest speed at which a crawler is drawn to its surface, in metres a second.
const LEAST_PULL: f32 = 1.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Grip {
    /// A unit vector in the world.
    pub normal: Vec3,
    /// How much too far from the surface the crawler is, in metres.
    height: f32,
}

impl Grip {
    /// `None` with no surface near.
    pub fn at(position: Vec3, around: &Surroundings) -> Option<Self> {
        let (at, hold) = (around.to_map(position), around.radius + GAP);
        let (fillet, mut offsets) = (
            (FILLET.0 * around.radius).max(FILLET.1),
            SmallVec::<[Vec3A; 16]>::new(),
        );
        let gather = |map: &crate::map::Snapshot, _: &_| {
            (map.geometry()).for_each_offset(at, hold + REACH.max(fillet), |it| offsets.push(it));
        };
        around.map.as_ref()?.read(gather).ok()?;
        let nearest = *offsets
            .iter()
            .min_by_key(|it| it.length_squared().to_bits())?;
        let (first, least) = (nearest.try_normalize()?, nearest.length());
        let blend = |offset: &Vec3A| {
            let (normal, distance) = offset.normalize_and_length();
            let (cosine, rise) = (normal.dot(first), (nearest - *offset).dot(first));
            let width = fillet * (1.0 - cosine).min(1.0);
            // The far parts of the first surface rise no higher than it does.
            (rise > 0.1 && cosine > FACING && distance - least < width)
                .then(|| (1.0 - (distance - least) / width, width, normal))
        };
        let second = offsets
            .iter()
            .filter_map(blend)
            .max_by(|a, b| a.0.total_cmp(&b.0));
        let (weight, width, normal) = second.unwrap_or_default();
        let normal = first.lerp(normal, weight / 2.0).as_dvec3();
        Some(Self {
            normal: (around
                .placement
                .world_from_map()
                .transform_vector3(normal)
                .as_vec3())
            .try_normalize()?,
            height: around
                .placement
                .to_metres(least - width * weight * weight / 4.0 - hold),
        })
    }

    /// A velocity turned to run along the surface. `None` if it leads off the surface.
    pub fn along(&self, velocity: Vec3) -> Option<Vec3> {
        let (tangent, speed) = (
            velocity.reject_from_normalized(self.normal),
            velocity.length(),
        );
        (tangent.length() >= LEAST_ALONG * speed).then(|| tangent.normalize_or_zero() * speed)
    }

    /// A velocity, changed so that it ends the tick at the right distance from the surface.
    pub fn hold(velocity: Vec3, position: Vec3, around: &Surroundings, seconds: f32) -> Vec3 {
        let most = LEAST_PULL.max(velocity.length());
        let grip =
            Self::at(position + velocity * seconds, around).filter(|it| it.height.abs() > 1e-4);
        let Some(grip) = grip else {
            return velocity;
        };
        let held = velocity - grip.normal * (grip.height / seconds).clamp(-most, most);
        let end = position + held * seconds;
        // No move is clear for a sphere that starts in a solid, as that of a flat body on a floor does.
        let is_way_out = || {
            grip.height < 0.0
                && !around.can_move(position, position)
                && Self::at(end, around).is_some_and(|it| it.height > grip.height)
        };
        match around.can_move(position, end) || is_way_out() {
            true => held,
            false => velocity,
        }
    }
}
