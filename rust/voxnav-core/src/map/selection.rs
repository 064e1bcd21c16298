//! The voxels that an edit applies to.

use glam::{DAffine3, DVec3, IVec3};

use crate::bake::{Bounds, TOUCH};
use crate::voxel::{Brick, Dimensions, Voxel, box_coords};

/// A box that contains at least one voxel and lies inside the map.
#[derive(Clone, Copy, Debug)]
pub struct Selection {
    low: IVec3,
    high: IVec3,
    /// For a box that is not aligned with the grid: the transform from map space to the box's
    /// space, and the bounds in that space that a selected voxel's centre must lie in.
    oblique: Option<(DAffine3, Bounds)>,
}

impl Selection {
    /// The voxels from `low` to `high`, both included. `None` if none is in the map.
    pub fn between(low: Voxel, high: Voxel, dimensions: Dimensions) -> Option<Self> {
        let (low, high) = (low.0.max(IVec3::ZERO), high.0.min(dimensions.size() - 1));
        low.cmple(high).all().then_some(Self {
            low,
            high,
            oblique: None,
        })
    }

    /// The voxels that a box in world space enters. As in a bake, a voxel that the box only touches
    /// is not selected, but a flat box still selects one layer.
    pub fn entered_by(
        bounds: Bounds,
        world_from_map: DAffine3,
        dimensions: Dimensions,
    ) -> Option<Self> {
        let around = bounds.transformed(world_from_map.inverse());
        let low = (around.low + TOUCH).floor();
        let high = (around.high - TOUCH).floor().max(low);
        let mut selection =
            Self::between(Voxel(low.as_ivec3()), Voxel(high.as_ivec3()), dimensions)?;
        let half_voxel = world_from_map.matrix3.abs() * DVec3::splat(0.5);
        if half_voxel.max_element() > world_from_map.matrix3.x_axis.length() * 0.500_01 {
            selection.oblique = Some((
                world_from_map,
                Bounds::new(bounds.low - half_voxel, bounds.high + half_voxel),
            ));
        }
        Some(selection)
    }

    /// The lowest and the highest voxel of the selection's bounding box.
    pub fn bounds(&self) -> (Voxel, Voxel) {
        (Voxel(self.low), Voxel(self.high))
    }

    /// A box that enters about the same voxels, and the transform from map space to that box's space.
    pub(super) fn as_box(&self) -> (Bounds, DAffine3) {
        match self.oblique {
            Some((transform, centres)) => {
                let half_voxel = transform.matrix3.abs() * DVec3::splat(0.5);
                (
                    Bounds::new(centres.low + half_voxel, centres.high - half_voxel),
                    transform,
                )
            }
            None => (
                Bounds::new(self.low.as_dvec3(), (self.high + 1).as_dvec3()),
                DAffine3::IDENTITY,
            ),
        }
    }

    /// Those of its voxels that are in the bounding box of another selection.
    pub fn within(self, other: &Self) -> Option<Self> {
        let (low, high) = (self.low.max(other.low), self.high.min(other.high));
        low.cmple(high).all().then_some(Self { low, high, ..self })
    }

    /// The chunks that the bounding box overlaps, each with a mask of the overlapped bricks.
    pub(super) fn chunks(&self) -> impl Iterator<Item = (IVec3, Brick)> + use<> {
        let (low, high) = (self.low >> Brick::SHIFT, self.high >> Brick::SHIFT);
        box_coords(low >> 3, high >> 3)
            .map(move |at| (at, Brick::filled(low - at * 8, high - at * 8)))
    }

    /// Whether every voxel of the cube at `origin` is selected.
    pub(super) fn covers(&self, origin: IVec3, side: i32) -> bool {
        let cube = Bounds::new(origin.as_dvec3(), (origin + side - 1).as_dvec3());
        (0..8).all(|corner| self.has(cube.corner(corner).as_ivec3()))
    }

    fn has(&self, at: IVec3) -> bool {
        (at.cmpge(self.low) & at.cmple(self.high)).all()
            && self.oblique.is_none_or(|(transform, centres)| {
                let centre = transform.transform_point3(at.as_dvec3() + 0.5);
                centres.overlaps(Bounds::new(centre, centre))
            })
    }

    /// The selected voxels in the brick at these brick coordinates.
    pub(super) fn voxels_in(&self, brick: IVec3) -> Brick {
        let origin = brick * Brick::SIDE;
        let voxels = Brick::filled(self.low - origin, self.high - origin);
        if self.oblique.is_some() && !self.covers(origin, Brick::SIDE) {
            return voxels.filtered(|at| self.has(origin + at));
        }
        voxels
    }
}
