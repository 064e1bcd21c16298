//! The space under a roof.

use glam::{DAffine3, Vec3};

use crate::map::Owner;
use crate::voxel::WorldPoint;

/// A box round the space under a roof.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Roof {
    pub owner: Owner,
    pub world_from_box: DAffine3,
    pub size: Vec3,
}

impl Roof {
    /// Feet on a floor that is level with the box's underside count as inside. In metres.
    const SLACK: f32 = 0.05;

    /// How far outside the box a point is, along each of its axes.
    fn outside(&self, WorldPoint(point): WorldPoint) -> Vec3 {
        self.world_from_box
            .inverse()
            .transform_point3(point.as_dvec3())
            .as_vec3()
            .abs()
            - self.size / 2.0
    }

    pub fn covers(&self, point: WorldPoint) -> bool {
        // Lifted, so that feet on top of the roof are not under it.
        self.outside(WorldPoint(point.0 + Vec3::Y * Self::SLACK))
            .cmple(Vec3::ZERO)
            .all()
    }

    pub(super) fn has_in_footprint(&self, point: WorldPoint) -> bool {
        self.outside(point).with_y(0.0).cmple(Vec3::ZERO).all()
    }

    pub(super) fn volume(&self) -> f64 {
        self.world_from_box.matrix3.determinant().abs() * f64::from(self.size.element_product())
    }
}
