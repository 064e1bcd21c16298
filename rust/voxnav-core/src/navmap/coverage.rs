//! The box that a map covers in the world.

use glam::{DAffine3, DVec3, Vec3};

use crate::bake::Bounds;

/// Stands for an infinite side, in the box's own units.
const FAR: f64 = 1e7;
/// Two boxes are the same if they differ by less than this many of the larger voxels. Fitting leaves a
/// margin of four.
const SAME_BOX: f64 = 5.0;

/// The box that a map covers, or will cover once it is baked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Coverage {
    pub world_from_box: DAffine3,
    /// The corners in the box's own space. They may be infinite.
    pub low: DVec3,
    pub high: DVec3,
}

impl Coverage {
    /// How far a point is outside, in metres.
    pub fn distance(&self, point: Vec3) -> f64 {
        let at = self
            .world_from_box
            .inverse()
            .transform_point3(point.as_dvec3());
        self.world_from_box
            .transform_vector3(at - at.max(self.low).min(self.high))
            .length()
    }

    /// The box in its own space, made finite.
    pub fn own_bounds(&self) -> Bounds {
        let finite = |at: DVec3| at.map(|it| if it.is_finite() { it } else { FAR.copysign(it) });
        Bounds::new(finite(self.low), finite(self.high))
    }

    pub fn world_bounds(&self) -> Bounds {
        self.own_bounds().transformed(self.world_from_box)
    }

    /// The length of a unit of its own space, in metres. For a voxel map that is a voxel.
    pub fn unit(&self) -> f64 {
        self.world_from_box.x_axis.length()
    }

    /// In cubic metres.
    pub fn volume(&self) -> f64 {
        self.own_bounds().size().element_product() * self.unit().powi(3)
    }

    /// Whether two boxes overlap, or are less than `gap` metres apart along each separating axis.
    pub fn touches(&self, other: &Self, gap: f64) -> bool {
        let parts = |it: &Self| {
            let (bounds, basis) = (it.own_bounds(), it.world_from_box.matrix3);
            let half = bounds.size() / 2.0;
            (
                it.world_from_box.transform_point3(bounds.centre()),
                [0, 1, 2].map(|axis| basis.col(axis) * half[axis]),
            )
        };
        let ((centre, own), (its_centre, its)) = (parts(self), parts(other));
        let crossed = own
            .iter()
            .flat_map(|a| its.map(|b| a.normalize().cross(b.normalize())));
        let axes = own
            .into_iter()
            .chain(its)
            .chain(crossed.filter(|it| it.length_squared() > 1e-6));
        axes.map(DVec3::normalize).all(|axis| {
            let reach: f64 = own.iter().chain(&its).map(|it| it.dot(axis).abs()).sum();
            (its_centre - centre).dot(axis).abs() <= reach + gap
        })
    }

    /// Whether two maps are for the same place. They are then alternatives, such as for small and large agents.
    pub fn is_twin_of(&self, other: &Self) -> bool {
        let margin = (SAME_BOX * self.unit().max(other.unit()))
            .min(self.volume().min(other.volume()).cbrt() / 8.0);
        self.holds(other, margin) && other.holds(self, margin)
    }

    /// Whether all of another box is in this one, or within `margin` metres of it along its axes.
    pub fn holds(&self, other: &Self, margin: f64) -> bool {
        let its = other
            .own_bounds()
            .transformed(self.world_from_box.inverse() * other.world_from_box);
        self.own_bounds().grown(margin / self.unit()).holds(its)
    }
}
